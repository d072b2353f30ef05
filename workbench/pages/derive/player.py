"""The derivation on show, and the ways to move through it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from core.errors import InputError
from core.grammar.derivation import Derivation, Step
from core.grammar.rules import Grammar
from core.grammar.sampling import SIZE_LIMIT, Sampler
from core.numbers import plural
from workbench.state.visitor import Visitor
from workbench.tasks.derive import Placing, finish_at_random

_BEAT_SECONDS = 0.65
_QUICK_BEAT_SECONDS = 0.3
_MOST_BEATS = 60


class Player:
    """Holds all known steps, and how many of them are shown. ``changed`` hears how to place what is new."""

    def __init__(
        self, visitor: Visitor, grammar: Grammar, seed: int, changed: Callable[[Placing], None]
    ) -> None:
        self._visitor, self._changed = visitor, changed
        self._sampler = Sampler(grammar)
        self._stop_beat: Callable[[], None] = lambda: None
        self.whole = self.stage = Derivation(grammar, (), seed)
        self.playing = False
        self.chosen: int | None = 0

    @property
    def position(self) -> int:
        return len(self.stage.steps)

    @property
    def at_end(self) -> bool:
        return self.position == len(self.whole.steps)

    def load(self, steps: Iterable[Sequence[int]], position: int, placing: Placing = "plan") -> None:
        self.halt()
        self.whole = replace(self.whole, steps=tuple(Step(*step) for step in steps))
        self._go(position, placing)

    def choose(self, slot: int) -> None:
        """Make this open nonterminal the one that the next rule replaces."""
        if any(slot == other.id for other in self.stage.open_slots):
            self.halt()
            self.chosen = slot
            self._changed("keep")

    def apply(self, rule: int) -> None:
        if self.chosen is not None:
            self._branch(self.stage.apply(self.chosen, rule))

    def random_step(self) -> None:
        if self.chosen is not None:
            self._branch(self._sampler.step(self.stage, self.chosen))

    def step(self) -> None:
        if self.at_end:
            self.random_step()
        else:
            self.seek(self.position + 1)

    def back(self) -> None:
        self.seek(self.position - 1)

    def seek(self, position: int) -> None:
        self.halt()
        self._go(position)

    def finish(self) -> None:
        self._when_finished(lambda placing: self._go(len(self.whole.steps), placing))

    def run(self) -> None:
        self._when_finished(self._play)

    def pause(self) -> None:
        self.halt()
        self._changed("keep")

    def halt(self) -> None:
        self._stop_beat()
        self._visitor.jobs.discard("derive.finish")
        self.playing = False

    def _branch(self, stage: Derivation) -> None:
        """Go one step on. A step other than the next known one replaces all that came after."""
        if stage.steps == self.whole.steps[: len(stage.steps)]:
            self.seek(len(stage.steps))
        else:
            self.load(stage.steps, len(stage.steps), "extend")

    def _go(self, position: int, placing: Placing = "keep") -> None:
        steps = self.whole.steps
        self.stage = self.whole.after(max(0, position))
        if self.at_end:
            self.chosen = next((slot.id for slot in self.stage.open_slots), None)
        else:
            self.chosen = steps[self.position].slot
        self._changed(placing)

    def _when_finished(self, then: Callable[[Placing], None]) -> None:
        """Draw the missing steps first, so that the picture can leave room for them."""
        self.halt()
        if self.whole.finished:
            then("keep")
            return

        def drawn(result: tuple[tuple[Step, ...], int]) -> None:
            steps, redrawn = result
            self.whole = replace(self.whole, steps=steps)
            if redrawn:
                passed = f"passed the size limit of {SIZE_LIMIT:,}"
                self._visitor.notify(f"This is a later try: {plural(redrawn, 'draw')} {passed}.")
            then("plan")

        task = partial(finish_at_random, replace(self.whole))
        self._visitor.jobs.start("derive.finish", "Deriving", task, on_done=drawn)

    def _play(self, placing: Placing) -> None:
        self.playing = True
        self._go(0 if self.at_end else self.position, placing)
        self._stop_beat = self._visitor.later(_BEAT_SECONDS, self._beat)

    def _beat(self) -> None:
        stride = 1 + len(self.whole.steps) // _MOST_BEATS
        self.playing = self.position + stride < len(self.whole.steps)
        self._go(self.position + stride)
        if self.playing:
            seconds = _BEAT_SECONDS if stride == 1 else _QUICK_BEAT_SECONDS
            self._stop_beat = self._visitor.later(seconds, self._beat)


def steps_that_fit(grammar: Grammar, steps: Sequence[Sequence[int]]) -> list[Step]:
    """The steps up to the first that this grammar does not allow."""
    checked = [Step(*step) for step in steps]
    fits, fails = 0, len(checked) + 1
    trial = len(checked)
    while fits + 1 < fails:
        try:
            fits = len(Derivation(grammar, tuple(checked[:trial])).applications)
        except InputError:
            fails = trial
        trial = (fits + fails) // 2
    return checked[:fits]
