"""Classifying graphs and explaining the result, for the Debug page."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.drawing import to_svg
from core.drawing.costs import draw_costs
from core.errors import InputError
from core.mixture.classification import Classification, Comparison, classify_graphs, compare
from core.mixture.costs import split_log_probability
from core.mixture.data.strays import without_strays
from core.mixture.model import Mixture
from core.numbers import format_number
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.correspondences import CostTerm, terms_of
from workbench.tasks.mixture_learning import Setup, learned_parts
from workbench.tasks.mixture_models import Parts, load_samplers, mixture_of, model_of


@dataclass(frozen=True, eq=False)
class Verdicts:
    """A model's view of some graphs. ``component_ids`` is by class."""

    parts: Parts
    dataset: Dataset
    titles: list[str]
    component_ids: list[list[int]]
    found: Classification


def classify(parts: Parts, dataset: Dataset) -> Verdicts:
    load_samplers()
    model, graphs = model_of(parts), dataset.graphs(stage("reading the graphs"))
    found = classify_graphs(model, graphs, progress=stage("weighing each graph"))
    ids = [[component.id for component in mixture.components] for mixture in model.mixtures]
    return Verdicts(parts, dataset, list(map(dataset.title, range(len(dataset)))), ids, found)


@dataclass(frozen=True, eq=False)
class Rivalry:
    """How the current model differs from a ``rival``. Likelihoods compare only if ``commensurate``."""

    rival: Verdicts
    change: Comparison
    commensurate: bool


def contest(current: Verdicts, rival: Parts | Setup) -> Rivalry:
    """A rival that is given as a setup is learned first."""
    verdicts = classify(learned_parts(rival) if isinstance(rival, Setup) else rival, current.dataset)
    first, second = (
        {
            (item.owner, item.name, item.kind == "categorical")
            for item in mixture_of(v.parts[0]).schema.attributes
        }
        for v in (current, verdicts)
    )
    return Rivalry(verdicts, compare(verdicts.found, current.found), first == second)


@dataclass(frozen=True)
class Side:
    """A class's part of a model, or with ``component`` (a position) just one of its components."""

    title: str
    part: str
    component: int | None = None

    @property
    def prior(self) -> float:
        whole = mixture_of(self.part)
        return whole.prior if self.component is None else whole.components[self.component].weight

    @property
    def mixture(self) -> Mixture:
        whole = mixture_of(self.part)
        return whole if self.component is None else whole.with_components([whole.components[self.component]])


@dataclass(frozen=True)
class Account:
    """One side's split of a graph's log-probability. Without a ``total``, ``worst`` gives the reason.

    A total that is an estimate has a standard ``error``, and is certainly ``at_least`` something.
    """

    title: str
    total: float | None
    worst: str
    subtotals: dict[str, float]
    svg: str = ""
    class_name: object = None
    component_id: int | None = None
    prior: float = 1.0
    error: float | None = None
    at_least: float | None = None


def explain(line: str, sides: Sequence[Side], parts: Parts, image: str | None = None) -> list[Account]:
    """``parts`` is the whole model, and ``image`` the picture that the graph was extracted from."""
    load_samplers()
    model, splits, accounts = model_of(parts), {}, {}
    (graph,) = without_strays([Dataset("", (line,)).graph(0)], model.schema, model.mixtures)
    for at, side in enumerate(sides):
        try:
            splits[at] = split_log_probability(side.mixture, graph)
        except InputError as error:
            accounts[at] = Account(side.title, None, error.cause, {})
    scenes = draw_costs(graph, [(sides[at].mixture, split) for at, split in splits.items()], image=image)
    for (at, split), scene in zip(splits.items(), scenes, strict=True):
        mixture = sides[at].mixture
        terms = (term for term in terms_of(mixture, graph, split) if term.links)
        worst = min(terms, key=lambda term: term.value, default=None)
        accounts[at] = Account(
            sides[at].title,
            split.total,
            _costliest(worst) if worst else "",
            split.subtotals,
            to_svg(scene),
            mixture.class_name,
            mixture.components[split.component].id,
            sides[at].prior,
            split.score.standard_error,
            split.score.at_least,
        )
    return [accounts[at] for at in range(len(sides))]


def _costliest(term: CostTerm) -> str:
    role = f"as {term.role}" if term.part.startswith("node") else term.role
    return f"Costliest, at {format_number(term.value, 1)}: {term.part}, {role}"
