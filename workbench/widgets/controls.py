"""Buttons and Material inputs at the workbench's size."""

from collections.abc import Callable
from typing import Any, ClassVar

import panel_material_ui as pmui
import param

from workbench.component import Component
from workbench.resources import asset

_PLACED: dict[str, Any] = {"margin": 0, "align": ("start", "center")}
_COMPACT = _PLACED | {"size": "small"}


class Button(Component):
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

    def _handle_msg(self, _: Any) -> None:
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


def select(label: str, options: Any, **params: Any) -> pmui.Select:
    return pmui.Select(label=label, options=options, **_sized(params, 170))


def choice(options: Any, **params: Any) -> pmui.RadioButtonGroup:
    """A few alternatives, side by side."""
    return pmui.RadioButtonGroup(options=options, **_COMPACT | {"variant": "outlined"} | params)


def fill(box: pmui.TextInput, text: str) -> None:
    """Replace what the box shows, even text that was typed and not yet entered."""
    box.value = text
    box.param.trigger("value")


class Bounded:
    """Material keeps to ``start`` and ``end`` with its − and + buttons, but takes whatever is typed."""

    def _process_property_change(self: Any, changes: dict[str, Any]) -> dict[str, Any]:
        changes = super()._process_property_change(changes)  # type: ignore[misc]
        if (typed := changes.get("value")) is not None:
            least = typed if self.start is None else max(typed, self.start)
            changes["value"] = allowed = least if self.end is None else min(least, self.end)
            for model, _ in self._models.values() if allowed != typed else ():
                model.data.value = allowed
        return changes


class BoundedInteger(Bounded, pmui.IntInput):
    pass


class BoundedNumber(Bounded, pmui.FloatInput):
    pass


def integer(label: str, value: int, **params: Any) -> pmui.IntInput:
    return BoundedInteger(label=label, value=value, **_sized(params, 110))


def number(label: str, value: float, **params: Any) -> pmui.FloatInput:
    return BoundedNumber(label=label, value=value, **_sized(params, 110))


def _sized(params: dict[str, Any], width: int) -> dict[str, Any]:
    return _COMPACT | ({} if "sizing_mode" in params else {"width": width}) | params
