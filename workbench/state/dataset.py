"""A collection of graphs as the workbench holds it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import networkx as nx

from core.errors import InputError
from core.files import parse_json
from core.formats.jsonl import graph_to_line, record_to_line
from core.formats.node_link import graph_from_record
from core.graphs.catalogue import Catalogue, Cataloguer, catalogue_of
from core.graphs.conversions import Record
from core.graphs.hypergraph import Hypergraph
from core.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Dataset:
    """Graphs kept as JSON lines, which are small, immutable, and quick to save or send to a worker.

    A page opens single graphs; ``graphs`` is for workers. ``generator`` is the text of the grammar that
    the graphs were drawn from, when that is known. ``notes`` are what their reader had to say.
    ``pictures`` are the images that graphs were extracted from, as PNG in base 64, by the graph's name.
    """

    name: str
    lines: tuple[str, ...] = field(repr=False)
    generator: str | None = field(default=None, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    pictures: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """Pictures stay in the server. A task that draws one is given that one."""
        return self.__dict__ | {"pictures": {}}

    @classmethod
    def from_graphs(
        cls, name: str, graphs: Iterable[nx.Graph], *, generator: str | None = None, notes: Iterable[str] = ()
    ) -> Dataset:
        return cls(name, tuple(map(graph_to_line, graphs)), generator, tuple(notes))

    @classmethod
    def from_records(cls, name: str, records: Iterable[Record]) -> Dataset:
        """The catalogue is made on the way, while each graph is open."""
        lines, cataloguer = [], Cataloguer()
        for record in records:
            lines.append(record_to_line(record))
            cataloguer.add(record)
        return cls(name, tuple(lines)).catalogued(cataloguer.catalogue())

    @cached_property
    def catalogue(self) -> Catalogue:
        """For counting and filtering. Unless it is known already, only a worker should ask for it."""
        return catalogue_of(map(json.loads, self.lines))

    def catalogued(self, catalogue: Catalogue) -> Dataset:
        """The same data set, which now remembers its catalogue."""
        vars(self)["catalogue"] = catalogue
        return self

    def described(self, **changes: Any) -> Dataset:
        """The same graphs under another name, or with other notes or pictures."""
        result = replace(self, **changes)
        vars(result).update(
            {name: vars(self)[name] for name in ("catalogue", "fingerprint") & vars(self).keys()}
        )
        return result

    def part(self, name: str, indices: Sequence[int]) -> Dataset:
        """The graphs at these rising positions, with their catalogue."""
        return self.subset(name, indices).catalogued(self.catalogue.subset(indices))

    def __len__(self) -> int:
        return len(self.lines)

    def graph(self, index: int) -> nx.Graph:
        return graph_from_record(parse_json(self.lines[index]))

    def hypergraph(self, index: int) -> Hypergraph:
        return Hypergraph.from_networkx(self.graph(index))

    def title(self, index: int) -> str:
        """The graph's name, or else its number from 1."""
        name = (json.loads(self.lines[index]).get("graph") or {}).get("name")
        return f"graph {index + 1}" if name in (None, "") else str(name)

    def graphs(self, progress: Progress = silent) -> list[nx.Graph]:
        graphs = []
        for index in range(len(self)):
            graphs.append(self.graph(index))
            progress(index + 1, len(self))
        return graphs

    def subset(self, name: str, indices: Iterable[int]) -> Dataset:
        return replace(self, name=name, lines=tuple(self.lines[index] for index in indices), notes=())

    @property
    def text(self) -> str:
        """The collection as a ``.jsonl`` file."""
        return "".join(self.lines)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal graphs, so that a stored run can tell whether it is about this data."""
        return hashlib.blake2b(self.text.encode(), digest_size=12).hexdigest()

    def to_json(self) -> dict[str, Any]:
        stored = {"name": self.name, "lines": self.lines, "generator": self.generator, "notes": self.notes}
        return stored | ({"pictures": dict(self.pictures)} if self.pictures else {})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Dataset:
        lines, notes, pictures = (
            tuple(stored["lines"]),
            tuple(stored["notes"]),
            dict(stored.get("pictures", {})),
        )
        dataset = cls(stored["name"], lines, stored["generator"], notes, pictures)
        texts = (dataset.name, dataset.generator or "", *lines, *notes, *pictures, *pictures.values())
        if not all(isinstance(text, str) for text in texts):
            raise InputError("its graphs are not stored as text")
        return dataset
