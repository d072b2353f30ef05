"""The page's own parts in the browser."""

from collections.abc import Callable
from typing import Any, ClassVar

import param

from workbench.canvas.base import Linked
from workbench.resources import asset

LINKS = "parse"
FILLING: dict[str, Any] = {"link_group": LINKS, "sizing_mode": "stretch_both", "margin": 0}


class _ParseComponent(Linked):
    _stylesheets: ClassVar = [asset("canvas/shared.css", "parse/parse.css")]

    def __init__(self, act: Callable[..., None]) -> None:
        super().__init__(**FILLING)
        self._act = act

    def handle(self, message: dict[str, Any]) -> None:
        self._act(**message)


class WeightSliders(_ParseComponent):
    """Calls back with ``rule`` and ``weight``."""

    rules = param.List([])
    values = param.Dict({}, doc="By rule index: its weight, that as text, and how often the rule is used.")

    _script = "parse/weights.js"


class Formula(_ParseComponent):
    """Calls back with the key of the ``occurrence`` whose number is clicked."""

    sheet = param.Dict({})

    _script = "parse/formula.js"
