"""Text, cards, rows and columns with the workbench's spacing."""

import html
from typing import Any, Literal

import panel as pn
import panel_material_ui as pmui
import param

from workbench.repairs import OfflineHTML
from workbench.resources import asset
from workbench.widgets.controls import button

GAP = "8px"
Tone = Literal["plain", "heading", "muted", "empty", "figure", "large", "error", "good", "code"]

_LABEL_CSS = asset("widgets/label.css")
_NO_SCROLL_BUTTON = ".scroll-button { display: none; }"  # Unseen, but it would take a gap of its own.
_SHRINKS = {"min-width": "0", "min-height": "0"}
_CARD = {
    "background": "var(--gw-paper)",
    "border": "1px solid var(--gw-border)",
    "border-radius": "8px",
    "padding": "4px 10px 8px",
    "overflow": "hidden",
    "gap": "2px",
}


def markup(**params: Any) -> pn.pane.HTML:
    """A pane for HTML that we wrote."""
    return OfflineHTML(**{"margin": 0, "stylesheets": [_LABEL_CSS], "disable_math": True} | params)


class Label(pn.viewable.Viewer):
    """Plain text. Unlike a bare string in a Panel layout, it is never read as Markdown or HTML."""

    text = param.String("")
    tone = param.String("plain")

    def __init__(self, text: str = "", tone: Tone = "plain", **layout: Any) -> None:
        super().__init__(text=text, tone=tone)
        sizing = {} if "width" in layout else {"sizing_mode": "stretch_width"}
        self.pane = markup(**sizing | layout)
        self._draw()

    @param.depends("text", "tone", watch=True)
    def _draw(self) -> None:
        self.pane.object = f'<div class="tone-{self.tone}">{html.escape(self.text)}</div>'

    def __panel__(self) -> Any:
        return self.pane


def _box(
    kind: Any, children: tuple[Any, ...], styles: dict[str, str], grow: float, params: dict[str, Any]
) -> Any:
    fixed = ("width" in params, "height" in params)
    modes = {(0, 0): "stretch_both", (1, 0): "stretch_height", (0, 1): "stretch_width", (1, 1): "fixed"}
    params = {"sizing_mode": modes[fixed], "margin": 0} | params
    if params["sizing_mode"] == "stretch_height" and "width" not in params:
        params["width_policy"] = "max"  # Its styles set the width. Panel would warn of stretching it.
    flex = {"flex": f"{grow} 1 0"} if params["sizing_mode"] == "stretch_both" else {}
    items = (Label(child) if isinstance(child, str) else child for child in children)
    stylesheets = [_NO_SCROLL_BUTTON, *params.pop("stylesheets", ())]  # type: ignore[misc]
    overrides: Any = params.pop("styles", {})
    return kind(*items, styles=_SHRINKS | flex | styles | overrides, stylesheets=stylesheets, **params)


def row(*children: Any, grow: float = 1, **params: Any) -> pn.Row:
    """Side by side, filling the space. Siblings share it by ``grow``, unless given a width or height."""
    return _box(pn.Row, children, {"gap": GAP}, grow, params)


def column(*children: Any, grow: float = 1, **params: Any) -> pn.Column:
    """One above another, filling the space."""
    return _box(pn.Column, children, {"gap": GAP}, grow, params)


def toolbar(*children: Any, **params: Any) -> pn.Row:
    """A line of controls, as tall as they are."""
    styles = {"gap": GAP, "align-items": "center", "flex": "none"}
    return _box(pn.Row, children, styles, 0, {"sizing_mode": "stretch_width"} | params)


def card(
    title: str | Label, *children: Any, actions: tuple[Any, ...] = (), grow: float = 1, **params: Any
) -> Any:
    """A titled panel. ``actions`` sit at the right of the title."""
    heading = Label(title, "heading") if isinstance(title, str) else title
    heading.pane.align = "center"
    top = toolbar(heading, *actions, styles={"min-height": "30px"})
    return _box(pn.Column, (top, *children), _CARD, grow, params)


def side_panel(title: str, *children: Any, width: int = 300) -> Any:
    """A panel at the right. It starts open, and its ``open`` brings it back."""
    done = button("Done", lambda: setattr(panel, "open", False))
    body = column(
        toolbar(Label(title, "figure"), done),
        *children,
        sizing_mode="stretch_width",
        styles={"padding": "12px 16px", "gap": "16px", "flex": "none"},
    )
    paper = {"background": "var(--gw-paper) !important"}  # Material lightens it in the dark theme.
    style = {"zIndex": 1250, "&.MuiDrawer-paper": paper, "& .MuiDrawer-paper": paper}
    panel = pmui.Drawer(body, open=True, anchor="right", size=width, variant="temporary", sx=style)
    return panel


def drawer(label: str, *children: Any, width: int = 300) -> Any:
    """A button that opens a side panel, for settings such as those under "Advanced"."""

    def open_panel() -> None:
        if len(holder) == 1:  # Made on first use, which keeps its widgets off the page's first load.
            holder.append(side_panel(label, *children, width=width))
        holder[1].open = True

    holder = pn.Row(button(label, open_panel, variant="text"), margin=0, align="center")
    return holder
