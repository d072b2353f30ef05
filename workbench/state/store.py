"""One workspace: the library's items that are current, and the state of each page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import param

from core.drawing.looks import LabelStyle
from core.errors import InputError
from core.grammar.notation import grammar_to_text
from core.grammar.rules import Grammar
from workbench.state.dataset import Dataset
from workbench.state.items import OPENED, GrammarVersion, MixtureFile, Origin, Source, Value
from workbench.state.library import Library
from workbench.state.pages import PageState, S

V = TypeVar("V", bound=Value)
NO_RULES = "There are no rules yet. Draw some on the Grammar page."
VIEW = ("page", "dark", "projector", "style")
_UNDO_STEPS = 200


class Store(param.Parameterized):
    """Pages read the parameters and watch them. They change the work only through the methods.

    Replacing something adds an item and moves a pointer, so nothing is lost. Two values wait before they
    become items: the grammar while it is being typed, and a mixture while its run is being scrubbed.
    Values are never changed in place, since saving reads them from another thread.
    """

    version = param.ClassSelector(class_=GrammarVersion, default=GrammarVersion("untitled", ""))
    grammar = param.ClassSelector(class_=Grammar, doc="None while the text has a mistake.")
    dataset = param.ClassSelector(class_=Dataset)
    validation = param.ClassSelector(class_=Dataset, doc="Held-out graphs.")
    mixture = param.ClassSelector(class_=MixtureFile)
    library_changed = param.Event()

    page = param.String("grammar")
    dark = param.Boolean(False)
    projector = param.Boolean(False)
    style: param.Parameter[LabelStyle] = param.Parameter("auto", doc="How labels look in pictures.")

    def __init__(self, library: Library | None = None, *, host: Store | None = None) -> None:
        """A lesson's bench has a ``host``, whose library it shares."""
        super().__init__()
        self.library: Library = host.library if host else library or Library()
        self._host = host
        self.used: dict[str, None] = {}
        """The items that this workspace has made or opened. Its file holds these, and not the others."""
        self.undo_steps: tuple[str, ...] = ()
        self.redo_steps: tuple[str, ...] = ()
        self.version_origin = self.mixture_origin = Origin("new")
        self.states: dict[str, PageState] = {}
        self._listeners: list[Callable[[str], None]] = []
        self.param.watch(self._announce_parameters, ["version", "dataset", "validation", "mixture", *VIEW])
        self.param.watch(lambda _: self._keep_mixture(), "page")

    def on_change(self, listener: Callable[[str], None]) -> None:
        """Call ``listener`` with the name of each section that changes."""
        self._listeners.append(listener)

    def state(self, kind: type[S]) -> S:
        return self.states.get(kind.key) or kind()  # type: ignore[return-value]

    def change(self, kind: type[PageState], **changes: Any) -> None:
        state = self.state(kind)
        if any(getattr(state, name) != value for name, value in changes.items()):
            self.states[kind.key] = replace(state, **changes)
            self._announce(f"page.{kind.key}")

    # The library

    def add(self, value: V, origin: Origin, *, held_out: str = "") -> V:
        """Put a value in the library without making it current. Returns the library's copy."""
        value = self.library.add(value, origin, held_out=held_out)
        item = self.library.item(value)
        assert item
        self.use(item.id)
        return value

    def use(self, key: str) -> None:
        if key not in self.used:
            self.used[key] = None
            if self._host:
                self._host.use(key)
            self.touch_library()

    def touch_library(self) -> None:
        self._announce("used")
        self.library_changed = True

    def source(self, value: Value) -> Source:
        """A value as an input. One that was waiting to become an item becomes one."""
        waiting = {id(self.version): self.version_origin, id(self.mixture): self.mixture_origin}
        item = self.library.item(self.add(value, waiting.get(id(value), OPENED)))
        assert item
        return item.source

    def sources(self, **inputs: Value | None) -> dict[str, Source]:
        return {role: self.source(value) for role, value in inputs.items() if value is not None}

    def found(self, key: str | None) -> Any:
        """An item's content, or None if it has been deleted."""
        return self.library.value(key) if key in self.library.items else None

    def input_of(self, origin: Origin, role: str) -> Any:
        if (source := origin.inputs.get(role)) is None:
            return None
        if (value := self.found(source.id)) is None:
            raise InputError(f"this needs “{source.name}”, which is no longer in the library")
        return value

    def rename(self, key: str, name: str) -> None:
        current = self._pointing_at(key)
        value = self.library.rename(key, name)
        self.param.update(dict.fromkeys(current, value))
        self.touch_library()

    def delete(self, key: str) -> None:
        current = self._pointing_at(key)
        self.library.delete(key)
        if "version" in current:
            self._show(GrammarVersion("untitled", ""), Origin("new"))
        self.param.update({name: None for name in current if name != "version"})
        self.touch_library()

    def _pointing_at(self, key: str) -> list[str]:
        if self.version.text:
            self.source(self.version)
        items = {name: self.library.item(getattr(self, name)) for name in _POINTERS}
        return [name for name, item in items.items() if item and item.id == key]

    # The grammar

    @property
    def grammar_name(self) -> str:
        return self.version.name

    @property
    def grammar_text(self) -> str:
        return self.version.text

    @property
    def why_no_grammar(self) -> str:
        error = self.version.reading
        if isinstance(error, InputError) and error.line is not None:
            return f"The grammar’s text has a mistake on line {error.line}. Correct it on the Grammar page."
        return NO_RULES

    def require_grammar(self) -> Grammar:
        if self.grammar is None:
            raise InputError(self.why_no_grammar)
        return self.grammar

    def version_of(self, grammar: Grammar | str, name: str | None = None) -> GrammarVersion:
        """Rules that the current grammar has too keep their drawn positions."""
        text = grammar if isinstance(grammar, str) else grammar_to_text(grammar)
        return GrammarVersion(name or self.grammar_name, text, self.version.positions).without_past()

    def set_grammar(
        self, grammar: Grammar | str | GrammarVersion, name: str | None = None, origin: Origin = OPENED
    ) -> None:
        """Replace the grammar, as one step of Undo."""
        version = grammar if isinstance(grammar, GrammarVersion) else self.version_of(grammar, name)
        version = self.add(version, origin)
        if (item := self.library.item(version)) and item is not self.library.item(self.version):
            self._checkpoint()
            self._show(version, item.origin)

    def edit_grammar(self, version: GrammarVersion, *, same_step: bool = False) -> None:
        """Take an edit. Further typing in the ``same_step`` replaces it, unless something has used it."""
        origin = self.version_origin
        if not same_step or self.library.item(self.version):
            origin = Origin("edited", self.sources(grammar=self.version if self.version.text else None))
        if not same_step:
            self._checkpoint()
        self._show(version, origin)

    def undo(self) -> None:
        self.undo_steps, self.redo_steps = self._travel(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        self.redo_steps, self.undo_steps = self._travel(self.redo_steps, self.undo_steps)

    def _travel(self, ahead: tuple[str, ...], behind: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
        if ahead := tuple(key for key in ahead if key in self.library.items):
            version, behind = self.library.value(ahead[-1]), (*behind, *self._kept_version())
            self._show(version, self.library.items[ahead[-1]].origin)
        return ahead[:-1], behind

    def _checkpoint(self) -> None:
        self.undo_steps, self.redo_steps = (*self.undo_steps, *self._kept_version())[-_UNDO_STEPS:], ()

    def _kept_version(self) -> list[str]:
        return [self.source(self.version).id] if self.version.text.strip() else []

    def _show(self, version: GrammarVersion, origin: Origin) -> None:
        self.version_origin = origin
        reread = {} if version.text == self.version.text else {"grammar": version.grammar}
        self.param.update(version=version, **reread)

    # Data and mixtures

    def add_data(self, dataset: Dataset, held_out: Dataset | None, origin: Origin) -> list[Any]:
        """Add a data set, and the held-out graphs that came with it."""
        if held_out is None:
            return [self.add(dataset, origin), None]
        held_out = self.add(held_out, replace(origin, options=origin.options | {"held_out_part": True}))
        return [self.add(dataset, origin, held_out=self.source(held_out).id), held_out]

    def set_data(
        self, dataset: Dataset | None, validation: Dataset | None = None, origin: Origin = OPENED
    ) -> None:
        if dataset is not None:
            dataset, validation = self.add_data(dataset, validation, origin)
        if (dataset, validation) != (self.dataset, self.validation):
            self.param.update(dataset=dataset, validation=validation)

    def set_validation(self, validation: Dataset | None, origin: Origin = OPENED) -> None:
        self.validation = None if validation is None else self.add(validation, origin)

    def open_data(self, key: str) -> None:
        """Make a data set current, with the held-out graphs that came with it."""
        self.set_data(self.library.value(key), self.found(self.library.items[key].held_out))

    def set_mixture(self, mixture: MixtureFile, origin: Origin = OPENED, *, passing: bool = False) -> None:
        """A ``passing`` mixture is a step of a run. The next step of that run may replace it."""
        run = origin.inputs.get("run")
        if run is None or run != self.mixture_origin.inputs.get("run"):
            self._keep_mixture()
        mixture = mixture if passing else self.add(mixture, origin)
        item = self.library.item(mixture)
        self.mixture_origin = item.origin if item else origin
        if mixture is not self.mixture:
            self.mixture = mixture

    def _keep_mixture(self) -> None:
        if self.mixture and not self.library.item(self.mixture):
            try:
                self.source(self.mixture)
            except InputError:  # The library is full, but the run still has this step.
                return

    def _announce_parameters(self, *events: Any) -> None:
        for section in {"view" if event.name in VIEW else event.name for event in events}:
            self._announce(section)

    def _announce(self, section: str) -> None:
        for listener in list(self._listeners):
            listener(section)


_POINTERS = ("version", "dataset", "validation", "mixture")
