"""The Evaluate page: the mixture against nearest neighbour and nearest prototype."""

from functools import partial
from typing import Any

from core.errors import InputError
from core.evaluation.methods import MATCHER_TITLES
from core.samples import Example, examples
from workbench.pages.base import Page
from workbench.pages.evaluate.report import Report
from workbench.pages.evaluate.results import Results
from workbench.state.dataset import Dataset
from workbench.tasks.evaluation import evaluate_data
from workbench.widgets.controls import button, integer, select
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, column, drawer, toolbar
from workbench.widgets.mismatch import Mismatch

EXAMPLE = "mixtures/drawings_train.jsonl"
_JOB = "evaluate"
_THIRD, _HELD_OUT = "a third of each class", "the held-out graphs"
_QUICK, _ALL = "quick", "all"
_MATCHER_SETS = {_QUICK: ["ipfp", "bipartite"], _ALL: None}


class EvaluatePage(Page):
    key = "evaluate"
    title = "Evaluate"
    summary = (
        "The mixture against nearest neighbour and prototype. Click a method, a curve, a cell or a graph."
    )
    order = 32

    def build(self) -> Any:
        self.results = Results(self.jobs, self._keep_choice)
        self.mismatch = Mismatch(self.visitor, on_fixed=self.evaluate)
        self.status = Label(tone="muted", align="center")
        self.run = button("Evaluate", self._run_or_cancel, primary=True, width=100)
        self.test_on = self.remembered("test_on", select("Test on", [_THIRD, _HELD_OUT], width=185))
        wide: dict[str, Any] = {"sizing_mode": "stretch_width"}
        matchers = {"IPFP and bipartite": _QUICK, "all three, with RRWM (slow)": _ALL}
        matchers |= {f"only {title}": name for name, title in MATCHER_TITLES.items()}
        self.matcher = self.remembered("matcher", select("Matchers", matchers, **wide))
        numbers = {
            "per_class": integer("Most graphs of a class", 18, start=2, end=10_000, **wide),
            "splits": integer("Splits", 3, start=1, end=20, **wide),
            "sizes": integer("Training sizes, each half the last", 4, start=1, end=8, **wide),
            "seed": integer("Seed", 0, start=0, end=2**31, **wide),
        }
        self.numbers = {name: self.remembered(name, widget) for name, widget in numbers.items()}
        held_out = DataPicker(self.visitor, "validation", label="Held-out graphs", width=160)
        advanced = drawer("Advanced", *self.numbers.values(), self.matcher, held_out)
        self.follow(self._data_changed, "dataset", "validation")
        self._restore()
        bar = toolbar(
            DataPicker(self.visitor), self.test_on, self.run, self.status, self.results.size, advanced
        )
        return column(bar, self.mismatch, self.results, styles={"padding-top": "6px"})

    def _restore(self) -> None:
        data, graphs = self.recall("report"), self.recall("graphs")
        if data and graphs:
            self._show(Report(data, graphs, *self.recall("choice", ())))
        elif self._has_classes():
            self.evaluate()
        else:
            self._start_example()

    def _start_example(self) -> None:
        """The visitor's own data stays as it is."""
        self._start(next(example for example in examples() if example.file == EXAMPLE), None)

    def _has_classes(self) -> bool:
        """Judged by the first and last graphs, since reading them all is a job."""
        data = self.store.dataset
        return bool(data) and any("class" in data.graph(index).graph for index in (0, -1))

    def _run_or_cancel(self) -> None:
        if _JOB in self.jobs:
            self.jobs.cancel(_JOB)
        else:
            self.evaluate()

    def evaluate(self) -> None:
        if self.store.dataset is None:
            self._start_example()
        elif self.test_on.value == _THIRD:
            self._start(self.store.dataset, None)
        elif self.store.validation is None:
            raise InputError(
                "there are no held-out graphs; choose them under Advanced, or split on the Data page"
            )
        else:
            self._start(self.store.dataset, self.store.validation)

    def _start(self, data: Dataset | Example, test: Dataset | None) -> None:
        options = {name: widget.value for name, widget in self.numbers.items() if widget.value is not None}
        options["matchers"] = _MATCHER_SETS.get(self.matcher.value, [self.matcher.value])
        self.mismatch.clear()
        self.jobs.start(
            _JOB,
            "Evaluating",
            partial(evaluate_data, data, test, options),
            on_done=self._finished,
            on_error=self._failed,
            on_cancel=self._describe,
        )
        self.run.label = "Stop"
        self.status.text = f"Evaluating {data.title if isinstance(data, Example) else data.name}…"

    def _finished(self, result: tuple[dict[str, Any], Dataset]) -> None:
        report = Report(*result)
        self.keep("report", report.data)
        self.keep("graphs", report.graphs)
        self._keep_choice(report)
        self._show(report)
        if notices := report.data["notices"]:
            self.visitor.notify(" ".join(notices), "info")

    def _failed(self, error: InputError) -> None:
        self.mismatch.show(error)
        self._describe()

    def _keep_choice(self, report: Report) -> None:
        self.keep("choice", [report.method, report.step])

    def _show(self, report: Report) -> None:
        self.results.show(report)
        self._describe()

    def _data_changed(self) -> None:
        self.mismatch.clear()
        if _JOB not in self.jobs:
            self._describe()

    def _describe(self) -> None:
        report, data = self.results.report, self.store.dataset
        self.run.label = "Evaluate"
        if report is None:
            self.status.text = "Choose graphs with classes, and press Evaluate."
        elif data is None or data.name == report.data["name"]:
            attributes = ", ".join(key.partition(".")[2] for key in report.data["attributes"][:6]) or "none"
            self.status.text = f"{report.description}. Attributes: {attributes}."
        else:
            advice = (
                "Press Evaluate for the chosen data."
                if self._has_classes()
                else "The chosen data has no classes."
            )
            self.status.text = f"Showing {report.description}. {advice}"
