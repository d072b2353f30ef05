"""The view of the data's odd graphs: all of them in order, and the chosen one with its odd part painted."""

from collections.abc import Callable
from functools import partial

from core.errors import InputError
from core.outliers.api import FEWEST_SAMPLES
from core.outliers.listing import as_csv, format_p_value, summary
from core.outliers.results import Judgement
from workbench.canvas import Picture
from workbench.jobs.latest import LatestJob
from workbench.pages.check.subject import WRAPPED, Subject, class_of_model
from workbench.state.pages import CheckState
from workbench.state.visitor import Visitor
from workbench.tasks.outliers import ComponentPlace, OutlierList, judge, oddity_pictures
from workbench.widgets.controls import button, download
from workbench.widgets.layout import Label, card, column, row
from workbench.widgets.table import Column, Table

_P_HELP = (
    "The chance that one of the model's graphs with as many nodes is at least as odd. "
    "It is 0 for a graph that the model cannot make."
)
_CUT_SHORT = "td:last-child { width: 100%; max-width: 0; overflow: hidden; text-overflow: ellipsis; }"
_NO_HEADER = "thead { display: none; }"


class OutliersView:
    def __init__(self, visitor: Visitor, on_error: Callable[[InputError], None]) -> None:
        self._visitor, self._store = visitor, visitor.store
        cancelled = partial(self.clear, "Cancelled. Press Check again.")
        self._judging = LatestJob(
            visitor.jobs, "check.outliers", "Finding outliers", on_error, on_cancel=cancelled
        )
        self._drawing = LatestJob(visitor.jobs, "check.oddity", "Drawing")
        self._summary, self._parts = Label("", "muted"), Label("", "muted")
        self._name, self._cause_title = Label("", "heading"), Label("", "heading")
        self.table = Table("Outliers", on_pick=self._pick, sort=0, stylesheets=[_CUT_SHORT])
        self.reasons = Table("Reasons", on_pick=self._paint, stylesheets=[WRAPPED, _NO_HEADER])
        self.picture = Picture(sizing_mode="stretch_both", margin=0, animate=False, max_scale=1.5)
        self.picture.on_click(lambda _: self._explain())
        self._cause = Picture(sizing_mode="stretch_both", margin=0, animate=False, max_scale=1.1)
        self._csv = download("CSV", lambda: ("outliers.csv", self._as_csv()))
        self._open = button("Parse", self._explain, variant="text")
        self._cause_card = card(self._cause_title, self._cause, grow=0.8)
        self.view = row(
            card("Oddest first", self._summary, self.table, actions=(self._csv,)),
            column(
                card(self._name, self._parts, self.picture, actions=(self._open,)),
                row(card("Why", self.reasons), self._cause_card, grow=0.48),
            ),
        )
        self.clear("")

    def clear(self, text: str) -> None:
        self._judging.drop()
        self._drawing.drop()
        self._summary.text, self._parts.text, self._name.text = "", "", "Graph"
        self.table.show([], text)
        self.reasons.show([], "")
        self.picture.svg = self._cause.svg = ""
        self._csv.disabled = self._open.disabled = True
        self._cause_card.visible = False

    def judge(self, subject: Subject, then: Callable[[], None]) -> None:
        self.clear("Comparing each graph with the model’s graphs of its size…")
        state = self._store.state(CheckState)
        samples = max(state.count, FEWEST_SAMPLES) if state.count else None
        task = partial(judge, subject.model, subject.data, class_of_model(self._store), samples, state.seed)
        self._judging.ask(task, partial(self._show, subject, then))

    def _show(self, subject: Subject, then: Callable[[], None], found: OutlierList) -> None:
        self._subject, self._found, judgements = subject, found, found.judgements
        self._summary.text, self._csv.disabled, self._open.disabled = summary(judgements), False, False
        self._open.label = "Parse" if subject.version else "Correspondences"
        p_values = [2 if own.p_value is None else own.p_value for own in judgements]
        self.table.show(
            [
                Column("Rank", [own.rank for own in judgements], numeric=True),
                Column("Graph", found.titles),
                Column("Nodes", found.nodes, numeric=True),
                Column("p-value", p_values, lambda p: format_p_value(None if p > 1 else p), True, _P_HELP),
                Column("Reason", [own.reason for own in judgements]),
            ]
        )
        data, graph = self._store.state(CheckState).graph
        kept = data == subject.data.fingerprint and 0 <= graph < len(judgements)
        self._choose(graph if kept else self.table.order[0])
        then()

    def _pick(self, graph: int) -> None:
        self._store.change(CheckState, graph=(self._subject.data.fingerprint, graph))
        self._choose(graph)

    def _choose(self, graph: int) -> None:
        self._graph = self.table.selected = graph
        own = self._found.judgements[graph]
        self._name.text, self._parts.text = self._found.titles[graph], _parts(own)
        texts = [oddity.text for oddity in own.oddities]
        rest = own.reason
        for text in texts:
            rest = rest.replace(text, "")
        self.reasons.show([Column("Reason", [*texts, *filter(None, [rest.strip()])])])
        self._paint(0)

    @property
    def _component(self) -> ComponentPlace | None:
        position = self._found.judgements[self._graph].component
        return None if position is None else self._found.components[position]

    def _paint(self, turn: int) -> None:
        oddities, subject, component = (
            self._found.judgements[self._graph].oddities,
            self._subject,
            self._component,
        )
        oddity = oddities[turn] if turn < len(oddities) else None
        self.reasons.selected = turn if oddity else -1
        title = f"Rule {oddity.rule + 1}" if oddity and oddity.rule is not None else ""
        if component:
            owner = "" if component.class_name is None else f" of {component.class_name}"
            title = f"Component {component.id + 1}{owner}"

        def hang(pictures: tuple[str, str]) -> None:
            self.picture.svg, self._cause.svg = pictures
            self._cause_title.text, self._cause_card.visible = title, bool(pictures[1])

        one = subject.data.subset("", [self._graph])
        self._drawing.ask(partial(oddity_pictures, subject.model, one, oddity, component), hang)

    def _explain(self) -> None:
        component = self._component
        request = {"class_name": component.class_name, "component": component.id} if component else {}
        self._subject.explain(self._visitor, self._graph, **request)

    def _as_csv(self) -> str:
        return as_csv(self._found.judgements, self._found.titles)


def _parts(own: Judgement) -> str:
    """The p-values that make up the graph's, and how it was judged."""
    parts = {"structure": own.structure_p_value, "numbers": own.numbers_p_value}
    figures = [f"{name} {format_p_value(p)}" for name, p in parts.items() if p is not None]
    text = f"p-value {format_p_value(own.p_value)}" + f" ({', '.join(figures)})" * (
        parts["numbers"] is not None
    )
    return text + ". A training graph, judged without its own counts." * own.in_training
