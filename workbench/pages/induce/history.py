"""The course of the search: its curves, and the move on show."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any

from core.drawing.palette import box_colour
from core.grammar.notation import rule_from_text, rule_to_text
from core.numbers import format_number, format_probability
from workbench.canvas import Card, Gallery
from workbench.widgets.layout import Label, card
from workbench.widgets.plot import REFERENCE, TRAINING, VALIDATION, Curve, LivePlot
from workbench.widgets.rule_pictures import rule_thumbnail

_TITLES = {
    "count": "Counting",
    "substitute": "Substitution",
    "start": "Start",
    "split": "Split",
    "add": "New rules",
    "merge": "Merge",
    "delete": "Deletion",
    "keep": "A new best",
    "undo": "Undo",
    "grow": "More graphs",
    "finish": "Finished",
}
_TEXT_BOX = {"max-height": "2.9em", "overflow-y": "auto", "flex": "none"}


class Curves:
    """Both are in nats a graph, so that lower is better for both."""

    def __init__(self, seek: Callable[[int], None]) -> None:
        self._plot = LivePlot("step", "nats a graph", on_seek=seek)
        self._title = Label("", "heading")
        self.view = card(self._title, self._plot, actions=(self._plot.csv_button("induction.csv"),))
        self._count = -1

    def show(self, steps: Sequence[Any], position: int) -> None:
        if len(steps) != self._count:
            self._count = len(steps)
            self._draw(steps)
        self._plot.point_at(position if steps else None)
        best = f": best {format_number(steps[position]['best_length'])}" if steps else ""
        self._title.text = f"Description length{best}"

    def _draw(self, steps: Sequence[Any]) -> None:
        best = [step["best_length"] for step in steps]
        champions: Iterable[Any] = accumulate(
            steps, lambda champion, step: step if "grammar" in step else champion
        )
        curves = [
            Curve("working grammar", [step["length"] for step in steps], REFERENCE, faint=True, legend=True),
            Curve("working grammar's validation", _validation(steps), VALIDATION, faint=True),
            Curve("validation, −log-likelihood", _validation(champions), VALIDATION, legend=True),
            Curve("best", best, TRAINING, legend=True),
        ]
        self._plot.show([curve for curve in curves if any(value is not None for value in curve.ys)])
        if steps:  # A fresh start can be far worse than the plainest grammar, and would flatten the rest.
            low = min(value for curve in curves for value in curve.ys if value is not None)
            high = max(curve.ys[0] or low for curve in curves)
            margin = 0.05 * (high - low) + 0.01
            self._plot.figure.y_range.update(start=low - margin, end=high + margin)


def _validation(steps: Iterable[Any]) -> list[float | None]:
    return [step["validation"] and -step["validation"] for step in steps]


class MoveCard:
    def __init__(self) -> None:
        self._title, self._text = Label("", "heading"), Label("", "muted", styles=_TEXT_BOX)
        self._gallery = Gallery(
            label="Changed rules", card_width=185, card_height=62, sizing_mode="stretch_both", margin=0
        )
        self.view = card(self._title, self._text, self._gallery)
        self._step: Any = ()

    def show(self, step: Any, directed: bool) -> None:
        if step is self._step:
            return
        self._step = step
        self._title.text = _TITLES[step["action"]] if step else "Moves"
        self._text.text = step["text"] if step else ""
        changes = [(text, side) for side in ("added", "removed") for text in step[side]] if step else []
        self._gallery.empty_text = (
            "This step changed no rules."
            if step
            else "Each split, merge and deletion is named and drawn here."
        )
        self._gallery.show(len(changes), lambda index: _change_card(*changes[index], directed))


def _change_card(text: str, side: str, directed: bool) -> Card:
    rule = rule_from_text(text)
    names = dict.fromkeys(name for name, _ in rule.nonterminal_uses())
    colours = {name: box_colour(index) for index, name in enumerate(names)}
    return Card(
        rule_thumbnail(rule, colours, directed),
        caption="+ added" if side == "added" else "− removed",
        detail=format_probability(rule.weight or 0),
        tooltip=rule_to_text(rule),
    )
