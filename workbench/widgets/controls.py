"""Buttons and inputs at the workbench's size."""

from collections.abc import Callable
from typing import Any, ClassVar

import param

from workbench.component import BrowserComponent
from workbench.resources import asset
from workbench.widgets.inputs import Choice, NumberBox, Select, TextBox, Toggle

_PLACED: dict[str, Any] = {"margin": 0, "align": ("start", "center")}


class Button(BrowserComponent):
    """Not Material's, which can stay disabled for good when a short job disables and enables it."""

    label = param.String()
    description = param.String()
    variant = param.String("outlined", doc="'contained', 'outlined' or 'text'.")
    disabled = param.Boolean(False)
    saves = param.Boolean(False, doc="Show that it saves a file.")
    clicks = param.Integer(0)

    _rename: ClassVar[dict[str, None]] = {"clicks": None}
    _script = "widgets/button.js"
    _stylesheets: ClassVar[list[str]] = [asset("widgets/base.css")]

    def __init__(self, action: Callable[[], Any], **params: Any) -> None:
        super().__init__(**_PLACED | params)
        self.param.watch(lambda _: action(), "clicks")

    def save(self, filename: str, text: str) -> None:
        self._send_msg({"filename": filename, "text": text})

    def handle(self, _: Any) -> None:
        if not self.disabled:
            self.clicks += 1


def button(label: str, action: Callable[[], Any], *, primary: bool = False, **params: Any) -> Button:
    """Each page has at most one primary button."""
    return Button(action, label=label, **{"variant": "contained" if primary else "outlined"} | params)


def download(label: str, make: Callable[[], tuple[str, str]], **params: Any) -> Button:
    """A button that saves a file. ``make`` returns its name and text when the button is pressed."""
    widget: Button = Button(
        lambda: widget.save(*make()), label=label, saves=True, **{"variant": "text"} | params
    )
    return widget


def select(label: str, options: Any, **params: Any) -> Select:
    return Select(label=label, options=options, **_sized(params, 170))


def choice(options: Any, **params: Any) -> Choice:
    """A few alternatives, side by side."""
    return Choice(options=options, **_PLACED | params)


def switch(label: str, value: bool = False, **params: Any) -> Toggle:
    return Toggle(label=label, value=value, role="switch", **_PLACED | params)


def checkbox(label: str, value: bool = False, **params: Any) -> Toggle:
    return Toggle(label=label, value=value, role="checkbox", **_PLACED | params)


def text_box(
    label: str, value: str = "", *, on_enter: Callable[[], Any] | None = None, **params: Any
) -> TextBox:
    return TextBox(on_enter, label=label, value=value, **_sized(params, 170))


def integer(label: str, value: int, **params: Any) -> NumberBox:
    return NumberBox(label=label, value=value, whole=True, **_sized(params, 110))


def number(label: str, value: float, **params: Any) -> NumberBox:
    return NumberBox(label=label, value=value, **{"step": 0.1} | _sized(params, 110))


def _sized(params: dict[str, Any], width: int) -> dict[str, Any]:
    return _PLACED | ({} if "sizing_mode" in params else {"width": width}) | params
