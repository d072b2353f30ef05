"""What the picture components share: their styles, and linked hover."""

from typing import Any

import param

from workbench.component import BrowserComponent
from workbench.resources import asset

SNUG: dict[str, Any] = {"sizing_mode": None, "align": "center", "styles": {"flex": "none"}}
"""For a label among controls: it is as wide as its text, at any size of type."""


def bundle(*names: str) -> str:
    """Stylesheets from assets/canvas joined into one text, so that a browser has nothing more to fetch."""
    return asset(*(f"canvas/{name}" for name in names))


class Linked(BrowserComponent):
    """A component whose elements light up with those that share a link key, with no trip to Python."""

    link_group = param.String(default="", doc="Components with the same group light up together.")
    lit = param.List(default=[], item_type=str, doc="Link keys that Python lights, in the whole group.")
    empty_text = param.String(default="", doc="Plain text that shows while there is nothing to draw.")
