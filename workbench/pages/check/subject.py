"""The model and the graphs that the page's views are about."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from core.errors import InputError
from core.grammar.classes import classes_of
from core.grammar.rules import Grammar
from core.mixture.attributes import label_key
from workbench.state.dataset import Dataset
from workbench.state.items import GrammarVersion
from workbench.state.pages import CheckState
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.tasks.mixture_models import Parts

WRAPPED = "td { white-space: normal !important; overflow-wrap: anywhere; } td.number { min-width: 3em; }"
"""For a table of sentences."""


@dataclass(frozen=True)
class Subject:
    """``version`` is that of the ``model``, if it is a grammar."""

    model: Grammar | Parts
    version: GrammarVersion | None
    data: Dataset
    held_out: Dataset | None

    def explain(self, visitor: Visitor, index: int, **of_mixture: Any) -> None:
        """Open a graph of the data on Parse or, under a mixture, on Correspondences."""
        if self.version:
            graph, grammar = json.loads(self.data.lines[index]), visitor.store.source(self.version).id
            visitor.open("parse", graph=graph, title=self.data.title(index), grammar=grammar)
        else:
            visitor.open("correspondences", graph=index, graphs="training", **of_mixture)


def kind_of_model(store: Store) -> Literal["grammar", "mixture"]:
    """The kind that was chosen, or else that of the model which came into the workspace last."""
    if chosen := store.state(CheckState).model:
        return chosen
    if store.mixture is None or store.grammar is None:
        return "mixture" if store.mixture else "grammar"
    grammar, mixture = store.library.item(store.version), store.library.item(store.mixture)
    if grammar is None or mixture is None:  # It is being typed, or learned.
        return "mixture" if grammar else "grammar"
    last = next((key for key in reversed(store.used) if key in (grammar.id, mixture.id)), None)
    return "mixture" if last == mixture.id else "grammar"


def classes_of_model(store: Store) -> list[str]:
    """As text."""
    if kind_of_model(store) == "grammar":
        return list(map(label_key, classes_of(store.grammar) if store.grammar else ()))
    return [name for part in (store.mixture.parts if store.mixture else ()) for name in _classes_in(part)]


@lru_cache(maxsize=64)
def _classes_in(part: str) -> list[str]:
    return [label_key(entry["class"]) for entry in json.loads(part).get("classes", ())]


def class_of_model(store: Store) -> str | None:
    """The class that was chosen, if this model has it."""
    chosen = store.state(CheckState).class_key
    return chosen if chosen is not None and chosen in classes_of_model(store) else None


def subject_of(store: Store) -> Subject:
    if store.dataset is None:
        raise InputError("there is no data yet. Choose the graphs that the model should resemble, above")
    if kind_of_model(store) == "grammar":
        return Subject(store.require_grammar(), store.version, store.dataset, store.validation)
    if store.mixture is None:
        raise InputError("there is no mixture yet. Choose one above, or learn one on the Mixture page")
    return Subject(store.mixture.parts, None, store.dataset, store.validation)
