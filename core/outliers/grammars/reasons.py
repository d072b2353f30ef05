"""Says what is odd in a graph under a grammar: an unexplained edge, a rare rule, or a number.

A rule's *blame* is its cost, −log weight, times the uses that the graph has more than the mean sample of its
size. Over all rules, that adds up to how much less probable the graph's best derivation is.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from core.grammar.explain.laying import LaidStep, lay_derivation
from core.grammar.explain.pieces import largest_pieces
from core.grammar.explain.ranking import Ranking
from core.grammar.forest import Forest
from core.grammar.forest.arrays import Values
from core.grammar.induction.presenting import is_fallback
from core.grammar.observations import as_parsed
from core.graphs.hypergraph import PLAIN_EDGE, Hypergraph
from core.numbers import format_amount, plural
from core.outliers.grammars.own_counts import Reweighted, only
from core.outliers.grammars.repairs import Repair, name_of, repairs, usual_labels, without_nodes
from core.outliers.results import MOST_ODDITIES, ODD, Assessment, Oddity, is_odd, order
from core.outliers.wording import how_often, listed, odd_number, sentence
from core.progress import Progress

if TYPE_CHECKING:
    from core.outliers.grammars.assessing import GrammarTests

_ALL_WORK, _LEAST_WORK, _MOST_WORK = 1_500_000, 15_000, 300_000
"""For trying repairs: in all, and for one graph. The oddest graphs come first."""
_WORTH_REPAIRING = math.log(0.02)
_CURED, _CURING_GAIN = math.log(ODD), 5.0
"""A repair names the cause if it leaves an ordinary p-value, and gains so many nats."""
_LEAST_BLAME = 0.5
_PIECES_WORK = 20_000


class GrammarReasons:
    def __init__(self, tests: GrammarTests, graphs: Sequence[Hypergraph]) -> None:
        self._tests, self._grammar, self._graphs = tests, tests.grammar, graphs

    def explain(self, progress: Progress) -> None:
        """Give the tests' assessments their oddities."""
        found = self._tests.assessments
        odd = [index for index in order(found) if _needs_reason(found[index])]
        repaired = [index for index in odd if (found[index].structure or 0) < _WORTH_REPAIRING]
        work = min(max(_ALL_WORK // (len(repaired) + 1), _LEAST_WORK), _MOST_WORK)
        affordable = set(repaired[: 2 * _ALL_WORK // work])
        for done, index in enumerate(odd):
            own, allowed = found[index], work if index in affordable else 0
            if own.status == "impossible":
                own.of_structure, own.severity = self._why_impossible(index, allowed)
            elif is_odd(own.structure):
                own.of_structure = self._why_improbable(index, allowed)
            if own.numbers != -math.inf and is_odd(own.numbers):
                own.of_numbers = self._odd_numbers(index)
            progress(done + 1, len(odd))

    @cached_property
    def _labels(self) -> dict[int, list[str]]:
        return usual_labels(self._graphs, self._grammar.terminals)

    def _odd_numbers(self, index: int) -> list[Oddity]:
        graph, found = self._graphs[index], []
        parsed, values = as_parsed(self._grammar, graph), self._tests.forest.observations[index].values
        for number, logs in self._tests.values(index):
            edges = [at for at, edge in enumerate(parsed.edges) if edge.label == number.label]
            usual = number.quantile(0.025), number.quantile(0.975)
            for at, value, log in zip(edges, values[number.key], logs.tolist(), strict=True):
                text = odd_number(graph.describe_edge(at), number.attribute, value, *usual)
                found.append((log, _oddity(graph, text, (), [at])))
        found.sort(key=lambda pair: pair[0])
        return [oddity for turn, (log, oddity) in enumerate(found) if not turn or log < math.log(ODD)]

    def _why_improbable(self, index: int, work: int) -> list[Oddity]:
        graph, reweighted = self._graphs[index], self._tests.reweighted(index)
        null = self._tests.reference.by_size[graph.node_count].null
        rules, suspects = self._rare_rules(index, reweighted)
        if work:
            repair, log = self._best(repairs(graph, self._labels, suspects), work, reweighted.weights)
            if repair and log > reweighted.log_probability + _CURING_GAIN and null.log_p(log) > _CURED:
                return [_repaired(graph, repair, "Apart from that, the structure is ordinary."), *rules]
        return rules or [
            Oddity(
                f"Few graphs of {plural(graph.node_count, 'node')} are so improbable, but no rule stands out."
            )
        ]

    def _rare_rules(self, index: int, reweighted: Reweighted) -> tuple[list[Oddity], set[int]]:
        """Those of the best derivation with the most blame, and the edges that they make."""
        graph, forest, tests = self._graphs[index], only(self._tests.forest, index), self._tests
        best = next(Ranking(forest, tests.weights).derivations(0))
        steps: dict[int, list[LaidStep]] = defaultdict(list)
        for step in lay_derivation(self._grammar, best.rules, as_parsed(self._grammar, graph)):
            steps[step.rule].append(step)
        uses = tests.reference.by_size[graph.node_count].uses[:, list(steps)].toarray()
        blamed = []
        for (rule, own), usual in zip(steps.items(), uses.T, strict=True):
            blame = (len(own) - usual.mean()) * -math.log(tests.weights[rule])
            if alone := rule in reweighted.alone:
                blame += _gain_from(rule, forest, reweighted, tests.weights)
            blamed.append((blame, rule, alone, usual))
        blamed.sort(key=lambda entry: -entry[0])
        oddities, suspects = [], set[int]()
        for blame, rule, alone, usual in blamed[:MOST_ODDITIES]:
            if blame >= max(_LEAST_BLAME, blamed[0][0] / 3):
                nodes, edges = _place(graph, steps[rule])
                text = self._about_rule(rule, len(steps[rule]), alone, usual, _named(graph, nodes, edges))
                oddities.append(replace(_oddity(graph, text, nodes, edges), rule=rule))
                suspects.update(edges)
        return oddities, suspects

    def _about_rule(self, rule: int, count: int, alone: bool, usual: Values, part: str) -> str:
        title = f"rule {rule + 1} for <{self._grammar.rules[rule].left}>"
        if alone:
            return sentence(f"no other training graph uses {title}, which makes {part}")
        if is_fallback(self._grammar.rules[rule]):
            return sentence(f"{part} is unlike the training graphs: it takes the fallback {title}")
        if count > 1:
            mean = f"{format_amount(usual.mean(), 2)} on average" if usual.any() else "hardly any"
            return sentence(f"{title} is used {count} times, against {mean} at this size. It makes {part}")
        often = f"only {how_often(float((usual > 0).mean()))}" if usual.any() else "hardly ever"
        return sentence(f"{title} makes {part}. Graphs of this size use that rule {often}")

    def _why_impossible(self, index: int, work: int) -> tuple[list[Oddity], float]:
        """With the severity: how many parts are unexplained, and then how improbable the rest is."""
        graph, tests = self._graphs[index], self._tests
        parsed, reason = as_parsed(self._grammar, graph), str(tests.scores[index].reason)
        if impossible := tests.forest.observations[index].impossible:
            named = [
                at
                for at in range(len(graph.edges))
                if impossible.startswith(f"{graph.describe_edge(at)} has")
            ]
            return [_oddity(graph, sentence(impossible), (), named)], 0
        if tests.logs[index] > -math.inf:
            return [Oddity(sentence(f"the rules can make it, but {reason}"))], 0
        known = self._grammar.terminals
        unknown = [at for at, (label, nodes) in enumerate(parsed.edges) if (label, len(nodes)) not in known]
        if unknown:
            return _unknown_labels(graph, unknown), len(unknown)
        if not work:
            return [Oddity(sentence(reason))], 1
        for candidates in repairs(graph, self._labels, ()), without_nodes(graph):
            repair, log = self._best(candidates, work, tests.weights)
            if repair:
                oddity = _repaired(graph, repair, "Apart from that, the grammar can make it.")
                return [oddity], 1 - 1 / (2 - log / (graph.node_count + 1))
        return _left_over(graph, self._unparsed(parsed))

    def _unparsed(self, parsed: Hypergraph) -> list[int]:
        """The edges and labels outside the largest piece that a nonterminal derives."""
        pieces, _ = largest_pieces(self._grammar.rules_alone, parsed, work=_PIECES_WORK)
        covered = pieces[0].edge_mask if pieces else 0
        return [at for at in range(len(parsed.edges)) if not covered >> at & 1]

    def _best(self, candidates: Sequence[Repair], work: int, weights: Values) -> tuple[Repair | None, float]:
        """The repair that gives the most probable graph, among those that there is work for."""
        graphs = [as_parsed(self._grammar, repair.graph) for repair in candidates]
        logs = self._tests.reference.parse(graphs, work).log_probabilities(weights)
        best = float(logs.max(initial=-np.inf))
        return candidates[int(logs.argmax())] if best > -math.inf else None, best


def _needs_reason(own: Assessment) -> bool:
    return own.status == "impossible" or is_odd(own.structure) or is_odd(own.numbers)


def _gain_from(rule: int, forest: Forest, reweighted: Reweighted, full: Values) -> float:
    """The nats that the graph would get back with the full weight of a rule that it alone used."""
    weights = reweighted.weights.copy()
    weights[rule] = full[rule]
    return float(forest.log_probabilities(weights)[0]) - reweighted.log_probability


def _place(graph: Hypergraph, steps: Iterable[LaidStep]) -> tuple[list[int], list[int]]:
    """What these steps make themselves, or for a rule without terminals, all that they derive."""
    edges = sorted({edge for step in steps for edge in step.edges or step.occurrence.edges})
    nodes = {node for edge in edges for node in graph.edges[edge].nodes}
    return sorted(nodes or {node for step in steps for node in step.occurrence.external}), edges


def _named(graph: Hypergraph, nodes: Sequence[int], edges: Sequence[int]) -> str:
    if len(edges) == 1:
        return graph.describe_edge(edges[0])
    if not nodes or len(edges) == len(graph.edges):
        return "the whole graph"
    return f"the part at {listed([name_of(graph, node) for node in nodes])}"


def _unknown_labels(graph: Hypergraph, edges: Iterable[int]) -> list[Oddity]:
    by_kind = defaultdict(list)
    for at in edges:
        by_kind[_kind(graph, at)].append(at)
    return [
        _oddity(graph, sentence(f"no rule makes {kind}, such as {graph.describe_edge(own[0])}"), (), own)
        for kind, own in by_kind.items()
    ]


def _kind(graph: Hypergraph, edge: int) -> str:
    label, nodes = graph.edges[edge]
    things = {1: "nodes", 2: "edges"}.get(len(nodes), f"{len(nodes)}-node hyperedges")
    return f"unlabelled {things}" if label == PLAIN_EDGE and nodes[1:] else f"{things} labelled “{label}”"


def _repaired(graph: Hypergraph, repair: Repair, outcome: str) -> Oddity:
    return _oddity(graph, f"{sentence(repair.fault)} {outcome}", repair.nodes, repair.edges)


def _left_over(graph: Hypergraph, edges: Sequence[int]) -> tuple[list[Oddity], float]:
    text = "no derivation gives it, and no single change was found that mends it"
    if 0 < len(edges) < len(graph.edges):
        nodes = sorted({node for edge in edges for node in graph.edges[edge].nodes})
        text += f". The largest piece that parses leaves out {_named(graph, nodes, edges)}"
        return [_oddity(graph, sentence(text), (), edges)], max(len(edges), 2)
    return [Oddity(sentence(text))], max(len(edges), 2)


def _oddity(graph: Hypergraph, text: str, nodes: Iterable[int], edges: Sequence[int]) -> Oddity:
    """From a hypergraph's numbering, in which the nodes' labels come before the edges, to the user's."""
    labels = next((at for at, edge in enumerate(graph.edges) if len(edge.nodes) > 1), 0)
    touched = dict.fromkeys([*nodes, *(node for at in edges for node in graph.edges[at].nodes)])
    positions = (at - labels for at in edges if len(graph.edges[at].nodes) == 2)
    return Oddity(text, tuple(name_of(graph, node) for node in touched), tuple(positions))
