"""Samples: random graphs of the grammar, their sizes, and how often each came up."""

import json
import math
import statistics
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn

from core.errors import InputError
from core.grammar.distributions import MOST_NODES
from core.numbers import format_log_probability, format_probability, plural
from core.scores import Score
from core.tables import csv_text
from workbench.canvas import Card
from workbench.canvas.base import SNUG
from workbench.jobs.latest import LatestJob
from workbench.pages.base import USE_GRAMMAR, Page
from workbench.pages.samples.histogram import Histogram
from workbench.state.items import GrammarVersion
from workbench.state.pages import SamplesState
from workbench.state.results import Inputs
from workbench.state.sources import sampled_origin
from workbench.tasks.samples import Request, SampleBatch, draw_batch, exact_scores
from workbench.widgets.controls import button, choice, download, integer, select, switch
from workbench.widgets.graph_gallery import GraphGallery
from workbench.widgets.layout import Label, card, column, drawer, row, toolbar
from workbench.widgets.saver import Saver

_MOST_SAMPLES = 20_000
_NOTICEABLE = 5e-4
_MOST_NODES_ON_SMALL_CARDS = 20
_SMALL_CARDS = {"page_size": 20, "card_width": 140, "card_height": 102}
_LARGE_CARDS = {"page_size": 6, "card_width": 300, "card_height": 148}
_REPLAY, _EXPLAIN = "Replay", "Explain"


