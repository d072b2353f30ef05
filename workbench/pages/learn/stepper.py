"""What the transport's buttons do, and which half of an iteration is on show."""

import math
from collections.abc import Callable
from typing import Any, Literal

from workbench.runs.em import EMRun

Phase = Literal["weights", "E", "M"]


class Stepper:
    """With ``halves``, Step shows the E step of the weights on show, and then the M step that follows it."""

    def __init__(self, run: EMRun, changed: Callable[[], None], counting_at: int | None) -> None:
        self._run, self._changed = run, changed
        self.halves = False
        self.counting_at = counting_at
        self._run.param.watch(self._stop_counting, "restarted")
        self._run.param.watch(self._show_best, "status", precedence=1)
        self._was_running = False

    @property
    def phase(self) -> Phase:
        run = self._run
        if not self.halves or run.running or run.current is None:
            return "weights"
        return "E" if self.counting_at == run.position else "M" if run.current["iteration"] else "weights"

    @property
    def _stops(self) -> int:
        return 2 if self.halves else 1

    @property
    def scrubber(self) -> dict[str, int]:
        """The transport's count and position. With ``halves``, each E step has a place of its own."""
        position = self._stops * self._run.position + (self.phase == "E")
        count = max(self._stops * (self._run.count - 1), position) + 1 if self._run.count else 0
        return {"count": count, "position": position}

    @property
    def previous(self) -> Any:
        """The step whose M step gave the weights on show, or None."""
        run = self._run
        return run.steps[run.position - 1] if run.current and run.current["iteration"] else None

    @property
    def over(self) -> bool:
        """Whether the step on show is the run's very last."""
        step, plan = self._run.current, self._run.plan
        return bool(plan and step and step["state"] != "running" and step["restart"] == plan.restarts)

    @property
    def best(self) -> int:
        """The position where the best start ended. The earliest wins a tie."""
        steps = self._run.steps
        ends = [place for place, step in enumerate(steps) if step["state"] != "running"]
        return max(ends, key=lambda place: _objective(steps[place]), default=0)

    def step(self) -> None:
        if self._run.at_end:
            self._run.when_ready(self._advance)
        else:
            self._advance()

    def back(self) -> None:
        if self.phase == "E":
            self._count_at(None)
        else:
            self.counting_at = self._run.position - 1 if self.phase == "M" else None
            self._run.back()

    def seek(self, position: int) -> None:
        self.go_to(position // self._stops, counting=position % self._stops == 1)

    def go_to(self, index: int, *, counting: bool = False) -> None:
        self._was_running = False
        self._run.seek(index)
        self._count_at(self._run.position if counting and self._run.current["state"] == "running" else None)

    def run(self) -> None:
        self._run.when_ready(self._play)

    def pause(self) -> None:
        self._was_running = False
        self._run.pause()
        self._changed()

    def reset(self) -> None:
        self.pause()
        self._run.start_over()

    def _play(self) -> None:
        self.counting_at = None
        if self.over or (self._run.complete and self._run.position == self.best):
            self._run.seek(0)
        self._run.play()
        self._was_running = True

    def _advance(self) -> None:
        self._was_running = False
        self._run.pause()
        if self.halves and self.phase != "E" and self._run.current["state"] == "running":
            self._count_at(self._run.position)
        else:
            self._run.advance()

    def _count_at(self, position: int | None) -> None:
        self.counting_at = position
        self._changed()

    def _stop_counting(self, _: Any) -> None:
        self.counting_at = None

    def _show_best(self, *_: Any) -> None:
        """A run that has played to its end rests on its best start, which is the one to adopt."""
        if self._was_running and not self._run.running:
            self._was_running = False
            if self.over:
                self._run.seek(self.best)


def _objective(step: Any) -> float:
    return -math.inf if step["objective"] is None else float(step["objective"])
