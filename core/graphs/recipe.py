"""All that can be done to a collection before learning from it, as one value."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

from core.errors import InputError
from core.graphs import conversions, roles
from core.graphs.conversions import Record
from core.graphs.hypergraph import composed
from core.notices import notice
from core.numbers import plural

if TYPE_CHECKING:
    from core.graphs.catalogue import Catalogue

_OPTIONS = {
    "graph_class": "class",
    "classes": "only-class",
    "label": "has-label",
    "name": "name-contains",
    "held_out": "hold-out",
}
_OWNERS = {
    "graph": ("edge", "graph"),
    "node_label": ("node",),
    "edge_label": ("edge",),
    "graph_class": ("graph", "edge", "node"),
}


@dataclass(frozen=True)
class Changes:
    """What is done to each graph. The first four fields name the attributes that get these roles."""

    graph: str = roles.NO_ATTRIBUTE
    node_label: str = "label"
    edge_label: str = "label"
    graph_class: str = "class"
    undirected: bool = False
    simple: bool = False


@dataclass(frozen=True)
class Recipe(Changes):
    """The changes, then a filter of conditions that must all hold, then a percentage to hold out."""

    least_nodes: int = 0
    most_nodes: int | None = None
    classes: tuple[str, ...] = ()
    label: str = ""
    name: str = ""
    held_out: float = 0
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.held_out < 100:
            raise InputError(f"held_out is a percentage, from 0 to below 100, and not {self.held_out}")
        classes = [self.classes] if isinstance(self.classes, str | int) else self.classes
        object.__setattr__(self, "classes", tuple(map(str, classes)))

    @property
    def changes(self) -> Changes:
        return Changes(*(getattr(self, field.name) for field in fields(Changes)))

    @property
    def selection(self) -> Recipe:
        """The recipe for graphs that have had the changes."""
        return replace(self, **vars(Changes()))

    @property
    def selects(self) -> bool:
        """Whether it filters or holds out."""
        return self.selection != Recipe(seed=self.seed)

    def chosen(self) -> dict[str, object]:
        """The fields that differ from their defaults, which are the arguments of ``prepare_graphs``."""
        return {name: value for name, value in vars(self).items() if value != getattr(Recipe, name)}

    def arguments(self) -> list[str]:
        """The options with which ``graftwork convert`` does the same."""
        words = []
        for name, value in self.chosen().items():
            option = "--" + _OPTIONS.get(name, name.replace("_", "-"))
            for each in value if isinstance(value, tuple) else [value]:
                words += [option] if each is True else [option, str(each)]
        return words

    def passing(self, catalogue: Catalogue) -> list[int]:
        """The graphs that pass the filter."""
        sizes = catalogue.facts["nodes"]
        mask = sizes >= self.least_nodes
        if self.most_nodes is not None:
            mask &= sizes <= self.most_nodes
        if classes := set(map(composed, self.classes)):
            mask &= catalogue.where("graph", "class", lambda name: composed(name) in classes)
        if wanted := composed(self.name).casefold():
            mask &= catalogue.where("graph", "name", lambda name: wanted in composed(name).casefold())
        if label := composed(self.label):
            owners = ("node", "edge", "hyperedge")
            found = (catalogue.where(owner, "label", lambda own: composed(own) == label) for owner in owners)
            nodes, edges, extra = found
            mask &= nodes | edges | extra
        return list(mask.nonzero()[0].tolist())


class Changer:
    """Makes the changes to graphs that pass by. ``finish`` refuses a name that none of them had."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._chosen = {
            role: name
            for role in _OWNERS
            if (name := getattr(changes, role)) not in ("", getattr(Changes, role))
        }
        self._seen: dict[str, set[str]] = {"node": set(), "edge": set(), "graph": set()}
        self._counts: Counter[str] = Counter()

    def changed(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            if self._chosen:
                self._seen["node"].update(*record["nodes"])
                self._seen["edge"].update(*record["edges"])
                self._seen["graph"].update(record["graph"])
            column = self._attribute("graph")
            for piece in roles.separated(record, column) if column else [record]:
                yield self._converted(self._with_roles(piece))

    def _attribute(self, role: str) -> str:
        """A column may be named as its file spells it. Nodes without the attribute name have their ids."""
        name = str(getattr(self._changes, role))
        if role not in self._chosen:
            return name
        spellings = (
            name,
            roles.column_name(name),
            *[roles.NODE_NAMES] * ((role, name) == ("node_label", "name")),
        )
        return next((each for each in spellings if self._was_seen(role, each)), name)

    def _was_seen(self, role: str, name: str) -> bool:
        return any(name in self._seen[owner] for owner in _OWNERS[role])

    def _with_roles(self, record: Record) -> Record:
        record = record | {
            "nodes": roles.labelled(record["nodes"], self._attribute("node_label")),
            "edges": roles.labelled(record["edges"], self._attribute("edge_label")),
        }
        return (
            record
            if self._changes.graph_class == "class"
            else roles.classed(record, self._attribute("graph_class"))
        )

    def _converted(self, record: Record) -> Record:
        result = conversions.undirected(record) if self._changes.undirected else record
        if self._changes.simple:
            result = conversions.simple(result)
        elif result is not record and result["multigraph"]:
            self._counts["parallel"] += not conversions.has_parallel_edges(record)
        self._counts["dropped"] += len(record["edges"]) - len(result["edges"])
        return result

    def finish(self) -> None:
        for role, name in self._chosen.items():
            if not self._was_seen(role, self._attribute(role)):
                known = sorted(map(str, set().union(*(self._seen[owner] for owner in _OWNERS[role]))))
                others = f"there are: {', '.join(known[:30])}" if known else "they have none"
                raise InputError(f"no {_OWNERS[role][0]} has the attribute {name!r}; {others}")
        if count := self._counts["dropped"]:
            notice(f"Dropped {plural(count, 'loop or parallel edge', 'loops and parallel edges')}.")
        if count := self._counts["parallel"]:
            notice(
                f"Opposite edges became parallel in {plural(count, 'graph')}. "
                "Dropping parallel edges (--simple) merges them."
            )
