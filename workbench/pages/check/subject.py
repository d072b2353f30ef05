"""The model and the graphs that the page's views are about."""

from dataclasses import dataclass
from typing import Literal

from core.errors import InputError
from core.grammar.rules import Grammar
from workbench.state.dataset import Dataset
from workbench.state.items import GrammarVersion
from workbench.state.pages import CheckState
from workbench.state.store import Store
from workbench.tasks.mixture_models import Parts


@dataclass(frozen=True)
class Subject:
    """``version`` is that of the ``model``, if it is a grammar."""

    model: Grammar | Parts
    version: GrammarVersion | None
    data: Dataset
    held_out: Dataset | None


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


def subject_of(store: Store) -> Subject:
    if store.dataset is None:
        raise InputError("there is no data yet. Choose the graphs that the model should resemble, above")
    if kind_of_model(store) == "grammar":
        return Subject(store.require_grammar(), store.version, store.dataset, store.validation)
    if store.mixture is None:
        raise InputError("there is no mixture yet. Choose one above, or learn one on the Mixture page")
    return Subject(store.mixture.parts, None, store.dataset, store.validation)
