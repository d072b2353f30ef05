"""Learn: fit the grammar's weights to graphs by EM, a step at a time."""

import time
from collections.abc import Hashable
from typing import Any

from core.numbers import format_number
from workbench.pages.base import MODEL, Page
from workbench.pages.learn import wording
from workbench.pages.learn.advice import AdviceBar
from workbench.pages.learn.curves import likelihood_curves, tries, weight_curves
from workbench.pages.learn.graphs import GraphPanel
from workbench.pages.learn.rule_list import RuleList
from workbench.pages.learn.settings import EMSettings
from workbench.pages.learn.stepper import Stepper
from workbench.runs.em import EMRun
from workbench.runs.em_plan import EDITED, Plan
from workbench.runs.run import CHANGES
from workbench.state.pages import LearnState
from workbench.state.results import fingerprint
from workbench.widgets.controls import button, select, switch
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, card, column, row, toolbar
from workbench.widgets.plot import LivePlot
from workbench.widgets.transport import Transport

_STARTS = {"current weights": "current", "uniform": "uniform", "random": "random"}
_TABLE_SECONDS = 1.5
_FRAME_SECONDS = 0.15
_LINES_STYLE = {"white-space": "pre-line", "max-height": "7.5em", "overflow-y": "auto", "flex": "none"}


