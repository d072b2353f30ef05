"""Number boxes, text boxes, menus and switches.

Each reports by message, as a button does, so Python hears of typing before the click that follows it.
Python then says what the input shows, so an input never shows one value while another is in force.
"""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import param

from core.errors import InputError
from workbench.component import BrowserComponent
from workbench.resources import asset
from workbench.widgets.typed_numbers import typed_number


class InputWidget(BrowserComponent):
    __abstract = True

    value: Any = param.Parameter()
    label = param.String()
    disabled = param.Boolean(False)
    shown = param.Dict({}, doc="The value as the browser gets it.")

    _rename: ClassVar[dict[str, None]] = {"value": None}
    _stylesheets: ClassVar[list[str]] = [asset("widgets/base.css", "widgets/inputs.css")]

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._heard = 0
        self._show()
        self.param.watch(self._show, list(type(self)._rename))

    def _describe(self) -> dict[str, Any]:
        return {"value": self.value}

    def _take(self, message: dict[str, Any]) -> None:
        raise NotImplementedError

    def _show(self, *_: Any) -> None:
        self.shown = self._describe() | {"heard": self._heard}

    def handle(self, message: dict[str, Any]) -> None:
        self._heard += 1  # So that the browser redraws, even if the value stays.
        try:
            if not self.disabled:
                self._take(message)
        finally:
            self._show()


class NumberBox(InputWidget):
    """What is no number leaves the value as it was, and what is out of bounds gives the nearest bound."""

    start = param.Number(None)
    end = param.Number(None)
    step = param.Number(1)
    whole = param.Boolean(False)

    _rename: ClassVar[dict[str, None]] = dict.fromkeys(("value", "start", "end", "step", "whole"))
    _script = "widgets/box.js"
    _remark: tuple[Any, str] = (None, "")
    """A remark, and the value with which it stands."""

    def _describe(self) -> dict[str, Any]:
        text = "" if self.value is None else str(self.value) if self.whole else f"{self.value:.12g}"
        about, remark = self._remark
        return {"value": text, "remark": remark if about == self.value else "", "steps": True}

    def _take(self, message: dict[str, Any]) -> None:
        try:
            typed = typed_number(str(message["text"]), whole=self.whole) if "text" in message else self.value
        except InputError as error:
            self._remark = self.value, f"{error.sentence} It stays {self._describe()['value']}."
            return
        if steps := int(message.get("steps", 0)):
            typed = round((typed or 0) + steps * self.step, 12)
        value, remark = typed, ""
        if self.start is not None and typed < self.start:
            value, remark = self.start, f"The least is {self.start:,}."
        elif self.end is not None and typed > self.end:
            value, remark = self.end, f"The most is {self.end:,}."
        self._remark = value, remark
        self.value = value


class TextBox(InputWidget):
    help = param.String()
    live = param.Boolean(False, doc="Report each key, and not only Enter and leaving the box.")

    _script = "widgets/box.js"

    def __init__(self, on_enter: Callable[[], Any] | None = None, **params: Any) -> None:
        super().__init__(**params)
        self._on_enter = on_enter

    def _take(self, message: dict[str, Any]) -> None:
        self.value = str(message.get("text", self.value))
        if message.get("entered") and self._on_enter:
            self._on_enter()


class OneOf(InputWidget):
    """``options`` lists values, or maps texts to values. A value that is not among them becomes the first."""

    __abstract = True

    options: Any = param.Parameter([])

    _rename: ClassVar[dict[str, None]] = {"value": None, "options": None}

    @property
    def _by_text(self) -> dict[str, Any]:
        pairs = self.options.items() if isinstance(self.options, Mapping) else ((v, v) for v in self.options)
        return {str(text): value for text, value in pairs}

    def _show(self, *_: Any) -> None:
        if (values := list(self._by_text.values())) and self.value not in values:
            self.value = values[0]
        super()._show()

    def _describe(self) -> dict[str, Any]:
        options = self._by_text
        chosen = next((text for text, value in options.items() if value == self.value), None)
        return {"value": chosen, "options": list(options)}

    def _take(self, message: dict[str, Any]) -> None:
        self.value = self._by_text.get(message["text"], self.value)


class Select(OneOf):
    _script = "widgets/select.js"


class Choice(OneOf):
    _script = "widgets/choice.js"


class Toggle(InputWidget):
    role: param.Selector[str] = param.Selector(objects=["checkbox", "switch"])

    _script = "widgets/toggle.js"

    def _take(self, message: dict[str, Any]) -> None:
        self.value = bool(message["on"])
