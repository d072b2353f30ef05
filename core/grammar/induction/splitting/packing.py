"""Forests of cuts, as flat arrays that any working grammar can be weighed on."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from core.grammar.forest.circuit import Circuit
from core.grammar.induction.splitting import kernels
from core.grammar.induction.splitting.shapes import NOTHING, ROOT

Numbers = NDArray[Any]

_NO_FLOOR = -1e6

UNDERIVED = 1
"""An item with no steps: the root of a graph that the forest cannot build."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PackedForest(Circuit):
    """Item ``i`` has the steps ``first[i]:first[i + 1]``, each a shape and two earlier items.

    ``roots`` has an item for each of ``graphs``. A graph that a grammar misses gets the log-probability in
    ``floors``. Where ``whole`` is false, the root stands only for the graph's size.
    """

    kinds: Numbers
    roots: Numbers
    graphs: Numbers
    floors: Numbers
    whole: Numbers

    @cached_property
    def unfloored(self) -> PackedForest:
        """Here every graph that has a derivation pulls on the weights, however unlikely it is."""
        return replace(self, floors=np.full(len(self.roots), _NO_FLOOR))

    def with_floors(self, by_graph: Numbers) -> PackedForest:
        return replace(self, floors=by_graph[self.graphs])

    def of_roots(self, chosen: Numbers) -> PackedForest:
        fields = {name: getattr(self, name)[chosen] for name in ("roots", "graphs", "floors", "whole")}
        return replace(self, **fields).of_steps(np.ones(len(self.steps), dtype=bool))

    def of_steps(self, chosen: Numbers) -> PackedForest:
        """Only those of the chosen steps that the roots lead to."""
        reached = np.zeros(len(self.kinds), dtype=bool)
        reached[[NOTHING, UNDERIVED]] = reached[self.roots] = True
        kept = chosen.copy()
        kernels.reach(self.first, self.steps, kept, reached)
        number = (np.cumsum(reached) - 1).astype(np.uint32)
        steps = self.steps[kept]
        steps[:, 1:] = number[steps[:, 1:]]
        before = np.concatenate([[0], np.cumsum(kept)])
        first = before[self.first[np.append(reached, True)]].astype(np.uint32)
        return replace(self, kinds=self.kinds[reached], first=first, steps=steps, roots=number[self.roots])


class Cutter(Protocol):
    def kind(self, term: Any) -> int: ...

    def cuts(self, term: Any) -> Sequence[tuple[int, Any, Any]]: ...


class Packer:
    """Makes an item of each term that a cutter reaches. A cut that would close a cycle is dropped."""

    def __init__(self, cutter: Cutter) -> None:
        self._cutter = cutter
        self.items: dict[Hashable, int] = {NOTHING: NOTHING, None: UNDERIVED}
        self._kinds = [NOTHING, ROOT]
        self._first = [0, 0, 0]
        self._steps: list[int] = []

    @property
    def size(self) -> int:
        return self._first[-1]

    def add(self, root: Hashable, most_steps: int) -> int | None:
        """The root's item, or None if it needs too many new steps."""
        items, steps, cutter = self.items, self._steps, self._cutter
        known, pending = len(self._kinds), [root]
        opened: dict[Hashable, Sequence[tuple[int, Any, Any]]] = {}
        while pending:
            term = pending[-1]
            if term in items:
                pending.pop()
            elif term not in opened:
                cuts = opened[term] = cutter.cuts(term)
                most_steps -= len(cuts)
                if most_steps < 0:
                    self._forget(known)
                    return None
                pending += [
                    child for cut in cuts for child in cut[1:] if child not in items and child not in opened
                ]
            else:
                for shape, left, right in opened.pop(term):
                    if left in items and right in items:
                        steps += shape, items[left], items[right]
                items[term] = len(self._kinds)
                self._kinds.append(cutter.kind(term))
                self._first.append(len(steps) // 3)
        return items[root]

    def _forget(self, known: int) -> None:
        while len(self.items) > known:
            self.items.popitem()
        del self._kinds[known:], self._first[known + 1 :], self._steps[3 * self._first[known] :]

    def pack(self, roots: dict[int, int], sizes: dict[int, int] | None = None) -> PackedForest:
        """``roots`` gives the items of whole graphs, and ``sizes`` those of their sizes, by graph."""
        sizes = sizes or {}
        count = len(roots) + len(sizes)
        return PackedForest(
            kinds=np.array(self._kinds, dtype=np.uint32),
            first=np.array(self._first, dtype=np.uint32),
            steps=np.array(self._steps, dtype=np.uint32).reshape(-1, 3),
            roots=np.array([*roots.values(), *sizes.values()], dtype=np.uint32),
            graphs=np.array([*roots, *sizes], dtype=np.intp),
            floors=np.full(count, _NO_FLOOR),
            whole=np.arange(count) < len(roots),
        )
