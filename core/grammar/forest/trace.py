"""Where in one graph each nonterminal and rule may have been used, with inside and outside values."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from core.grammar.forest.arrays import Indices, Values
from core.grammar.forest.circuit import Circuit
from core.grammar.forest.evaluator import Inside, Weighting, inside
from core.grammar.forest.forest import Forest, Weights
from core.grammar.forest.occurrences import Occurrence


class RuleMatch(NamedTuple):
    """``rule`` replaces occurrence ``parent``.

    ``nodes``, ``edges`` and ``children`` say where ``Rule.nodes``, ``Rule.terminals`` and ``Rule.children``
    went, as nodes, indices into ``Hypergraph.edges`` and indices into ``Trace.occurrences``.
    """

    rule: int
    parent: int
    nodes: tuple[int, ...]
    edges: tuple[int, ...]
    children: tuple[int, ...]


class Weighed(NamedTuple):
    """A trace's numbers, by occurrence and by application: posterior = inside × outside / P(graph).

    A posterior is an expected number of uses, which cyclic or empty rules can take past 1. Where the limit
    has left one unknown, it is nan, as is the outside value.
    """

    log_probability: float
    log_inside: Values
    log_outside: Values
    posteriors: Values
    application_posteriors: Values


class Unfolded(NamedTuple):
    """The forest's circuit, with the regions above it. A region that was not expanded rests on its item.

    Shape ``s`` has the weight of the forest's ``shapes[s]``, shared among ``copies[s]`` placements. The last
    shape has the weight 1. Application ``a`` is made of the ``steps`` where ``owners == a``.
    The columns of ``made`` are a step, its rule, and one of the edges that it makes.
    """

    circuit: Circuit
    root: int
    shapes: Indices
    copies: Indices
    regions: Indices
    known: np.ndarray
    steps: Indices
    owners: Indices
    made: Indices


@dataclass(frozen=True, eq=False)
class Trace:
    """The occurrences in one graph, largest first, and the applications of rules that link them.

    ``starts`` are the occurrences of the start symbol that derive the whole graph. If the limit was reached,
    ``complete`` is false: small occurrences are missing, but every number that is given is exact. So it is
    with a fan, whose subsets are left out. ``reaches_edges`` says that nothing else is.
    ``forest`` has this graph alone, and says why if it has no derivation. ``items`` has each occurrence's
    item in it.
    """

    forest: Forest
    occurrences: tuple[Occurrence, ...] = ()
    items: tuple[int, ...] = ()
    applications: tuple[RuleMatch, ...] = ()
    starts: tuple[int, ...] = ()
    complete: bool = True
    reaches_edges: bool = True
    _unfolded: Unfolded | None = field(default=None, repr=False)

    def weigh(self, weights: Weights = None) -> Weighed:
        """Nothing is parsed again, so this keeps up with a slider."""
        if self._unfolded is None:
            return Weighed(float(self.forest.log_probabilities(weights)[0]), *np.zeros((4, 0)))
        circuit, root, _, _, regions, known, steps, owners, _ = self._unfolded
        weighed = self._inside(self._unfolded, weights)
        total, logs = float(weighed.logs(np.array([root]))[0]), weighed.logs(regions)
        uses = weighed.outside(np.array([root]))
        posteriors = np.where(known, uses.items[regions], np.nan)
        above = uses.items[circuit.parents[steps]]
        applications = posteriors[[application.parent for application in self.applications]]
        np.multiply.at(applications, owners, uses.steps[steps] / np.where(above > 0, above, 1))
        with np.errstate(divide="ignore", invalid="ignore"):
            outside = np.where(posteriors == 0, -np.inf, np.log(posteriors) + total - logs)
        return Weighed(total, logs, outside, posteriors, applications)

    def edge_uses(self, weights: Weights = None) -> tuple[Indices, Indices, Values]:
        """Rules, edges, and parts of the chance that the one made the other."""
        if self._unfolded is None:
            return np.zeros(0, dtype=np.intp), np.zeros(0, dtype=np.intp), np.zeros(0)
        steps, rules, edges = self._unfolded.made
        uses = self._inside(self._unfolded, weights).outside(np.array([self._unfolded.root]))
        return rules, edges, uses.steps[steps]

    def _inside(self, unfolded: Unfolded, weights: Weights) -> Inside:
        given, shapes, copies = self.forest.weighting(weights), unfolded.shapes, unfolded.copies

        def exact() -> list[Fraction]:
            whole = given.exact() if given.exact else ()
            return [*(whole[s] / n for s, n in zip(shapes, copies.tolist(), strict=True)), Fraction(1)]

        return inside(
            unfolded.circuit, Weighting(np.append(given.weights[shapes] / copies, 1.0), exact=exact)
        )
