"""What made an item, in words."""

from typing import Any, NamedTuple

from workbench.state.items import Item, Origin, Source
from workbench.state.library import Library

KINDS = {"grammar": "grammar", "graphs": "data", "mixture": "mixture", "run": "run"}
_ACTIONS = {
    "new": "started empty",
    "opened": "brought from outside",
    "bundled": "bundled example",
    "shared": "came in a link",
    "migrated": "saved by an earlier release",
    "lesson": "set up by a lesson",
    "edited": "edited",
    "sampled": "sampled",
    "prepared": "prepared",
    "extracted": "extracted from shapes",
    "fitted": "fitted by EM",
    "learned": "learned",
    "induced": "induced",
    "learn": "EM on weights",
    "mixture": "learning mixtures",
    "induce": "search for rules",
    "evaluate": "evaluation",
}
_ROLES = {"validation": "held out", "run": "run", "data": "data", "grammar": "grammar", "mixture": "mixture"}
_EM_SETTINGS = ("start", "frozen", "iterations", "tolerance", "restarts", "prior", "seed")


class Ancestor(NamedTuple):
    """An input ``depth`` steps back. ``item`` is None if it has been deleted. ``edits`` were passed over."""

    depth: int
    role: str
    source: Source
    item: Item | None
    edits: int


def action_of(origin: Origin) -> str:
    return _ACTIONS.get(origin.action, origin.action)


def settings_of(origin: Origin) -> str:
    options = origin.options
    if origin.action == "learn":
        options = {name: options[name] for name in _EM_SETTINGS} | {
            "frozen": [i + 1 for i in options["frozen"]]
        }
    return ", ".join(_listed(options))


def _listed(options: dict[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        if isinstance(value, dict):
            words += _listed(value)
        elif value is True:
            words.append(name.replace("_", " "))
        elif value not in (None, [], ()):
            shown = " ".join(map(str, value)) if isinstance(value, list | tuple) else value
            words.append(
                f"{name.replace('_', ' ')} {'no' if value is False else shown if shown != '' else 'none'}"
            )
    return words


def earlier_edits(library: Library) -> set[str]:
    """The grammars that were only a stage on the way to another of the same name."""
    return {
        before.id
        for item in library.of_kind("grammar")
        if (before := _edited_from(library, item)) and before.origin.action in ("edited", "new")
    }


def _edited_from(library: Library, item: Item) -> Item | None:
    source = item.origin.inputs.get("grammar") if item.origin.action == "edited" else None
    before = library.items.get(source.id) if source else None
    return before if before and before.name == item.name else None


def lineage(library: Library, item: Item) -> list[Ancestor]:
    """Each input, followed by its own. An item is listed once, and a series of edits counts as one step."""
    found: list[Ancestor] = []
    seen, waiting = {item.id}, _inputs(library, item, 0)
    while waiting:
        ancestor = waiting.pop()
        if ancestor.source.id not in seen:
            seen.add(ancestor.source.id or ancestor.source.fingerprint)
            found.append(ancestor)
            waiting += _inputs(library, ancestor.item, ancestor.depth + 1) if ancestor.item else []
    return found


def _inputs(library: Library, item: Item, depth: int) -> list[Ancestor]:
    passed = {item.id}
    while (
        (before := _edited_from(library, item))
        and before.origin.action == "edited"
        and before.id not in passed
    ):
        item = before
        passed.add(item.id)
    return [
        Ancestor(depth, _ROLES.get(role, role), source, library.items.get(source.id), len(passed) - 1)
        for role, source in reversed(item.origin.inputs.items())
    ]
