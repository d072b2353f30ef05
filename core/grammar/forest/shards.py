"""A forest in shards, each of which stays where it was parsed.

The shards depend on the grammar and the graphs alone, and their sums are added in order. So every digit of a
result is the same for any number of processes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import accumulate
from typing import NamedTuple, TypeVar

import numpy as np

from core.grammar.em import EStep, ExpectedCounts
from core.grammar.forest.arrays import Indices, Values
from core.grammar.forest.build import Parser, without_copies
from core.grammar.forest.forest import Forest, Weights, scores_of
from core.grammar.observations import observe, with_factors
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.holding import hold
from core.parallel import Jobs
from core.progress import Progress, silent
from core.scores import Score

Answer = TypeVar("Answer")

_SHORT_WORK = 600_000
"""Up to this much work, about two seconds, one chart is best: it shares the most between graphs."""
_TRIAL_WORK = 40_000  # The work that is allowed before the first graphs' pace is judged.
_FEWEST_SHARDS, _MOST_SHARDS = 12, 256  # 12 shards divide evenly among 2, 3, 4 or 6 processes.
_EDGES_A_SHARD = 100_000
_BYTES_A_STEP = 40  # Roughly, with the arrays that EM adds.


class _Batch(NamedTuple):
    """Different graphs, which of them each graph of a shard is, and its index among all the graphs."""

    graphs: Sequence[Hypergraph]
    copies: Indices
    members: Indices


class _Start(NamedTuple):
    """The starting weights of EM, and a bit for each graph that says whether to use it."""

    weights: tuple[float, ...]
    used: bytes


class _Shard:
    def __init__(self, forest: Forest, members: Indices) -> None:
        self.forest = forest
        self.members = members
        self._e_step: tuple[_Start, EStep] | None = None

    def __sizeof__(self) -> int:
        """Dask asks, to manage its workers' memory."""
        return _BYTES_A_STEP * len(self.forest.circuit.steps)

    def weigh(self, weights: Weights) -> tuple[Values, dict[int, Score]]:
        return self.forest.outcomes(weights)

    def expect(self, start: _Start, weights: Values) -> ExpectedCounts:
        """Each question is whole, since a shard that is lost is parsed again and remembers nothing."""
        if self._e_step is None or self._e_step[0] != start:
            used = np.unpackbits(np.frombuffer(start.used, dtype=np.uint8))[self.members]
            self._e_step = start, self.forest.e_step(start.weights, np.flatnonzero(used))
        return self._e_step[1](weights)


def _parse(parser: Parser, batch: _Batch, progress: Progress = silent) -> _Shard:
    return _Shard(parser.parse(batch.graphs, progress).select(batch.copies), batch.members)


class ShardedForest:
    """Scores and counts as a ``Forest`` does.

    Parsing begins here, and goes on while the whole promises to be short. The graphs that are left are dealt
    into shards. Their processes end when this object is dropped.
    """

    def __init__(
        self,
        grammar: Grammar,
        graphs: Sequence[Hypergraph],
        budget: int,
        jobs: Jobs,
        progress: Progress = silent,
    ) -> None:
        self.grammar = grammar
        graphs, self.observations = observe(grammar, graphs)
        parser = Parser(grammar, graphs, budget)
        distinct, copies = without_copies(graphs)
        parsed = 0

        def advance(count: int) -> None:
            nonlocal parsed
            parsed += count
            progress(parsed * len(graphs) // len(distinct), len(graphs))

        first = parser.parse(distinct, lambda *_: advance(1), _pace(distinct))
        rest, turn = distinct[len(first) :], copies - len(first)
        count = _shard_count(rest)
        members = [np.flatnonzero((turn >= 0) & (turn % count == shard)) for shard in range(count)]
        batches = [_Batch(rest[shard::count], turn[at] // count, at) for shard, at in enumerate(members)]
        self._order = np.argsort(np.concatenate([np.flatnonzero(turn < 0), *members])).tolist()
        self._first = _Shard(first.select(copies[turn < 0]), np.flatnonzero(turn < 0))
        if jobs == 1:
            self._others = hold(partial(_parse, parser, progress=lambda *_: advance(1)), batches)
        else:
            self._others = hold(
                partial(_parse, parser), batches, jobs, lambda batch: advance(len(batch.graphs))
            )

    def _ask(self, question: Callable[[_Shard], Answer]) -> list[Answer]:
        return [question(self._first), *self._others.ask(question)]

    def scores(self, weights: Weights = None) -> list[Score]:
        found = [
            score for part in self._ask(partial(_Shard.weigh, weights=weights)) for score in scores_of(*part)
        ]
        return with_factors([found[at] for at in self._order], self.grammar, self.observations, weights)

    def e_step(self, weights: Weights = None, graphs: Sequence[int] | Indices | None = None) -> EStep:
        used = np.zeros(len(self._order), dtype=bool)
        used[slice(None) if graphs is None else np.asarray(graphs, dtype=np.intp)] = True
        start = tuple(self.grammar.weights if weights is None else weights)
        return partial(self._expect, _Start(start, np.packbits(used).tobytes()))

    def _expect(self, start: _Start, weights: Values) -> ExpectedCounts:
        parts = self._ask(partial(_Shard.expect, start=start, weights=weights))
        log_likelihoods, counts, lost = zip(*parts, strict=True)
        return ExpectedCounts(sum(log_likelihoods), reduce(np.add, counts), sum(lost))


def _pace(graphs: Sequence[Hypergraph]) -> list[int]:
    """The work by the end of each graph at which the whole would still be short. The last has no limit."""
    sizes = list(accumulate(len(graph.edges) + 1 for graph in graphs))
    return [_TRIAL_WORK + _SHORT_WORK * size // sizes[-1] for size in sizes[:-1]]


def _shard_count(graphs: Sequence[Hypergraph]) -> int:
    wanted = sum(len(graph.edges) for graph in graphs) // _EDGES_A_SHARD
    return min(len(graphs), max(_FEWEST_SHARDS, wanted), _MOST_SHARDS)