class SamplesPage(Page[SamplesState]):
    State, title, group, order = SamplesState, "Samples", USE_GRAMMAR, 2
    summary = "Random graphs from the grammar. Click one to replay its derivation."

    def build(self) -> Any:
        self.batch: SampleBatch | None = None
        self._version = self.store.version
        self._sampler = LatestJob(
            self.jobs,
            "samples.draw",
            "Sampling",
            lambda error: self._clear(error.sentence),
            on_cancel=partial(self._clear, "Cancelled. Press Draw again."),
        )
        self._scores: list[Score] = []
        self._all = GraphGallery(self.visitor, "Samples", self._open)
        self._distinct = GraphGallery(
            self.visitor, "Distinct graphs", self._open, page_size=6, card_width=150, card_height=88
        )
        self._histogram = Histogram()
        self._all_title, self._sizes_title, self._distinct_title = (Label("", "heading") for _ in range(3))
        self._note = Label("", "muted", align="center")
        self._measure = select("Count", ["nodes", "edges"], width=190)
        self._measure.param.watch(lambda _: self._show_sizes(), "value")
        self._click = self.bound("click", choice([_REPLAY, _EXPLAIN]))
        on_click = (Label("On click", "muted", **SNUG), self._click)
        sizes_csv = download("CSV", lambda: ("sizes.csv", self._histogram.csv()))
        distinct_csv = download("CSV", lambda: ("distinct_graphs.csv", self._frequencies()))
        controls = self._controls()
        self.follow(self._draw, "grammar")
        self._draw()
        return column(
            controls,
            self.stale_bar,
            row(
                card(
                    self._all_title,
                    self._all.gallery,
                    actions=on_click,
                    grow=1.5,
                ),
                column(
                    card(
                        self._sizes_title,
                        self._histogram.view,
                        actions=(self._measure, sizes_csv),
                        height=215,
                    ),
                    card(self._distinct_title, self._distinct.gallery, actions=(distinct_csv,)),
                ),
            ),
        )

    def inputs(self) -> Inputs:
        return {"grammar": self.store.grammar_text, "settings": replace(self.state, click=SamplesState.click)}

    def _controls(self) -> pn.Row:
        self._count = self.bound(
            "count", integer("How many", 1, start=1, end=_MOST_SAMPLES, step=50), self._draw
        )
        self._seed = self.bound("seed", integer("Seed", 0, start=0), self._draw)
        self._sized = self.bound("sized", switch("Exact size", margin=(0, 4)), self._draw)
        self._nodes = self.bound("nodes", integer("Nodes", 0, start=0, end=MOST_NODES), self._draw)
        self._limit = self.bound(
            "size_limit", integer("Size limit", 0, start=0, step=1000, width=160), self._draw
        )
        self._send = button("Send to Learn", self._send_to_learn)
        saver = Saver(self.jobs)
        self._save = saver.menu(lambda: self._drawn().graphs)
        limit_help = (
            "A draw that makes more nodes, edges and nonterminals than this is drawn again, and counted. "
            "0 means 10,000, or more for a large exact size."
        )
        return toolbar(
            button("Draw again", self._next_seed, primary=True),
            self._count,
            self._seed,
            self._sized,
            self._nodes,
            self._note,
            drawer("Advanced", self._limit, Label(limit_help, "muted")),
            self._save,
            saver,
            self._send,
            styles={"padding-top": "4px"},
        )

    def _next_seed(self) -> None:
        self._seed.value = (self._seed.value or 0) + 1

    def _draw(self) -> None:
        store, state = self.store, self.state
        self._nodes.visible = state.sized
        self.jobs.discard("samples.exact")
        if store.grammar is None:
            self._sampler.drop()
            self._clear(store.why_no_grammar)
            return
        nodes, limit = state.nodes if state.sized else None, state.size_limit or None
        request = Request(store.grammar, store.grammar_name, state.count, state.seed, nodes, limit)
        if self.batch is None or self.batch.request.grammar != request.grammar:
            self._clear("Drawing…")
        self._send.disabled = self._save.disabled = True
        self._sampler.ask(partial(draw_batch, request), partial(self._show, store.version, self.inputs()))

    def _clear(self, text: str) -> None:
        self.batch = None
        self.result.show(None)
        self._all.clear(text)
        self._distinct.clear("")
        self._histogram.show((), "nodes")
        self._all_title.text, self._sizes_title.text = "Samples", "Sizes"
        self._distinct_title.text, self._note.text = "Distinct graphs", ""
        self._send.disabled = self._save.disabled = True

    def _drawn(self) -> SampleBatch:
        if self.batch is None:
            raise InputError("there are no samples yet")
        return self.batch

    def _show(self, version: GrammarVersion, inputs: Inputs, batch: SampleBatch) -> None:
        self.batch, self._scores, self._version = batch, [], version
        self.result.show(inputs)
        self._send.disabled = self._save.disabled = False
        self._all_title.text = batch.graphs.name
        distinct = "distinct structure" if batch.by_number else "distinct graph"
        self._distinct_title.text = f"{plural(len(batch.classes), distinct)}, commonest first"
        self._note.text = _remarks(batch)
        firsts = [members[0] for members in batch.classes]
        large = statistics.median(nodes for nodes, _ in batch.sizes) > _MOST_NODES_ON_SMALL_CARDS
        self._all.gallery.param.update(**_LARGE_CARDS if large else _SMALL_CARDS)
        self._all.show(batch.graphs, range(len(batch.graphs)), partial(_sample_card, batch))
        self._distinct.show(batch.graphs, firsts, partial(self._class_card, batch))
        measure = self._measure.value
        if measure not in batch.by_number:
            measure = "nodes" if batch.request.nodes is None else "edges"
        self._measure.param.update(options=["nodes", "edges", *batch.by_number], value=measure)
        self._show_sizes()
        task = partial(
            exact_scores, batch.request.grammar, batch.graphs.subset("", firsts), batch.log_condition
        )
        self.jobs.start(
            "samples.exact",
            "Finding exact probabilities",
            task,
            on_items=self._add_scores,
            on_cancel=self._distinct.gallery.refresh,
        )

    def _show_sizes(self) -> None:
        if self.batch:
            batch, measure = self.batch, self._measure.value
            sizes = batch.by_edges if measure == "edges" else batch.by_nodes
            bins = batch.by_number.get(measure) or sizes
            self._histogram.show(bins, measure)
            title = "Sizes" if bins is sizes else "Values"
            self._sizes_title.text = title if bins[0].expected is None else f"{title}: bars seen, ◆ expected"

    def _add_scores(self, chunks: list[list[Score]]) -> None:
        self._scores += [score for chunk in chunks for score in chunk]
        self._distinct.gallery.refresh()

    def _class_card(self, batch: SampleBatch, place: int) -> Card:
        seen, exact = len(batch.classes[place]), "…"
        if place < len(self._scores):
            score = self._scores[place]
            exact = (
                "too hard" if score.status == "too_hard" else format_log_probability(score.log_probability)
            )
        note = f"observed {format_probability(seen / len(batch.graphs))}\nexact {exact}"
        return Card("", _size(batch, batch.classes[place][0]), detail=f"{seen:,}×", note=note)

    def _frequencies(self) -> str:
        batch, rows = self._drawn(), []
        for place, members in enumerate(batch.classes):
            exact = self._scores[place].log_probability if place < len(self._scores) else None
            seen = len(members), len(members) / len(batch.graphs)
            chance = None if exact is None else math.exp(exact)
            rows.append([members[0] + 1, *batch.sizes[members[0]], *seen, chance, exact])
        header = ["first sample", "nodes", "edges", "times", "observed", "exact", "log exact"]
        return csv_text(header, rows)

    def _open(self, index: int) -> None:
        batch, grammar = self._drawn(), self.store.source(self._version).id
        if self.state.click == _EXPLAIN:
            self.visitor.open("parse", graph=json.loads(batch.graphs.lines[index]), grammar=grammar)
        else:
            self.visitor.open("derive", rules=batch.rules[index], seed=batch.seeds[index], grammar=grammar)

    def _send_to_learn(self) -> None:
        batch = self._drawn()
        origin = sampled_origin(self.store.source(self._version), batch.request)
        self.store.set_data(batch.graphs, batch.held_out, origin)
        self.visitor.open("learn", fresh=True)


def _size(batch: SampleBatch, index: int) -> str:
    nodes, edges = batch.sizes[index]
    return f"{plural(nodes, 'node')}, {plural(edges, 'edge')}"


def _sample_card(batch: SampleBatch, index: int) -> Card:
    return Card("", _size(batch, index), tooltip=f"sample {index + 1}")


def _remarks(batch: SampleBatch) -> str:
    remarks = []
    if (nodes := batch.request.nodes) is not None:
        chance = format_log_probability(batch.log_condition)
        remarks.append(
            f"A draw has {plural(nodes, 'node')} with chance {chance}. The figures below assume that."
        )
    elif batch.log_condition < -_NOTICEABLE:
        chance = format_log_probability(batch.log_condition)
        remarks.append(f"A derivation ends with chance {chance}. The figures below are for those that do.")
    if batch.redrawn:
        limit = f"passing the size limit of {batch.size_limit:,}"
        remarks.append(f"{plural(batch.redrawn, 'draw')} redrawn for {limit}, which favours small graphs.")
    return " ".join(remarks)
