"""The Evaluate page: mixtures and grammars against a graph kernel and nearest neighbours."""

from collections.abc import Callable
from typing import Any

from core.evaluation.methods import MATCHER_TITLES
from core.samples import examples
from workbench.pages.base import USE_MIXTURE, Page
from workbench.pages.evaluate.report import EvaluationReport
from workbench.pages.evaluate.results import Results
from workbench.runs.evaluation import ALL, NONE, QUICK, EvaluationRun
from workbench.runs.run import CHANGES
from workbench.state.dataset import Dataset
from workbench.state.pages import EvaluateState
from workbench.state.sources import add_example, example_of
from workbench.widgets.controls import button, integer, select
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, column, drawer, toolbar
from workbench.widgets.mismatch import Mismatch

EXAMPLE = "mixtures/drawings_train.jsonl"
_FOR_EXAMPLE = {"per_class": 6, "splits": 2, "sizes": 2}
"""The example is only to show the page, so it is evaluated on less than other data."""
_USUAL = {name: getattr(EvaluateState, name) for name in _FOR_EXAMPLE}
_THIRD, _FOLDS, _HELD_OUT = _TEST_ON = "a third of each class", "each fold in turn", "the held-out graphs"
_METHODS = {
    "all that suit the graphs": "suitable",
    "mixture, grammars and kernel": "all",
    "only the mixture": "mixture",
}


class EvaluatePage(Page[EvaluateState]):
    State, title, group, order = EvaluateState, "Evaluate", USE_MIXTURE, 3
    summary = "Our models against the usual baselines. Click a method, a curve, a cell or a graph."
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
        self.test_on = self.tied(
            select("Test on", list(_TEST_ON), width=185),
            lambda: _HELD_OUT if self.state.on_held_out else _FOLDS if self.state.cross_validate else _THIRD,
            lambda chosen: self.change(on_held_out=chosen == _HELD_OUT, cross_validate=chosen == _FOLDS),
            self.mismatch.clear,
        )
        wide: dict[str, Any] = {"sizing_mode": "stretch_width"}
        matchers = {"IPFP and bipartite": QUICK, "all three, with RRWM (slow)": ALL}
        matchers |= {f"only {title}": name for name, title in MATCHER_TITLES.items()} | {"none": NONE}
        self.methods = self.bound("methods", select("Methods", _METHODS, **wide))
        self.matcher = self.bound("matcher", select("Matchers", matchers, **wide))
        numbers = {
            "per_class": integer("Most graphs of a class", 12, start=2, end=10_000, **wide),
            "splits": integer("Splits or folds", 3, start=1, end=20, **wide),
            "sizes": integer("Training sizes, each half the last", 3, start=1, end=8, **wide),
            "seed": integer("Seed", 0, start=0, end=2**31, **wide),
        }
        self.numbers = {name: self.bound(name, widget) for name, widget in numbers.items()}
        held_out = DataPicker(self.visitor, "validation", label="Held-out graphs", width=160)
        advanced = drawer("Advanced", *self.numbers.values(), self.methods, self.matcher, held_out)
        self.follow(self.mismatch.clear, "dataset", "validation")
        self.follow(self._leave_example, "dataset")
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
        own = data and any("class" in data.graph(index).graph for index in (0, -1))
        if (not own or self._is_on_example()) and self._has(_USUAL):
            self.change(**_FOR_EXAMPLE)
        if own:
            self.evaluate()
            return
        example = add_example(self.store, next(example for example in examples() if example.file == EXAMPLE))
        if data is None:
            self.store.set_data(example)
        self.run.start_on(example, None)
        self.run.play()

    def _is_on_example(self) -> bool:
        example = example_of(self.store, self.store.dataset)
        return bool(example and example.file == EXAMPLE)

    def _has(self, settings: dict[str, int]) -> bool:
        return all(getattr(self.state, name) == value for name, value in settings.items())

    def _leave_example(self) -> None:
        if self._has(_FOR_EXAMPLE) and not self._is_on_example():
            self.change(**_USUAL)

    def _image_of(self, report: EvaluationReport, graph: int) -> str | None:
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
            self.results.show(step and _report(step, state))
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


def _report(step: dict[str, Any], state: EvaluateState) -> EvaluationReport:
    """The method and the size that were chosen last may be missing from this run."""
    data, sizes = step["report"], step["report"]["sizes"]
    method = state.method if state.method in sizes[0]["methods"] else "mixture"
    graphs = Dataset(data["name"], tuple(step["lines"]))
    return EvaluationReport(data, graphs, method, min(state.size, len(sizes) - 1))
