"""Puts the image that a graph was extracted from under its picture."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from core.drawing.diagram import Positions
from core.drawing.scene import Element, Image, Scene, Style

if TYPE_CHECKING:
    import networkx as nx

OVERLAY = "#e66100"
"""It shows on black, on white and on grey."""

_SIDE = 400


def image_places(graph: nx.Graph, keys: Sequence[str], side: float = _SIDE) -> Positions | None:
    """Where the nodes lie on the image, under these keys, if the graph's ``places`` say so for each."""
    try:
        places = {
            k: (side * float(x), side * float(y))
            for k, (x, y) in zip(keys, graph.graph["places"], strict=True)
        }
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return (
        places
        if all(math.isfinite(x + y) and abs(x) + abs(y) < 10 * side for x, y in places.values())
        else None
    )


def over_image(scene: Scene, png: str, side: float = _SIDE, opacity: float = 1) -> Scene:
    centre = complex(side, side) / 2
    image = Element("image", "note", centre, (Image(centre, side, side, png),), Style(opacity=opacity))
    return replace(scene, elements=(image, *scene.elements))
