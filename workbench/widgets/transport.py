"""Reset, Back, Step, Run and a scrubber: the same controls wherever something is stepped through."""

from collections.abc import Callable
from typing import Any, ClassVar

import param

from workbench.component import BrowserComponent
from workbench.resources import asset
from workbench.runs.run import CHANGES, Run


class Transport(BrowserComponent):
    """Calls the target's ``reset``, ``back``, ``step``, ``run``, ``pause`` and ``seek(position)``."""

    count = param.Integer(0, doc="How many positions there are.")
    position = param.Integer(0)
    running = param.Boolean(False)
    can_step = param.Boolean(True)
    can_run = param.Boolean(True)
    status = param.String("")
    run_label = param.String("Run")

    _script = "widgets/transport.js"
    _stylesheets: ClassVar[list[str]] = [asset("widgets/base.css", "widgets/transport.css")]

    def __init__(self, target: Any, **params: Any) -> None:
        super().__init__(**{"sizing_mode": "stretch_width", "margin": 0, "min_width": 480} | params)
        self._target = target

    def handle(self, message: dict[str, Any]) -> None:
        if message["action"] == "seek":
            self._target.seek(int(message["position"]))
        elif message["action"] in ("reset", "back", "step", "run", "pause"):
            getattr(self._target, message["action"])()


def run_controls(run: Run, describe: Callable[[], str]) -> Transport:
    """Controls that follow a run. ``describe`` words its state, such as "iteration 7, converging"."""
    transport = Transport(run)

    def refresh(*_: Any) -> None:
        transport.param.update(
            count=run.count,
            position=run.position,
            running=run.running or run.waiting,
            can_step=not (run.complete and run.at_end) or run.stale,
            status=describe(),
        )

    run.param.watch(refresh, CHANGES)
    run.result.param.watch(refresh, "mark")
    refresh()
    return transport
