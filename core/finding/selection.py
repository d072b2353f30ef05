"""From the search's matches to the list: exact scores for the best, and no near-duplicates.

The search knows one derivation of each match, and so only a lower bound on its log ratio. The parser adds up
all of them. Two wires in series through a shell have one derivation, but five in series have 14.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from core.finding.network import Network
from core.finding.search import SubgraphMatch
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.forest.build import Parser
from core.grammar.forest.forest import scores_of
from core.grammar.observations import Observation, factors, observe, with_factors
from core.grammar.rules import Grammar
from core.graphs.canonical import log_automorphisms
from core.graphs.hypergraph import Hypergraph
from core.progress import Progress
from core.scores import Score

_ALL_SCORED = 1_000
"""Up to this many matches are all scored, as far as the work allows."""
_SPARE = 20
"""Otherwise twice as many as are asked for are scored, and these besides, since the order may change."""
_VARIANTS = 4
"""So many near-duplicates of each are scored too."""
_PARSING_WORK = 300_000
_WORK_A_MATCH = 5_000
"""The parser's units in a first pass: for the whole list, and for each match that may be listed."""
_PARSING_A_UNIT = 10
"""Listed matches that the first pass put off get this many of the parser's units for each of the budget's."""

_PUT_OFF = Score(None, "too_hard")


class ScoredMatch(NamedTuple):
    match: SubgraphMatch
    score: Score
    log_ratio: float


class Shortlist(NamedTuple):
    """``possible`` counts the matches that have a probability, and ``unscored`` those with only a bound."""

    listed: list[ScoredMatch]
    possible: int
    unscored: int
    more: bool


def select(
    network: Network,
    grammar: Grammar,
    matches: Sequence[SubgraphMatch],
    top: int | None,
    overlap: float,
    budget: int,
    progress: Progress,
) -> Shortlist:
    """``grammar`` starts with the nonterminal that was searched for."""
    ordered = [match for _, match in bounded(network, grammar, matches)]
    leaders, others = _leaders(network, ordered, None if top is None else 2 * top + _SPARE, overlap)
    if not (matches := [*sorted(leaders, key=lambda match: len(match.parts)), *others]):
        return Shortlist([], 0, 0, False)
    graphs, observations = observe(grammar, [network.subgraph(m.nodes, m.edges) for m in matches])
    parser = Parser(grammar.rules_alone, graphs, DEFAULT_BUDGET)
    scores = list(_quickly_parsed(parser, graphs, len(leaders), progress))

    def ranked() -> list[tuple[int, ScoredMatch]]:
        return list(
            _without_duplicates(
                network, _ranked(network, grammar, matches, graphs, observations, scores), overlap
            )
        )

    apart = ranked()
    if owed := [at for at, _ in apart[:top] if scores[at] is _PUT_OFF]:
        forest = parser.parse([graphs[at] for at in owed], progress, [_PARSING_A_UNIT * budget] * len(owed))
        for at, score in zip(owed, scores_of(*forest.outcomes()), strict=False):
            scores[at] = score
        apart = ranked()
    unscored = len(ordered) - sum(score.status == "exact" for score in scores)
    return Shortlist([scored for _, scored in apart[:top]], len(ordered), unscored, apart[:top] != apart)


def without_shared_edges(matches: Iterable[SubgraphMatch]) -> list[SubgraphMatch]:
    """Each match that shares no edge or label with one that was kept before it."""
    taken: set[int] = set()
    kept = []
    for match in matches:
        if taken.isdisjoint(match.edges):
            taken.update(match.edges)
            kept.append(match)
    return kept


def bounded(
    network: Network, grammar: Grammar, matches: Sequence[SubgraphMatch]
) -> list[tuple[float, SubgraphMatch]]:
    """Those of a size that the grammar allows, and within one graph, each after its bound. Best first."""
    if len(network.graphs) > 1:
        matches = [match for match in matches if network.graph_of(match.nodes, match.edges) is not None]
    counts = [len(match.nodes) for match in matches]
    sizes = sorted(set(counts))
    by_size = {
        size: found.sizes - size * math.log(network.node_count or 1)
        for size, found in zip(sizes, factors(grammar, [Observation(n) for n in sizes]), strict=True)
    }
    bounds = [match.gain + by_size[count] for match, count in zip(matches, counts, strict=True)]
    order = sorted(range(len(matches)), key=lambda at: -bounds[at])
    return [(bounds[at], matches[at]) for at in order if bounds[at] > -math.inf]


