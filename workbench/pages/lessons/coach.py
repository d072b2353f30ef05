"""The strip above a lesson's page: the task, the graphs that it is about, and the feedback."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from core.drawing import draw_graph, to_svg
from core.graphs.hypergraph import Hypergraph
from core.teaching.exercise import Verdict
from core.teaching.lesson import LessonStep
from workbench.canvas import Card, Gallery
from workbench.widgets.controls import button, text_box
from workbench.widgets.layout import Label, card, column, row, toolbar

_HEIGHT = 142
_CARD_WIDTH, _WIDEST_STRIP = 124, 470


class Coach:
    def __init__(self, check: Callable[[], None], advance: Callable[[], None], *actions: Any) -> None:
        self._title, self._task = Label(tone="heading"), Label(tone="large")
        self._feedback = Label(align="center")
        self._typed = text_box("Answer", on_enter=check, width=120)
        self._choices = pmui.RadioBoxGroup(options=[], inline=True, margin=0)
        self._check = button("Check", check, primary=True)
        self._next = button("Next step", advance, primary=True)
        self._graphs = Gallery(
            arrangement="strip",
            card_width=_CARD_WIDTH,
            label="The task's graphs",
            sizing_mode="stretch_both",
            margin=0,
        )
        self._strip = column(self._graphs, width=_CARD_WIDTH)
        reply = toolbar(self._typed, self._choices, self._check, self._next, self._feedback)
        words = column(
            self._task, reply, styles={"justify-content": "space-between", "overflow": "auto", "gap": "2px"}
        )
        text = card(self._title, words, actions=actions, styles={"border-left": "4px solid var(--gw-accent)"})
        self.view = row(text, self._strip, height=_HEIGHT)

    @property
    def reply(self) -> str:
        return self._choices.value or "" if self._choices.visible else self._typed.value

    def pose(self, title: str, step: LessonStep, next_label: str | None) -> None:
        self._step, self._next_label = step, next_label
        self._title.text, self._task.text, self._feedback.text = title, step.task, ""
        self._typed.value = ""
        self._typed.visible = step.check.kind == "number"
        self._choices.param.update(options=list(step.check.choices), visible=bool(step.check.choices))
        self._choices.value = None
        self._offer_next(False)
        self._draw(None)

    def respond(self, verdict: Verdict) -> None:
        right = verdict.outcome == "correct"
        remark = self._step.explanation if right else self._step.hint
        text = f"{'✓' if right else '✗'} {verdict.feedback} {remark}".strip()
        self._feedback.param.update(text=text, tone="good" if right else "error")
        self._offer_next(right and self._next_label is not None)
        self._draw(verdict.graph if self._step.check.kind in ("exercise", "language") else None)

    def _offer_next(self, offered: bool) -> None:
        self._check.visible = not offered
        self._next.param.update(visible=offered, label=self._next_label or "Next step")

    def _draw(self, counterexample: Hypergraph | None) -> None:
        graphs = [*filter(None, [counterexample]), *self._step.check.graphs]

        def picture(index: int) -> Card:
            svg = to_svg(draw_graph(graphs[index]))
            if counterexample and index == 0:
                return Card(svg, note="counterexample", tone="danger")
            return Card(svg, "target")

        self._graphs.show(len(graphs), picture)
        width = min(len(graphs) * (_CARD_WIDTH + 10) + 8, _WIDEST_STRIP)
        self._strip.param.update(visible=bool(graphs), width=width)
