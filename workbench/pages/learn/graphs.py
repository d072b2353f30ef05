"""The table of graphs under the weights on show, and a picture of the chosen one."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from core.numbers import format_log_probability, plural
from core.outliers.listing import format_p_value
from core.tables import csv_text
from workbench.canvas import Picture
from workbench.jobs.latest import LatestJob
from workbench.pages.base import Page
from workbench.pages.learn.wording import format_count
from workbench.runs.em import EMRun, ParsedData
from workbench.state.pages import LearnState
from workbench.tasks.learn import GraphFigures, fitted_grammar, graph_figures, graph_p_values
from workbench.tasks.sketches import sketch
from workbench.widgets.controls import button, choice, download
from workbench.widgets.layout import Label, card
from workbench.widgets.table import Column, Table

_P_COLUMN = 3
_P_HELP = (
    "The chance that a graph of this size, drawn with these weights, is at least as odd. "
    "The Check page has the reasons."
)
_REST_SECONDS = 0.7
"""The p-values need samples, so they wait until the stepping has paused for this long."""


class GraphPanel:
    """``changed`` is called when the chosen graph or its counts have changed."""

    def __init__(self, page: Page[LearnState], run: EMRun, changed: Callable[[], None]) -> None:
        self._page, self._run, self._changed = page, run, changed
        self._scorer = LatestJob(page.jobs, "learn.graphs", "Scoring the graphs")
        self._tester = LatestJob(page.jobs, "learn.p_values", "Finding the worst fits")
        self._stop_resting: Callable[[], None] = lambda: None
        self._p_values: list[float | None] = []
        self._tested: Any = None
        self._painter = LatestJob(page.jobs, "learn.picture", "Drawing")
        self._held: ParsedData | None = None
        self._figures: GraphFigures | None = None
        self._asked: Any = None
        self._rows: Sequence[int] = ()
        self._chosen: int | None = None
        self._table = Table("Graphs", on_pick=self._pick, sort=_P_COLUMN)
        self._picture = Picture(sizing_mode="stretch_both", margin=0, animate=False, max_scale=1.3)
        self._title, self._name, self._reason = Label("", "heading"), Label("", "heading"), Label("", "error")
        self._only = choice(["All", "Skipped"], visible=False)
        self._only.param.watch(lambda _: self._fill_table(), "value")
        self._explain = button("Explain", self._open_parse, variant="text")
        save = download("CSV", lambda: ("graphs.csv", self.csv()), description="Save this table")
        self.table_card = card(self._title, self._table, actions=(self._only, save))
        self.picture_card = card(self._name, self._reason, self._picture, actions=(self._explain,))

    @property
    def chosen_counts(self) -> tuple[str, dict[int, float]] | None:
        """The chosen graph's name, and its expected counts by rule."""
        figures, chosen = self._figures, self._chosen
        if not self._held or not figures or figures.counts is None or chosen is None or self._scorer.busy:
            return None
        return self._held.parsed.titles[chosen], dict(
            zip(figures.rules, figures.counts[chosen].tolist(), strict=True)
        )

    @property
    def _measure(self) -> str:
        return "Density" if self._run.plan and self._run.plan.grammar.numbers else "Probability"

    def show(self, held: ParsedData, step: Any, rules: Sequence[int]) -> None:
        """Score every graph under a step of the run, and count the uses of these ``rules`` in each."""
        if held != self._held:
            self.clear("Scoring…")
            self._held = held
        if self._asked != (step, rules):
            if not self._asked or self._asked[0] != step:
                self._tester.drop()
                self._stop_resting()
                self._stop_resting = self._page.jobs.later(_REST_SECONDS, self._test)
            self._asked = step, rules
            self._scorer.ask(partial(graph_figures, held.parsed.forests.training, step, rules), self._scored)

    @property
    def has_p_values(self) -> bool:
        """For the step on show. Until they come, the rows keep their order."""
        return bool(self._asked) and self._tested == self._asked[0]

    def _test(self) -> None:
        if self._run.running:
            self._stop_resting = self._page.jobs.later(_REST_SECONDS, self._test)
        elif self._held and self._run.plan:
            forest, step = self._held.parsed.forests.training, self._asked[0]
            task = partial(graph_p_values, forest, step, self._run.plan.options)
            self._tester.ask(task, partial(self._take_p_values, step))

    def _take_p_values(self, step: Any, p_values: list[float | None]) -> None:
        self._tested, self._p_values = step, p_values
        if self._figures and not self._scorer.busy:
            self._scored(self._figures)

    def csv(self) -> str:
        columns = self._columns(self._p_values if self.has_p_values else [])
        titles = [f"Log {own.title.lower()}" if own.title == self._measure else own.title for own in columns]
        return csv_text(titles, ([own.values[row] for own in columns] for row in self._table.order))

    def clear(self, placeholder: str) -> None:
        self._scorer.drop()
        self._painter.drop()
        self._tester.drop()
        self._stop_resting()
        self._held = self._figures = self._asked = self._chosen = self._tested = None
        self._p_values = []
        self._table.show([], placeholder)
        self._title.text, self._name.text, self._reason.text, self._picture.svg = "Graphs", "Graph", "", ""
        self._only.visible, self._explain.disabled = False, True

    def _scored(self, figures: GraphFigures) -> None:
        self._figures = figures
        skipped = len(figures.failures)
        graphs = plural(len(figures.log_probabilities), "graph")
        self._title.text = f"{graphs}, {skipped:,} skipped" if skipped else graphs
        self._only.param.update(visible=bool(skipped), value=self._only.value if skipped else "All")
        self._fill_table()
        assert self._held
        data, graph = self._page.state.graph
        if data != self._held.data.fingerprint:  # Until one is picked, the top row is drawn.
            graph = self._rows[self._table.order[0]]
        self._choose(graph)

    def _fill_table(self) -> None:
        if not (figures := self._figures):
            return
        every = range(len(figures.log_probabilities))
        self._rows = list(figures.failures) if self._only.value == "Skipped" else every
        skipped_first: list[float | None] = [float(graph not in figures.failures) for graph in every]
        self._table.show(self._columns(self._p_values or skipped_first))
        self._select_row()

    def _columns(self, p_values: Sequence[float | None]) -> list[Column]:
        if not (figures := self._figures) or not self._held:
            return []
        failures, parsed, rows = figures.failures, self._held.parsed, self._rows
        status = [failures[g].status.replace("_", " ") if g in failures else "exact" for g in rows]
        logs = [figures.log_probabilities[graph] for graph in rows]
        chances = [p_values[graph] if p_values else None for graph in rows]
        shown: Callable[[Any], str] = format_p_value if self.has_p_values else lambda _: "…"
        columns = [
            Column("Graph", [parsed.titles[graph] for graph in rows]),
            Column("Nodes", [parsed.nodes[graph] for graph in rows], numeric=True),
            Column(self._measure, logs, format_log_probability, numeric=True),
            Column("p-value", chances, shown, True, _P_HELP),
            Column("Status", status),
        ]
        if figures.counts is not None:
            counts: Any = figures.counts[rows]
            columns[-1:-1] = [
                Column(
                    f"Rule {rule + 1}", counts[:, place], format_count, True, "Expected uses in each graph"
                )
                for place, rule in enumerate(figures.rules)
            ]
        if failures:
            columns.append(Column("Reason", [failures[g].reason if g in failures else None for g in rows]))
        return columns

    def _select_row(self) -> None:
        chosen = self._chosen
        self._table.selected = self._rows.index(chosen) if chosen is not None and chosen in self._rows else -1

    def _pick(self, row: int) -> None:
        assert self._held
        self._page.change(graph=(self._held.data.fingerprint, self._rows[row]))
        self._choose(self._rows[row])

    def _choose(self, graph: int) -> None:
        assert self._held
        if graph != self._chosen:
            self._chosen, self._name.text = graph, self._held.parsed.titles[graph]
            self._painter.ask(partial(sketch, self._held.data.subset("", [graph])), self._hang)
        self._mark_chosen()

    def _mark_chosen(self) -> None:
        failure = (
            self._figures.failures.get(self._chosen) if self._figures and self._chosen is not None else None
        )
        self._reason.text = f"Skipped: {failure.reason}." if failure else ""
        self._explain.param.update(label="Why not?" if failure else "Explain", disabled=False)
        self._select_row()
        self._changed()

    def _hang(self, pictures: list[str]) -> None:
        self._picture.svg = pictures[0]

    def _open_parse(self) -> None:
        """The graph goes with the weights on show, so that Parse gives the same probability."""
        run, page = self._run, self._page
        if not (self._held and self._chosen is not None and run.plan and run.origin):
            return
        name = f"{run.origin.inputs['grammar'].name} at iteration {run.current['iteration']}"
        fitted, current = fitted_grammar(run.plan.grammar, run.current), page.store.grammar
        grammar = None if current == fitted else page.store.source(run.fitted(name, run.plan.grammar)).id
        graph = json.loads(self._held.data.lines[self._chosen])
        page.visitor.open("parse", graph=graph, grammar=grammar, title=self._held.parsed.titles[self._chosen])
