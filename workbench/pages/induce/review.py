"""The best grammar's rules, and its samples beside the data."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from typing import Any

from core.grammar.induction.presenting import is_fallback
from core.grammar.notation import grammar_from_text
from core.numbers import plural
from workbench.canvas import Card, Gallery
from workbench.jobs.latest import LatestJob
from workbench.state.dataset import Dataset
from workbench.state.visitor import Visitor
from workbench.tasks.induce_review import Drawn, Review, paint, review
from workbench.widgets.controls import button
from workbench.widgets.layout import Label, card, column
from workbench.widgets.rule_pictures import rule_card

_REST_SECONDS = 2.0
_NO_CHECK = "Where the samples are least like the data appears here."
_NO_REAL = "The data appear here, in the colours of the rules that make them."
_NO_SAMPLES = "What the grammar makes appears here."
_EMPTY = "Choose graphs and press Run. The best grammar so far appears here."


def _gallery(label: str, **params: Any) -> Gallery:
    return Gallery(label=label, link_group="induce", sizing_mode="stretch_both", margin=0, **params)


def _show(gallery: Gallery, pictures: list[Drawn]) -> None:
    gallery.show(
        len(pictures), lambda i: Card(pictures[i].svg, pictures[i].caption, detail=pictures[i].detail)
    )


def _shapes(result: Review) -> list[tuple[Any, ...]]:
    return [(rule.left, rule.external, rule.atoms) for rule in result.grammar.rules]


class ReviewCards:
    def __init__(self, visitor: Visitor, on_rules: tuple[Any, ...], on_differences: tuple[Any, ...]) -> None:
        self._visitor = visitor
        self._reviewing = LatestJob(visitor.jobs, "induce.review", "Comparing with the data")
        self._painting = LatestJob(visitor.jobs, "induce.paint", "Painting the data")
        self._review: Review | None = None
        self._asked: tuple[str | None, bool] = None, False
        self._data: Dataset | None = None
        self._asked_at = 0.0
        self._call_off: Callable[[], None] = lambda: None

        self.rules = _gallery(
            "Induced rules", page_size=12, card_width=250, card_height=70, empty_text=_EMPTY
        )
        self.rules.param.watch(lambda _: self._paint(), "selected")
        self._rules_title, self._real_title = (
            Label("Best grammar", "heading"),
            Label("Real graphs", "heading"),
        )
        self.note = Label("", "muted")
        self.rules_card = card(self._rules_title, self.note, self.rules, actions=on_rules)

        self.real = _gallery("Real graphs", card_width=135, card_height=95, empty_text=_NO_REAL)
        self.samples = _gallery("Samples", card_width=135, card_height=95, empty_text=_NO_SAMPLES)
        self._all = button(
            "All rules", lambda: setattr(self.rules, "selected", -1), variant="text", visible=False
        )
        self.real_card = card(self._real_title, self.real, actions=(self._all,))
        self.samples_card = card("Samples of the best grammar", self.samples)

        self.basis = Label(_NO_CHECK, "muted")
        self.differences = [Label("") for _ in range(3)]
        lines = column(self.basis, *self.differences, styles={"overflow-y": "auto"})
        self.differences_card = card("Largest differences", lines, actions=on_differences, grow=0.9)

    def follow(self, text: str | None, data: Dataset | None, running: bool) -> None:
        """While the search runs, reviews are brief and few, so that it keeps the processor."""
        self._call_off()
        asked_text, was_hasty = self._asked
        if text is None:
            self._clear()
        elif data is None:  # The search's data have been deleted, or were never kept.
            self._clear()
            self._asked, grammar = (text, False), grammar_from_text(text)
            self.rules.show(len(grammar.rules), partial(rule_card, grammar))
        elif text != asked_text or data is not self._data or (was_hasty and not running):
            if running and (wait := self._asked_at + _REST_SECONDS - time.monotonic()) > 0:
                self._call_off = self._visitor.later(wait, partial(self.follow, text, data, running))
                return
            if self._review and text != asked_text and not running:
                self._rules_title.text = f"Earlier best: {plural(len(self._review.grammar.rules), 'rule')}"
            self.rules.empty_text = "The rules appear once they have been compared with the data."
            self._asked, self._asked_at, self._data = (text, running), time.monotonic(), data
            self._reviewing.ask(partial(review, text, data, running), self._take)

    def _clear(self) -> None:
        if self._asked[0] is None:
            return
        self._asked, self._review = (None, False), None
        self._reviewing.drop()
        self._painting.drop()
        self._rules_title.text, self._real_title.text = "Best grammar", "Real graphs"
        self.rules.empty_text, self.real.empty_text = _EMPTY, _NO_REAL
        for gallery in (self.rules, self.real, self.samples):
            _show(gallery, [])
        self._say(_NO_CHECK, [])

    def _say(self, basis: str, differences: list[str]) -> None:
        self.basis.text = basis
        for label, text in zip(self.differences, chain(differences, repeat("")), strict=False):
            label.text = text[:1].upper() + text[1:]

    def _take(self, result: Review) -> None:
        same_rules = self._review is not None and _shapes(self._review) == _shapes(result)
        self._review, grammar = result, result.grammar
        self._rules_title.text = f"Best grammar: {plural(len(grammar.rules), 'rule')}"

        def rule(index: int) -> Card:
            return replace(rule_card(grammar, index), caption="fallback" * is_fallback(grammar.rules[index]))

        self.rules.show(len(grammar.rules), rule, keep_place=same_rules)
        _show(self.samples, result.samples)
        self._say(result.basis, result.differences)
        self._paint()

    def _paint(self) -> None:
        rule = self.rules.selected if self.rules.selected >= 0 else None
        self._all.visible = rule is not None
        if not (result := self._review):
            return

        def painted(pictures: list[Drawn]) -> None:
            parsed = plural(len(result.derivations), "graph")
            self._real_title.text = (
                "Real graphs, painted by rule" if rule is None else f"Uses of rule {rule + 1}"
            )
            self.real.empty_text = (
                "No graph that is small enough to draw has been parsed."
                if rule is None
                else f"It is not in the best derivation of any of the {parsed} looked at."
            )
            _show(self.real, pictures)

        self._painting.ask(partial(paint, result.grammar, result.derivations, rule), painted)
