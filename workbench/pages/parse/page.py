"""Keeps the graph, the choices made about it and the workers in step."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from core.errors import DirectionMismatch, InputError
from core.formats.node_link import graph_from_record, graph_to_record
from core.grammar.explain.sites import Site
from core.grammar.explain.structures import Structure
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.reweighting import with_fixed
from core.graphs.conversions import undirected
from workbench.jobs.latest import LatestJob
from workbench.pages.base import Page
from workbench.pages.parse.panels import MOST_LISTED
from workbench.pages.parse.recurring import RecurringPanel
from workbench.pages.parse.sketchpad import Sketchpad
from workbench.pages.parse.sources import Sources
from workbench.pages.parse.state import FIRST_LISTED, State, occurrence_of
from workbench.pages.parse.view import Actions, View
from workbench.state.dataset import Dataset
from workbench.tasks.parse.opening import Opened, Record, Seen, open_example, open_graph, open_sample
from workbench.tasks.parse.screen import Choices, Screen, describe
from workbench.widgets.controls import button
from workbench.widgets.layout import card, column
from workbench.widgets.mismatch import Mismatch

_JOB = "parse.graph"
_HARDER = 4
_PATIENCE_SECONDS = 0.4
_TITLES = {
    "example": "An example from the grammar",
    "sample": "A sample",
    "drawn": "Your drawing",
    "sent": "Graph",
}


class ParsePage(Page):
    key = "parse"
    title = "Parse"
    summary = "A graph’s probability is the sum over all its derivations. Move a weight and watch it change."
    order = 14

    def build(self) -> Any:
        self.state = State.recall(self)
        self._seen: Seen | None = None
        self._opened: Opened | None = None
        self._held: tuple[int | None, tuple[float, ...]] = None, ()
        self._call_off_waiting: Callable[[], None] = lambda: None
        self._screens = LatestJob(self.jobs, "parse.screen", "Explaining", self.visitor.report)
        self.sketchpad: Sketchpad | None = None
        self.recurring = RecurringPanel(self, self._open_structure)
        actions = Actions(
            self.choose_site,
            lambda rank: self._choose(rank=rank),
            lambda: self._choose(listed=min(MOST_LISTED, 2 * self.state.listed)),
            self._replay,
            self.move_weight,
            lambda: self._choose(weights=None),
            lambda: self.store.set_grammar(self.store.grammar.with_weights(self.weights)),
        )
        self.cards = View(actions, self.recurring.view)
        self.cards.tabs.value = self.state.tab
        self.cards.tabs.param.watch(lambda event: self._choose(tab=event.new), "value")
        self.cards.below.param.watch(lambda _: self._refresh(), "value")
        self.mismatch = Mismatch(self.visitor, on_fixed=lambda: self.open_data(self.state.data_index or 0))
        self.sources = Sources(
            self.visitor,
            self.cards.title,
            example=self.open_example,
            sample=self.open_sample,
            draw=self.toggle_drawing,
            data=self.open_data,
        )
        self.sources.show_index(self.state.data_index or 0)
        self.follow(self._follow_grammar, "grammar_text")
        self.store.param.watch(self._follow_data, "dataset", precedence=3)
        self._follow_grammar()
        return column(self.sources.view, self.cards.layout)

    @property
    def weights(self) -> tuple[float, ...]:
        return tuple(self.state.weights or (self.store.grammar.weights if self.store.grammar else ()))

    def receive(self, **request: Any) -> None:
        self.open(graph_to_record(graph_from_record(request["graph"])), "sent")

    def open(
        self, record: Record, origin: str, wanted: Structure | None = None, index: int | None = None
    ) -> None:
        self._start(
            partial(open_graph, self.store.grammar_text, record, DEFAULT_BUDGET, wanted), origin, index
        )

    def open_example(self) -> None:
        self._start(partial(open_example, self.store.grammar_text, None, DEFAULT_BUDGET), "example")

    def open_sample(self) -> None:
        self._start(partial(open_sample, self.store.grammar_text, DEFAULT_BUDGET), "sample")

    def open_data(self, index: int, wanted: Structure | None = None) -> None:
        if data := self.store.dataset:
            index = max(0, min(index, len(data) - 1))
            self._change(data_index=index)
            self.sources.show_index(index)
            self.open(json.loads(data.lines[index]), "data", wanted, index)

    def choose_site(self, site: Site) -> None:
        self._choose(occurrence=occurrence_of(site), tab="inside")

    def move_weight(self, rule: int, weight: float) -> None:
        """The other rules keep the proportions that they had, even if the slider passes through 1."""
        if self.store.grammar and 0 <= rule < len(self.weights):
            if self._held[0] != rule or self.state.weights is None:
                self._held = rule, self.weights
            self._choose(weights=with_fixed(self.store.grammar, self._held[1], {rule: weight}))

    def toggle_drawing(self) -> None:
        if self.sketchpad:
            self.sketchpad = None
            self.cards.put_canvas(None)
        else:
            self.sketchpad = pad = Sketchpad(
                self.store.grammar, self._seen, partial(self.open, origin="drawn")
            )
            actions = button("Clear", pad.clear), button("Done", self.toggle_drawing, primary=True)
            self.cards.put_canvas(
                card("Draw a graph: it is parsed as you go", pad.editor, actions=actions, grow=2.4)
            )
        self.sources.show_drawing(self.sketchpad is not None)

    def _open_structure(self, structure: Structure, samples: Dataset | None) -> None:
        if samples:
            self.open(json.loads(samples.lines[structure.example]), "sample", structure)
        else:
            self.open_data(structure.example, structure)

    def _follow_data(self, _: Any) -> None:
        """Data that is chosen on this page is there to be parsed."""
        self.sources.enable()
        if self.shown:
            self.open_data(0)
            self._refresh()

    def _follow_grammar(self) -> None:
        text, grammar, state = self.store.grammar_text, self.store.grammar, self.state
        self.sources.enable()
        if state.grammar != text:
            self._change(grammar=text, weights=None)
        if self.sketchpad and grammar:
            self.sketchpad.follow(grammar)
        elif self.sketchpad:
            self.toggle_drawing()
        if state.graph is None or state.origin in ("example", "sample"):
            self._start(partial(open_example, text, state.graph, DEFAULT_BUDGET), state.origin)
        else:
            self.open(state.graph, state.origin, index=state.data_index)

    def _start(self, task: "partial[Iterator[Seen | Opened]]", origin: str, index: int | None = None) -> None:
        self._opened = None
        self._screens.drop()
        self._call_off_waiting()
        if self.sketchpad and origin != "drawn":
            self.toggle_drawing()
        if self.store.grammar is None:
            self.jobs.discard(_JOB)
            self._stop("There is no grammar yet", "Write or draw some rules on the Grammar page.")
            return
        again = partial(self._start, task, origin, index)
        self.jobs.start(
            _JOB,
            "Parsing",
            task,
            on_items=partial(self._take, origin, index),
            on_error=self._fail,
            on_cancel=lambda: self._stop(
                "Cancelled", "The graph was not parsed.", button("Parse again", again)
            ),
        )
        self._call_off_waiting = self.visitor.later(_PATIENCE_SECONDS, lambda: self._stop("Parsing…", ""))

    def _take(self, origin: str, index: int | None, items: list[Seen | Opened]) -> None:
        for item in items:
            if isinstance(item, Seen):
                self._take_graph(item, origin, index)
            else:
                self._take_parse(item)

    def _take_graph(self, seen: Seen, origin: str, index: int | None) -> None:
        if seen.record != self.state.graph:
            self._change(graph=seen.record, occurrence=None, rank=0, listed=FIRST_LISTED)
        self._change(origin=origin, data_index=index)
        self._seen = seen
        self.cards.show_graph(_TITLES.get(origin) or f"Graph {(index or 0) + 1} of the data", seen)

    def _take_parse(self, item: Opened) -> None:
        self._call_off_waiting()
        self._opened = item
        self.cards.show_rules(item.rules, len(self.weights))
        if item.diagnosis:
            harder = button(f"Try {_HARDER} times harder", partial(self._try_harder, item.budget))
            self.cards.show_diagnosis(item.diagnosis, *[harder] * item.diagnosis.too_hard)
        if item.found:
            self.choose_site(item.found)
        else:
            self._refresh()

    def _try_harder(self, budget: int) -> None:
        task = partial(open_graph, self.store.grammar_text, self.state.graph or {}, budget * _HARDER)
        self._start(task, self.state.origin, self.state.data_index)

    def _fail(self, error: InputError) -> None:
        heading, record = "This cannot be parsed", self.state.graph
        if not isinstance(error, DirectionMismatch) or record is None:
            self._stop(heading, error.sentence)
        elif record["directed"] and self.state.origin != "data":
            cure = button("Drop its directions", lambda: self.open(undirected(record), self.state.origin))
            self._stop(heading, "The graph is directed, but the grammar is undirected.", cure)
        else:
            self.mismatch.show(DirectionMismatch(error.cause))
            self._stop(heading, "", self.mismatch.view)

    def _stop(self, heading: str, text: str, *actions: Any) -> None:
        self._call_off_waiting()
        self.cards.show_rules([], 0)
        self.cards.show_nothing("", heading, text, *actions)

    def _change(self, **changes: Any) -> None:
        self.state = self.state.changed(self, **changes)

    def _choose(self, **changes: Any) -> None:
        self._change(**changes)
        if self.cards.tabs.value != self.state.tab:
            self.cards.tabs.value = self.state.tab  # This comes back here.
        else:
            self._refresh()

    def _refresh(self) -> None:
        state, opened = self.state, self._opened
        self.cards.show_weights(self.weights, moved=state.weights is not None)
        if state.tab == "recurring" and self.store.grammar:
            self.recurring.follow(self.weights)
        self.cards.show_side()
        if opened and opened.packed:
            choices = Choices(
                self.weights,
                state.tab,
                state.listed,
                state.rank,
                state.site,
                opened.suggested,
                self.cards.below.value,
            )
            self._screens.ask(partial(describe, opened.packed, choices), self._show)

    def _show(self, screen: Screen) -> None:
        self.cards.show(screen)
        self.cards.show_weights(self.weights, moved=self.state.weights is not None)

    def _replay(self) -> None:
        if (screen := self.cards.screen) and screen.derivations:
            self.visitor.open("derive", rules=list(screen.derivations[screen.rank].rules))

    def show(self) -> None:
        super().show()
        if self.state.tab == "recurring":
            self._refresh()
