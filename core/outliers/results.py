"""What is said about each graph, and the order in which they are listed."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from core.numbers import plural

ODD = 0.05
"""Below this p-value, a graph's structure or numbers get a reason."""
RARE_SIZE = 0.001
MOST_ODDITIES = 3
"""Of the structure, and of the numbers."""
_SMALLEST = 1e-300

JudgementStatus = Literal["tested", "impossible", "too_hard"]


@dataclass(frozen=True)
class Oddity:
    """One thing that is odd in a graph, in words, and its place.

    ``nodes`` have the graph's own names, and ``edges`` are positions in ``graph.edges``. ``rule`` is the
    index of the rule behind it, and ``model_nodes`` are positions in the mixture's component.
    """

    text: str
    nodes: tuple[Hashable, ...] = ()
    edges: tuple[int, ...] = ()
    rule: int | None = None
    model_nodes: tuple[int, ...] = ()


@dataclass(frozen=True)
class Judgement:
    """How odd one graph is under a model.

    Attributes
    ----------
    p_value : float or None
        The chance that a sample with as many nodes is at least as odd. It is 0 for an impossible graph, and
        None for one that is too hard, unless its numbers alone settle the matter.
    rank : int
        1 for the oddest graph. Those without a p-value come last.
    reason : str
        The chief oddities, in plain words.
    status : str
        "tested", "impossible" or "too_hard".
    structure_p_value, numbers_p_value : float or None
        The two parts of ``p_value``.
    size_p_value : float or None
        The share of the model's graphs whose number of nodes is as rare. It is no part of ``p_value``.
    in_training : bool
        Whether the model was learned from this graph, which was then judged without its own counts.
    oddities : tuple
        Each has a ``text``, the ``nodes`` and ``edges`` that it is about, and any ``rule`` or
        ``model_nodes``.
    component : int or None
        Under a mixture, the position of the component that explains the graph best.

    Examples
    --------
    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b)\\n<S>(a) ->")
    >>> [found] = core.find_outliers(paths, [nx.DiGraph([("x", "y"), ("y", "z"), ("x", "z")])])
    >>> found.status, found.p_value, found.oddities[0].nodes
    ('impossible', 0.0, ('x', 'z'))
    """

    p_value: float | None
    rank: int
    reason: str
    status: JudgementStatus
    structure_p_value: float | None
    numbers_p_value: float | None
    size_p_value: float | None
    in_training: bool
    oddities: tuple[Oddity, ...]
    component: int | None = None


@dataclass
class Assessment:
    """A judgement in the making. The p-values of the whole, the structure and the numbers are logs.

    ``severity`` orders graphs whose p-values are equal. ``obstacle`` says why a graph was not tested.
    """

    node_count: int
    status: JudgementStatus = "tested"
    whole: float | None = None
    structure: float | None = None
    numbers: float | None = None
    size_p_value: float | None = None
    in_training: bool = False
    severity: float = 0.0
    obstacle: str = ""
    component: int | None = None
    of_structure: list[Oddity] = field(default_factory=list)
    of_numbers: list[Oddity] = field(default_factory=list)

    def rule_out(self) -> None:
        self.status, self.whole = "impossible", -math.inf

    def give_up(self, obstacle: str) -> None:
        """Odd numbers still count. Doubling their p-value allows for any structure (Bonferroni)."""
        self.status, self.obstacle = "too_hard", obstacle
        if self.numbers is not None and self.numbers + math.log(2) < math.log(ODD):
            self.whole = self.numbers + math.log(2)


def is_odd(part: float | None) -> bool:
    """Whether the p-value of a graph's structure, or of its numbers, calls for a reason. It is a log."""
    return part is not None and part < math.log(ODD)


def order(assessments: Sequence[Assessment]) -> list[int]:
    """The graphs' indices, oddest first."""

    def key(index: int) -> tuple[float, float]:
        own = assessments[index]
        return math.inf if own.whole is None else own.whole, -own.severity

    return sorted(range(len(assessments)), key=key)


def judgements(assessments: Sequence[Assessment]) -> list[Judgement]:
    ranks = {index: rank for rank, index in enumerate(order(assessments), 1)}
    return [_judgement(own, ranks[index]) for index, own in enumerate(assessments)]


def p_value(log: float | None) -> float | None:
    """Only an impossible graph gets 0."""
    return None if log is None else 0.0 if log == -math.inf else max(math.exp(log), _SMALLEST)


def _judgement(own: Assessment, rank: int) -> Judgement:
    parts = [own.of_structure, own.of_numbers]
    if (own.numbers or 0) < (own.structure or 0):
        parts.reverse()
    leading = [oddity for part in parts for oddity in part[:1]]
    sentences = [oddity.text for oddity in leading]
    if own.obstacle:
        sentences.append(f"Its structure was not tested: {own.obstacle}.")
    elif not sentences:
        sentences.append(f"Nothing stands out among graphs of {plural(own.node_count, 'node')}.")
    if has_rare_size(own):
        sentences.append(f"The model hardly ever makes a graph of {plural(own.node_count, 'node')}.")
    return Judgement(
        p_value(own.whole),
        rank,
        " ".join(sentences),
        own.status,
        p_value(own.structure),
        p_value(own.numbers),
        own.size_p_value,
        own.in_training,
        (*leading, *(oddity for part in parts for oddity in part[1:MOST_ODDITIES])),
        own.component,
    )


def has_rare_size(own: Assessment) -> bool:
    return own.status != "impossible" and own.size_p_value is not None and own.size_p_value < RARE_SIZE
