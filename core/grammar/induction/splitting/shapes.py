"""The forms that working rules can take.

A *kind* is a family of nonterminals with one rank and one role. A *shape* is a right side whose
nonterminals, two at most, are known only by kind. A working rule is a shape with its nonterminals filled in.
"""

from typing import NamedTuple

from core.grammar.induction.bodies import Positions

NOTHING = 0
"""The kind, the nonterminal and the item that stand for a missing child."""
ROOT = 1
"""The kind of the start symbol, and the start symbol itself."""


class SymbolKind(NamedTuple):
    name: str
    rank: int


class Shape(NamedTuple):
    """Nodes are numbered from 0, the external ones first. Each child is a kind and its nodes."""

    kind: int
    node_count: int
    terminals: tuple[tuple[str, Positions], ...] = ()
    children: tuple[tuple[int, Positions], ...] = ()


class Vocabulary:
    """Numbers kinds and shapes as they are met."""

    def __init__(self, *kinds: SymbolKind) -> None:
        self.kinds = [SymbolKind("", 0), SymbolKind("Start", 0), *kinds]
        self.shapes: list[Shape] = []
        self._numbers: dict[Shape, int] = {}
        self._ladders: dict[Shape, list[int]] = {}

    def add_kind(self, kind: SymbolKind) -> int:
        self.kinds.append(kind)
        return len(self.kinds) - 1

    def number(self, shape: Shape) -> int:
        if shape not in self._numbers:
            self._numbers[shape] = len(self.shapes)
            self.shapes.append(shape)
        return self._numbers[shape]

    def ladder(self, shape: Shape, helper: str) -> list[int]:
        """A right side with any number of children, as shapes that each take one and pass the rest down."""
        if len(shape.children) <= 2:
            return [self.number(shape)]
        if shape not in self._ladders:
            first, *rest = shape.children
            shared = tuple(dict.fromkeys(node for _, nodes in rest for node in nodes))
            kind = self.add_kind(SymbolKind(helper, len(shared)))
            below = tuple((child, tuple(map(shared.index, nodes))) for child, nodes in rest)
            top = self.number(shape._replace(children=(first, (kind, shared))))
            self._ladders[shape] = [top, *self.ladder(Shape(kind, len(shared), (), below), helper)]
        return self._ladders[shape]
