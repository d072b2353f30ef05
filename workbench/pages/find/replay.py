"""One instance: its picture among the edges around it, its derivation step by step, and its edges."""

from collections.abc import Callable
from functools import partial
from typing import Any

from core.drawing import Positions, rule_colour
from core.finding.results import Instance
from core.grammar.notation import rule_to_text
from core.grammar.rules import Grammar
from core.numbers import format_amount, plural
from workbench.canvas import Picture
from workbench.jobs.latest import LatestJob
from workbench.state.visitor import Visitor
from workbench.tasks.finding import (
    STRUCTURE,
    EdgeRecord,
    InstanceFrame,
    Neighbourhood,
    draw_instance,
    ends_of,
)
from workbench.widgets.layout import Label, card, column, row
from workbench.widgets.table import Column, Table
from workbench.widgets.transport import Transport

_BEAT_SECONDS = 0.8
_MOST_BEATS = 40
_MOST_ATTRIBUTES = 6


class InstanceReplay:
    """``position`` counts the steps on show. ``actions`` stand above the picture."""

    def __init__(self, visitor: Visitor, surroundings: Callable[[], bool], actions: tuple[Any, ...]) -> None:
        self._visitor, self._surroundings = visitor, surroundings
        self._shown: tuple[Grammar, Instance, Neighbourhood] | None = None
        self._positions: Positions | None = None
        self._stop_beat: Callable[[], None] = lambda: None
        self._drawing = LatestJob(visitor.jobs, "find.draw", "Drawing", frames=True)
        self.position = 0
        linked: dict[str, Any] = {"link_group": "find", "sizing_mode": "stretch_both", "margin": 0}
        self.picture, self._tree = Picture(max_scale=1.4, **linked), Picture(max_scale=1, **linked)
        self._tree.on_click(lambda step: self.seek(int(step) + 1))
        self.transport = Transport(self, run_label="Replay")
        self._title, self._rule = Label("", "heading"), Label("", "muted")
        self.edges = Table("Edges")
        self.view = row(
            card(self._title, self.picture, self._rule, self.transport, actions=actions),
            column(card("Derivation", self._tree), card("Edges", self.edges, grow=1.3), width=330),
        )
        self.clear()

    def clear(self) -> None:
        self._stop_beat()
        self._drawing.drop()
        self._shown, self._title.text = None, "Instance"
        self.picture.svg = self._tree.svg = self._rule.text = ""
        self.edges.show([])
        self.transport.param.update(
            count=0, position=0, running=False, can_step=False, can_run=False, status=""
        )

    def show(self, title: str, grammar: Grammar, instance: Instance, around: Neighbourhood) -> None:
        self._drawing.drop()
        self._shown, self._positions, self._title.text = (grammar, instance, around), None, title
        self.edges.show(_edge_columns(instance), "It has no edges.")
        self.seek(len(instance.steps))

    def redraw(self) -> None:
        self._drawing.drop()
        self._positions = None
        self.seek(self.position)

    def reset(self) -> None:
        self.seek(0)

    def back(self) -> None:
        self.seek(self.position - 1)

    def step(self) -> None:
        self.seek(self.position + 1)

    def pause(self) -> None:
        self._stop_beat()
        self.transport.running = False

    def seek(self, position: int) -> None:
        self._go(position, playing=False)

    def run(self) -> None:
        self._go(self.position if self.transport.can_step else 0, playing=True)

    def _go(self, position: int, *, playing: bool) -> None:
        self._stop_beat()
        if self._shown is None:
            return
        grammar, instance, around = self._shown
        total = len(instance.steps)
        self.position = position = max(0, min(position, total))
        playing = playing and position < total
        self.transport.param.update(
            count=total + 1,
            position=position,
            running=playing,
            can_step=position < total,
            can_run=True,
            status=f"step {position} of {total}",
        )
        if position == total:
            self._rule.text = self._about(around)
        elif position:
            rule = instance.steps[position - 1].rule
            self._rule.text = f"Rule {rule + 1}: {rule_to_text(grammar.rules[rule])}"
        else:
            self._rule.text = "Nothing is derived yet."
        task = partial(draw_instance, *self._shown, self._surroundings(), position, self._positions)
        self._drawing.ask(task, self._drawn)
        if playing:
            following = partial(self._go, position + 1 + total // _MOST_BEATS, playing=True)
            self._stop_beat = self._visitor.later(_BEAT_SECONDS, following)

    def _about(self, around: Neighbourhood) -> str:
        others = f"{plural(around.total, 'other edge touches', 'other edges touch')} it"
        drawn = len(around.edges) * self._surroundings()
        part = f", of which {drawn} are drawn" if 0 < drawn < around.total else ""
        return f"Each edge has the colour of the rule that made it. {others}{part}."

    def _drawn(self, frame: InstanceFrame) -> None:
        self.picture.svg, self._tree.svg, self._positions = frame


def _edge_columns(instance: Instance) -> list[Column]:
    """In the order of the derivation."""
    made = [(instance.edges[edge], step.rule) for step in instance.steps for edge in step.edges]
    if not made:
        return []
    edges = [edge for edge, _ in made]
    names = dict.fromkeys(name for edge in edges for name in edge if name not in STRUCTURE)
    return [
        Column("From", [" ".join(map(str, ends_of(e)[:1])) for e in edges]),
        Column("To", [" ".join(map(str, ends_of(e)[1:])) for e in edges]),
        Column("Label", [str(e.get("label", "")) for e in edges], colours=[rule_colour(r) for _, r in made]),
        *(_attribute_column(name, edges) for name in list(names)[:_MOST_ATTRIBUTES]),
    ]


def _attribute_column(name: str, edges: list[EdgeRecord]) -> Column:
    values = [edge.get(name) for edge in edges]
    if all(value is None or type(value) in (int, float) for value in values):
        return Column(name, values, lambda x: format_amount(x, 15 if type(x) is int else 7), True)
    return Column(name, [None if value is None else str(value) for value in values])
