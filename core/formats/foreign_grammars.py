"""Graph grammars of other programs, which are named when they are refused."""

import re
from pathlib import PurePath
from typing import Any

from core.errors import InputError
from core.files import parse_json

_READ = "Grammars are read in Graftwork's notation (.grammar), Bolinas's (.hrg) and NLTK's (.pcfg)"
_INTERPRETATION = re.compile(r"^[ \t]*+interpretation\s++[^\s:]++\s*+:\s*+\w++\.\w", re.MULTILINE)


def refuse_foreign_grammar(name: str, text: str) -> None:
    ending = PurePath(name).suffix.lower()
    if ending in (".irtg", ".irtb", ".tirtg") or _INTERPRETATION.search(text[:100_000]):
        raise InputError(f"this is an IRTG, the grammar format of Alto, which cannot be imported. {_READ}")
    if re.match(r"\s*+\{", text) and '"nonterminals"' in text:
        refuse_fggs(parse_json(text))
    if ending == ".json":
        raise InputError("this needs a .grammar file, not a mixture")


def refuse_fggs(value: Any) -> None:
    """``value`` is a file's JSON. The grammar stands alone, or beside its interpretation."""
    grammar = value.get("grammar", value) if isinstance(value, dict) else None
    if isinstance(grammar, dict) and {"nonterminals", "rules", "start"} <= grammar.keys():
        raise InputError(
            f"this is a factor graph grammar in the JSON of fggs, which cannot be imported. {_READ}"
        )
