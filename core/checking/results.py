"""What a check finds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import networkx as nx

from core.checking.motifs import Motif, Scope
from core.checking.specimens import ModelNode, Specimen
from core.checking.table import Unit
from core.checking.wording import Aspect, percent
from core.numbers import format_amount, format_number, plural

NO_DIFFERENCE = "No difference between the samples and the data is beyond chance."


@dataclass(frozen=True)
class Cause:
    """A ``rule`` (its index) or a model ``node``, and the ``share`` of the cases in which it has a part.

    With a ``nonterminal``, it is all of that one's rules together, and ``rule`` is the chief of them.
    """

    name: str
    share: float
    evidence: str
    rule: int | None = None
    node: ModelNode | None = None
    nonterminal: str | None = None


@dataclass(frozen=True)
class Gap:
    """A ``statistic`` in words, with its value in the ``model``'s samples and in the ``data``."""

    statistic: str
    model: float
    data: float
    unit: Unit

    @property
    def figures(self) -> tuple[str, str]:
        """``model`` and ``data`` as text, with enough digits to tell them apart."""
        if self.unit == "share":
            return percent(self.model), percent(self.data)
        pairs = [(format_amount(self.model, n), format_amount(self.data, n)) for n in range(3, 7)]
        return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])

    def __str__(self) -> str:
        model, data = self.figures
        if self.unit == "share":
            whole = {"0%": "none", "100%": "all"}
            samples = f"{whole[model]} of the samples" if model in whole else f"{model} of samples"
            return f"{self.statistic}: {samples}, {whole.get(data, data)} of the data"
        per = {"count": "in a sample", "rate": "per 100 nodes in samples", "mean": "on average in samples"}
        return f"{self.statistic}: {model} {per[self.unit]}, {data} in the data"


@dataclass(frozen=True)
class Difference(Gap):
    """A gap beyond chance. ``ratio`` is its size over the usual gap between two halves of the data.

    ``p_value`` allows for every statistic that was tried. ``samples`` and ``graphs`` index those that show
    it, the clearest first. ``companions`` are smaller differences that much the same graphs show.
    """

    aspect: Aspect
    ratio: float
    p_value: float
    samples: tuple[int, ...] = field(repr=False)
    graphs: tuple[int, ...] = field(repr=False)
    causes: tuple[Cause, ...] = field(repr=False)
    companions: tuple[Gap, ...] = field(repr=False)
    motif: Motif | None = field(repr=False)

    def as_json(self) -> dict[str, Any]:
        names = ("statistic", "model", "data", "unit", "aspect", "ratio", "p_value")
        causes = [
            {"name": c.name, "share": c.share, "rule": c.rule, "node": c.node and c.node._asdict()}
            | {"nonterminal": c.nonterminal}
            for c in self.causes
        ]
        more = {"text": str(self), "causes": causes, "companions": list(map(asdict, self.companions))}
        return {name: getattr(self, name) for name in names} | more


@dataclass(frozen=True)
class Coverage:
    """Of the ``scored`` graphs, how many the model can make, and how many were too hard to tell.

    ``nats`` is the mean of −log P over those that have a probability.
    """

    scored: int
    covered: int
    undecided: int
    nats: float | None
    held_out: bool

    @property
    def share(self) -> float:
        return self.covered / self.scored

    def __str__(self) -> str:
        return f"{percent(self.share)} {self.details}"

    @property
    def details(self) -> str:
        graphs = plural(self.scored, "held-out graph" if self.held_out else "graph")
        words = f"of {graphs}{'' if self.held_out else ' of the data'}"
        words += "" if self.nats is None else f", at {format_number(self.nats, 1)} nats each"
        return words + f"; {self.undecided:,} too hard to tell" * bool(self.undecided)


@dataclass(frozen=True)
class Check:
    """How a model's samples compare with the data.

    Attributes
    ----------
    differences : tuple
        Those beyond chance, largest first.
    measures : dict
        The means of a few plain statistics, in the samples and in the data, whether they differ or not.
    distinct, new, distinct_and_new : float
        Shares of the samples: those that differ from each other, from the data, and from both.
    valid : float or None
        For molecules, the share of samples that RDKit accepts.
    coverage : Coverage or None
        How many of the scored graphs the model can make.
    compared : int
        How many graphs of the data were used.
    nodes : int or None
        The size at which the samples were drawn, if one was set.
    specimens, scope
        The samples with what made them, and which statistics were affordable. Use ``samples`` for the graphs.

    Examples
    --------
    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b)\\n<S>(a) ->")
    >>> check = core.check_model(paths, [nx.path_graph(9, nx.DiGraph)] * 50, count=100)
    >>> check.basis, check.coverage.share, check.differences[0].aspect
    ('100 samples against 50 graphs', 1.0, 'size')
    """

    differences: tuple[Difference, ...]
    measures: dict[str, tuple[float, float]]
    distinct: float
    new: float
    distinct_and_new: float
    valid: float | None
    coverage: Coverage | None
    compared: int
    nodes: int | None
    specimens: Sequence[Specimen] = field(repr=False, compare=False)
    scope: Scope = field(repr=False, compare=False)

    @cached_property
    def samples(self) -> list[nx.Graph]:
        return list(self.each_sample())

    def each_sample(self) -> Iterator[nx.Graph]:
        for number, each in enumerate(self.specimens, 1):
            graph = each.to_networkx()
            graph.name = f"sample {number}"
            yield graph

    @property
    def basis(self) -> str:
        """What was compared with what."""
        size = "" if self.nodes is None else f" of {plural(self.nodes, 'node')}"
        return f"{plural(len(self.specimens), 'sample')}{size} against {plural(self.compared, 'graph')}"

    @property
    def novelty(self) -> str:
        """The two shares behind ``distinct_and_new``, in words."""
        words = f"{percent(self.distinct)} are distinct and {percent(self.new)} are not in the data"
        return words + ", if numbers are ignored" * bool(self.scope.ranges)

    def largest(self, count: int = 3) -> list[str]:
        """The largest differences in words, or one line to say that there is none."""
        return [str(difference) for difference in self.differences[:count]] or [NO_DIFFERENCE]

    def as_json(self) -> dict[str, Any]:
        shares = ("distinct", "new", "distinct_and_new", "valid", "compared", "nodes")
        return {
            "differences": [difference.as_json() for difference in self.differences],
            "measures": {
                name: {"model": model, "data": data} for name, (model, data) in self.measures.items()
            },
            "coverage": self.coverage and asdict(self.coverage) | {"share": self.coverage.share},
            "samples": len(self.specimens),
        } | {name: getattr(self, name) for name in shares}
