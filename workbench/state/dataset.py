"""A collection of graphs as the workbench holds it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import networkx as nx

from core.errors import InputError
from core.files import parse_json
from core.formats.jsonl import graph_to_line
from core.formats.node_link import graph_from_record
from core.graphs.hypergraph import Hypergraph
from core.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Dataset:
    """Graphs kept as JSON lines, which are small, immutable, and quick to save or send to a worker.

    A page opens single graphs; ``graphs`` is for workers. ``generator`` is the text of the grammar that
    the graphs were drawn from, when that is known. ``notes`` are what their reader had to say.
    """

    name: str
    lines: tuple[str, ...] = field(repr=False)
    generator: str | None = field(default=None, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)

    @classmethod
    def from_graphs(
        cls, name: str, graphs: Iterable[nx.Graph], *, generator: str | None = None, notes: Iterable[str] = ()
    ) -> Dataset:
        return cls(name, tuple(map(graph_to_line, graphs)), generator, tuple(notes))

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
        return {"name": self.name, "lines": self.lines, "generator": self.generator, "notes": self.notes}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Dataset:
        dataset = cls(stored["name"], tuple(stored["lines"]), stored["generator"], tuple(stored["notes"]))
        texts = (dataset.name, dataset.generator or "", *dataset.lines, *dataset.notes)
        if not all(isinstance(text, str) for text in texts):
            raise InputError("its graphs are not stored as text")
        return dataset
