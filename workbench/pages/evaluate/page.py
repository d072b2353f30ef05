"""The Evaluate page: the mixture against nearest neighbour and nearest prototype."""

from collections.abc import Callable
from typing import Any

from core.evaluation.methods import MATCHER_TITLES
from core.samples import examples
from workbench.pages.base import USE_MIXTURE, Page
from workbench.pages.evaluate.report import Report
from workbench.pages.evaluate.results import Results
from workbench.runs.evaluation import ALL, QUICK, EvaluationRun
from workbench.runs.run import CHANGES
from workbench.state.dataset import Dataset
from workbench.state.pages import EvaluateState
from workbench.state.sources import add_example
from workbench.widgets.controls import button, integer, select
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, column, drawer, toolbar
from workbench.widgets.mismatch import Mismatch

EXAMPLE = "mixtures/drawings_train.jsonl"
_TEST_ON = {"a third of each class": False, "the held-out graphs": True}


class EvaluatePage(Page[EvaluateState]):
    State, title, group, order = EvaluateState, "Evaluate", USE_MIXTURE, 3
    summary = (
        "The mixture against nearest neighbour and prototype. Click a method, a curve, a cell or a graph."
    )
    live = False
    run: EvaluationRun

    def build(self) -> Any:
        self.results = Results(
            self.jobs, lambda report: self.change(method=report.method, size=report.step), self._image_of
        )
        self.mismatch = Mismatch(self.visitor, on_fixed=self.evaluate)
        self.run = EvaluationRun(self.visitor, self.mismatch.show)
        self._step: Any = None
        self.status = Label(tone="muted", align="center")
        self.start = button("Evaluate", self._evaluate_or_stop, primary=True, width=100)
        self.test_on = self.bound("on_held_out", select("Test on", _TEST_ON, width=185), self.mismatch.clear)
        wide: dict[str, Any] = {"sizing_mode": "stretch_width"}
        matchers = {"IPFP and bipartite": QUICK, "all three, with RRWM (slow)": ALL}
        matchers |= {f"only {title}": name for name, title in MATCHER_TITLES.items()}
        self.matcher = self.bound("matcher", select("Matchers", matchers, **wide))
        numbers = {
            "per_class": integer("Most graphs of a class", 12, start=2, end=10_000, **wide),
            "splits": integer("Splits", 3, start=1, end=20, **wide),
            "sizes": integer("Training sizes, each half the last", 3, start=1, end=8, **wide),
            "seed": integer("Seed", 0, start=0, end=2**31, **wide),
        }
        self.numbers = {name: self.bound(name, widget) for name, widget in numbers.items()}
        held_out = DataPicker(self.visitor, "validation", label="Held-out graphs", width=160)
        advanced = drawer("Advanced", *self.numbers.values(), self.matcher, held_out)
        self.follow(self.mismatch.clear, "dataset", "validation")
        self.run.param.watch(self._refresh, CHANGES)
        self._refresh()
        if self.run.origin is None:
            self._start_by_itself()
        bar = toolbar(
            DataPicker(self.visitor), self.test_on, self.start, self.status, self.results.size, advanced
        )
        return column(bar, self.stale_bar, self.mismatch, self.results, styles={"padding-top": "6px"})

    def remedies(self) -> dict[str, Callable[[], None]]:
        return {"Evaluate again": self.evaluate, "Bring back its inputs": self.run.bring_back}

    def evaluate(self) -> None:
        self.mismatch.clear()
        if self.run.stale or not self.run.complete:
            self.run.run()
        else:
            self.visitor.notify(
                "This is the result for these data and settings. Change the seed for another."
            )

    def _start_by_itself(self) -> None:
        """Data without classes stay current, and an example is evaluated in their place."""
        data = self.store.dataset
        if data and any("class" in data.graph(index).graph for index in (0, -1)):
            self.evaluate()
            return
        example = add_example(self.store, next(example for example in examples() if example.file == EXAMPLE))
        if data is None:
            self.store.set_data(example)
        self.run.start_on(example, None)
        self.run.play()

    def _image_of(self, report: Report, graph: int) -> str | None:
        role = "data" if graph < report.data.get("first_held_out", len(report.graphs)) else "validation"
        source = self.run.origin.inputs.get(role) if self.run.origin else None
        dataset = self.store.found(source.id) if source else None
        return dataset.pictures.get(report.graphs.title(graph)) if dataset else None

    def _evaluate_or_stop(self) -> None:
        if self.run.running:
            self.run.stop()
        else:
            self.evaluate()

    def _refresh(self, *_: Any) -> None:
        run, state = self.run, self.state
        if (step := run.current) is not self._step:
            self._step = step
            self.results.show(step and Report(step["report"], _graphs(step), state.method, state.size))
            if step and run.running and (notices := step["report"]["notices"]):
                self.visitor.notify(" ".join(notices))
        self.start.label = "Stop" if run.running else "Evaluate"
        if report := self.results.report:
            attributes = ", ".join(key.partition(".")[2] for key in report.data["attributes"][:6]) or "none"
            self.status.text = f"{report.description}. Attributes: {attributes}."
        elif run.running and run.origin:
            self.status.text = f"Evaluating {run.origin.inputs['data'].name}…"
        else:
            self.status.text = "Choose graphs with classes, and press Evaluate."


def _graphs(step: dict[str, Any]) -> Dataset:
    return Dataset(step["report"]["name"], tuple(step["lines"]))
