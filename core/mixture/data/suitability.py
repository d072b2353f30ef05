"""Whether a model can speak about some graphs: they need its direction, and the attributes that it expects.

A model allows for a missing value, so it would score data that lacks an attribute altogether, and classify it
at chance. Such data is refused. A few graphs without the attribute, and graphs with only labels that the
model has not seen, are scored and named in a notice.
"""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np

from core.errors import InputError
from core.mixture.attributes import AttributeModel, as_numbers, label_key
from core.mixture.data.batch import place_of, require_form
from core.mixture.model import Mixture, MixtureModel
from core.notices import notice
from core.numbers import plural

_UNEXPECTED = 0.02  # Below this chance under the model, a lack of values is not put down to luck.
_MOST_NAMED = 8

Record = Mapping[str, Any]


def require_suitable(graphs: Sequence[nx.Graph], model: MixtureModel | Mixture) -> None:
    """Refuse a collection that the model does not describe, and name the nearest thing that it has."""
    mixtures = (model,) if isinstance(model, Mixture) else model.mixtures
    require_form(graphs, model.schema)
    for item in model.schema.attributes:
        usable = _test_for(item)
        holders = [g for g, graph in enumerate(graphs) if any(True for _ in _records(graph, item))]
        lacking = [g for g in holders if not any(map(usable, _records(graphs[g], item)))]
        if not lacking:
            continue
        records = [record for g in lacking for record in _records(graphs[g], item)]
        known = {other.name for other in model.schema.attributes if other.owner == item.owner}
        names = sorted({name for record in records for name in record if isinstance(name, str)} - known)
        near, value = _nearest(item.name, names), next(_values(records, item), None)
        chance = _chance_of_lack(mixtures, item, other=value is not None)
        cause = _cause(item, value, near, names)
        unseen_labels = item.kind == "categorical" and value is not None
        everywhere = len(lacking) == len(holders) and not unseen_labels
        if everywhere and chance ** len(lacking) < (0.5 if near else _UNEXPECTED):
            raise InputError(cause)
        if chance < _UNEXPECTED:
            first = place_of(lacking[0], graphs[lacking[0]])
            if near and value is None and not _is_beside(near, item, graphs):
                raise InputError(cause, place=first)
            notice(
                f"The model's {item.owner} attribute {item.name!r} has no value that it knows in "
                f"{plural(len(lacking), 'graph')}, starting with {first}."
            )


def _records(graph: nx.Graph, item: AttributeModel) -> Iterable[Record]:
    return graph.nodes.values() if item.owner == "node" else (edge[-1] for edge in graph.edges(data=True))


def _values(records: Iterable[Record], item: AttributeModel) -> Any:
    return (record[item.name] for record in records if record.get(item.name) is not None)


def _test_for(item: AttributeModel) -> Callable[[Record], bool]:
    """Whether a node or edge has a value of this attribute that tells the model anything."""
    if item.kind != "categorical":
        return lambda record: len(as_numbers(record.get(item.name)) or ()) == item.size
    labels = set(map(label_key, item.labels))
    return lambda record: record.get(item.name) is not None and label_key(record[item.name]) in labels


def _is_beside(name: str, item: AttributeModel, graphs: Sequence[nx.Graph]) -> bool:
    """A name that is used together with the attribute's own is not another spelling of it."""
    return any(name in record and item.name in record for graph in graphs for record in _records(graph, item))


def _chance_of_lack(mixtures: Sequence[Mixture], item: AttributeModel, *, other: bool) -> float:
    """The chance that a node or edge has no value, or an ``other`` label, where that is likeliest."""
    if item.kind != "categorical":
        return item.missing
    schema, chances = mixtures[0].schema, []
    column = (schema.nodes if item.owner == "node" else schema.edges).categorical[item].stop - 1 - other
    for component in (component for mixture in mixtures for component in mixture.components):
        if item.owner == "node":
            weights, values = component.presence, component.nodes
        else:
            weights = component.edge_presence * np.outer(component.presence, component.presence)
            values = component.edges
        chances.append(float((weights * values.chances[..., column]).sum() / max(weights.sum(), 1e-300)))
    return max(chances, default=0.0)


def _nearest(wanted: str, names: Sequence[str]) -> str | None:
    def words(name: str) -> list[str]:
        return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())

    plain = {"".join(words(name)): name for name in names}
    close = difflib.get_close_matches("".join(words(wanted)), plain, 1, 0.75)
    containing = (name for name in names if wanted.casefold() in words(name))
    return plain[close[0]] if close else next(containing, None)


def _cause(item: AttributeModel, value: Any, near: str | None, names: Sequence[str]) -> str:
    needs = f"the model needs the {item.owner} attribute {item.name!r}"
    if value is not None:
        form = "numbers" if item.size == 1 else f"lists of {item.size} numbers"
        return f"{needs} to hold {form}, but it holds values such as {repr(value)[:40]}"
    if near:
        return f"{needs}, but the {item.owner}s have {near!r} instead; rename it, or learn a new model"
    others = ", ".join(map(repr, names[:_MOST_NAMED])) + ", …" * (len(names) > _MOST_NAMED)
    return f"{needs}, which no {item.owner} has" + f"; they have {others}" * bool(names)
