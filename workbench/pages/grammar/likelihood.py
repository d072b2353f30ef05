"""A line that gives the likelihood of the current data while the grammar is edited."""

from collections.abc import Callable, Hashable
from functools import partial

from core.errors import DirectionMismatch, InputError
from core.grammar.reweighting import structure
from core.numbers import format_number
from workbench.jobs.latest import LatestJob
from workbench.state.visitor import Visitor
from workbench.tasks.likelihood import TOO_SLOW, Likelihood, parse_briefly, weigh
from workbench.widgets.layout import Label

_DELAY_SECONDS = 0.4
_MOST_CHARACTERS = 5_000_000


class LikelihoodLine:
    def __init__(self, visitor: Visitor) -> None:
        self._visitor, self._store = visitor, visitor.store
        self._job = LatestJob(
            visitor.jobs, "grammar.likelihood", "Scoring the data", self._fail, on_cancel=self._cancelled
        )
        self._about: Hashable = None
        self._packed: bytes | None = None
        self._last: Likelihood | None = None
        self._call_off: Callable[[], None] = lambda: None
        self.label = Label()

    def follow(self) -> None:
        """New values show at once. New rules or data are parsed when the editing pauses."""
        grammar, data = self._store.grammar, self._store.dataset
        about = (structure(grammar), data) if grammar and data else None
        if about == self._about:
            self._weigh()
            return
        self._call_off()
        self._job.drop()
        self._about, self._packed, self._last = about, None, None
        if not (grammar and data):
            self.label.text = ""
        elif sum(map(len, data.lines)) > _MOST_CHARACTERS:
            self._fail(InputError(TOO_SLOW))
        else:
            self._say("scoring…")
            task = partial(parse_briefly, grammar, data)
            self._call_off = self._visitor.later(_DELAY_SECONDS, partial(self._job.ask, task, self._parsed))

    def _parsed(self, packed: bytes) -> None:
        self._packed = packed
        self._weigh()

    def _weigh(self) -> None:
        # While the page is hidden, the store can move on before `follow` is called.
        grammar = self._store.grammar
        if self._packed and grammar and (structure(grammar), self._store.dataset) == self._about:
            self._job.ask(partial(weigh, self._packed, grammar), self._show)

    def _show(self, found: Likelihood) -> None:
        last, self._last = self._last, found
        if not found.used:
            self._say("the grammar gives none of them a probability")
            return
        text = f"log-likelihood {format_number(found.value)}"
        if found.used < len(self._store.dataset or ()):
            text += f" over the {found.used:,} that have a probability"
        if last and last.used == found.used and abs(change := found.value - last.value) >= 0.005:
            text += f", {'up' if change > 0 else 'down'} {abs(change):.2f}"
        self._say(text, "plain")

    def _fail(self, error: InputError) -> None:
        if isinstance(error, DirectionMismatch):
            self._say("no likelihood, as only one of the grammar and the graphs is directed")
        else:
            self._say(f"no likelihood, as {error.cause}")

    def _cancelled(self) -> None:
        self._about = None
        self._say("scoring was cancelled")

    def _say(self, text: str, tone: str = "muted") -> None:
        data = self._store.dataset
        self.label.param.update(text=f"{data.name}: {text.removesuffix('.')}." if data else "", tone=tone)
