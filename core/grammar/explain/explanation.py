"""One graph, parsed once and then explained under any weights."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from core.grammar.explain.ranking import RankedDerivation, Ranking
from core.grammar.explain.replacing import parse_occurrence
from core.grammar.explain.why_not import Impossible, TooHard, why_not
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.forest.arrays import Values
from core.grammar.forest.forest import Weights
from core.grammar.forest.occurrences import Occurrence
from core.grammar.forest.trace import Weighed
from core.grammar.forest.tracing import EdgeOrigins, trace_graph
from core.grammar.observations import DeclaredFactors, as_parsed, factors
from core.grammar.parsing.bags import Memo
from core.grammar.rules import Grammar
from core.graphs.canonical import log_automorphisms
from core.graphs.hypergraph import Hypergraph
from core.scores import Score

TRACE_LIMIT = 100_000
_SYMMETRIC_TRACE_LIMIT = 20_000


class ParsedGraph:
    """All that does not depend on the weights. It can be pickled.

    ``trace`` lists the occurrences with their symmetric copies, which can be too many. ``origins`` follows
    one copy of each step. ``occurrence_forests`` parses any occurrence beyond both, when it is looked up.
    """

    def __init__(
        self, grammar: Grammar, graph: Hypergraph, *, budget: int = DEFAULT_BUDGET, limit: int = TRACE_LIMIT
    ) -> None:
        self.grammar, self.graph = grammar, as_parsed(grammar, graph)
        self.origins = EdgeOrigins(grammar, graph, limit=limit, budget=budget)
        self.trace = self.origins.trace
        self.log_symmetries = log_automorphisms(self.graph) if self.trace.forest.roots[0] else 0.0
        if self.log_symmetries:
            self.trace = trace_graph(grammar, graph, limit=min(limit, _SYMMETRIC_TRACE_LIMIT), budget=budget)
        self.forest = self.trace.forest
        self.occurrence_forests = Memo(partial(parse_occurrence, grammar, self.graph, budget=budget))

    @cached_property
    def numbers(self) -> dict[Occurrence, int]:
        return {occurrence: number for number, occurrence in enumerate(self.trace.occurrences)}

    @cached_property
    def rules(self) -> list[int]:
        """The rules that some derivation uses."""
        return [rule for rule in np.unique(self.forest.step_rules).tolist() if rule < len(self.grammar.rules)]


class Explanation:
    """A parsed graph's numbers under one set of weights. Each is worked out when it is first read."""

    def __init__(self, parsed: ParsedGraph, weights: Weights = None) -> None:
        self.parsed = parsed
        self.weights = tuple(map(float, parsed.grammar.weights if weights is None else weights))

    @cached_property
    def score(self) -> Score:
        return self.parsed.forest.scores(self.weights)[0]

    @cached_property
    def factors(self) -> DeclaredFactors:
        """The logs of what ``sizes`` and ``number`` lines multiply the derivations' total by."""
        return factors(self.parsed.grammar, self.parsed.forest.observations, self.weights)[0]

    @property
    def derivation_count(self) -> int | float:
        """Exact, or ``math.inf``. Derivations that differ only by a symmetry of the graph are one."""
        return self._ranking.count(0)

    def derivations(self) -> Iterator[RankedDerivation]:
        """List the derivations from the most probable down. There may be no end to them.

        Yields
        ------
        log_probability : float
            Together they add up to the graph's probability under the rules. For a graph that is too hard,
            they are those that were found, and add up to ``score.at_least``.
        rules : tuple of int
            In pre-order, as ``Derivation.from_rules`` takes them.

        Examples
        --------
        >>> import core, networkx as nx
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> sorted(rules for _, rules in core.explain(grammar, nx.path_graph(4, nx.DiGraph)).derivations())
        [(1, 0, 1, 0, 0), (1, 1, 0, 0, 0)]
        """
        return self._ranking.derivations(0)

    @cached_property
    def expected_counts(self) -> Values:
        return self.parsed.forest.expected_counts(self.weights)

    @cached_property
    def edge_origins(self) -> Values:
        """The chance that each rule (row) made each edge or node label (column). All nan past the limit."""
        return self.parsed.origins.weigh(self.weights)

    @cached_property
    def occurrences(self) -> Weighed:
        """Inside, outside and posterior, in the order of ``parsed.trace.occurrences``."""
        return self.parsed.trace.weigh(self.weights)

    def why_not(self) -> Impossible | TooHard | None:
        """Say why the graph has no probability.

        Returns
        -------
        Impossible, TooHard or None
            None if it has one. The others give their reasons in ``sentences``.

        Examples
        --------
        >>> import core
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> print(core.explain(grammar, core.sentence_graph("hello")).why_not().sentences[0])
        No rule makes edges labelled “hello”, and this graph has 1.
        """
        if self.score.log_probability is not None:
            return None
        parsed = self.parsed
        forest = replace(parsed.forest, grammar=parsed.grammar.with_weights(self.weights))
        return why_not(forest, 0, parsed.graph)

    def with_weights(self, weights: Iterable[float]) -> Explanation:
        """Explain the same graph under other weights, without parsing it again.

        Parameters
        ----------
        weights : iterable of float
            In rule order. Each nonterminal's are scaled to add up to 1.

        Returns
        -------
        Explanation

        Examples
        --------
        >>> import core, networkx as nx
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> found = core.explain(grammar, nx.DiGraph([(0, 1)])).with_weights([2, 1, 1])
        >>> round(found.score.log_probability, 4)  # log 0.5
        -0.6931
        """
        return Explanation(self.parsed, self.parsed.grammar.with_weights(weights).weights)

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self.parsed.forest, self.weights)
