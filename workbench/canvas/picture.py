"""One picture that can be explored."""

from collections.abc import Callable
from typing import Any, ClassVar

import param

from workbench.canvas.base import Linked, bundle


class Picture(Linked):
    """Shows an SVG fitted to its pane, with pan and zoom, and animates from one SVG to the next.

    Give it a height, or a ``sizing_mode`` that stretches::

        picture = Picture(svg=to_svg(scene), link_group="derive", sizing_mode="stretch_both")
        picture.on_click(lambda key: ...)
    """

    svg = param.String(default="", doc="From `core.drawing.to_svg`, which escapes users' text.")
    animate = param.Boolean(default=True, doc="Whether elements glide to their places in the next SVG.")
    max_scale = param.Number(default=1.8, bounds=(0.1, None), doc="How far a small picture is enlarged.")
    report_hover = param.Boolean(default=False, doc="Whether to keep `hovered` up to date.")
    hovered = param.String(default="", doc="The link key under the pointer, or ''.")

    _script = "canvas/picture.js"
    _stylesheets: ClassVar = [bundle("shared.css", "picture.css")]

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._click_callbacks: list[Callable[[str], object]] = []

    def on_click(self, callback: Callable[[str], object]) -> None:
        """Call back with the click key of each element that is clicked, or chosen with Enter or Space."""
        self._click_callbacks.append(callback)

    def handle(self, message: dict[str, Any]) -> None:
        if "hover" in message:
            self.hovered = str(message["hover"])
            return
        for callback in self._click_callbacks:
            callback(str(message["click"]))
