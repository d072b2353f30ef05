"""PENMAN notation, as in AMR banks. Concepts and constants are node labels, and roles are edge labels."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx
import penman
from penman.models.amr import model

from core import limits
from core.errors import InputError
from core.formats.records import Item, assemble, attempt, check_size, library_errors, lines_of

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|#.*|[()]|[^\s()"]+|"')

# What penman would log is reported here, with its place.
logging.getLogger("penman").addHandler(logging.NullHandler())


@dataclass
class _Block:
    """The lines of one graph, with the comments above it."""

    first_line: int
    lines: list[str]
    opens_at: int = 0
    depth: int = 0
    nodes: int = 0
    fault: InputError | None = None

    def add(self, line: str) -> None:
        number = self.first_line + len(self.lines)
        self.lines.append(line)
        for match in _TOKEN.finditer(line):
            token = match[0]
            if self.fault or token.startswith("#"):
                return
            if self.depth == 0 and (token != "(" or self.opens_at):
                cause = "this stands outside the graph's brackets"
                self.fault = InputError(cause, line=number, column=match.start() + 1, text=line)
            self.opens_at = self.opens_at or number
            self.nodes += token == "("
            self.depth += (token == "(") - (token == ")")
            if self.depth > limits.NESTING:
                cause = f"brackets are nested deeper than the limit of {limits.NESTING} levels"
                self.fault = InputError(cause, line=number)

    def ends_before(self, line: str) -> bool:
        """A graph with a mistake ends at a blank line, so that it does not swallow those after it."""
        if not self.opens_at or not line.lstrip().startswith(("(", "#")):
            return False
        return self.depth == 0 or (not self.lines[-1].strip() and not line[0].isspace())


def read_penman(text: str) -> Iterator[Item]:
    block = _Block(1, [])
    for number, line in enumerate(lines_of(text), 1):
        if block.ends_before(line):
            yield from _items(block)
            block = _Block(number, [])
        block.add(line)
    if block.opens_at:
        yield from _items(block)


def _items(block: _Block) -> list[Item]:
    notices: list[str] = []
    item = attempt(_graph, block, notices, line=block.opens_at)
    return [item] if isinstance(item, InputError) else [*notices, item]


def _decode(block: _Block) -> penman.Graph:
    if block.fault:
        raise block.fault
    if block.depth:
        raise InputError("this graph's opening bracket is never closed")
    check_size(block.nodes, 0)
    with library_errors("PENMAN"):
        try:
            return penman.decode("\n".join(block.lines), model=model)
        except penman.DecodeError as error:
            line = block.first_line + (error.lineno or 1) - 1
            cause = f"this is not valid PENMAN ({error.message})"
            raise InputError(cause, line=line, column=(error.offset or 0) + 1, text=error.text) from None


def _graph(block: _Block, notices: list[str]) -> nx.Graph:
    read = _decode(block)
    concepts: dict[str, str | None] = {}
    for variable, _, concept in read.instances():
        if variable is None:
            raise InputError("a pair of brackets has no variable; write (b / boy)")
        if concept and concepts.get(variable) not in (None, concept):
            raise InputError(
                f"the variable {variable} is declared twice, as {concepts[variable]} and as {concept}; "
                "give one of them another name"
            )
        if concept and concepts.get(variable):
            notices.append(
                f"The variable {variable} is declared twice as {concept}, and is read as one node."
            )
        concepts[variable] = _unquoted(concept) if concept else concepts.get(variable)
    nodes = [(variable, {"label": concept}) for variable, concept in concepts.items()]
    relations = [(source, role, target) for source, role, target in read.edges()]
    if len(set(relations)) < len(relations):
        notices.append("A relation that is written twice is kept as two parallel edges.")
    for number, (source, role, constant) in enumerate(read.attributes(), 1):
        if constant is None:
            raise InputError(f"the role {role} of {source} has no value")
        nodes.append((f"constant {number}", {"label": _unquoted(constant)}))
        relations.append((source, role, f"constant {number}"))
    edges = ((source, target, {"label": role.removeprefix(":")}) for source, role, target in relations)
    about = {key: value for key, value in read.metadata.items() if key != "id"}
    return assemble(
        nodes, edges, directed=True, about={"name": read.metadata.get("id"), "top": read.top} | about
    )


def _unquoted(constant: object) -> str:
    text = str(constant)
    return re.sub(r'\\(["\\])', r"\1", text[1:-1]) if text.startswith('"') else text
