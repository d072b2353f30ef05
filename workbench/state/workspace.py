"""A store as JSON: its sections, and the workspace file, which adds the items that it has used."""

from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from core.drawing.looks import checked_style
from core.errors import InputError
from core.files import parse_json
from workbench.state.database import VERSION
from workbench.state.items import (
    GrammarVersion,
    Item,
    MixtureFile,
    Origin,
    RunLog,
    Value,
    compact,
    content_of,
    size_of,
    value_from,
)
from workbench.state.library import Library
from workbench.state.pages import STATES, state_from
from workbench.state.store import VIEW, Store

FORMAT = "graftwork-workspace"
SUFFIX = ".graftwork"
_SECTIONS = ("view", "used", "version", "dataset", "validation", "mixture")
_TITLES = {
    "view": "the view",
    "used": "the list of its items",
    "version": "the current grammar",
    "dataset": "the current data",
    "validation": "the held-out graphs",
    "mixture": "the current mixture",
}


@dataclass(frozen=True)
class _VersionSection:
    value: GrammarVersion
    origin: Origin
    item: str = ""
    undo: tuple[str, ...] = ()
    redo: tuple[str, ...] = ()


@dataclass(frozen=True)
class _MixtureSection:
    """The ``value`` is there only while it is no item."""

    origin: Origin
    item: str = ""
    value: MixtureFile | None = None


@dataclass(frozen=True)
class Workspace:
    """``damaged`` names, in words, what could not be read."""

    sections: dict[str, Any]
    items: list[tuple[Item, Value]] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)

    def open(self, library: Library | None = None, host: Store | None = None) -> tuple[Store, list[str]]:
        """A store with these sections, whose library has these items, and what was damaged."""
        store, damaged = Store(library, host=host), list(self.damaged)
        for item, value in self.items:
            if item.id not in store.library.items:
                store.library.put(item, value)
            elif isinstance(value, RunLog):
                store.library.extend(item.id, value)
            store.use(item.id)
        for name, stored in self.sections.items():
            try:
                _restore(store, name, stored)
            except (AttributeError, KeyError, TypeError, ValueError):
                damaged.append(section_title(name))
        return store, damaged

    def size_beyond(self, library: Library) -> int:
        return sum(item.size for item, _ in self.items if item.id not in library.items)

    def to_text(self) -> str:
        items = [_plain(item) | {"content": content_of(value)} for item, value in self.items]
        return compact({"format": FORMAT, "version": VERSION, "sections": self.sections, "items": items})


def section_title(name: str) -> str:
    return _TITLES.get(name) or f"the state of the {name.removeprefix('page.').title()} page"


def section_names(store: Store) -> list[str]:
    return [*_SECTIONS, *(f"page.{key}" for key in list(store.states))]


def section(store: Store, name: str) -> Any:
    def key(value: Value | None) -> str:
        item = store.library.item(value)
        return item.id if item else ""

    match name:
        case "view":
            return {own: getattr(store, own) for own in VIEW}
        case "used":
            return list(store.used)
        case "version":
            version, history = store.version, (store.undo_steps, store.redo_steps)
            return _plain(_VersionSection(version, store.version_origin, key(version), *history))
        case "mixture":
            item = key(mixture := store.mixture)
            return _plain(_MixtureSection(store.mixture_origin, item, None if item else mixture))
        case "dataset" | "validation":
            return key(getattr(store, name))
    return _plain(store.states[name.removeprefix("page.")])


def sections_of(store: Store) -> dict[str, Any]:
    return {name: section(store, name) for name in section_names(store)}


def workspace_of(store: Store) -> Workspace:
    """With the items that it has used, and those that its runs and prepared data need."""
    library, items, damaged = store.library, {}, []
    waiting = list(store.used)
    while waiting:
        if (item := library.items.get(waiting.pop())) and item.id not in items:
            try:
                items[item.id] = item, library.value(item.id)
            except InputError:
                damaged.append(f"“{item.name}”")
            if item.kind in ("graphs", "run"):
                waiting += [source.id for source in item.origin.inputs.values()]
    return Workspace(sections_of(store), sorted(items.values(), key=lambda pair: pair[0].time), damaged)


def workspace_from_text(text: str) -> Workspace:
    document = parse_json(text)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("this is not a Graftwork workspace")
    version, sections, entries = document.get("version"), document.get("sections"), document.get("items", [])
    if not isinstance(version, int) or version < 1:
        raise InputError('this workspace has no valid "version"')
    if version > VERSION:
        raise InputError(
            f"this workspace has format version {version}, and this Graftwork reads up to {VERSION}. "
            "Upgrade Graftwork to open it"
        )
    if not (isinstance(sections, dict) and isinstance(entries, list)):
        raise InputError("this workspace is damaged: it has no sections")
    if version == 1:
        from workbench.state.migration import from_version_1

        return from_version_1(sections)
    workspace = Workspace(sections)
    for number, entry in enumerate(entries, 1):
        try:
            item = msgspec.convert(entry, Item)
            value = value_from(item.kind, entry["content"], item.name)
            workspace.items.append((replace(item, size=size_of(value)), value))
        except (KeyError, ValueError):
            workspace.damaged.append(f"item {number}")
    return workspace


def _plain(value: Any) -> Any:
    return msgspec.to_builtins(value, enc_hook=float)


def _restore(store: Store, name: str, stored: Any) -> None:
    match name:
        case "view":
            store.param.update({own: stored[own] for own in VIEW if own in stored and own != "style"})
            store.style = checked_style(stored.get("style", "auto"))
        case "used":
            store.used |= dict.fromkeys(msgspec.convert(stored, list[str]))
        case "version":
            kept = msgspec.convert(stored, _VersionSection)
            store.version_origin, store.undo_steps, store.redo_steps = kept.origin, kept.undo, kept.redo
            store.param.update(version=kept.value, grammar=kept.value.grammar)
            store.version = store.found(kept.item) or kept.value
        case "mixture":
            current = msgspec.convert(stored, _MixtureSection)
            store.mixture_origin, store.mixture = current.origin, current.value or store.found(current.item)
        case "dataset" | "validation":
            setattr(store, name, store.found(stored))
        case _:
            key = name.removeprefix("page.")
            store.states[key], whole = state_from(STATES[key], stored)
            if not whole:
                raise ValueError(name)
