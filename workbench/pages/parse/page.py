"""Keeps the graph, the choices made about it and the workers in step."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from core.errors import DirectionMismatch, InputError
from core.formats.node_link import graph_from_record, graph_to_record
from core.grammar.explain.structures import Structure
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.forest.occurrences import Occurrence
from core.grammar.parsing.bounds import mask_of
from core.grammar.reweighting import with_fixed
from core.grammar.rules import Grammar
from core.graphs.conversions import undirected
from workbench.jobs.latest import LatestJob
from workbench.pages.base import USE_GRAMMAR, Page
from workbench.pages.parse.panels import MOST_LISTED
from workbench.pages.parse.recurring import RecurringPanel
from workbench.pages.parse.sketchpad import Sketchpad
from workbench.pages.parse.sources import Sources
from workbench.pages.parse.view import HARDER, Actions, ParseView
from workbench.state.dataset import Dataset
from workbench.state.items import GrammarVersion, Origin
from workbench.state.pages import KeptOccurrence, ParseState
from workbench.state.results import Inputs, fingerprint
from workbench.tasks.parse.opening import GraphPreview, Opened, Record, open_example, open_graph, open_sample
from workbench.tasks.parse.screen import Choices, Screen, describe
from workbench.widgets.controls import button
from workbench.widgets.layout import card, column
from workbench.widgets.mismatch import Mismatch

_JOB = "parse.graph"
_PATIENCE_SECONDS = 0.4
_NO_PLACE = {"data": "", "data_index": None, "title": ""}
_TITLES = {
    "example": "An example from the grammar",
    "sample": "A sample",
    "drawn": "Your drawing",
    "sent": "Graph",
}

Place = dict[str, Any]
"""Where a graph stands in the data, as fields of the state."""


class ParsePage(Page[ParseState]):
    State, title, group, order = ParseState, "Parse", USE_GRAMMAR, 3
    summary = "A graph’s probability is the sum over all its derivations. Move a weight and watch it change."

    def build(self) -> Any:
        self._seen: GraphPreview | None = None
        self._opened: Opened | None = None
        self._held: tuple[int | None, tuple[float, ...]] = None, ()
        self._call_off_waiting: Callable[[], None] = lambda: None
        self._screens = LatestJob(self.jobs, "parse.screen", "Explaining")
        self.sketchpad: Sketchpad | None = None
        self.recurring = RecurringPanel(self, lambda: self.version, self._open_structure)
        actions = Actions(
            self.choose_occurrence,
            lambda rank: self._choose(rank=rank),
            lambda: self._choose(listed=min(MOST_LISTED, 2 * self.state.listed)),
            self._replay,
            self.move_weight,
            lambda: self._choose(weights=None),
            self._adopt_weights,
            self._try_harder,
        )
        self.cards = ParseView(actions, self.recurring.view)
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
        self.follow(self._follow_grammar, "grammar")
        self.store.param.watch(self._follow_data, "dataset", precedence=3)
        self._follow_grammar()
        return column(self.sources.view, self.stale_bar, self.cards.layout)

    @property
    def version(self) -> GrammarVersion:
        """The grammar that came with the graph, until the current one changes."""
        state, current = self.state, self.store.version
        return (state.grammar == current.fingerprint and self.store.found(state.sent_grammar)) or current

    @property
    def grammar(self) -> Grammar | None:
        return self.store.grammar if self.version is self.store.version else self.version.grammar

    @property
    def weights(self) -> tuple[float, ...]:
        return tuple(self.state.weights or (self.grammar.weights if self.grammar else ()))

    @property
    def _place(self) -> Place:
        return {name: getattr(self.state, name) for name in _NO_PLACE}

    def inputs(self) -> Inputs:
        from_data = self.state.origin == "data" and fingerprint(self.store.dataset)
        return {"grammar": self.store.grammar_text, "data": from_data}

    def remedies(self) -> dict[str, Callable[[], None]]:
        if "data" in self.result.changes and self.store.dataset:
            return {"Parse a graph of the current data": partial(self.open_data, 0)}
        if self.version is not self.store.version:
            return {"Use the current grammar": self._drop_sent_grammar}
        return {}

    def receive(self, **request: Any) -> None:
        """``graph`` is in node-link form. ``title`` names it, and the item ``grammar`` parses it."""
        sent = self.store.found(request.get("grammar"))
        key = request["grammar"] if sent and sent.text != self.store.grammar_text else ""
        self.change(sent_grammar=key, weights=None)
        record = graph_to_record(graph_from_record(request["graph"]))
        self.open(record, "sent", place={"title": request.get("title", "")})

    def _mark(self, version: GrammarVersion) -> None:
        state, why = self.state, ""
        if version.text != self.store.grammar_text and state.sent_grammar:
            why = f"These numbers are under “{version.name}”, and not the current grammar."
        self.result.show({"grammar": version.text, "data": state.origin == "data" and state.data}, why)

    def _drop_sent_grammar(self) -> None:
        self.change(grammar="")
        self._follow_grammar()

    def _with_moved_weights(self) -> GrammarVersion:
        if self.state.weights is None or self.grammar is None:
            return self.version
        moved = self.store.version_of(
            self.grammar.with_weights(self.weights), f"{self.version.name}, reweighted"
        )
        return self.store.add(moved, Origin("edited", self.store.sources(grammar=self.version)))

    def _adopt_weights(self) -> None:
        if self.grammar:
            origin = Origin("edited", self.store.sources(grammar=self.version))
            self.store.set_grammar(self.grammar.with_weights(self.weights), origin=origin)

    def open(
        self, record: Record, origin: str, wanted: Structure | None = None, place: Place | None = None
    ) -> None:
        self._start(partial(open_graph, self.version.text, record, DEFAULT_BUDGET, wanted), origin, place)

    def open_example(self) -> None:
        self._start(partial(open_example, self.version.text, None, DEFAULT_BUDGET), "example")

    def open_sample(self) -> None:
        self._start(partial(open_sample, self.version.text, DEFAULT_BUDGET), "sample")

    def open_data(self, index: int, wanted: Structure | None = None) -> None:
        if data := self.store.dataset:
            index = max(0, min(index, len(data) - 1))
            self.sources.show_index(index)
            place = {
                "data": data.fingerprint,
                "data_index": index,
                "title": f"Graph {index + 1} of {data.name}",
            }
            self.open(json.loads(data.lines[index]), "data", wanted, place)

    def choose_occurrence(self, occurrence: Occurrence) -> None:
        self._choose(occurrence=_kept(occurrence), tab="inside")

    def move_weight(self, rule: int, weight: float) -> None:
        """The other rules keep the proportions that they had, even if the slider passes through 1."""
        if self.grammar and 0 <= rule < len(self.weights):
            if self._held[0] != rule or self.state.weights is None:
                self._held = rule, self.weights
            self._choose(weights=tuple(with_fixed(self.grammar, self._held[1], {rule: weight})))

    def toggle_drawing(self) -> None:
        if self.sketchpad:
            self.sketchpad = None
            self.cards.put_canvas(None)
        elif self.grammar:
            self.sketchpad = pad = Sketchpad(self.grammar, self._seen, partial(self.open, origin="drawn"))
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
        if self.state.grammar != (current := self.store.version.fingerprint):
            self.change(grammar=current, weights=None, sent_grammar="")
        text, grammar, state = self.version.text, self.grammar, self.state
        self.sources.enable()
        if self.sketchpad and grammar:
            self.sketchpad.follow(grammar)
        elif self.sketchpad:
            self.toggle_drawing()
        if state.graph is None or state.origin in ("example", "sample"):
            self._start(partial(open_example, text, state.graph, DEFAULT_BUDGET), state.origin)
        else:
            self.open(state.graph, state.origin, place=self._place)

    def _start(
        self, task: "partial[Iterator[GraphPreview | Opened]]", origin: str, place: Place | None = None
    ) -> None:
        self._opened = None
        self._screens.drop()
        self._call_off_waiting()
        if self.sketchpad and origin != "drawn":
            self.toggle_drawing()
        if self.grammar is None:
            self.jobs.discard(_JOB)
            self._stop("There is no grammar to parse with", self.store.why_no_grammar)
            return
        again = partial(self._start, task, origin, place)
        self.jobs.start(
            _JOB,
            "Parsing",
            task,
            on_items=partial(self._take, origin, place or {}, self.version),
            on_error=self._fail,
            on_cancel=lambda: self._stop(
                "Cancelled", "The graph was not parsed.", button("Parse again", again)
            ),
        )
        self._call_off_waiting = self.visitor.later(_PATIENCE_SECONDS, lambda: self._stop("Parsing…", ""))

    def _take(
        self, origin: str, place: Place, version: GrammarVersion, items: list[GraphPreview | Opened]
    ) -> None:
        for item in items:
            if isinstance(item, GraphPreview):
                self._take_graph(item, origin, place)
            else:
                self._mark(version)
                self._take_parse(item)

    def _take_graph(self, seen: GraphPreview, origin: str, place: Place) -> None:
        if seen.record != self.state.graph:
            self.change(graph=seen.record, occurrence=None, rank=0, listed=ParseState.listed)
        self.change(origin=origin, **_NO_PLACE | place)
        self._seen = seen
        self.cards.show_graph(self.state.title or _TITLES[origin], seen)

    def _take_parse(self, item: Opened) -> None:
        self._call_off_waiting()
        self._opened = item
        self.cards.show_rules(item.rules, len(self.weights))
        if item.diagnosis:
            self.cards.show_diagnosis(item.diagnosis)
        if item.found:
            self.choose_occurrence(item.found)
        else:
            self._refresh()

    def _try_harder(self) -> None:
        if self._opened:
            task = partial(
                open_graph, self.version.text, self.state.graph or {}, self._opened.budget * HARDER
            )
            self._start(task, self.state.origin, self._place)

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
        self.result.show(None)
        self.cards.show_rules([], 0)
        self.cards.show_nothing("", heading, text, *actions)

    def _choose(self, **changes: Any) -> None:
        self.change(**changes)
        if self.cards.tabs.value != self.state.tab:
            self.cards.tabs.value = self.state.tab  # This comes back here.
        else:
            self._refresh()

    def _refresh(self) -> None:
        state, opened = self.state, self._opened
        self.cards.show_weights(self.weights, moved=state.weights is not None)
        if state.tab == "recurring" and self.grammar:
            self.recurring.follow(self.weights)
        self.cards.show_side()
        if opened and opened.packed:
            choices = Choices(
                self.weights,
                state.tab,
                state.listed,
                state.rank,
                _restored(state.occurrence),
                opened.suggested,
                self.cards.below.value,
            )
            self._screens.ask(partial(describe, opened.packed, choices), self._show)

    def _show(self, screen: Screen) -> None:
        self.cards.show(screen)
        self.cards.show_weights(self.weights, moved=self.state.weights is not None)

    def _replay(self) -> None:
        if (screen := self.cards.screen) and screen.derivations:
            rules, version = list(screen.derivations[screen.rank].rules), self._with_moved_weights()
            self.visitor.open("derive", rules=rules, grammar=self.store.source(version).id)

    def show(self) -> None:
        super().show()
        if self.state.tab == "recurring":
            self._refresh()


def _kept(occurrence: Occurrence) -> KeptOccurrence:
    return KeptOccurrence(
        occurrence.nonterminal, tuple(occurrence.external), tuple(occurrence.nodes), tuple(occurrence.edges)
    )


def _restored(kept: KeptOccurrence | None) -> Occurrence | None:
    return (
        Occurrence(kept.nonterminal, kept.external, mask_of(kept.nodes), mask_of(kept.edges))
        if kept
        else None
    )
