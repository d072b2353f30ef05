"""Checks a model against data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing

import networkx as nx
import numpy as np

from core.checking import shares
from core.checking.causes import Tracer
from core.checking.chance import LEVEL, Gaps, Vector, gaps
from core.checking.motifs import Scope
from core.checking.ranking import Finding, findings
from core.checking.results import Check, Difference, Gap
from core.checking.specimens import Specimen, Stream, draw_specimens, require_comparable, specimen
from core.checking.table import INVALID, Statistic, tabulate
from core.checking.wording import ASPECT_OF, Wording
from core.errors import InputError
from core.grammar.rules import Grammar
from core.mixture.model import MixtureModel
from core.notices import notice
from core.parallel import Jobs
from core.progress import Progress, silent

SAMPLES, FEWEST_SAMPLES = 1_000, round(1 / LEVEL)
_SAMPLES_OF_LARGE_GRAPHS, _ENOUGH_SIZE = 200, 200_000
_MOST_COMPARED = 5_000
_MOST_COMPANIONS = 5


def check_model(
    model: Grammar | MixtureModel,
    graphs: Iterable[nx.Graph],
    *,
    held_out: Iterable[nx.Graph] | None = None,
    count: int | None = None,
    scored: int | None = None,
    budget: int = shares.BUDGET,
    seed: int | None = 0,
    jobs: Jobs = 1,
    stage: Callable[[str], Progress] = lambda name: silent,
) -> Check:
    """Compare a model's samples with data, and say in plain words where they differ.

    Parameters
    ----------
    model : Grammar or MixtureModel
    graphs : iterable of NetworkX graphs
        The data, usually what the model learned from. If it is one network, a grammar is sampled at its size.
    held_out : iterable of NetworkX graphs, optional
        The graphs whose coverage is measured. Without them, it is that of ``graphs``.
    count : int, optional
        How many samples, 100 or more. By default 1,000, or as few as 200 if they are large.
    scored : int, optional
        At most so many graphs are scored for the coverage. With 0 there is none. By default it is 200,
        or 50 for a grammar of more than 1,000 rules.
    budget : int
        For a grammar: the work allowed for scoring one graph.
    seed : int
    jobs : int or Dask client
        The processes for scoring. It does not change the result.
    stage : callable, optional
        Gets the name of each stage, and returns a function to call with (done, total).

    Returns
    -------
    Check
        Its ``differences`` are those beyond chance, largest first.

    Examples
    --------
    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.75]\\n<S>(a) ->")
    >>> core.check_model(paths, core.sample(paths, 100, seed=1), count=100).differences
    ()
    >>> check = core.check_model(paths, [nx.cycle_graph(4, nx.DiGraph)] * 100, count=100)
    >>> print(check.differences[1])
    an edge whose smallest cycle has 4 nodes: none of the samples, all of the data
    >>> check.coverage.share
    0.0
    """
    graphs, unseen = list(graphs), list(held_out or ())
    if not graphs:
        raise InputError("there are no graphs to check the model against")
    if count is not None and count < FEWEST_SAMPLES:
        raise InputError(f"a check needs at least {FEWEST_SAMPLES} samples to tell a difference from chance")
    require_comparable(model, graphs)
    wanted = len(graphs[0]) if len(graphs) == 1 else None
    stream, nodes = draw_specimens(model, wanted, seed, stage("preparing"))
    samples = _take(stream, count, stage("drawing"))
    chosen = shares.some(len(graphs), _MOST_COMPARED, seed)
    data = {index: specimen(model, graphs[index]) for index in chosen}
    everything = [*samples, *data.values()]

    molecules = shares.are_molecules([each.graph for each in data.values()])
    invalid = []
    if molecules:
        read = [False] * len(samples) + ["smiles" in graphs[index].graph for index in chosen]
        invalid = shares.invalid_molecules([each.graph for each in everything], read, stage("validating"))
    scope = Scope.of(everything, molecules)
    if not scope.shapes:
        notice("Subgraphs of three and four nodes are not counted, as some nodes have too many edges.")
    table = tabulate(everything, invalid, scope, stage("comparing"))
    found = gaps(table.values, table.units, len(samples), np.random.default_rng(seed))
    wording, tracer = Wording(molecules, scope.labelled_nodes), Tracer(model, samples, scope)
    differences = tuple(
        _difference(finding, table.columns, found, data, wording, tracer)
        for finding in findings(table, found, len(samples))
    )
    measures = {
        wording.measure(column.subject[0]): (float(found.model[index]), float(found.data[index]))
        for index, column in enumerate(table.columns)
        if column.unit == "mean"
    }
    all_data = ((data.get(index) or specimen(model, graph)).graph for index, graph in enumerate(graphs))
    distinct, new, both = shares.novelty([each.graph for each in samples], all_data)
    valid = invalid[: len(samples)].count(False) / len(samples) if invalid else None
    coverage = None
    if scored != 0:
        coverage = shares.coverage(
            model,
            unseen or graphs,
            held_out=bool(unseen),
            scored=scored,
            budget=budget,
            seed=seed,
            jobs=jobs,
            progress=stage("scoring"),
        )
    return Check(
        differences, measures, distinct, new, both, valid, coverage, len(data), nodes, samples, scope
    )


def _take(stream: Stream, count: int | None, progress: Progress) -> list[Specimen]:
    samples: list[Specimen] = []
    size = 0
    with closing(stream):
        while len(samples) < (count or (SAMPLES if size < _ENOUGH_SIZE else _SAMPLES_OF_LARGE_GRAPHS)):
            samples.append(next(stream))
            size += samples[-1].size
            progress(len(samples), count or SAMPLES)
    return samples


def _difference(
    finding: Finding,
    columns: Sequence[Statistic],
    found: Gaps,
    data: Mapping[int, Specimen],
    wording: Wording,
    tracer: Tracer,
) -> Difference:
    def gap(index: int) -> Gap:
        column = columns[index]
        return Gap(
            wording.statistic(column), float(found.model[index]), float(found.data[index]), column.unit
        )

    column, own, chosen = columns[finding.column], gap(finding.column), list(data)
    of_samples, of_data = np.split(finding.values, [len(tracer.samples)])
    if column.unit == "mean":  # The samples that overshoot the data, and all the data beside them.
        of_samples, of_data = (of_samples - own.data) * np.sign(own.model - own.data), np.ones(len(of_data))
    holders = _clearest(of_samples, tracer.samples)
    local = column.unit != "mean" and column.bound is None and column.subject != INVALID
    return Difference(
        **vars(own),
        aspect=ASPECT_OF[column.subject[0]],
        ratio=float(found.ratio[finding.column]),
        p_value=float(found.p_value[finding.column]),
        samples=holders,
        graphs=tuple(chosen[place] for place in _clearest(of_data, list(data.values()))),
        causes=tracer.of_motif(column.subject, holders) if local else tracer.of_graphs(holders),
        companions=tuple(map(gap, finding.companions[:_MOST_COMPANIONS])),
        motif=column.subject if local else None,
    )


def _clearest(values: Vector, specimens: Sequence[Specimen]) -> tuple[int, ...]:
    """The positions of the values above 0: the largest first, and among equals the smallest graph."""
    sizes = np.array([each.size for each in specimens], float)
    return tuple(np.lexsort((sizes, -values))[: (values > 0).sum()].tolist())
