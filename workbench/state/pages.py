"""What each page remembers: its settings and choices. Items are named by their ids in the library.

These classes are part of the workspace format. A new field needs a default, and other changes a migration.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, TypeVar

import msgspec

from workbench.state.items import Origin

Cell = tuple[int, int]
Method = Literal["exact", "beam", "slides", "best"]
Part = Literal["training", "validation"]


@dataclass(frozen=True)
class PageState:
    key: ClassVar[str]


S = TypeVar("S", bound=PageState)


@dataclass(frozen=True)
class RunState(PageState):
    """The ``run`` on show, and the ``position`` among its steps.

    A run that has not gone past its start is no item yet, and waits in ``start``: name, origin and steps.
    """

    run: str = ""
    position: int = 0
    start: tuple[str, Origin, tuple[Any, ...]] | None = None


@dataclass(frozen=True)
class DataState(PageState):
    """The source and the recipe are the origin of the current data, so nothing more is needed."""

    key = "data"


@dataclass(frozen=True)
class GrammarState(PageState):
    key = "grammar"
    place: int = 0


@dataclass(frozen=True)
class DeriveState(PageState):
    """``steps`` are (slot, rule) under ``grammar``, or the current one if that is "". ``position`` show.

    The steps follow their rules into an edited grammar, unless they were sent with one that is ``pinned``.
    ``positions`` are the places of the picture's parts, for a derivation with the counts in ``shape``.
    ``seed`` decides the values that ``number`` lines give.
    """

    key = "derive"
    grammar: str = ""
    pinned: bool = False
    steps: tuple[tuple[int, int], ...] = ()
    position: int = 0
    positions: dict[str, Any] = field(default_factory=dict, repr=False)
    shape: tuple[int, ...] = ()
    seed: int = 0


@dataclass(frozen=True)
class SamplesState(PageState):
    key = "samples"
    count: int = 200
    seed: int = 1
    sized: bool = False
    nodes: int = 12
    size_limit: int = 0
    click: Literal["Replay", "Explain"] = "Replay"


@dataclass(frozen=True)
class KeptOccurrence:
    """A nonterminal with what it derives, as indices into ``Hypergraph.from_networkx`` of the graph."""

    nonterminal: str
    external: tuple[int, ...]
    nodes: tuple[int, ...]
    edges: tuple[int, ...]


@dataclass(frozen=True)
class ParseState(PageState):
    """``graph`` is in node-link form. One from the ``data`` (a fingerprint) has its ``data_index`` there.

    ``listed`` derivations are shown, and the one with the ``rank``, from 0, is chosen. ``weights`` is None
    until one is moved. ``sent_grammar`` came with the graph, and is used in place of the current one.
    Those two and the ``occurrence`` last while the current grammar has the fingerprint in ``grammar``.
    """

    key = "parse"
    graph: dict[str, Any] | None = field(default=None, repr=False)
    origin: Literal["example", "sample", "data", "drawn", "sent"] = "example"
    title: str = ""
    data: str = ""
    data_index: int | None = None
    tab: Literal["derivations", "inside", "origins", "recurring"] = "derivations"
    listed: int = 15
    rank: int = 0
    occurrence: KeptOccurrence | None = None
    weights: tuple[float, ...] | None = None
    grammar: str = ""
    sent_grammar: str = ""
    nonterminal: str = ""
    order: str = "explained"
    least: int = 3


@dataclass(frozen=True)
class LearnState(RunState):
    """A setting that is None has the default of ``fit``. ``budget`` is in millions.

    ``start_from`` is None until it is chosen. ``graph`` is a fingerprint of data, and an index there.
    ``skipping_in`` is the fingerprint of data that may be fitted even if most of it has no probability.
    """

    key = "learn"
    start_from: Literal["current", "uniform", "random"] | None = None
    restarts: int = 0
    iterations: int | None = None
    tolerance: float | None = None
    prior: float = 0
    seed: int = 1
    budget: int | None = None
    halves: bool = False
    counting_at: int | None = None
    graph: tuple[str, int] = ("", 0)
    skipping_in: str = ""


@dataclass(frozen=True)
class InduceState(RunState):
    key = "induce"
    refine: bool = False
    simplicity: float = 1.0
    work: int | None = None
    numbers: str = ""
    patience: int | None = None
    fallback: Literal["if needed", "always", "never"] = "if needed"
    by_class: bool = False
    seed: int = 1


@dataclass(frozen=True)
class MixtureState(RunState):
    """``options`` are those of ``LearningOptions`` that were set. ``attributes`` suit only the ``data``."""

    key = "mixture"
    options: dict[str, Any] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)
    data: str = ""
    class_index: int = 0


@dataclass(frozen=True)
class CheckState(PageState):
    """``model`` is None for the one that came last. ``count`` and ``scored`` are 0 for their defaults.

    ``difference`` is the statistic that is chosen. Among the outliers, ``graph`` is a fingerprint of data and
    an index there, and ``class_key`` is the class to judge by, as text, or None for all.
    """

    key = "check"
    model: Literal["grammar", "mixture"] | None = None
    count: int = 0
    scored: int = 0
    seed: int = 0
    difference: str = ""
    view: Literal["differences", "outliers"] = "differences"
    graph: tuple[str, int] = ("", 0)
    class_key: str | None = None


@dataclass(frozen=True)
class FindState(PageState):
    """``nonterminal`` is "" for the start symbol, and ``budget`` is in thousands, or 0 for the default.

    ``chosen`` is a place in the list, from 0, for the search whose inputs have the digest ``about``.
    """

    key = "find"
    nonterminal: str = ""
    top: int | None = None
    overlap: float | None = None
    budget: int = 0
    surroundings: bool = True
    chosen: int = 0
    about: str = ""


@dataclass(frozen=True)
class CorrespondencesState(PageState):
    """``graph`` is an index among the ``graphs``.

    ``class_key`` (a class as text), ``component`` (an id) and ``step`` (of the model's run) are None for the
    graph's own class, its likeliest component and the current model. ``pinned`` and ``forbidden`` are cells
    of M, and ``position`` counts the sampler's steps on show. Those three hold only for the graph and model
    whose digest is ``about``.
    """

    key = "correspondences"
    graph: int = 0
    graphs: Part = "training"
    class_key: str | None = None
    component: int | None = None
    step: int | None = None
    method: Method = "exact"
    pinned: tuple[Cell, ...] = ()
    forbidden: tuple[Cell, ...] = ()
    position: int = 0
    about: str = ""
    samples: int = 32
    runs: int = 16
    seed: int = 0
    shows_bias: bool = False
    bias: tuple[float, float] = (0.8, 0.6)


@dataclass(frozen=True)
class DebugState(PageState):
    """``rival`` is an item, or a kind of model to compare with. ``graph`` is as on Learn."""

    key = "debug"
    model: Literal["mixture", "grammar"] | None = None
    view: str | None = None
    graphs: Part | None = None
    class_index: int | None = None
    rival: str | None = None
    graph: tuple[str, int] = ("", 0)
    skipping_in: str = ""


@dataclass(frozen=True)
class EvaluateState(RunState):
    """``method`` and ``size`` (a place among the training sizes) choose what is shown in detail."""

    key = "evaluate"
    on_held_out: bool = False
    cross_validate: bool = False
    methods: Literal["suitable", "all", "mixture"] = "suitable"
    matcher: str = "quick"
    per_class: int = 12
    splits: int = 3
    sizes: int = 3
    seed: int = 0
    method: str = "mixture"
    size: int = -1


@dataclass(frozen=True)
class Progress:
    """How far a lesson or exercise has got: its file's text, its step, and the sections of its bench."""

    file: str
    step: int = 0
    bench: dict[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class LessonsState(PageState):
    """``progress`` is keyed by the digest of each file, and ``open`` is one of those keys.

    ``drafts`` are grammars to start exercises from, by the exercise's name.
    """

    key = "lessons"
    open: str = ""
    progress: dict[str, Progress] = field(default_factory=dict)
    done: tuple[str, ...] = ()
    student: str = ""
    drafts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class LibraryState(PageState):
    key = "library"
    kind: str = "all"
    search: str = ""
    versions: bool = False
    chosen: str = ""
    other: str = ""


STATES: dict[str, type[PageState]] = {
    state.key: state
    for state in (*PageState.__subclasses__(), *RunState.__subclasses__())
    if state is not RunState
}


def state_from(kind: type[S], stored: Any) -> tuple[S, bool]:
    """The state with each field that is readable, and whether all were."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(stored, kind), True
    state = kind()
    for name, value in stored.items() if isinstance(stored, dict) else ():
        with suppress(msgspec.ValidationError, AttributeError):
            state = replace(state, **{name: getattr(msgspec.convert({name: value}, kind), name)})
    return state, False
