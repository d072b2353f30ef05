"""Find: where in this network does the grammar fit?"""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any

from param.parameterized import batch_call_watchers

from core.errors import InputError
from core.files import read_text
from core.finding.api import OVERLAP, TOP
from core.finding.results import Findings, Instance
from core.formats.jsonl import graph_to_line
from core.formats.node_link import graph_to_record
from core.numbers import format_number
from core.samples import examples
from workbench.jobs.latest import LatestJob
from workbench.pages.base import USE_GRAMMAR, Page
from workbench.pages.find.replay import InstanceReplay
from workbench.state.dataset import Dataset
from workbench.state.items import GrammarVersion
from workbench.state.pages import FindState
from workbench.state.results import Inputs, fingerprint
from workbench.state.sources import bundled_origin
from workbench.tasks.data import read_example
from workbench.tasks.finding import SearchReport, search
from workbench.widgets.controls import button, download, integer, number, select, switch
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, card, column, drawer, row, toolbar
from workbench.widgets.mismatch import Mismatch
from workbench.widgets.table import Column, Table

_GRAMMAR, _NETWORK = (
    next(example for example in examples() if example.file == file)
    for file in ("money_laundering.grammar", "laundering/network.csv")
)
_EXAMPLE_NOTE = f"An example: “{_GRAMMAR.title}” in made-up payments. Choose or upload your own network."
_IF_NONE = (
    "The Data page can take labels from another column. "
    "To search with a grammar from Induce, press Find there."
)
_RATIO_HELP = "How much better the grammar explains it than chance does. Above 0, it stands out."
_HELP = (
    "An instance is dropped if more than the overlap’s share of its edges lie in better ones. "
    "A budget of 0 grows with the network, from 400 thousand. A million takes a few seconds."
)
_MOST_LISTED, _MOST_BUDGET = 1_000, 20_000


