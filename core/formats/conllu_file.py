"""CoNLL-U treebanks. Words are nodes labelled by UPOS, and edges run from head to dependent."""

from collections.abc import Iterator
from itertools import groupby

import conllu
import networkx as nx

from core.errors import InputError
from core.formats.records import Item, assemble, attempt, check_size, library_errors, lines_of

_COLUMNS = 10


def read_conllu(text: str) -> Iterator[Item]:
    for filled, group in groupby(enumerate(lines_of(text), 1), key=lambda entry: bool(entry[1].strip())):
        lines = [(number, line.strip()) for number, line in group]
        if filled and not all(line.startswith("#") for _, line in lines):
            if any(line[0].isdigit() and not line.split()[0].isdigit() for _, line in lines):
                yield "Multiword tokens and empty nodes are left out; the words of the basic tree are kept."
            yield attempt(_graph, lines, line=lines[0][0])


def _graph(lines: list[tuple[int, str]]) -> nx.Graph:
    rows = [(number, line) for number, line in lines if not line.startswith("#")]
    check_size(len(rows), 0)
    for number, line in rows:
        if (found := line.count("\t") + 1) != _COLUMNS:
            raise InputError(f"a word needs {_COLUMNS} columns separated by tabs, not {found}", line=number)
    with library_errors("CoNLL-U"):
        # conllu would also split a column at two spaces.
        (sentence,) = conllu.parse("\n".join(_single_spaced(line) for _, line in lines))
    words = [(row[0], word) for row, word in zip(rows, sentence, strict=True) if type(word["id"]) is int]
    known = {0, None, *(word["id"] for _, word in words)}
    nodes, edges = [], []
    for number, word in words:
        if word.get("head") not in known:
            raise InputError(f"the head {word['head']} is not a word of this sentence", line=number)
        given = {name: value for name, value in word.items() if value != "_"}
        data = {"label": given.get("upos"), "form": word.get("form"), "lemma": given.get("lemma")}
        nodes.append((word["id"], (word.get("feats") or {}) | data | {"xpos": given.get("xpos")}))
        if word.get("head"):
            edges.append((word["head"], word["id"], {"label": given.get("deprel")}))
    about = dict(sentence.metadata)
    return assemble(nodes, edges, directed=True, about={"name": about.pop("sent_id", None)} | about)


def _single_spaced(line: str) -> str:
    return "\t".join(" ".join(cell.split()) or "_" for cell in line.split("\t"))
