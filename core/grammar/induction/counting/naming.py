"""Names and notes for the counted grammar's nonterminals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from core.grammar.induction.bodies import Names
from core.grammar.induction.counting.blocks import Blocks, End, Signature
from core.grammar.induction.counting.right_sides import Symbol
from core.grammar.notation import label_to_text
from core.numbers import plural

_FIXED = {
    "Graph": ("Components", "a graph's components, one at a time"),
    "Root": ("Graph", "a connected graph, from its largest block and the nodes next to that"),
    "RootShape": ("FirstBlock", "a connected graph, from its largest block alone"),
    "RootFrame": ("FirstFrame", "a connected graph, from the skeleton of its largest block"),
    "RootCorner": ("FirstNode", "a connected graph, from one node"),
    "AnyNode": ("AnyNode", "any node, with all that hangs from it"),
    "AnyBranch": ("AnyBranch", "any one thing that hangs from a node"),
    "Edge": ("Edge", "an edge on a cycle"),
    "Edges": ("Edges", "the edges between two nodes"),
}


def named(symbols: Sequence[Symbol], blocks: Blocks) -> tuple[dict[Symbol, str], dict[str, str]]:
    """Each symbol's name, and each name's note. The first symbols get the shortest names."""
    supply, words = Names(), _Words(blocks)
    names, notes = {}, {}
    for symbol in symbols:
        stem, note = words.describe(symbol)
        names[symbol] = supply.fresh(stem)
        notes[names[symbol]] = note
    return names, notes


class _Words:
    def __init__(self, blocks: Blocks) -> None:
        self._directed, self._uses = blocks.directed, Counter[str]()
        for signature in blocks.signatures.values():
            for label, _ in signature.bridges + signature.inner:
                self._uses[label] += signature.count

    def _stem(self, signature: Signature) -> str:
        """The node's label, the rarest of its edges' unless that is the commonest of all, and "ring"."""
        labels = [label for label, _ in signature.bridges + signature.inner]
        rarest = min(labels, key=self._uses.__getitem__)
        telling = rarest if self._uses[rarest] < max(self._uses.values()) else ""
        return "_".join(filter(None, [signature.head or "Node", telling, "ring" * bool(signature.inner)]))

    def _ends(self, ends: Iterable[End]) -> str:
        return ", ".join(
            f"{count} × " * (count > 1) + label_to_text(label) + (" out", " in")[place > 0] * self._directed
            for (label, place), count in Counter(ends).items()
        )

    def _node(self, signature: Signature) -> str:
        name = " ".join(label_to_text(label) for label, _ in signature.own) or "a node"
        inner = f"{self._ends(signature.inner)} on cycles" if signature.inner else ""
        edges = "; ".join(filter(None, [self._ends(signature.bridges), inner]))
        return f"{name} ({edges or 'no edges'})"

    def describe(self, symbol: Symbol) -> tuple[str, str]:
        match symbol:
            case "Block", end, above, own:
                return self._stem(
                    own
                ), f"{self._node(own)}, beyond {self._ends([end])} of {self._node(above)}"
            case "Shape" | "Star", end, own:
                return self._stem(own), f"{self._node(own)}, beyond {self._ends([end])} of any node"
            case "Frame", sort:
                return (
                    f"Frame_{sort.head or 'node'}",
                    f"the rest of a block that has {self._node(sort)} or its like",
                )
            case "Member", sort:
                return f"Like_{sort.head or 'node'}", f"a node that can stand in for {self._node(sort)}"
            case "Corner", inner:
                return "Corner", f"a node with {self._ends(inner) or 'no edges'} on cycles"
            case "Rings", inner:
                return "Rings", f"the cycles through a node that has {self._ends(inner)} on them"
            case "Path", 2, _, length, first, second:
                ends = f"from {self._ends(first)} to {self._ends(second)}"
                return f"Path_of_{length}", f"a part that is {plural(length, 'edge')} long, {ends}"
            case "Path" | "Part" | "Parts" as level, rank, pattern, *_:
                what = "one or more parts" if level == "Parts" else "a part"
                among = f", which have {plural(sum(pattern), 'edge')} among them" * (rank > 1)
                return (
                    f"{level.replace('Path', 'Part')}_on_{rank}",
                    f"{what} on {plural(rank, 'node')}{among}",
                )
            case "Stub", end, near:
                return f"Beyond_{end[0]}", f"what lies beyond {self._ends([end])} of {self._node(near)}"
            case "Twig", end, label:
                return f"Beyond_{end[0]}", f"what lies beyond {self._ends([end])} of {_labelled(label)}"
            case "Tip", end:
                return f"Beyond_{end[0]}", f"what lies beyond {self._ends([end])} of any node"
            case "Node", None:
                return "FirstNode", "a connected graph, from one label"
            case "Node", end:
                return f"Node_beyond_{end[0]}", f"a node beyond {self._ends([end])}, from its label"
            case "Fan" | "Branch" as level, label:
                what = "all that hangs" if level == "Fan" else "one thing that hangs"
                return level + (f"_of_{label}" if label else ""), f"{what} from {_labelled(label)}"
        return _FIXED[symbol[0]]


def _labelled(label: str | None) -> str:
    return "another node" if label is None else label_to_text(label)
