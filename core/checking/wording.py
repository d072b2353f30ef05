"""Motifs and measures in plain words, such as "a carbon with five bonds"."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from core.checking.motifs import Arm, Motif, degree_range
from core.checking.table import Statistic
from core.graphs.hypergraph import PLAIN_EDGE

Aspect = Literal[
    "validity",
    "size",
    "labels",
    "degrees",
    "neighbourhoods",
    "cycles",
    "connectedness",
    "subgraphs",
    "numbers",
]
ASPECT_OF: dict[str, Aspect] = {
    "invalid": "validity",
    "nodes": "size",
    "edges": "size",
    "label": "labels",
    "apart": "connectedness",
    "pieces": "connectedness",
    "clustering": "cycles",
    "cycle": "cycles",
    "loop": "cycles",
    "parallel": "cycles",
    "opposite": "cycles",
    "circuit": "cycles",
    "independent cycles": "cycles",
    "bonds": "degrees",
    "degree": "degrees",
    "flow": "degrees",
    "largest degree": "degrees",
    "bridge": "connectedness",
    "diameter": "connectedness",
    "number": "numbers",
    "pair": "subgraphs",
    "arms": "neighbourhoods",
    "shape": "subgraphs",
    "path": "subgraphs",
    "ends": "neighbourhoods",
    "around": "neighbourhoods",
}
"""By kind of motif or measure. Of two that tell the same, the earlier is the plainer."""

_NUMERALS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_ELEMENTS = {"H": "a hydrogen", "C": "a carbon", "N": "a nitrogen", "O": "an oxygen", "F": "a fluorine"}
_ELEMENTS |= {"P": "a phosphorus", "S": "a sulphur", "Cl": "a chlorine", "Br": "a bromine", "I": "an iodine"}
_BOND_SIGNS = {"single": "–", "double": "=", "triple": "≡", "aromatic": ":"}
_SHAPES = {
    "triangle": "a triangle",
    "star": "a star of four {node}s",
    "path": "a chain of four {node}s",
    "paw": "a triangle with a tail",
    "square": "a square with no diagonal",
    "diamond": "two triangles that share a side",
    "clique": "four {node}s that are all joined",
}
_FIXED = {
    "invalid": "no valid molecule",
    "apart": "a piece apart from the rest",
    "loop": "a loop",
    "parallel": "a parallel {edge}",
    "opposite": "two edges in opposite directions",
    "circuit": "an edge on a directed cycle",
    "bridge": "{an_edge} on no {cycle}",
}


class Wording:
    """For ``molecules``, nodes are atoms, edges are bonds and cycles are rings."""

    def __init__(self, molecules: bool, labelled_nodes: bool) -> None:
        self.molecules, self.labelled_nodes = molecules, labelled_nodes
        self.node, self.edge, self.cycle = (
            ("atom", "bond", "ring") if molecules else ("node", "edge", "cycle")
        )

    def measure(self, name: str) -> str:
        chemical = {"nodes": "atoms", "edges": "bonds", "independent cycles": "rings"}
        return chemical.get(name, name) if self.molecules else name

    def statistic(self, column: Statistic) -> str:
        if column.unit == "mean":
            return self.measure(column.subject[0])
        if column.bound is not None:
            return self._bound(column.subject[0], column.bound, column.above)
        return self.motif(column.subject, column.unit == "share")

    def _bound(self, name: str, limit: float, above: bool) -> str:
        """A measure that is at least, or at most, the limit."""
        noun, amount = self.measure(name), f"{limit:,.12g}"
        if not noun.endswith("s"):
            return f"{noun} of {amount} or {'more' if above else 'less'}"
        if not limit and not above:
            return f"no {noun}"
        return f"{'at least' if above else 'at most'} {amount} {noun[:-1] if limit == 1 else noun}"

    def motif(self, motif: Motif, anywhere: bool = False) -> str:
        """``anywhere`` says that graphs with the motif are counted, and not the motif itself."""
        kind, edge = motif[0], self.edge
        if kind in _FIXED:
            return _FIXED[kind].format(edge=edge, an_edge=_a(edge), cycle=self.cycle)
        match motif:
            case ("label", arity, label):
                return self._thing(arity, label)
            case ("degree", label, low):
                return f"{self._thing(1, label)} with {_some(low, 'neighbour' if self.molecules else edge)}"
            case ("bonds", label, count):
                return f"{self._thing(1, label)} with {_counted(count, edge)}"
            case ("flow", way, low):
                return f"{_a(self.node)} with {_some(low, edge)} {way}"
            case ("arms", label, arms):
                parts = [self._arm(arm, times) for arm, times in Counter[Arm](arms).items()]
                return f"{self._thing(1, label)} with just {_listed(parts)}"
            case ("around", label, branches):
                counts = Counter[tuple[Arm, str]](branches)
                parts = [self._arm(arm, times, far) for (arm, far), times in counts.items()]
                return f"{self._thing(1, label)} with just {_listed(parts)}"
            case ("ends", low, high):
                return f"{_a(edge)} between {self.node}s of degree {_span(low)} and {_span(high)}"
            case ("cycle", length, or_more):
                size = f"{length}{' or more' * or_more} {self.node}s"
                if anywhere and self.molecules:
                    return f"a ring of {size}"
                return f"{_a(edge)} whose smallest {self.cycle} has {size}"
            case ("pair", first, arm, second):
                return f"the {edge} {self._end(first)}{self._line(arm)}{self._end(second)}"
            case ("path", middle, (left, first), (right, second)):
                before = self._line((left[0], {"in": "out", "out": "in"}.get(left[1], "")))
                after = self._line(right)
                return f"the path {self._end(first)}{before}{self._end(middle)}{after}{self._end(second)}"
            case ("shape", name):
                return _SHAPES[name].format(node=self.node)
        _, (arity, label, name), low, high = motif
        ends = [
            f"{word} {end:z,.12g}" for word, end in (("above", low), ("below", high)) if math.isfinite(end)
        ]
        return f"{self._thing(arity, label)} with {name} {' and '.join(ends).replace('-', '−')}"

    def _thing(self, arity: int, label: str | None) -> str:
        noun = {1: self.node, 2: self.edge}.get(arity, "hyperedge")
        if label is None or (arity == 1 and not label and not self.labelled_nodes):
            return _a(noun)
        if not label or (arity == 2 and label == PLAIN_EDGE):
            return f"{_a(noun)} with no label" if arity != 1 else f"an unlabelled {noun}"
        if self.molecules and arity == 1 and label in _ELEMENTS:
            return _ELEMENTS[label]
        if self.molecules and arity == 2 and label in _BOND_SIGNS:
            return _a(f"{label} bond")
        return f"{_a(noun)} “{label}”" + f" on {_counted(arity, self.node)}" * (noun == "hyperedge")

    def _arm(self, arm: Arm, times: int, far: str = "") -> str:
        label, way = arm
        noun = "hyperedge" if way.isdigit() else "loop" if way == "loop" else self.edge
        if label != PLAIN_EDGE:
            noun = f"{label} {noun}" if self.molecules and label in _BOND_SIGNS else f"“{label}” {noun}"
        if way.isdigit():
            return f"place {way} in {_counted(times, noun)}"
        if far:
            return f"{_counted(times, noun)} {'from' if way == 'in' else 'to'} {self._end(far)}"
        return _counted(times, noun) + f" {way}" * (way in ("in", "out"))

    def _end(self, label: str) -> str:
        return "•" if not label else label if self.molecules else f"“{label}”"

    def _line(self, arm: Arm) -> str:
        label, way = arm
        if self.molecules and label in _BOND_SIGNS and not way:
            return _BOND_SIGNS[label]
        if label == PLAIN_EDGE:
            return {"in": " ← ", "out": " → "}.get(way, " – ")
        return f" {'←' if way == 'in' else '–'}{label}{'→' if way == 'out' else '–'} "


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _counted(count: int, noun: str) -> str:
    return f"{_NUMERALS[count] if count < len(_NUMERALS) else count} {noun}{'s' * (count != 1)}"


def _span(degree: int) -> str:
    low, high = degree_range(degree)
    return str(low) if low == high else f"{low} to {high}"


def _some(degree: int, noun: str) -> str:
    low, high = degree_range(degree)
    return _counted(degree, noun) if low == high else f"{_span(degree)} {noun}s"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def percent(share: float) -> str:
    """Never 0% or 100% for a share that is not quite that."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.02 or 0.98 < share < 1 else f"{share:.0%}"
