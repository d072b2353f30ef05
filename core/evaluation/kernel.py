"""The Weisfeiler–Lehman subtree kernel with a support vector machine (Shervashidze and others, 2011).

A node's colour starts as its label. Each round, it becomes its old colour together with the colours of its
edges and neighbours. The kernel of two graphs counts the pairs of their nodes that have the same colour, over
all rounds up to the *depth*. For the unlabelled paths of 2 and 3 nodes, round 0 gives 2 · 3 = 6 pairs, and
round 1 gives 2 · 2 = 4, from their ends. So the kernel at depth 1 is 10.
"""

import time
from collections.abc import Hashable, Iterator, Sequence
from itertools import product

import networkx as nx
import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.svm import SVC

from core.classifying.folds import inner_folds
from core.evaluation.outcomes import Decision
from core.evaluation.splits import Trial
from core.graphs.hypergraph import Hypergraph
from core.progress import Progress

DEPTH = 5
PENALTIES = 1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0, 1000.0
"""The values of C to try, for a kernel whose mean diagonal is 1."""

_UNTESTED = 2, True, 10.0
_MOST_TUNED = 600
"""Of more training graphs than this, an even spread is used to choose the settings."""


def colour_counts(graphs: Sequence[Hypergraph], depth: int) -> Iterator[sparse.csr_array]:
    """For each round from 0, how many nodes have each colour, as [graph, colour]."""
    owners = np.arange(len(graphs)).repeat([graph.node_count for graph in graphs])
    labels: list[list[str]] = [[] for _ in owners]
    links: list[list[tuple[str, int, tuple[int, ...]]]] = [[] for _ in owners]
    first = 0
    for graph in graphs:
        for label, nodes in graph.edges:
            ends = [first + node for node in nodes]
            for place, node in enumerate(ends):
                if len(ends) == 1:
                    labels[node].append(label)
                else:
                    ordered = graph.directed or len(ends) > 2
                    links[node].append((label, place * ordered, (*ends[:place], *ends[place + 1 :])))
        first += graph.node_count
    signatures: list[Hashable] = [tuple(sorted(own)) for own in labels]
    for _ in range(depth + 1):
        numbers: dict[Hashable, int] = {}
        colours = [numbers.setdefault(signature, len(numbers)) for signature in signatures]
        yield sparse.csr_array((np.ones(len(owners)), (owners, colours)), (len(graphs), max(len(numbers), 1)))
        signatures = [
            (colour, *sorted((label, place, *map(colours.__getitem__, far)) for label, place, far in own))
            for colour, own in zip(colours, links, strict=True)
        ]


def kernel_decisions(
    graphs: Sequence[nx.Graph], labels: np.ndarray, trials: Sequence[Trial], seed: int, progress: Progress
) -> list[Decision]:
    """Depth, normalisation and C are chosen by cross-validation on each trial's training graphs."""
    decisions = []
    for trial in trials:
        started, count = time.process_time(), len(trial.training)
        own = [Hypergraph.from_networkx(graphs[g]) for g in (*trial.training, *trial.test)]
        rounds, known = list(colour_counts(own, DEPTH)), labels[trial.training]
        colouring = (time.process_time() - started) * len(trial.test) / len(own)
        depth, normalised, penalty = _tuned(rounds, known, seed + trial.split)
        counts = _scaled(rounds[: depth + 1], normalised, count)
        machine = _machine(penalty).fit((counts[:count] @ counts[:count].T).toarray(), known)
        trained = time.process_time()
        values = machine.decision_function((counts[count:] @ counts[:count].T).toarray())
        costs = np.column_stack([values, -values]) if values.ndim == 1 else -values
        setting = f"depth {depth}, {'normalised, ' * normalised}C = {penalty:g}"
        seconds = trained - started - colouring, time.process_time() - trained + colouring
        decisions.append(Decision(costs, setting, *seconds))
        progress(len(decisions), len(trials))
    return decisions


def _machine(penalty: float) -> SVC:
    return SVC(C=penalty, kernel="precomputed", break_ties=True)


def _scaled(rounds: Sequence[sparse.csr_array], normalised: bool, training: int) -> sparse.csr_array:
    """Each graph's counts get length 1 if ``normalised``. If not, the first ``training`` do on average."""
    counts = sparse.hstack(rounds, format="csr")
    squares = (counts * counts).sum(1)
    if not normalised:
        squares = np.full(len(squares), squares[:training].mean())
    return sparse.diags_array(1 / np.sqrt(np.maximum(squares, 1))) @ counts


def _tuned(rounds: Sequence[sparse.csr_array], labels: np.ndarray, seed: int) -> tuple[int, bool, float]:
    """The most accurate settings. Of equals, the least depth and the least C win."""
    kept = np.linspace(0, len(labels) - 1, min(len(labels), _MOST_TUNED)).round().astype(int)
    labels, right = labels[kept], {}
    folds = [fold for fold in inner_folds(labels, seed) if np.ptp(labels[fold[0]])]
    for depth, normalised in product(range(DEPTH + 1) if folds else (), (True, False)):
        counts = _scaled([own[kept] for own in rounds[: depth + 1]], normalised, len(kept))
        kernel = (counts @ counts.T).toarray()
        parts = [(kernel[np.ix_(a, a)], labels[a], kernel[np.ix_(b, a)], labels[b]) for a, b in folds]
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for penalty in PENALTIES:
                right[depth, normalised, penalty] = sum(
                    int((_machine(penalty).fit(seen, known).predict(unseen) == truth).sum())
                    for seen, known, unseen, truth in parts
                )
    return max(right, key=right.__getitem__, default=_UNTESTED)