class LearnPage(Page[LearnState]):
    State, title, group, order = LearnState, "Learn", MODEL, 2
    live = False
    run: EMRun
    summary = "Fit the grammar's weights to graphs by EM. Press Run, or Step through it."

    def build(self) -> Any:
        self.run = run = EMRun(self.visitor)
        self._settings = EMSettings(self, run.look_again)
        self.stepper = Stepper(run, self._refresh, self.state.counting_at)
        self._seen = fingerprint(self.store.dataset)
        self._drawn: Hashable = None
        self._listed: Hashable = None
        self._refreshing, self._scored_at, self._chosen_here = False, 0.0, False
        self._frame_due, self._frame_seconds = 0.0, _FRAME_SECONDS
        self._advice = AdviceBar(self.visitor, run)
        self._graphs = GraphPanel(self, run, self._show_rules)
        view = column(self._controls(), self.stale_bar, *self._advice.views, self._panels())
        run.param.watch(self._follow_run, CHANGES)
        run.result.param.watch(self._refresh, "mark")
        self._rules.param.watch(self._refresh, "listed")
        self.store.param.watch(self._note_choice, ["dataset", "validation", "grammar"], precedence=1)
        self.follow(self._take_store, "grammar", "dataset", "validation")
        self._take_store()
        self._refresh()
        return view

    def _controls(self) -> Any:
        self._transport = Transport(self.stepper)
        self._start = select("Start from", _STARTS, width=140)
        self._start.param.watch(self._start_chosen, "value")
        self._adopt = button(
            "Adopt weights", self._adopt_weights, description="Give these weights to the grammar"
        )
        data = DataPicker(self.visitor, extras={"New samples of this grammar": self.run.sample}, width=200)
        controls = data, self._start, self._transport, self._settings.view
        return toolbar(*controls, styles={"padding-top": "4px"})

    def _panels(self) -> Any:
        self._weights = LivePlot(
            "iteration",
            "weight",
            on_hover=lambda key: self._rules.reveal(key),
            on_seek=self._seek,
            from_zero=True,
        )
        self._likelihood = LivePlot("iteration", "log-likelihood", on_seek=self._seek)
        self._rules = RuleList(
            on_weight=self.run.set_weight,
            on_freeze=self.run.toggle_frozen,
            on_hover=self._weights.light,
        )
        self._halves = self.bound("halves", switch("E and M apart"))
        self._halves.param.watch(self._refresh, "value")
        self._narration = Label("", "muted")
        self._note = Label("", "muted", styles={"min-height": "2.8em"})  # A second line would clip the plot.
        self._lines = Label("", "code", styles=_LINES_STYLE)
        self._weights_title, self._headline = Label("", "heading"), Label("", "heading")
        weights_csv = self._weights.csv_button("weights.csv")
        likelihood_csv = self._likelihood.csv_button("log_likelihood.csv")
        plots = row(
            card(self._weights_title, self._weights, actions=(weights_csv,)),
            card(self._headline, self._note, self._likelihood, actions=(likelihood_csv,)),
            grow=1.15,
        )
        return row(
            card("Rules", self._narration, self._rules, self._lines, actions=(self._halves, self._adopt)),
            column(plots, row(self._graphs.table_card, self._graphs.picture_card), grow=2.05),
        )

    def receive(self, **request: Any) -> None:
        """``fresh=True`` replaces a run that is out of date."""
        if request.get("fresh") and self.run.stale:
            self.run.start_over()
        elif not request:
            self.run.look_again()

    def _start_chosen(self, event: Any) -> None:
        if not self._refreshing:
            self.run.start_from(event.new)

    def _note_choice(self, *_: Any) -> None:
        self._chosen_here = self.shown

    def _take_store(self) -> None:
        """Data chosen on this page are used at once. After a change elsewhere, the old run stays on show."""
        chosen_here, self._chosen_here = self._chosen_here, False
        seen, self._seen = self._seen, fingerprint(self.store.dataset)
        if chosen_here and seen != self._seen:
            self._advice.load_grammar_if_untouched()
        if chosen_here and {"data", "validation data"}.intersection(self.run.result.changes):
            self.run.start_over()
        else:
            self.run.look_again()

    def _adopt_weights(self) -> None:
        self.stepper.pause()
        self.run.adopt()
        lines = ", and the lines below them" if self._lines.text else ""
        self.visitor.notify(f"The grammar “{self.store.grammar_name}” now has these weights{lines}.")

    def _seek(self, iteration: int) -> None:
        run = self.run
        if step := run.current:
            length = len(tries(run.steps)[step["restart"]])
            self.stepper.go_to(run.position - step["iteration"] + max(0, min(iteration, length - 1)))

    def _follow_run(self, *events: Any) -> None:
        """Steps can come faster than a browser draws, so a running EM is shown at a steady rate."""
        if not self.run.running or any(event.name == "status" for event in events):
            self._refresh()
        elif not self._frame_due:
            self._frame_due = time.monotonic() + self._frame_seconds
            self.visitor.later(self._frame_seconds, self._next_frame)

    def _next_frame(self) -> None:
        """A late frame means a busy server, which then gets fewer of them."""
        late, self._frame_due = time.monotonic() - self._frame_due, 0.0
        self._frame_seconds = min(1.0, max(_FRAME_SECONDS, 0.8 * self._frame_seconds, 10 * late))
        self._refresh()

    def _refresh(self, *_: Any) -> None:
        if self._refreshing:
            return
        self._refreshing = True
        try:
            self.stepper.halves = self._halves.value
            plan = self.run.plan if self.run.steps else None
            self._show_controls(plan)
            self._list_rules(plan)
            self._show_plots(plan)
            self._show_graphs(plan)
            self._show_rules()
            self._advice.refresh()
        finally:
            self._refreshing = False
        self.change(counting_at=self.stepper.counting_at)

    def _show_controls(self, plan: Plan | None) -> None:
        run, stepper = self.run, self.stepper
        status = "getting ready…" if run.status == "preparing" else ""
        if plan:
            best = bool(plan.restarts) and run.complete and run.position == stepper.best
            status = wording.status(plan, run.current, stepper.phase, best)
            edited = {EDITED: EDITED} if plan.start == EDITED else {}
            self._start.param.update(options=_STARTS | edited, value=plan.start)
        self._transport.param.update(
            **stepper.scrubber,
            running=run.running or run.waiting,
            can_step=not stepper.over or run.stale,
            status=status,
        )
        self._adopt.disabled = plan is None or "rules" in run.result.changes

    def _list_rules(self, plan: Plan | None) -> None:
        if (listed := plan.structure if plan else None) != self._listed:
            self._listed = listed
            self._rules.show(plan.grammar if plan else None)

    def _show_rules(self) -> None:
        plan, step, phase = self.run.plan, self.run.current, self.stepper.phase
        self._narration.text = wording.narration(plan, phase, self.stepper.halves) if plan and step else ""
        self._lines.text = wording.declared_lines(step) if step else ""
        self._lines.pane.visible = bool(self._lines.text)
        if plan and step:
            counts = self._graphs.chosen_counts
            rules = self._rules.listed
            self._rules.figures = wording.rule_figures(
                plan, rules, step, self.stepper.previous, phase, counts
            )

    def _show_plots(self, plan: Plan | None) -> None:
        run, rules = self.run, self._rules.listed
        step = run.current
        self._headline.text = "Log-likelihood" + (f" {format_number(step['log_likelihood'])}" if plan else "")
        self._note.text = wording.likelihood_note(plan, step, self.stepper.previous) if plan else ""
        partly = plan and len(rules) < len(plan.grammar.rules)
        truth = ", true ones dashed" if plan and plan.truth else ""
        self._weights_title.text = f"Weights{' of the listed rules' if partly else ''}{truth}"
        if (drawn := plan and (id(run.steps), run.count, step["restart"], tuple(rules))) != self._drawn:
            self._drawn, runs = drawn, tries(run.steps)
            self._weights.show(weight_curves(plan, runs, step["restart"], rules) if plan else [])
            self._likelihood.show(likelihood_curves(plan, runs, step["restart"]) if plan else [])
        for plot in (self._weights, self._likelihood):
            plot.point_at(step["iteration"] if plan else None)

    def _show_graphs(self, plan: Plan | None) -> None:
        run = self.run
        if not (plan and run.parsed):
            idle = "Start again to see the graphs." if run.stale else "No graphs have been parsed."
            self._graphs.clear("Parsing…" if run.status == "preparing" else idle)
        elif not run.running or time.monotonic() - self._scored_at > _TABLE_SECONDS:
            self._scored_at = time.monotonic()
            counted = self._rules.listed if self.stepper.phase == "E" else []
            self._graphs.show(run.parsed, run.current, counted)
