"""The controls that step through one draw of a sampler."""

from collections.abc import Callable

from workbench.state.visitor import Visitor
from workbench.widgets.transport import Transport

_SECONDS_A_MATCH = 0.9


class MatchPlayer:
    """Calls ``go`` with the position to show, and waits for ``arrived`` before it runs on."""

    def __init__(self, visitor: Visitor, go: Callable[[int], None], redraw: Callable[[], None]) -> None:
        self._visitor, self._go, self._redraw = visitor, go, redraw
        self._stop: Callable[[], None] = lambda: None
        self.transport = Transport(self, run_label="Draw", min_width=400)

    def arrived(self, position: int, length: int) -> None:
        transport, more = self.transport, position < length
        status = f"{position} of {length}"
        transport.param.update(
            count=length + 1, position=position, can_step=more, can_run=length > 0, status=status
        )
        self._stop()
        transport.running = transport.running and more
        if transport.running:
            self._stop = self._visitor.later(_SECONDS_A_MATCH, lambda: self._move(position + 1))

    def reset(self) -> None:
        self.seek(0)

    def back(self) -> None:
        self.seek(self.transport.position - 1)

    def step(self) -> None:
        self.seek(self.transport.position + 1)

    def seek(self, position: int) -> None:
        self.pause()
        self._move(position)

    def run(self) -> None:
        """At the end of a draw, this makes another."""
        if self.transport.can_step:
            self.transport.running = True
            self._move(self.transport.position + 1)
        else:
            self._redraw()
            self.transport.running = True

    def pause(self) -> None:
        self._stop()
        self.transport.running = False

    def _move(self, position: int) -> None:
        self.transport.position = position = max(0, min(position, self.transport.count - 1))
        self._go(position)
