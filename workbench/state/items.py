"""What the library holds: grammars, data sets, mixtures and runs, each with the record of what made it."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import msgspec

from core.errors import InputError
from core.grammar.notation import grammar_from_text, rule_to_text
from core.grammar.rules import Grammar
from core.numbers import plural
from workbench.state.dataset import Dataset

Kind = Literal["grammar", "graphs", "mixture", "run"]


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


@dataclass(frozen=True)
class Source:
    """An input. Its name and fingerprint outlast the item, whose ``id`` is "" if it was never known."""

    id: str
    name: str
    fingerprint: str


@dataclass(frozen=True)
class Origin:
    """What was done, to which items (by their role, such as "data"), with which JSON ``options``.

    A run's ``action`` is the key of its page. ``workbench.state.provenance`` puts each action into words.
    """

    action: str
    inputs: dict[str, Source] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)

    def fingerprint(self, role: str) -> str | None:
        return self.inputs[role].fingerprint if role in self.inputs else None


OPENED = Origin("opened")


@dataclass(frozen=True)
class Item:
    """A library's entry, without its content. ``held_out`` is the data set that came with this one."""

    id: str
    kind: Kind
    name: str
    time: float
    origin: Origin
    fingerprint: str
    summary: str
    size: int
    held_out: str = ""

    @property
    def source(self) -> Source:
        return Source(self.id, self.name, self.fingerprint)


@dataclass(frozen=True, eq=False)
class GrammarVersion:
    """``text`` is exactly what was typed. If it has a mistake, ``readable_text`` is what the canvas shows.

    ``positions`` are those of drawn rules, by the rule's text and a number for repeats.
    """

    name: str
    text: str
    positions: dict[str, Any] = field(default_factory=dict, repr=False)
    readable_text: str = field(default="", repr=False)

    @cached_property
    def reading(self) -> Grammar | InputError:
        try:
            return grammar_from_text(self.text)
        except InputError as error:
            return error

    @property
    def grammar(self) -> Grammar | None:
        return self.reading if isinstance(self.reading, Grammar) else None

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.text)

    def without_past(self) -> GrammarVersion:
        """Nothing but what the text says: no trace of deleted rules, or of the text before a mistake."""
        if not (self.positions or self.readable_text):
            return self
        bodies = set(map(rule_to_text, self.grammar.rules if self.grammar else ()))
        positions = {
            key: places
            for key, places in self.positions.items()
            if (body := key.rpartition(" #")[0]) in bodies or body in self.text
        }
        return replace(self, positions=positions, readable_text="")


@dataclass(frozen=True, eq=False)
class MixtureFile:
    """``parts`` holds, for each class, the text of a mixture file with that class alone."""

    name: str
    parts: tuple[str, ...] = field(repr=False)

    @cached_property
    def fingerprint(self) -> str:
        return digest("".join(self.parts))


@dataclass(frozen=True, eq=False)
class RunLog:
    """A run's steps so far, as JSON values. They are added to, and never changed."""

    name: str
    steps: tuple[Any, ...] = field(default=(), repr=False)
    finished: bool = False
    fingerprint = ""


Value = GrammarVersion | Dataset | MixtureFile | RunLog
_TYPES: dict[Kind, type] = {
    "grammar": GrammarVersion,
    "graphs": Dataset,
    "mixture": MixtureFile,
    "run": RunLog,
}


def kind_of(value: Value) -> Kind:
    return next(kind for kind, own in _TYPES.items() if isinstance(value, own))


def summary_of(value: Value) -> str:
    match value:
        case GrammarVersion():
            return plural(len(value.grammar.rules), "rule") if value.grammar else "unfinished"
        case Dataset():
            return plural(len(value), "graph")
        case MixtureFile():
            return plural(len(value.parts), "class", "classes")
        case RunLog():
            return plural(len(value.steps), "step") + ", unfinished" * (not value.finished)


def size_of(value: Value) -> int:
    """About how many bytes its content has."""
    if isinstance(value, Dataset):
        return sum(map(len, value.lines)) + sum(map(len, value.pictures.values()))
    return len(msgspec.json.encode(content_of(value), enc_hook=float))


def content_of(value: Value) -> dict[str, Any]:
    if isinstance(value, Dataset):
        return value.to_json()
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


def value_from(kind: Kind, content: Any, name: str | None = None) -> Any:
    """Raises ``InputError`` unless the content has the right form."""
    try:
        named = content | ({} if name is None else {"name": name})
        return Dataset.from_json(named) if kind == "graphs" else msgspec.convert(named, _TYPES[kind])
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"it is damaged ({getattr(error, 'cause', error)})") from None


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
