"""What the Mixture page shows of a model and its data."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

import networkx as nx

from core.drawing import draw_graph, draw_note, to_svg
from core.drawing.looks import current_style
from core.drawing.mixture import draw_component, draw_components
from core.drawing.scene import Style
from core.errors import InputError
from core.mixture.attributes import label_key
from core.mixture.classification import classify_graphs
from core.mixture.data.batch import require_usable
from core.mixture.data.suitability import require_suitable
from core.mixture.learning.attribute_choice import AttributeNote, choose_attributes
from core.mixture.learning.plan import class_of
from core.mixture.model import Mixture, MixtureModel
from core.mixture.sampling import sample_from_mixture
from core.notices import collected
from core.numbers import plural
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.mixture_models import Parts, class_title, load_samplers, mixture_of

COMPONENTS_SHOWN = 6
_SAMPLES = 4
_LARGEST_THUMBNAIL = 300
_BOLD_NODE, _BOLD_EDGE = Style(size=1.2), Style(size=2)


def thumbnail(graph: nx.Graph) -> str:
    if len(graph) + graph.number_of_edges() > _LARGEST_THUMBNAIL:
        return to_svg(draw_note(f"{plural(len(graph), 'node')}, {plural(graph.number_of_edges(), 'edge')}"))
    nodes, edges = dict.fromkeys(graph, _BOLD_NODE), dict.fromkeys(graph.edges(), _BOLD_EDGE)
    return to_svg(draw_graph(graph, node_styles=nodes, edge_styles=edges, edge_labels=False))


def find_graph(dataset: Dataset, text: str) -> int:
    """The index of the graph with this name or file name, or else this number, or else part of a name."""
    titles = [dataset.title(index).casefold() for index in range(len(dataset))]
    for name in (text.casefold(), PurePath(text).stem.casefold()):
        if name in titles:
            return titles.index(name)
    number = text.removeprefix("#")
    if number.isdecimal() and len(number) < 10 and 1 <= int(number) <= len(dataset):
        return int(number) - 1
    if (found := next((at for at, title in enumerate(titles) if text.casefold() in title), None)) is None:
        raise InputError(f"no graph is named “{text}”; give a name, or a number from 1 to {len(dataset):,}")
    return found


@dataclass(frozen=True)
class Survey:
    """The attribute models for some data, and the graphs of each class by ``label_key``."""

    notes: tuple[AttributeNote, ...]
    notices: tuple[str, ...]
    members: dict[str, list[int]]


def survey(dataset: Dataset, overrides: dict[str, str]) -> Survey:
    graphs = dataset.graphs(stage("reading the graphs"))
    require_usable(graphs)
    choice = choose_attributes(graphs, overrides=overrides)
    members: dict[str, list[int]] = {}
    for index, graph in enumerate(graphs):
        members.setdefault(label_key(class_of(graph)), []).append(index)
    notices = choice.notices
    if len(members) > 1 and (classless := members.get(label_key(None))):
        notices += (f"Learning leaves out {plural(len(classless), 'graph')} without a class.",)
    return Survey(choice.notes, notices, members)


def unsuitability(parts: Parts, dataset: Dataset, validation: Dataset | None) -> str:
    """Why the model seems to be for other data, or nothing. Graphs that no mixture describes are refused."""
    graphs, mixtures = dataset.graphs(stage("reading the graphs")), list(map(mixture_of, parts))
    require_usable(graphs)
    try:
        require_usable(validation.graphs() if validation else (), training=graphs)
    except InputError as error:
        raise error.within("The validation graphs") from None
    known = {label_key(mixture.class_name) for mixture in mixtures if mixture.class_name is not None}
    classes = {label_key(name) for name in map(class_of, graphs) if name is not None}
    if known and classes and not known & classes:
        return "it knows none of these graphs' classes"
    try:
        with collected():
            require_suitable(graphs, MixtureModel(tuple(mixtures)))
    except InputError as error:
        return error.cause.partition(";")[0]
    return ""


@dataclass(frozen=True)
class ClassCard:
    key: str
    title: str
    sizes: tuple[int, ...]
    svg: str


@dataclass(frozen=True)
class ModelView:
    """Every class in small, and the ``chosen`` one with ``samples`` from it.

    ``svg`` has that class's components from the ``first``, and at most ``COMPONENTS_SHOWN`` of them.
    """

    classes: tuple[ClassCard, ...]
    chosen: int
    part: str
    mixture: Mixture
    first: int
    svg: str
    samples: tuple[str, ...]


@lru_cache(maxsize=256)
def _class_card(part: str, _style: str) -> ClassCard:
    mixture = mixture_of(part)
    heaviest = max(range(len(mixture.components)), key=lambda c: mixture.components[c].weight)
    svg = to_svg(draw_component(mixture, heaviest, numbered=False))
    name = mixture.class_name
    return ClassCard(label_key(name), class_title(name), tuple(mixture.component_sizes), svg)


def model_view(parts: Parts, chosen: int, seed: int, first: int = 0) -> ModelView:
    chosen = chosen if chosen < len(parts) else 0
    mixture = mixture_of(parts[chosen])
    try:
        samples = tuple(map(thumbnail, sample_from_mixture(mixture, _SAMPLES, seed=seed)))
    except InputError:  # An edit can make draws endless, and the model must stay on show to be mended.
        samples = (to_svg(draw_note("too large to draw")),)
    first = min(first, len(mixture.components) - 1) // COMPONENTS_SHOWN * COMPONENTS_SHOWN
    shown = replace(mixture, components=mixture.components[first : first + COMPONENTS_SHOWN])
    return ModelView(
        tuple(_class_card(part, current_style()) for part in parts),
        chosen,
        parts[chosen],
        mixture,
        first,
        to_svg(draw_components(shown)),
        samples,
    )


class Member(NamedTuple):
    """A graph's index, the position and id of its likeliest component, and that one's posterior."""

    graph: int
    component: int
    component_id: int
    posterior: float


def cluster_members(part: str, dataset: Dataset) -> list[Member]:
    """The graphs of one class, or all under a model without classes: by component, the surest first."""
    load_samplers()
    mixture, graphs = mixture_of(part), dataset.graphs(stage("reading the graphs"))
    wanted = mixture.class_name
    own = [
        g
        for g, graph in enumerate(graphs)
        if wanted is None or label_key(class_of(graph)) == label_key(wanted)
    ]
    with collected():
        found = classify_graphs(
            MixtureModel((mixture,)), [graphs[g] for g in own], progress=stage("clustering")
        )
    posteriors = found.responsibilities().max(1).tolist()
    members = [
        Member(g, c, mixture.components[c].id, posterior)
        for g, c, posterior in zip(own, found.components, posteriors, strict=True)
        if c is not None
    ]
    return sorted(members, key=lambda member: (member.component, -member.posterior))
