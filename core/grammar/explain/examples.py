"""A graph, and a place in it, that are worth explaining."""

import math
from itertools import islice

from core.grammar.derivation import Derivation
from core.grammar.explain.explanation import Explanation
from core.grammar.explain.laying import lay_derivation
from core.grammar.explain.ranking import Ranking
from core.grammar.forest import build_forest
from core.grammar.forest.occurrences import Occurrence
from core.grammar.rules import Grammar
from core.grammar.sampling import Sampler
from core.graphs.hypergraph import Hypergraph

_DRAWS = 300
_PARSED = 25
_BUDGET = 50_000
_IDEAL_STEPS = 11
_SIZE_LIMIT = 2_000


def interesting_graph(grammar: Grammar, *, seed: int | None = 0) -> Hypergraph:
    """A sample that fits a slide, uses many of the rules and, if possible, has several derivations."""
    grammar.require_defined()
    sampler = Sampler(grammar, seed=seed, size_limit=_SIZE_LIMIT)
    draws: list[tuple[int, ...]] = []
    spent = 0
    while len(draws) < _DRAWS and spent + sampler.redrawn * _SIZE_LIMIT < 200_000:
        draws.append(tuple(sampler.draw_rules()))
        spent += len(draws[-1])

    def rule_score(rules: tuple[int, ...]) -> float:
        return min(len(set(rules)), 5) - abs(len(rules) - _IDEAL_STEPS) / 2

    shortlist = sorted(dict.fromkeys(draws), key=rule_score, reverse=True)[:_PARSED]
    graphs = [Derivation.from_rules(grammar, rules).hypergraph for rules in shortlist]
    ranking = Ranking(build_forest(grammar.rules_alone, graphs, budget=_BUDGET))

    def graph_score(index: int) -> float:
        best = [round(found.log_probability, 6) for found in islice(ranking.derivations(index), 6)]
        nodes = min(graphs[index].node_count, 6)
        return rule_score(shortlist[index]) + len(best) + len(set(best)) + nodes if best else -math.inf

    return graphs[max(range(len(graphs)), key=graph_score)]


def interesting_occurrence(explanation: Explanation) -> Occurrence | None:
    """An occurrence in the best derivation: one in doubt if there is any, and near half of the graph."""
    parsed = explanation.parsed
    if (best := next(explanation.derivations(), None)) is None:
        return None
    occurrences = [step.occurrence for step in lay_derivation(parsed.grammar, best.rules, parsed.graph)]

    def distance_from_ideal(occurrence: Occurrence) -> tuple[bool, float]:
        number = parsed.numbers.get(occurrence)
        doubtful = (
            number is not None and occurrence.size > 1 and explanation.occurrences.posteriors[number] < 0.999
        )
        return not doubtful, abs(occurrence.size - occurrences[0].size / 2)

    return min(occurrences, key=distance_from_ideal)