def _counted_parts(network: Network, match: SubgraphMatch) -> Sequence[int]:
    """Overlap is measured in edges that join nodes, or else in labels."""
    return [~edge for edge in match.edges if len(network.edges[edge].nodes) > 1] or [
        ~edge for edge in match.edges
    ]


def _leaders(
    network: Network, ordered: Sequence[SubgraphMatch], most: int | None, overlap: float
) -> tuple[list[SubgraphMatch], list[SubgraphMatch]]:
    """The matches that would be listed by their bounds, and those that are next most worth scoring."""
    leaders: list[SubgraphMatch] = []
    owners: dict[int, int] = {}
    variants: Counter[int] = Counter()
    others = []
    for match in ordered:
        own = _counted_parts(network, match)
        shared = [owners[part] for part in own if part in owners]
        if len(shared) > overlap * len(own):
            variants[leader := max(shared, key=shared.count)] += 1
            others.append((variants[leader], match))
        elif most is None or len(leaders) < most:
            for part in match.parts:
                owners.setdefault(part, len(leaders))
            leaders.append(match)
        else:
            others.append((_VARIANTS + 1, match))
    kept = others if len(ordered) <= _ALL_SCORED else [pair for pair in others if pair[0] <= _VARIANTS]
    return leaders, [match for _, match in sorted(kept, key=lambda pair: pair[0])]


def _quickly_parsed(
    parser: Parser, graphs: list[Hypergraph], needed: int, progress: Progress
) -> Iterator[Score]:
    """Scores for the first ``needed`` graphs at least. After each that is put off, the work is halved."""
    done, work = 0, _PARSING_WORK

    def report(count: int, _: int) -> None:
        progress(done + count, len(graphs))

    while done < needed:
        pace = [work + _WORK_A_MATCH * (min(at + 1, needed) - done) for at in range(done, len(graphs))]
        forest = parser.parse(graphs[done:], report, pace)
        yield from scores_of(*forest.outcomes())
        if (done := done + len(forest)) < needed:
            yield _PUT_OFF
            done, work = done + 1, work // 2


def _ranked(
    network: Network,
    grammar: Grammar,
    matches: Sequence[SubgraphMatch],
    graphs: Sequence[Hypergraph],
    observations: Sequence[Observation],
    scores: Sequence[Score],
) -> list[tuple[int, ScoredMatch]]:
    """``scores`` are under the rules alone. One that the parser did not settle gets the search's bound."""
    settled = []
    for match, score in zip(matches, scores, strict=False):
        if score.log_probability is None:
            own = min(0.0, match.gain - math.fsum(network.gains[edge] for edge in match.edges))
            score = replace(score, at_least=own if score.at_least is None else max(own, score.at_least))
        settled.append(score)
    ranked = []
    for at, score in enumerate(with_factors(settled, grammar, observations[: len(settled)])):
        if (value := score.at_least if score.log_probability is None else score.log_probability) is not None:
            symmetries = log_automorphisms(graphs[at]) - observations[at].log_symmetry
            expected = network.log_expected(matches[at].nodes, matches[at].edges)
            ranked.append((at, ScoredMatch(matches[at], score, value + symmetries - expected)))
    return sorted(ranked, key=lambda pair: (-round(pair[1].log_ratio, 9), pair[1].match.parts))


def _without_duplicates(
    network: Network, ranked: list[tuple[int, ScoredMatch]], overlap: float
) -> Iterator[tuple[int, ScoredMatch]]:
    taken: set[int] = set()
    for at, scored in ranked:
        own = _counted_parts(network, scored.match)
        if len(taken.intersection(own)) <= overlap * len(own):
            taken.update(scored.match.parts)
            yield at, scored
