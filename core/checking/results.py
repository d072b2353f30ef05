"""What a check finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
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
    """A ``rule`` (its index) or a model ``node``, and the ``share`` of the cases in which it has a part."""

    name: str
    share: float
    evidence: str
    rule: int | None = None
    node: ModelNode | None = None


@dataclass(frozen=True)
class Difference:
    """A ``statistic`` in words, with its value in the ``model``'s samples and in the ``data``.

    ``ratio`` is their gap over the usual gap between two halves of the data. ``p_value`` allows for every
    statistic that was tried. ``samples`` and ``graphs`` index those that show it, the clearest first.
    """

    statistic: str
    model: float
    data: float
    unit: Unit
    aspect: Aspect
    ratio: float
    p_value: float
    samples: tuple[int, ...] = field(repr=False)
    graphs: tuple[int, ...] = field(repr=False)
    causes: tuple[Cause, ...] = field(repr=False)
    motif: Motif | None = field(repr=False)

    @property
    def amounts(self) -> str:
        """As in: 12% of samples, none of the data."""
        if self.unit == "share":
            model, data = ({0.0: "none", 1.0: "all"}.get(x) or percent(x) for x in (self.model, self.data))
            return f"{model} of {'the ' * model.isalpha()}samples, {data} of the data"
        digits = next(
            (n for n in range(3, 6) if format_amount(self.model, n) != format_amount(self.data, n)), 3
        )
        model, data = (format_amount(value, digits) for value in (self.model, self.data))
        per = {"count": "in a sample", "rate": "per 100 nodes in samples", "mean": "on average in samples"}
        return f"{model} {per[self.unit]}, {data} in the data"

    def __str__(self) -> str:
        return f"{self.statistic}: {self.amounts}"

    def as_json(self) -> dict[str, Any]:
        names = ("statistic", "model", "data", "unit", "aspect", "ratio", "p_value")
        causes = [
            {"name": c.name, "share": c.share, "rule": c.rule, "node": c.node and c.node._asdict()}
            for c in self.causes
        ]
        return {name: getattr(self, name) for name in names} | {"text": str(self), "causes": causes}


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
        graphs = plural(self.scored, "held-out graph" if self.held_out else "graph")
        words = f"{percent(self.share)} of {graphs}{'' if self.held_out else ' of the data'}"
        words += "" if self.nats is None else f", at {format_number(self.nats, 1)} nats each"
        return words + f"; {self.undecided:,} too hard to tell" * bool(self.undecided)


@dataclass(frozen=True)
class Check:
    """How a model's samples compare with the data.

    ``differences`` are those beyond chance, largest first. ``measures`` has the means of a few plain ones, in
    the samples and in the data, whether they differ or not. ``distinct``, ``new``, ``distinct_and_new`` and
    ``valid`` are shares of the samples, and ``valid`` is None but for molecules. ``compared`` graphs of the
    data were used. ``nodes`` is the size at which the samples were drawn, if one was set.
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
        graphs = [each.to_networkx() for each in self.specimens]
        for number, graph in enumerate(graphs, 1):
            graph.name = f"sample {number}"
        return graphs

    @property
    def basis(self) -> str:
        """What was compared with what."""
        size = "" if self.nodes is None else f" of {plural(self.nodes, 'node')}"
        return f"{plural(len(self.specimens), 'sample')}{size} against {plural(self.compared, 'graph')}"

    def largest(self, count: int = 3) -> list[str]:
        """The largest differences in words, or one line to say that there is none."""
        return [str(difference) for difference in self.differences[:count]] or [NO_DIFFERENCE]
