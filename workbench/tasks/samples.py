"""Drawing samples, and setting them against their exact probabilities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core.errors import InputError
from core.formats.jsonl import graph_to_line
from core.grammar.forest import DEFAULT_BUDGET, build_forest
from core.grammar.notation import grammar_to_text
from core.grammar.rules import Grammar
from core.grammar.sampling import Sampler
from core.grammar.survey import Bin, Span, histogram, isomorphism_classes, node_histogram, number_histogram
from core.graphs.hypergraph import Hypergraph
from core.numbers import plural
from core.scores import Score
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset

_MOST_STEPS = 3_000_000
_MOST_HELD_OUT = 200
_EDGES_AT_ONCE = 600
_BUDGET = DEFAULT_BUDGET // 10


@dataclass(frozen=True)
class Request:
    """``nodes`` conditions on the number of nodes. ``size_limit`` None means the sampler's default."""

    grammar: Grammar
    name: str
    count: int = 200
    seed: int = 1
    nodes: int | None = None
    size_limit: int | None = None


@dataclass(frozen=True)
class SampleBatch:
    """``held_out`` holds further draws, for validation.

    ``log_condition`` is the log of the chance that a derivation has ``nodes`` nodes, or else that it ends.
    """

    request: Request
    graphs: Dataset
    held_out: Dataset
    rules: list[list[int]]
    seeds: list[int]
    sizes: list[tuple[int, int]]
    classes: list[list[int]]
    by_nodes: list[Bin]
    by_edges: list[Bin]
    by_number: dict[str, list[Span]]
    redrawn: int
    size_limit: int
    log_condition: float


def draw_batch(request: Request) -> SampleBatch:
    sampler = _sampler(request)
    rules, seeds, graphs = _draw(sampler, request.count)
    redrawn = sampler.redrawn
    held_out = _held_out(request, sampler)
    stage("comparing")
    sizes = [(graph.node_count, sum(len(edge.nodes) > 1 for edge in graph.edges)) for graph in graphs]
    nodes, edges = zip(*sizes, strict=True)
    numbers = ((".".join(number.key), number_histogram(number, graphs)) for number in request.grammar.numbers)
    return SampleBatch(
        request,
        _dataset(request, graphs, "sample"),
        held_out,
        rules,
        seeds,
        sizes,
        isomorphism_classes(graphs),
        node_histogram(request.grammar, nodes, sampler.log_condition)
        if request.nodes is None
        else histogram(nodes),
        histogram(edges),
        {name: spans for name, spans in numbers if spans},
        redrawn,
        sampler.size_limit,
        sampler.log_condition,
    )


def draw_data(request: Request) -> tuple[Dataset, Dataset]:
    """Graphs to learn from, and graphs to validate on."""
    sampler = _sampler(request)
    return _dataset(request, _draw(sampler, request.count)[-1], "sample"), _held_out(request, sampler)


def _held_out(request: Request, sampler: Sampler) -> Dataset:
    *_, graphs = _draw(sampler, min(_MOST_HELD_OUT, (request.count + 1) // 2))
    return _dataset(request, graphs, "further sample")


def exact_scores(grammar: Grammar, graphs: Dataset, log_condition: float) -> Iterator[list[Score]]:
    """A few graphs at a time, in order, so that the first show while the others are parsed.

    Samples are grouped by structure, so these are the chances of structures, whatever their numbers.
    """
    grammar = replace(grammar, numbers=())
    progress = stage("parsing")
    waiting: list[Hypergraph] = []
    for index in range(len(graphs)):
        waiting.append(graphs.hypergraph(index))
        if index + 1 == len(graphs) or sum(len(graph.edges) + 1 for graph in waiting) > _EDGES_AT_ONCE:
            yield [
                _given(score, log_condition)
                for score in build_forest(grammar, waiting, budget=_BUDGET).scores()
            ]
            waiting = []
            progress(index + 1, len(graphs))


def _given(score: Score, log_condition: float) -> Score:
    if score.log_probability is None:
        return score
    return replace(score, log_probability=min(0.0, score.log_probability - log_condition))


def _sampler(request: Request) -> Sampler:
    request.grammar.require_defined()
    return Sampler(
        request.grammar,
        nodes=request.nodes,
        seed=request.seed,
        size_limit=request.size_limit,
        progress=stage("preparing"),
    )


def _draw(sampler: Sampler, count: int) -> tuple[list[list[int]], list[int], list[Hypergraph]]:
    """Each draw's rules, the seed of its numbers, and its graph."""
    progress = stage("drawing")
    rules, seeds, graphs, steps = [], [], [], 0
    for done in range(1, count + 1):
        rules.append(sampler.draw_rules())
        derivation = sampler.derivation(rules[-1])
        seeds.append(derivation.seed)
        graphs.append(derivation.hypergraph)
        if (steps := steps + len(rules[-1])) > _MOST_STEPS:
            raise InputError(
                f"these samples take more than {_MOST_STEPS:,} steps, which is too many for a page. "
                "Ask for fewer, or use the command `graftwork sample`"
            )
        progress(done, count)
    return rules, seeds, graphs


def _dataset(request: Request, graphs: Sequence[Hypergraph], noun: str) -> Dataset:
    lines = []
    for number, hypergraph in enumerate(graphs, 1):
        graph = hypergraph.to_networkx()
        graph.name = f"{noun} {number}"
        lines.append(graph_to_line(graph))
    name = f"{plural(len(graphs), noun)} of {request.name}"
    if request.nodes is not None:  # Such samples do not follow the grammar's own weights.
        return Dataset(f"{name}, {plural(request.nodes, 'node')} each", tuple(lines))
    return Dataset(name, tuple(lines), generator=grammar_to_text(request.grammar))
