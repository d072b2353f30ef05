"""A learning curve for files and notebooks, which have no plotting library."""

from collections.abc import Sequence
from itertools import pairwise

from core.drawing.palette import ACCENT, MUTED
from core.drawing.scene import Bezier, Box, Element, Scene, Shape, Text, text_width
from core.numbers import format_number

_WIDTH, _HEIGHT, _TEXT = 320, 220, 12


def plot_x(iteration: int, count: int) -> float:
    return _WIDTH * iteration / max(1, count - 1)


def curve_scene(values: Sequence[float], name: str) -> Scene:
    """Values by iteration, with the least and the greatest written on the axis."""
    low, high = min(values), max(values)
    points = [
        complex(plot_x(iteration, len(values)), 10 + (_HEIGHT - 20) * (high - value) / ((high - low) or 1))
        for iteration, value in enumerate(values)
    ]
    corner = complex(0, _HEIGHT)
    shapes: list[Shape] = [
        _line([0j, corner, corner + _WIDTH], MUTED, 1),
        _line(points, ACCENT, 2.5),
        Box(points[-1], 7, 7, 3.5, ACCENT, "none"),
        Text(_WIDTH / 2 - 12j, name, _TEXT),
        Text(corner + 12j, "0", _TEXT, MUTED),
        Text(corner + _WIDTH / 2 + 12j, "iteration", _TEXT, MUTED),
        Text(corner + _WIDTH + 12j, str(len(values) - 1), _TEXT, MUTED),
    ]
    for value in {low, high}:
        label = format_number(value)
        height = points[values.index(value)].imag
        shapes.append(Text(complex(-6 - text_width(label, _TEXT) / 2, height), label, _TEXT, MUTED))
    return Scene((Element("curve", "note", 0j, tuple(shapes)),), f"{name} by iteration")


def _line(points: Sequence[complex], colour: str, width: float) -> Bezier:
    return Bezier((points[0], *(p for a, b in pairwise(points) for p in (a, b, b))), colour, width)