class FindPage(Page[FindState]):
    """It searches when it is first opened. After that a search, which may be long, waits to be asked for."""

    State, title, group, order = FindState, "Find", USE_GRAMMAR, 4
    summary = "Search a large network for the subgraphs that the grammar derives, and click one to see it."
    live = False

    def build(self) -> Any:
        self.report: SearchReport | None = None
        self._asked: Inputs | None = None
        self._example = GrammarVersion(_GRAMMAR.title, read_text(_GRAMMAR.path))
        self._searched = self._example
        self._searching = LatestJob(
            self.jobs, "find.search", "Finding", self._fail, on_cancel=self._cancelled
        )
        self._mismatch = Mismatch(self.visitor, on_fixed=self.find)
        self._nonterminal = select("Search for", [], width=170)
        self._offer_nonterminals()
        self.tied(self._nonterminal, self._sought, lambda name: self.change(nonterminal=name), self._idle)
        settings = (
            self.bound("top", integer("Instances", TOP, start=1, end=_MOST_LISTED, step=10)),
            self.bound("overlap", number("Overlap", OVERLAP, start=0, end=1, step=0.05)),
            self.bound(
                "budget", integer("Budget (thousands)", 0, start=0, end=_MOST_BUDGET, step=500, width=170)
            ),
        )
        self._note, self._summary = Label("", "muted", align="center"), Label("", "muted")
        controls = toolbar(
            button("Find", self.find, primary=True),
            DataPicker(self.visitor, label="Network"),
            self._nonterminal,
            drawer("Advanced", *settings, Label(_HELP, "muted")),
            button("Example", self._open_example, variant="text", description="Search the bundled network"),
            self._note,
            styles={"padding-top": "4px"},
        )
        self.table = Table("Instances", on_pick=self._pick)
        self._saves = (
            download("CSV", lambda: ("instances.csv", self._findings.to_csv())),
            download(
                "JSONL", lambda: ("instances.jsonl", "".join(map(graph_to_line, self._findings.graphs)))
            ),
        )
        self._explain = button("Explain", self._open_parse, variant="text", description="Open it on Parse")
        surroundings = self.bound("surroundings", switch("Surroundings", True), lambda: self.replay.redraw())
        self.replay: InstanceReplay = InstanceReplay(
            self.visitor, lambda: self.state.surroundings, (surroundings, self._explain)
        )
        self.follow(self._follow_store, "grammar", "dataset")
        self._clear("")
        self.visitor.soon(self.find)
        instances = card("Instances", self.table, self._summary, actions=self._saves, width=330)
        return column(controls, self.stale_bar, self._mismatch, row(instances, self.replay.view))

    def inputs(self) -> Inputs:
        state = self.state
        return {
            "grammar": self._version.text,
            "network": fingerprint(self.store.dataset),
            "settings": (self._sought(), state.top or TOP, self._overlap, state.budget),
        }

    def remedies(self) -> dict[str, Callable[[], None]]:
        return {"Find again": self.find}

    def hide(self) -> None:
        super().hide()
        self.replay.pause()

    def find(self) -> None:
        if self._asked == (inputs := self.inputs()):
            return
        self._mismatch.clear()
        version, state = self._version, self.state
        if version.grammar is None:
            self._searching.drop()
            self._clear(self.store.why_no_grammar)
            return
        if not self._is_useful:
            self._clear("Searching…")
        task = partial(
            search,
            version.grammar,
            self.store.dataset or _NETWORK,
            nonterminal=self._sought() or None,
            top=state.top or TOP,
            overlap=self._overlap,
            budget=1000 * state.budget or None,
        )
        self._asked = inputs
        self._searching.ask(task, partial(self._show, version, inputs))

    @property
    def _version(self) -> GrammarVersion:
        """With no data the example is only on show, and replaces nobody's grammar."""
        return self.store.version if self.store.dataset else self._example

    @property
    def _overlap(self) -> float:
        return OVERLAP if self.state.overlap is None else self.state.overlap

    @property
    def _is_useful(self) -> bool:
        """Whether there is a list to keep on show, until the next one has come."""
        return bool(self.report and self.report.findings)

    @property
    def _findings(self) -> Findings:
        assert self.report
        return self.report.findings

    def _sought(self) -> str:
        """The chosen nonterminal, or "" for the start symbol."""
        grammar, name = self._version.grammar, self.state.nonterminal
        return name if grammar and name in grammar.ranks and name != grammar.start else ""

    def _offer_nonterminals(self) -> None:
        start, *others = grammar.ranks if (grammar := self._version.grammar) else ["start"]
        options = {f"<{start}>": ""} | {f"<{name}>": name for name in others}
        self._nonterminal.param.update(options=options, value=self._sought())

    def _follow_store(self) -> None:
        self._offer_nonterminals()
        self._idle()

    def _idle(self) -> None:
        """With no list to lose, a change starts the next search by itself."""
        if not self._is_useful:
            self.find()

    def _open_example(self) -> None:
        def opened(network: Dataset) -> None:
            self._clear("")
            self.change(nonterminal="")
            with batch_call_watchers(self.store):
                self.store.set_grammar(self._example, origin=bundled_origin(_GRAMMAR))
                self.store.set_data(network, origin=bundled_origin(_NETWORK))
            self.find()

        self.jobs.start(
            "find.example", "Opening the example", partial(read_example, _NETWORK), on_done=opened
        )

    def _clear(self, text: str) -> None:
        self.report, self._summary.text, self._note.text = None, "", ""
        self._asked = None
        self.table.show([], text)
        self.replay.clear()
        self.result.show(None)
        for widget in (*self._saves, self._explain):
            widget.disabled = True

    def _cancelled(self) -> None:
        self._asked = None
        if not self._is_useful:
            self._clear("Cancelled. Press Find to search again.")

    def _fail(self, error: InputError) -> None:
        self._clear("The network could not be searched.")
        self._mismatch.show(error)

    def _show(self, version: GrammarVersion, inputs: Inputs, report: SearchReport) -> None:
        found = report.findings
        advice = [
            f"Raise the budget, now {found.budget // 1000:,} thousand, under Advanced."
        ] * found.exhausted
        words = " ".join([found.summary, *advice, *report.notices, *[_IF_NONE] * (not found)])
        self._clear(words)
        self.report, self._searched = report, version
        self._note.text = f"With the grammar “{version.name}”." if inputs["network"] else _EXAMPLE_NOTE
        self.result.show(inputs)
        if not found:
            return
        self._summary.text = words
        self.table.show(_columns(found))
        for save in self._saves:
            save.disabled = False
        self._explain.disabled = bool(inputs["settings"][0])  # Parse starts from the start symbol.
        about = hashlib.blake2b(repr(inputs).encode(), digest_size=8).hexdigest()
        self.change(about=about, chosen=self.state.chosen if about == self.state.about else 0)
        self._pick(min(max(self.state.chosen, 0), len(found) - 1))

    def _pick(self, index: int) -> None:
        assert self.report and self._searched.grammar
        self.change(chosen=index)
        self.table.selected, instance = index, self._findings[index]
        where = f", in {name}" if (name := instance.graph.graph.get("found_in")) else ""
        title = f"Instance {index + 1}{where}"
        self.replay.show(title, self._searched.grammar, instance, self.report.neighbourhoods[index])

    def _open_parse(self) -> None:
        index, store = self.state.chosen, self.store
        if self._searched is self._example:
            self._searched = store.add(self._example, bundled_origin(_GRAMMAR))
        graph, grammar = graph_to_record(self._findings[index].graph), store.source(self._searched).id
        self.visitor.open("parse", graph=graph, title=f"instance {index + 1}", grammar=grammar)


def _columns(found: Findings) -> list[Column]:
    def figures(value: Callable[[Instance], float | None]) -> list[tuple[float, bool]]:
        return [(value(each) or 0.0, each.log_probability is None) for each in found]

    def text(cell: tuple[float, bool]) -> str:
        return "≥ " * cell[1] + format_number(cell[0], 1)

    return [
        Column("Rank", range(1, len(found) + 1), numeric=True),
        Column("Log ratio", figures(lambda each: each.log_ratio), text, True, _RATIO_HELP),
        Column("log P", figures(lambda each: each.log_probability or each.at_least), text, True),
        Column("Nodes", [len(each.nodes) for each in found], numeric=True),
        Column("Edges", [len(each.edges) for each in found], numeric=True),
    ]
