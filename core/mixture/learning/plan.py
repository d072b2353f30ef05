"""Before learning: the graphs are checked, rid of stray values, grouped by class and encoded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import networkx as nx

from core.errors import InputError
from core.mixture.attributes import Label, Schema, label_key
from core.mixture.data.batch import encode, form_of, require_usable
from core.mixture.data.strays import without_strays
from core.mixture.data.suitability import require_suitable
from core.mixture.learning.attribute_choice import as_label, choose_attributes
from core.mixture.learning.file_size import require_storable
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.search import Search
from core.mixture.learning.start import node_limit
from core.mixture.model import Mixture, MixtureModel
from core.notices import collected, notice
from core.numbers import plural


@dataclass(frozen=True, eq=False)
class LearningPlan:
    """A search for each class, its training graphs, and what the user should know about them.

    ``ensemble_schema`` has the attribute models for an ensemble. ``resumes_finished`` says that the searches
    start from a model which needs no cross-validation: one that is complete, or was edited.
    """

    searches: tuple[Search, ...]
    members: tuple[list[nx.Graph], ...]
    notices: tuple[str, ...]
    ensemble_schema: Schema
    resumes_finished: bool

    @property
    def options(self) -> LearningOptions:
        return self.searches[0].options


def class_of(graph: nx.Graph) -> Label | None:
    name = graph.graph.get("class")
    return None if name is None else as_label(name)


def group_by_class(graphs: Sequence[nx.Graph]) -> dict[Label | None, list[nx.Graph]]:
    """The graphs of each class, in order of first appearance. Graphs without a class are under None."""
    names: dict[str, Label | None] = {}
    groups: dict[Label | None, list[nx.Graph]] = {}
    for graph in graphs:
        name = class_of(graph)
        groups.setdefault(name if name is None else names.setdefault(label_key(name), name), []).append(graph)
    return groups


def plan_learning(
    graphs: Sequence[nx.Graph],
    options: LearningOptions | None = None,
    *,
    attributes: Mapping[str, str] | None = None,
    resume: MixtureModel | None = None,
    validation: Sequence[nx.Graph] = (),
    multigraph: bool = False,
) -> LearningPlan:
    """Check and encode the graphs. ``attributes`` overrides attribute models, as in ``choose_attributes``.

    With ``resume``, each class that it has starts from its mixture there, and its attributes are kept. A new
    model allows for loops and parallel edges if any of these graphs has them, or if ``multigraph`` says so.
    """
    if not graphs:
        raise InputError("there are no graphs to learn from")
    if resume and attributes:
        raise InputError("a resumed model keeps its attribute models; learn afresh to change them")
    require_usable(graphs)
    require_usable(validation, training=graphs)
    with collected() as notices:
        if resume:
            require_suitable(graphs, resume)
            schema, graphs = resume.schema, without_strays(graphs, resume.schema, resume.mixtures)
        else:
            choice = choose_attributes(graphs, overrides=attributes)
            notice(*choice.notices)
            multigraph |= choice.schema.multigraph or form_of(validation)["multigraph"]
            schema, graphs = replace(choice.schema, multigraph=multigraph), choice.graphs
        try:
            require_suitable(validation, resume or Mixture(schema, ()))
            validation = without_strays(validation, schema)
        except InputError as error:
            raise error.within("The validation graphs") from None
        groups = group_by_class(graphs)
        if None in groups and len(groups) > 1:
            notice(f"Left out {plural(len(groups.pop(None)), 'graph')} without a class.")
        searches = _searches(groups, validation, schema, resume, options or LearningOptions())
    finished = resume is not None and not resume.interrupted
    is_fixed = finished or "rectified" in (attributes or {}).values()
    for_ensembles = schema if is_fixed else _unrectified(schema)
    require_storable(searches)
    return LearningPlan(searches, tuple(groups.values()), tuple(notices), for_ensembles, finished)


def _unrectified(schema: Schema) -> Schema:
    """Gaussians in place of a rectified one, which ties a node's presence to its weight.

    A node that was seen once has a presence of 3/4, and so a deviation as large as its mean. Its weight
    would then say next to nothing.
    """
    kinds = (replace(a, kind="gaussian") if a.kind == "rectified" else a for a in schema.attributes)
    return replace(schema, attributes=tuple(kinds))


def _searches(
    groups: Mapping[Label | None, list[nx.Graph]],
    validation: Sequence[nx.Graph],
    schema: Schema,
    resume: MixtureModel | None,
    options: LearningOptions,
) -> tuple[Search, ...]:
    if resume and (dropped := {*map(label_key, resume.classes)} - {*map(label_key, groups)}):
        raise InputError(f"there are no graphs of the resumed model's class {min(dropped)!r}")
    held_out = {label_key(name): members for name, members in group_by_class(validation).items()}
    searches, total = [], sum(map(len, groups.values()))
    for name, members in groups.items():
        position = resume.find(name if resume.classes else None) if resume else None
        components = resume.mixtures[position].components if resume and position is not None else ()
        checks = validation if name is None else held_out.get(label_key(name))
        initial = Mixture(schema, components, name, len(members) / total)
        held = encode(checks, schema) if checks else None
        searches.append(Search(initial, encode(members, schema), held, options))
    if unused := len(validation) - sum(len(search.validation or ()) for search in searches):
        notice(f"Left out {plural(unused, 'validation graph')} of no class in the training graphs.")
    limit, largest = min(node_limit(s.batch) for s in searches), max(s.batch.sizes.max() for s in searches)
    if largest > limit and not resume and options.nodes is None:
        notice(
            f"A component of these graphs can have at most {limit} nodes, and the largest graph has "
            f"{largest:,}. The others count as external nodes, which fit less well."
        )
    return tuple(searches)
