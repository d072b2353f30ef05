"""What the picture components share: their scripts, and linked hover."""

import param
from panel.custom import JSComponent

from core.resources import bundled_folder

_FOLDER = bundled_folder("workbench", "assets") / "canvas"


def bundle(*names: str) -> str:
    """Files from assets/canvas joined into one text, so that a browser has nothing more to fetch."""
    return "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in names)


class Linked(JSComponent):
    """A component whose elements light up with those that share a link key, with no trip to Python."""

    link_group = param.String(default="", doc="Components with the same group light up together.")
    lit = param.List(default=[], item_type=str, doc="Link keys that Python lights, in the whole group.")
    report_hover = param.Boolean(default=False, doc="Whether to keep `hovered` up to date.")
    hovered = param.String(default="", doc="The link key under the pointer in this component, or ''.")
    empty_text = param.String(default="", doc="Plain text that shows while there is nothing to draw.")
