"""The view of a model's samples beside the data: a few figures, and the differences in order."""

from collections.abc import Callable
from functools import partial

from core.checking.api import FEWEST_SAMPLES
from core.checking.results import NO_DIFFERENCE, Coverage, Difference
from core.checking.wording import percent
from core.errors import InputError
from core.numbers import format_amount
from core.tables import csv_text
from workbench.jobs.latest import LatestJob
from workbench.pages.check.evidence import EvidencePanel
from workbench.pages.check.subject import WRAPPED, Subject
from workbench.state.pages import CheckState
from workbench.state.visitor import Visitor
from workbench.tasks.checking import CheckReport, compare, cover
from workbench.widgets.controls import download
from workbench.widgets.layout import Label, card, column, row
from workbench.widgets.table import Column, Table

_UNITS = {"share": "", "count": ", in a graph", "rate": ", per 100 nodes", "mean": ", on average"}
_GAP_HELP = "How many times larger the gap is than the usual gap between two halves of the data."
_FIELDS = ("statistic", "model", "data", "unit", "aspect", "ratio", "p_value")


class Figure:
    def __init__(self, title: str, grow: float = 1) -> None:
        self._title, self._heading, self._note = title, Label(title, "heading"), Label("", "muted")
        self.view = card(self._heading, self._note, grow=grow)

    def show(self, share: float | None, note: str = "") -> None:
        self._heading.text = self._title if share is None else f"{self._title}: {percent(share)}"
        self._note.text = note


class DifferencesView:
    def __init__(self, visitor: Visitor, on_error: Callable[[InputError], None]) -> None:
        self._store = visitor.store
        self._differences: tuple[Difference, ...] = ()
        cancelled = partial(self.clear, "Cancelled. Press Check again.")
        self._comparing = LatestJob(visitor.jobs, "check.compare", "Checking", on_error, on_cancel=cancelled)
        self._covering = LatestJob(
            visitor.jobs,
            "check.cover",
            "Finding the coverage",
            lambda e: self._coverage.show(None, e.sentence),
        )
        self._coverage, self._novelty = Figure("Coverage"), Figure("Distinct and new")
        self._validity, self._means = (
            Figure("Valid molecules", 0.7),
            Figure("Means in samples / in the data", 2),
        )
        self._title = Label("", "heading")
        self.table = Table("Differences", on_pick=self._pick, stylesheets=[WRAPPED])
        self.evidence = EvidencePanel(visitor)
        self._csv = download("CSV", lambda: ("differences.csv", self._as_csv()))
        self._figures = (self._coverage, self._novelty, self._validity, self._means)
        self.view = column(
            row(*(figure.view for figure in self._figures), height=84),
            row(card(self._title, self.table, actions=(self._csv,), grow=0.62), self.evidence.view),
        )
        self.clear("")

    def clear(self, text: str) -> None:
        self._comparing.drop()
        self._covering.drop()
        self._differences, self._title.text, self._csv.disabled = (), "Differences", True
        self.table.show([], text)
        self.evidence.clear()
        self._validity.view.visible = False
        for figure in self._figures:
            figure.show(None)

    def judge(self, subject: Subject, then: Callable[[], None]) -> None:
        self.clear("Comparing samples with the data…")
        state = self._store.state(CheckState)
        count = max(state.count, FEWEST_SAMPLES) if state.count else None
        task = partial(compare, subject.model, subject.data, count, state.seed)
        self._comparing.ask(task, partial(self._show, subject, state, then))

    def _show(
        self, subject: Subject, state: CheckState, then: Callable[[], None], report: CheckReport
    ) -> None:
        check = report.check
        self._differences = found = check.differences
        self._title.text, self._csv.disabled = report.basis, not found
        self._novelty.show(check.distinct_and_new, f"of samples: {check.novelty}")
        self._validity.view.visible = check.valid is not None
        self._validity.show(check.valid, "of samples, by RDKit")
        means = (f"{name} {format_amount(a)} / {format_amount(b)}" for name, (a, b) in check.measures.items())
        self._means.show(None, " · ".join(mean.replace(" ", "\N{NO-BREAK SPACE}") for mean in means))
        figures = [difference.figures for difference in found]
        columns = [
            Column("Difference", [each.statistic + _UNITS[each.unit] for each in found]),
            Column("Samples", [(d.model, f[0]) for d, f in zip(found, figures, strict=True)], _text, True),
            Column("Data", [(d.data, f[1]) for d, f in zip(found, figures, strict=True)], _text, True),
            Column(
                "Gap", [each.ratio for each in found], lambda x: f"{format_amount(x, 2)}×", True, _GAP_HELP
            ),
        ]
        self.table.show(columns if found else [], NO_DIFFERENCE)
        self.evidence.open(subject, report)
        statistics = [each.statistic for each in found]
        chosen = self._store.state(CheckState).difference
        self.table.selected = statistics.index(chosen) if chosen in statistics else 0
        self.evidence.show(found[self.table.selected] if found else None)
        then()
        self._coverage.show(None, "Scoring…")
        graphs, held_out = subject.held_out or subject.data, subject.held_out is not None
        task = partial(cover, subject.model, graphs, held_out, state.scored or None, state.seed)
        self._covering.ask(task, self._show_coverage)

    def _show_coverage(self, coverage: Coverage) -> None:
        self._coverage.show(
            coverage.share, coverage.details + ". None is held out." * (not coverage.held_out)
        )

    def _pick(self, index: int) -> None:
        self._store.change(CheckState, difference=self._differences[index].statistic)
        self.evidence.show(self._differences[index])

    def _as_csv(self) -> str:
        return csv_text(_FIELDS, ([getattr(each, name) for name in _FIELDS] for each in self._differences))


def _text(cell: tuple[float, str]) -> str:
    return cell[1]
