"""Reads one line of the notation: a rule, a ``sizes`` line or a ``number`` line."""

import json
import math
import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from core import limits
from core.errors import InputError
from core.grammar.distributions import FAMILIES, Number, Sizes
from core.grammar.rules import UNKNOWN, Atom, Rule, rank_clash_cause, repeated_node_cause

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
NAME = r"[\w\u0300-\u036f]+"
_TOKEN = re.compile(
    rf"""\s*+(?:
        (?P<comment>\#.*) | (?P<arrow>->|→) | (?P<name>{NAME}) | (?P<quoted>{_QUOTED})
      | (?P<weight>\[[^\[\]\#]*+\]) | (?P<sign>\S)
    )""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?")
DECLARATION = re.compile(r"\s*(sizes|number)\b", re.IGNORECASE)
_SIZES_EXAMPLE = "sizes 5:0.2 6:0.75 any:0.05"
_NUMBER_EXAMPLE = "number wire.amount lognormal(10.8, 0.3)"

Declaration = Sizes | Number
Value = TypeVar("Value")


class _Token(NamedTuple):
    kind: str
    text: str
    column: int


class LineReader:
    """Reads one line, and checks its nonterminals against the ranks seen so far."""

    def __init__(self, line: str, number: int, ranks: dict[str, int] | None) -> None:
        self.line, self.number, self.ranks = line, number, ranks
        self.token = self._scan(0)

    def _scan(self, position: int) -> _Token:
        match = _TOKEN.match(self.line, position)
        if match is None or match.lastgroup is None:
            return _Token("end", "", len(self.line.rstrip()) + 1)
        return _Token(match.lastgroup, match[match.lastgroup], match.start(match.lastgroup) + 1)

    def _take(self) -> _Token:
        token, self.token = self.token, self._scan(self.token.column - 1 + len(self.token.text))
        return token

    def _accept(self, sign: str) -> bool:
        return self.token.text == sign and bool(self._take())

    def _error(self, cause: str, token: _Token | None = None) -> InputError:
        return InputError(cause, line=self.number, column=(token or self.token).column, text=self.line)

    @property
    def _kind(self) -> str:
        return "line" if DECLARATION.match(self.line) else "rule"

    def _expected(self, what: str) -> InputError:
        text = self.token.text
        if self.token.kind in ("end", "comment"):
            return self._error(f"expected {what}, but the {self._kind} ends here")
        if text == '"':
            return self._error("this quote is never closed")
        if text == "[":
            return self._error("this weight has no closing ]")
        if text in "“”„‘’'":
            return self._error('labels go in straight double quotes: "like this"')
        shown = f"“{text[:30]}”" if text.isprintable() else f"the invisible character U+{ord(text[0]):04X}"
        hint = '. A label with other signs goes in double quotes: "want-01"' if text in "-.:+*/=$?" else ""
        if text == "\0":
            hint = ". Save the file as UTF-8"
        return self._error(f"expected {what}, but found {shown}{hint}")

    def rule(self, lines_above: tuple[str, ...], seen: dict[str, Atom]) -> Rule:
        """``seen`` holds the items read so far, by their text. A large grammar repeats most of them."""
        if self.token.text != "<":
            raise self._expected("a nonterminal in angle brackets, such as <S>(a, b), to start the rule")
        left = self._nonterminal()
        if self.token.kind != "arrow":
            raise self._expected("-> after the left side")
        self._take()
        atoms, loose_nodes = self._right_side(seen)
        weight = self._weight() if self.token.kind == "weight" else None
        if self.token.kind not in ("end", "comment"):
            raise self._expected("the end of the line after the weight")
        comment = self.token.text
        return self._made(
            lambda: Rule(left.label, left.nodes, atoms, loose_nodes, weight, comment, lines_above)
        )

    def _made(self, make: Callable[[], Value]) -> Value:
        try:
            return make()
        except InputError as error:
            raise InputError(error.cause, line=self.number, column=1, text=self.line) from None

    def declaration(self) -> Declaration:
        return self._sizes() if self._take().text.lower() == "sizes" else self._declared_number()

    def _sizes(self) -> Sizes:
        shares: dict[str, float] = {}
        while not shares or self.token.kind not in ("end", "comment"):
            if not re.fullmatch(r"[0-9]{1,18}|any", self.token.text, re.IGNORECASE):
                raise self._missing("a number of nodes or `any`", _SIZES_EXAMPLE)
            size = self._take()
            if (key := size.text.lower().lstrip("0") or "0") in shares:
                raise self._error(f"{size.text} already has a share", size)
            if not self._accept(":"):
                raise self._missing("a colon and a share", _SIZES_EXAMPLE)
            shares[key] = self._real("a share", _SIZES_EXAMPLE)
            if self.token.text == "," and re.match(r",\d++(?!\s*:)", self.line[self.token.column - 1 :]):
                raise self._error("a share is written with a point and not a comma")
            self._accept(",")
        plain = shares.pop("any", 0.0)
        return self._made(lambda: Sizes({int(size): share for size, share in shares.items()}, plain))

    def _declared_number(self) -> Number:
        def sign(text: str, what: str) -> None:
            if not self._accept(text):
                raise self._missing(what, _NUMBER_EXAMPLE)

        def name(what: str) -> str:
            if self.token.kind not in ("name", "quoted"):
                raise self._missing(what, _NUMBER_EXAMPLE)
            return self._label(what)

        label = UNKNOWN if self._accept(UNKNOWN) else name("a label")
        sign(".", "a point and the attribute's name")
        attribute = name("the attribute's name")
        family = next((each for each in FAMILIES if each == self.token.text.lower()), None)
        if family is None:
            raise self._missing(" or ".join(FAMILIES), _NUMBER_EXAMPLE)
        self._take()
        sign("(", "the mean and the deviation in brackets")
        mean = self._real("the mean", _NUMBER_EXAMPLE)
        sign(",", "a comma and the deviation")
        deviation = self._real("the deviation", _NUMBER_EXAMPLE)
        sign(")", "a closing )")
        if self.token.kind not in ("end", "comment"):
            raise self._expected("the end of the line")
        return self._made(lambda: Number(label, attribute, family, mean, deviation))

    def _real(self, what: str, example: str) -> float:
        match = _NUMBER.match(self.line.replace("−", "-"), self.token.column - 1)
        if match is None:
            raise self._missing(what, example)
        self.token = self._scan(match.end())
        return float(match[0]) + 0.0

    def _missing(self, what: str, example: str) -> InputError:
        return self._error(f"{self._expected(what).cause}. The line looks like this: {example}")

    def _right_side(self, seen: dict[str, Atom]) -> tuple[tuple[Atom, ...], tuple[str, ...]]:
        atoms: list[Atom] = []
        loose_nodes: list[str] = []
        while self.token.kind not in ("weight", "comment", "end"):
            if len(atoms) + len(loose_nodes) > limits.RULE_ATOMS + limits.RULE_NODES:
                raise self._error(f"this rule is past the limit of {limits.RULE_ATOMS} items")
            start = self.token.column - 1
            text = self.line[start : self.line.find(")", start) + 1]
            if known := seen.get(text):
                atoms.append(known)
                self.token = self._scan(start + len(text))
            elif isinstance(item := self._item(), str):
                loose_nodes.append(item)
            else:
                atoms.append(item)
                if self.line[start : self.token.column - 1].rstrip() == text:
                    seen[text] = item
        return tuple(atoms), tuple(loose_nodes)

    def _item(self) -> Atom | str:
        """An atom, or the name of a node on its own."""
        first = self.token
        if first.text == "<":
            return self._nonterminal()
        if first.text == "|":
            raise self._error("write each alternative as a rule on a line of its own")
        unknown = self._accept(UNKNOWN)
        label = UNKNOWN if unknown else self._label("a label, a <Nonterminal>, a node or a [weight]")
        if self.token.text == "(":
            nodes = tuple(token.text for token in self._nodes())
            if not nodes:
                raise self._error(f"a terminal needs a node. For a nonterminal, write <{label}>()", first)
            return Atom(label, nodes, unknown=unknown)
        if unknown or first.kind == "quoted":
            raise self._expected(f"the nodes of this label in brackets, as in {first.text}(a)")
        if label.isdigit() and self.token.text in (".", ","):
            raise self._error("a weight goes in square brackets: [0.5]", first)
        return label

    def _label(self, what: str) -> str:
        if self.token.kind == "name":
            return self._take().text
        if self.token.kind != "quoted":
            raise self._expected(what)
        # An unknown escape is a literal backslash, so "$\alpha$" reads as it was typed.
        return re.sub(r'\\(["\\]|u00[01][0-9a-f])', _unescape, self._take().text[1:-1])

    def _nonterminal(self) -> Atom:
        opening = self._take()
        name = self._label("a nonterminal's name")
        if not self._accept(">"):
            raise self._expected("> to close the nonterminal's name")
        tokens = self._nodes() if self.token.text == "(" else []
        nodes = tuple(token.text for token in tokens)
        for position, token in enumerate(tokens):
            if token.text in nodes[:position]:
                raise self._error(repeated_node_cause(name), token)
        if self.ranks is not None and self.ranks.setdefault(name, len(nodes)) != len(nodes):
            raise self._error(rank_clash_cause(name, len(nodes), self.ranks[name]), opening)
        return Atom(name, nodes, nonterminal=True)

    def _nodes(self) -> list[_Token]:
        self._take()
        nodes: list[_Token] = []
        while not self._accept(")"):
            if nodes and not self._accept(","):
                raise self._expected("a comma or a closing )")
            if self.token.kind != "name":
                raise self._expected("a node's name")
            if len(nodes) == limits.RULE_NODES:
                raise self._error(f"this rule is past the limit of {limits.RULE_NODES} nodes")
            nodes.append(self._take())
        return nodes

    def _weight(self) -> float:
        token = self._take()
        text = token.text[1:-1].strip()
        if not _NUMBER.fullmatch(text):
            hint = ", with a point and not a comma" if "," in text else ""
            raise self._error(f"a weight is a number such as 0.25 or 1e-3{hint}", token)
        if not 0 <= float(text) < math.inf:
            raise self._error("a weight must be a finite number, 0 or more", token)
        return abs(float(text))


def _unescape(match: re.Match[str]) -> str:
    return json.loads(f'"{match[0]}"')
