"""A style says how labels look. It is a small JSON value, so it can be typed, saved and sent::

    {"nodes": {"bank": {"shape": "square", "fill": "#99ddff"}},
     "edges": {"cash": {"lines": 2, "colour": "#d55e00", "text": ""}}}

What it leaves out comes from its ``base``: "plain", "molecules", or "auto", which is "molecules" where every
label is an atom or a bond. A base's name alone is a style too. In place of a look, the name of another label
borrows that label's look, as in ``{"nodes": {"0": "C"}}``.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from inspect import isgenerator
from typing import Any, NamedTuple, TypeAlias

from core.drawing.atoms import ChemicalAtom, read_atom
from core.errors import InputError
from core.files import PathLike, parse_json, read_text
from core.graphs.hypergraph import composed

LabelStyle: TypeAlias = str | Mapping[str, Any]

MOST_BYTES = 1_000_000
BASES = ("auto", "molecules", "plain")
SHAPES = ("round", "square", "bare")
COLOURS = {
    **{"red": "#e5382e", "orange": "#e07800", "yellow": "#b8940a", "green": "#1fa03c", "blue": "#4477ee"},
    **{"purple": "#a550d0", "pink": "#cc79a7", "brown": "#b5582d", "grey": "#888888", "gray": "#888888"},
}
"""Colours by name. All of them show on both light and dark paper."""


class Look(NamedTuple):
    """How one label is drawn. ``text`` stands in for the label. Of several lines, only the last is dashed."""

    text: str | None = None
    colour: str | None = None
    fill: str | None = None
    shape: str = "round"
    lines: int = 1
    dashed: bool = False
    width: float = 1.0


BONDS = {
    "single": Look(""),
    "double": Look("", lines=2),
    "triple": Look("", lines=3),
    "aromatic": Look("", lines=2, dashed=True),
    "dative": Look("", dashed=True),
    "quadruple": Look("", lines=4),
    "unspecified": Look("?"),
}
_ELEMENT_COLOURS = {
    **{"N": "blue", "O": "red", "S": "yellow", "Se": "orange", "P": "orange", "B": "pink"},
    **{"F": "green", "Cl": "green", "Br": "brown", "I": "purple"},
}
_UNKNOWN = "?"


@dataclass(frozen=True)
class Looks:
    """A style as it applies to one picture. ``text`` is the style in JSON."""

    text: str = "{}"
    molecule: bool = False

    def atom(self, label: str) -> ChemicalAtom | None:
        return read_atom(_entry(self.text, "nodes", label)[0])

    def bond(self, label: str) -> str:
        """The label whose look an edge has."""
        return _entry(self.text, "edges", label)[0]

    def node(self, label: str) -> Look:
        name, own = _entry(self.text, "nodes", label)
        if not (self.molecule and (atom := read_atom(name))):
            return Look(None if name == label else name)._replace(**own)
        colour = COLOURS.get(_ELEMENT_COLOURS.get(atom.element, ""))
        return Look(atom.symbol, colour, shape="bare")._replace(**own)

    def edge(self, label: str) -> Look:
        name, own = _entry(self.text, "edges", label)
        plain = Look(None if name == label else name)
        return (BONDS.get(name, plain) if self.molecule else plain)._replace(**own)

    def restyles(self, node_label: str) -> bool:
        return bool(_entry(self.text, "nodes", node_label)[1])


_current: ContextVar[str | None] = ContextVar("style", default=None)
_defaults: list[Callable[[], str]] = [lambda: "{}"]


def current_style() -> str:
    """The style in which pictures are being drawn, in JSON. Whatever keeps pictures must keep them by it."""
    return _current.get() or _defaults[-1]()


def set_default_style(source: Callable[[], str]) -> None:
    """Ask ``source`` for the ``style_text`` outside ``using_style``, as a server with many visitors must."""
    _defaults.append(source)


def style_text(style: LabelStyle) -> str:
    return (
        "{}"
        if style == "auto"
        else json.dumps({"base": style} if isinstance(style, str) else style, default=dict)
    )


def looks_for(labels: Iterable[tuple[str, int]], directed: bool) -> Looks:
    """The current style for a graph or grammar with these labels, each with its number of nodes."""
    looks = Looks(current_style())
    base = _parsed(looks.text).get("base", "auto")
    if base != "auto" or directed:
        return Looks(looks.text, base == "molecules")
    named = {(label, count) for label, count in labels if label != _UNKNOWN}
    fits = all(
        looks.atom(label) if count == 1 else count == 2 and looks.bond(label) in BONDS
        for label, count in named
    )
    return Looks(looks.text, fits and {count for _, count in named} == {1, 2})


def using_style(style: LabelStyle) -> AbstractContextManager[None]:
    """Draw everything inside the ``with`` block in this style.

    Parameters
    ----------
    style
        "auto", "molecules", "plain", or a dictionary with a ``base`` and looks for ``nodes`` and ``edges``.

    Returns
    -------
    A context manager.

    Examples
    --------
    >>> import core, networkx as nx
    >>> graph = nx.Graph([(0, 1, {"label": "cash"})])
    >>> with core.using_style({"edges": {"cash": {"lines": 2, "colour": "green"}}}):
    ...     core.export(graph, "cash.svg")
    """
    checked_style(style)
    return _drawing_in(style_text(style))


@contextmanager
def _drawing_in(text: str) -> Iterator[None]:
    token = _current.set(text)
    try:
        yield
    finally:
        _current.reset(token)


def read_style(path: PathLike) -> LabelStyle:
    """Read a style from a JSON file, such as one that the workbench has saved.

    Parameters
    ----------
    path
        The file.

    Returns
    -------
    The style, for ``export`` and ``using_style``.

    Examples
    --------
    >>> import core, pathlib
    >>> _ = pathlib.Path("style.json").write_text('{"nodes": {"bank": {"shape": "square"}}}')
    >>> core.read_style("style.json")
    {'nodes': {'bank': {'shape': 'square'}}}
    """
    try:
        return style_from_text(read_text(path, MOST_BYTES))
    except InputError as error:
        raise error.within(path) from None


def style_from_text(text: str) -> LabelStyle:
    return checked_style(parse_json(text))


def call_in_style(style: LabelStyle, task: Callable[..., Any], *arguments: Any) -> Any:
    """Call a task in a style. If it is a generator, each of its steps runs in that style."""
    with using_style(style):
        result = task(*arguments)
    return _steps_in_style(style, result) if isgenerator(result) else result


def _steps_in_style(style: LabelStyle, steps: Iterator[Any]) -> Any:
    while True:
        with using_style(style):
            try:
                step = next(steps)
            except StopIteration as stop:
                return stop.value
        yield step


@lru_cache(maxsize=64)
def _parsed(text: str) -> dict[str, Any]:
    return json.loads(text)


@lru_cache(maxsize=128)
def _entries(text: str, part: str) -> dict[str, Any]:
    return {composed(label): look for label, look in _parsed(text).get(part, {}).items()}


@lru_cache(maxsize=4096)
def _entry(text: str, part: str, label: str) -> tuple[str, dict[str, Any]]:
    """The label that this one borrows from, or itself, and what the style says of that label."""
    entries = _entries(text, part)
    if isinstance(borrowed := entries.get(composed(label)), str):
        label = borrowed
    own = entries.get(composed(label))
    own = own if isinstance(own, dict) else {}
    return label, {key: COLOURS.get(v, v) if key in ("colour", "fill") else v for key, v in own.items()}


def _is_colour(value: Any) -> bool:
    return isinstance(value, str) and (value in COLOURS or bool(re.fullmatch("#[0-9a-fA-F]{6}", value)))


_COLOUR = (_is_colour, f"like #0072b2, or one of {', '.join(COLOURS)}")
_TEXT = (lambda value: isinstance(value, str), "text")
_SETTINGS: dict[str, dict[str, tuple[Callable[[Any], bool], str]]] = {
    "nodes": {
        "text": _TEXT,
        "colour": _COLOUR,
        "fill": _COLOUR,
        "shape": (lambda value: value in SHAPES, f"one of {', '.join(SHAPES)}"),
    },
    "edges": {
        "text": _TEXT,
        "colour": _COLOUR,
        "lines": (lambda value: type(value) is int and 1 <= value <= 3, "1, 2 or 3"),
        "dashed": (lambda value: isinstance(value, bool), "true or false"),
        "width": (lambda value: type(value) in (int, float) and 0.2 <= value <= 5, "from 0.2 to 5"),
    },
}


def checked_style(style: Any) -> LabelStyle:
    """The style itself. Raises ``InputError`` if it is none."""
    whole = style if isinstance(style, Mapping) else {"base": style}
    if not (isinstance(base := whole.get("base", "auto"), str) and base in BASES):
        raise InputError(f"{whole['base']!r:.60} is no style; the built-in ones are {', '.join(BASES)}")
    for part in whole.keys() - {"base"}:
        if part not in _SETTINGS:
            raise InputError(f'a style has "base", "nodes" and "edges", but no {part!r:.60}')
        if not isinstance(whole[part], Mapping):
            raise InputError(f'a style\'s "{part}" must map labels to looks')
        for label, look in whole[part].items():
            _check_look(label, look, _SETTINGS[part])
    return style


def _check_look(label: Any, look: Any, settings: Mapping[str, tuple[Callable[[Any], bool], str]]) -> None:
    if not isinstance(label, str | int):
        raise InputError(f"a style's labels are text, not {label!r:.60}")
    if isinstance(look, str):
        return
    if not isinstance(look, Mapping):
        raise InputError(f'the look of {label!r:.60} must be like {{"colour": "red"}}, or another label')
    for name, value in look.items():
        if name not in settings:
            raise InputError(f"the look of {label!r:.60} has {name!r:.60}; it may have {', '.join(settings)}")
        allowed, wanted = settings[name]
        if not allowed(value):
            raise InputError(f'the "{name}" of {label!r:.60} must be {wanted}, not {value!r:.60}')
