"""The subgraphs that the nonterminals derive in the data."""

from collections.abc import Callable
from functools import partial

from core.errors import InputError
from core.grammar.explain.structures import LEAST, Structure
from core.numbers import format_log_probability, plural
from core.tables import csv_text
from workbench.canvas import Card, Gallery
from workbench.jobs.latest import LatestJob
from workbench.pages.base import Page
from workbench.pages.parse.components import FILLING
from workbench.pages.parse.view import HARDER
from workbench.state.dataset import Dataset
from workbench.state.items import GrammarVersion
from workbench.state.pages import ParseState
from workbench.tasks.parse.recurring import ParsedCollection, Recurring, find_recurring, parse_corpus
from workbench.widgets.controls import button, download, integer, select
from workbench.widgets.layout import Label, column, toolbar
from workbench.widgets.rule_pictures import times

_ORDERS = {"Explains most": "explained", "Most used": "count", "Most probable": "probability"}
_JOB = "parse.corpus"
_FIRST_BUDGET = 500_000
"""Lower than for one graph, since a collection may have many that are hard."""


class RecurringPanel:
    """``open_example`` gets a structure, and the samples that stand in for data, if they do."""

    def __init__(
        self,
        page: Page[ParseState],
        version: Callable[[], GrammarVersion],
        open_example: Callable[[Structure, Dataset | None], None],
    ) -> None:
        self._page, self._version, self._open_example = page, version, open_example
        self._about: tuple[str, Dataset | None] | None = None
        self._corpus: ParsedCollection | None = None
        self._weights: tuple[float, ...] = ()
        self._found = Recurring([], [], 0, 0, 0)
        self._latest = LatestJob(page.jobs, "parse.recurring", "Finding recurring structures", self._fail)
        self.nonterminal = select("Nonterminal", [], width=150)
        self.order = page.bound("order", select("Order", _ORDERS, width=135))
        self.least = page.bound("least", integer("Least size", LEAST, start=0, end=500, width=80))
        self.summary = Label("", "muted")
        self.again = button("Try again", self._parse, visible=False)
        self._budget = _FIRST_BUDGET
        self.harder = button(f"Try {HARDER} times harder", self._try_harder, visible=False)
        self.gallery = Gallery(label="Recurring structures", card_width=135, card_height=70, **FILLING)
        self.gallery.on_click(self._open)
        for widget in self.nonterminal, self.order, self.least:
            widget.param.watch(lambda _: self._find(), "value")
        save = download("CSV", lambda: ("structures.csv", self._csv()), description="Save these numbers")
        controls = toolbar(self.nonterminal, self.order, self.least, save, styles={"padding-top": "6px"})
        self.view = column(controls, toolbar(self.summary, self.again, self.harder), self.gallery)

    def follow(self, weights: tuple[float, ...]) -> None:
        """Catch up with the grammar, the data and the weights. Only the first two need a new parse."""
        store = self._page.store
        moved, self._weights = weights != self._weights, weights
        if self._about != (self._version().text, store.dataset):
            self._budget = _FIRST_BUDGET
            self._parse()
        elif moved:
            self._find()

    def _parse(self) -> None:
        store = self._page.store
        self._about, self._corpus = (self._version().text, store.dataset), None
        self._latest.drop()
        grammar, kept = self._version().grammar, self._page.state.nonterminal
        assert grammar
        options = {"All nonterminals": ""} | {f"<{name}>": name for name in grammar.ranks}
        self.nonterminal.param.update(options=options, value=kept if kept in grammar.ranks else "")
        self._say("Parsing the data…")
        self._page.jobs.start(
            _JOB,
            "Finding recurring structures",
            partial(parse_corpus, *self._about, self._budget),
            on_done=self._take,
            on_error=self._fail,
            on_cancel=partial(self._say, "Cancelled.", stopped=True),
        )

    def _try_harder(self) -> None:
        self._budget *= HARDER
        self._parse()

    def _fail(self, error: InputError) -> None:
        self._say(f"The data cannot be parsed: {error.cause}.", stopped=True)

    def _say(self, text: str, *, stopped: bool = False) -> None:
        self.summary.text, self.again.visible, self.harder.visible = text, stopped, False
        self._found = Recurring([], [], 0, 0, 0)
        self.gallery.show(0, self._card)

    def _take(self, corpus: ParsedCollection) -> None:
        self._corpus = corpus
        self._find()

    def _find(self) -> None:
        if self._corpus:
            name = self.nonterminal.value
            self._page.change(nonterminal=name)
            least = self.least.value or 0
            task = partial(find_recurring, self._corpus.packed, self._weights, name, self.order.value, least)
            self._latest.ask(task, self._show)

    def _show(self, found: Recurring) -> None:
        self._found, name = found, f"<{self.nonterminal.value}>"
        where = f"the data’s {plural(found.graphs, 'graph')}"
        if self._corpus and self._corpus.samples:
            where = f"{plural(found.graphs, 'sample')} (there is no data)"
        if found.parsed < found.graphs:
            where = f"the {found.parsed:,} that parse among {where}"
        what = f"What {name} derives in {where}, where it is expected {times(found.uses)}."
        what = what if self.nonterminal.value else f"What recurs in {where}."
        self.summary.text = (
            f"{what} β is the chance that the nonterminal derives that subgraph. "
            + ("Click one to see it in a graph. " if found.structures else "None has the least size. ")
            + found.omissions
            if found.parsed
            else found.omissions
            if found.too_hard
            else f"The grammar derives none of the data’s {plural(found.graphs, 'graph')}. Choose other data."
        )
        self.harder.visible = bool(found.too_hard)
        self.gallery.show(len(found.structures), self._card)

    def _card(self, index: int) -> Card:
        structure = self._found.structures[index]
        chance = format_log_probability(structure.log_probability)
        return Card(
            self._found.svgs[index],
            f"β = {chance}",
            tooltip=f"<{structure.nonterminal}>; explains {structure.explained:,.0f} labels and edges",
            note=f"expected {times(structure.expected_count)}",
        )

    def _open(self, index: int) -> None:
        if self._corpus:
            self._open_example(self._found.structures[index], self._corpus.samples)

    def _csv(self) -> str:
        rows = (
            [
                s.nonterminal,
                s.graph.node_count,
                len(s.graph.edges),
                s.log_probability,
                s.expected_count,
                s.example + 1,
                s.explained,
            ]
            for s in self._found.structures
        )
        header = [
            "nonterminal",
            "nodes",
            "edges and labels",
            "log probability",
            "expected count",
            "example graph",
            "explained",
        ]
        return csv_text(header, rows)
