"""Finished geometry, from which any file format can be written.

Points are complex numbers, ``x + y*1j``, in pixels at natural size. y grows downwards.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from core.drawing.palette import INK

LINE_WIDTH = 1.5
_MARGIN = 6
_LONGEST_LABEL = 24


@dataclass(frozen=True, slots=True)
class Style:
    """How one node, edge or box looks and reacts. Colours are any CSS colour; hex gets readable text.

    ``size`` multiplies a node's diameter or an edge's width. ``link`` is one key or several: the element
    lights up when any of them is lit, and hovering over it lights the first. ``click`` is what a
    ``Picture`` reports when the element is clicked.
    """

    fill: str | None = None
    stroke: str | None = None
    opacity: float = 1.0
    size: float = 1.0
    dashed: bool = False
    tooltip: str = ""
    link: str | tuple[str, ...] = ()
    click: str = ""


PLAIN = Style()


class Box(NamedTuple):
    """A rectangle with rounded corners. Equal sides of twice the radius make a circle."""

    centre: complex
    width: float
    height: float
    radius: float
    fill: str
    stroke: str = INK
    line_width: float = LINE_WIDTH


class Bezier(NamedTuple):
    """A cubic Bézier path: its start, then two control points and an end for each segment."""

    points: tuple[complex, ...]
    stroke: str = INK
    line_width: float = LINE_WIDTH
    dashed: bool = False


class Polygon(NamedTuple):
    """A filled shape, such as an arrowhead."""

    points: tuple[complex, ...]
    fill: str = INK


class Text(NamedTuple):
    """One centred line of plain text. With ``halo``, a rim of paper keeps it readable over lines."""

    centre: complex
    text: str
    size: float
    fill: str = INK
    bold: bool = False
    halo: bool = False


class Image(NamedTuple):
    """A PNG, in base 64."""

    centre: complex
    width: float
    height: float
    png: str


Shape = Box | Bezier | Polygon | Text | Image


class Element(NamedTuple):
    """The shapes of one thing. ``id`` stays the same from one picture of it to the next.

    ``kind`` is "node", "label", "edge", "hyperedge", "box" or "note". The shapes already have the
    style's colours and size; a writer applies its opacity and dashes.
    """

    id: str
    kind: str
    centre: complex
    shapes: tuple[Shape, ...]
    style: Style = PLAIN


@dataclass(frozen=True)
class Scene:
    """Elements from back to front, and a description for those who cannot see them."""

    elements: tuple[Element, ...]
    description: str = ""

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, width and height, with a small margin."""
        points = [p for element in self.elements for shape in element.shapes for p in _extremes(shape)]
        xs, ys = [p.real for p in points] or [0], [p.imag for p in points] or [0]
        left, top = min(xs) - _MARGIN, min(ys) - _MARGIN
        return left, top, max(xs) + _MARGIN - left, max(ys) + _MARGIN - top

    def moved(self, offset: complex, prefix: str = "") -> Scene:
        """The same picture elsewhere, with ``prefix`` before each id, to be joined with another."""
        elements = (
            Element(prefix + id_, kind, centre + offset, tuple(_moved(s, offset) for s in shapes), style)
            for id_, kind, centre, shapes, style in self.elements
        )
        return replace(self, elements=tuple(elements))


def _moved(shape: Shape, offset: complex) -> Shape:
    if isinstance(shape, Box | Text | Image):
        return shape._replace(centre=shape.centre + offset)
    return shape._replace(points=tuple(point + offset for point in shape.points))


def _extremes(shape: Shape) -> Iterator[complex]:
    if isinstance(shape, Box | Image):
        corner = complex(shape.width, shape.height) / 2
        yield from (shape.centre - corner, shape.centre + corner)
    elif isinstance(shape, Text):
        corner = complex(text_width(shape.text, shape.size), shape.size) / 2
        yield from (shape.centre - corner, shape.centre + corner)
    elif isinstance(shape, Bezier):
        for start in range(0, len(shape.points) - 1, 3):
            a, b, c, d = shape.points[start : start + 4]
            yield from (a, d, (a + 3 * (b + c) + d) / 8)
    else:
        yield from shape.points


@lru_cache(maxsize=4096)
def text_width(text: str, size: float) -> float:
    """An estimate for a sans-serif font."""
    return size * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in "mwMW" or unicodedata.east_asian_width(letter) in "WF":
        return 0.95
    if "⁰" <= letter <= "₉" or letter in "¹²³":
        return 0.42
    return 0.33 if letter in "ijltfrI.,:;'!| " else 0.7 if letter.isupper() else 0.59


def shortened(label: str) -> str:
    """A label cut to a length that a picture can hold."""
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
