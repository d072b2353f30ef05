"""Material widgets at the workbench's size."""

import io
from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

_COMPACT = {"size": "small", "margin": 0, "align": ("start", "center")}


def button(label: str, action: Callable[[], Any], *, primary: bool = False, **params: Any) -> pmui.Button:
    """Each page has at most one primary button."""
    variant = "contained" if primary else "outlined"
    return pmui.Button(label=label, on_click=lambda _: action(), **_COMPACT | {"variant": variant} | params)


def select(label: str, options: Any, **params: Any) -> pmui.Select:
    return pmui.Select(label=label, options=options, **_sized(params, 170))


def choice(options: Any, **params: Any) -> pmui.RadioButtonGroup:
    """A few alternatives, side by side."""
    return pmui.RadioButtonGroup(options=options, **_COMPACT | {"variant": "outlined"} | params)


def integer(label: str, value: int, **params: Any) -> pmui.IntInput:
    return pmui.IntInput(label=label, value=value, **_sized(params, 110))


def number(label: str, value: float, **params: Any) -> pmui.FloatInput:
    return pmui.FloatInput(label=label, value=value, **_sized(params, 110))


def _sized(params: dict[str, Any], width: int) -> dict[str, Any]:
    return _COMPACT | ({} if "sizing_mode" in params else {"width": width}) | params


def download(label: str, make: Callable[[], tuple[str, str | bytes]], **params: Any) -> pmui.FileDownload:
    """A button that saves a file. ``make`` returns its name and content when the button is pressed."""

    def content() -> io.BytesIO:
        widget.filename, data = make()
        return io.BytesIO(data.encode() if isinstance(data, str) else data)

    defaults = _COMPACT | {"variant": "text", "filename": "download"}
    widget = pmui.FileDownload(label=label, callback=content, **defaults | params)
    return widget
