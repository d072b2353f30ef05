"""An error, with a button for its cure when the data and the model are of different kinds."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn

from core.errors import DirectionMismatch, InputError, MultigraphMismatch
from workbench.state.items import Origin
from workbench.state.sources import change_recipe
from workbench.state.visitor import Visitor
from workbench.widgets.controls import button
from workbench.widgets.layout import Label, toolbar


class Mismatch(pn.viewable.Viewer):
    """Hidden until ``show`` is called, which suits a job's ``on_error``.

    The cure changes the store, so a page that follows it needs nothing more. ``on_fixed`` is for starting
    the failed work again.
    """

    def __init__(self, visitor: Visitor, *, on_fixed: Callable[[], None] | None = None) -> None:
        super().__init__()
        self._visitor, self._store, self._on_fixed = visitor, visitor.store, on_fixed
        self._cure: Callable[[], None] = self.clear
        self.message = Label(tone="error", align="center")
        self.button = button("Convert", lambda: self._cure(), visible=False)
        self.view = toolbar(self.message, self.button, visible=False)

    def __panel__(self) -> Any:
        return self.view

    def show(self, error: InputError) -> None:
        self.message.text = error.sentence
        label, self._cure = self._remedy(error) or ("", self.clear)
        self.button.param.update(label=label, visible=bool(label))
        self.view.visible = True

    def clear(self) -> None:
        self.view.visible = False

    def _remedy(self, error: InputError) -> tuple[str, Callable[[], None]] | None:
        data = [dataset for dataset in (self._store.dataset, self._store.validation) if dataset]
        if isinstance(error, MultigraphMismatch) and data:
            return "Drop loops and parallel edges", partial(self._convert, simple=True)
        if not isinstance(error, DirectionMismatch):
            return None
        if any('"directed":true' in line[:20] for dataset in data for line in dataset.lines):
            return "Make the data undirected", partial(self._convert, undirected=True)
        if (
            self._store.grammar and self._store.grammar.directed
        ):  # Undirected data cannot be given directions.
            return "Make the grammar undirected", self._undirect_grammar
        return None

    def _convert(self, **change: bool) -> None:
        self.clear()
        change_recipe(self._visitor, self._fixed, **change)

    def _undirect_grammar(self) -> None:
        self.clear()
        store = self._store
        origin = Origin("edited", store.sources(grammar=store.version))
        store.set_grammar(replace(store.require_grammar(), directed=False), origin=origin)
        self._fixed()

    def _fixed(self) -> None:
        if self._on_fixed:
            self._on_fixed()
