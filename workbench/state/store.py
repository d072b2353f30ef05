"""Everything that one visitor has made. Pages read it, change it and watch it."""

from collections.abc import Callable
from typing import Any

import param

from core.errors import InputError
from core.grammar.notation import grammar_from_text, grammar_to_text
from core.grammar.rules import Grammar
from workbench.state.dataset import Dataset

FIELDS = (
    "grammar_name",
    "grammar_text",
    "drawing",
    "dataset",
    "validation",
    "mixture_name",
    "mixture",
    "page",
    "dark",
    "projector",
)


class Store(param.Parameterized):
    """Values are replaced, never changed in place: saving reads them from another thread."""

    grammar_name = param.String("untitled")
    grammar_text = param.String("")
    grammar = param.ClassSelector(class_=Grammar, doc="Follows the text: its last readable grammar, or None.")
    drawing = param.Dict({}, doc="The editor's drawn positions and half-finished rules, as JSON.")

    dataset = param.ClassSelector(class_=Dataset)
    validation = param.ClassSelector(class_=Dataset, doc="Held-out graphs that go with the data.")

    mixture_name = param.String("untitled")
    mixture = param.Dict(None, doc="The current mixture, in its file's JSON form.")

    page = param.String("grammar")
    dark = param.Boolean(False)
    projector = param.Boolean(False)

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.kept: dict[str, Any] = {}
        self._listeners: list[Callable[[str], None]] = []
        self._follow_text()
        # Before every other watcher, so that none sees the new text with the old grammar.
        self.param.watch(self._follow_text, "grammar_text", precedence=0)
        self.param.watch(self._announce_fields, list(FIELDS), precedence=1)

    def copy(self) -> "Store":
        twin = Store(**{name: getattr(self, name) for name in FIELDS})
        twin.kept = dict(self.kept)
        return twin

    def set_grammar(self, grammar: Grammar, name: str | None = None) -> None:
        self.param.update(grammar_text=grammar_to_text(grammar), grammar_name=name or self.grammar_name)

    def set_data(self, dataset: Dataset | None, validation: Dataset | None = None) -> None:
        self.param.update(dataset=dataset, validation=validation)

    def keep(self, name: str, value: Any) -> None:
        """Save a page's own state under ``name``: JSON values, or a ``Dataset``. None forgets it."""
        if value is None:
            self.kept.pop(name, None)
        else:
            self.kept[name] = value
        for listener in list(self._listeners):
            listener(f"kept.{name}")

    def on_change(self, listener: Callable[[str], None]) -> None:
        """Call ``listener`` with the name of each section that changes."""
        self._listeners.append(listener)

    def sections(self) -> dict[str, Any]:
        """All that is saved, by name."""
        kept = {f"kept.{name}": value for name, value in self.kept.copy().items()}
        return {name: getattr(self, name) for name in FIELDS} | kept

    def _announce_fields(self, *events: Any) -> None:
        for event in events:
            for listener in list(self._listeners):
                listener(event.name)

    def _follow_text(self, *_: Any) -> None:
        try:
            self.grammar = grammar_from_text(self.grammar_text)
        except InputError as error:
            if error.line is None:  # No rules at all, as opposed to a mistake in one.
                self.grammar = None
