"""The health panel and the strip of samples, which follow the grammar a moment later."""

from collections.abc import Callable
from functools import partial

from core.errors import InputError
from core.grammar.analysis import Analysis, Problem
from core.numbers import format_number, format_probability, plural
from workbench.canvas import Card, Gallery
from workbench.canvas.base import SNUG
from workbench.editor.draft import Draft
from workbench.jobs.latest import LatestJob
from workbench.pages.grammar.likelihood import LikelihoodLine
from workbench.state.items import GrammarVersion
from workbench.state.results import Result
from workbench.state.visitor import Visitor
from workbench.tasks.health import Health, examine
from workbench.widgets.controls import button
from workbench.widgets.layout import Label, column

_DELAY_SECONDS = 0.25
_RULES_WITHOUT_WORKER = 30
_SHOWN_NOTES = 4


class HealthPanel:
    """``on_problems`` is called whenever ``problems`` has changed."""

    def __init__(self, visitor: Visitor, result: Result, on_problems: Callable[[], None]) -> None:
        self._visitor, self._result, self._on_problems = visitor, result, on_problems
        self._job = LatestJob(
            visitor.jobs,
            "grammar.health",
            "Checking the grammar",
            self._show_error,
            on_cancel=self._cancelled,
        )
        self._text: str | None = None
        self._examined = visitor.store.version
        self.problems: tuple[Problem, ...] = ()
        self._draft: Draft | None = None
        self._health: Health | None = None
        self._seed = 1
        self._call_off: Callable[[], None] = lambda: None
        self.verdict, self.size = Label("Checking…", "muted"), Label()
        self.notes = Label("", "muted", styles={"white-space": "pre-line"})
        self.strip = Gallery(
            arrangement="strip",
            card_width=120,
            card_height=40,
            label="Samples",
            sizing_mode="stretch_both",
            margin=0,
        )
        self.strip.on_click(self._replay)
        self._left_out = Label("", "muted", **SNUG)
        self.likelihood = LikelihoodLine(visitor)
        lines = self.verdict, self.size, self.notes, self.likelihood.label
        self.findings = column(*lines, styles={"gap": "2px", "overflow-y": "auto"})
        self.strip_actions = self._left_out, button("Draw again", self._draw_again, variant="text")

    def follow(self, draft: Draft | None) -> None:
        """The draft is None while the text has a mistake."""
        before, self._text, self._draft = self._text, self._visitor.store.grammar_text, draft
        if before is None:
            self._start()
        elif self._text != before:
            self._call_off()
            self._call_off = self._visitor.later(_DELAY_SECONDS, self._start)

    def _draw_again(self) -> None:
        self._seed += 1
        self._start()

    def _start(self) -> None:
        draft, version = self._draft, self._visitor.store.version
        if version.text != self._text:  # The page is hidden, and another has changed the grammar.
            self._text = ""
            return
        self._job.drop()
        if draft is None:
            self._show_nothing("The text has a mistake, so there is nothing to check or to sample.")
        elif draft.grammar is None:
            self._show_nothing("No rule is finished yet.")
        elif len(draft.sketches) <= _RULES_WITHOUT_WORKER and not draft.sizes:
            self._show(version, draft, examine(draft.grammar, self._seed))
        else:
            self._job.ask(partial(examine, draft.grammar, self._seed), partial(self._show, version, draft))

    def _show_error(self, error: InputError) -> None:
        self._show_nothing(str(error))

    def _cancelled(self) -> None:
        self._show_nothing("The check was cancelled. Press Draw again to repeat it.")

    def _show_nothing(self, reason: str) -> None:
        self._result.show(None)
        self.verdict.param.update(text=reason, tone="muted")
        self.size.text = self.notes.text = self._left_out.text = ""
        self.strip.empty_text = reason
        self.strip.show(0, self._card)
        self._set_problems(())

    def _show(self, version: GrammarVersion, draft: Draft, health: Health) -> None:
        self._examined = version
        self._result.show({"grammar": version.text})
        analysis, self._health = health.analysis, health
        ends = analysis.termination_probability == 1 and not analysis.endless_probability
        self.verdict.param.update(text=_verdict(analysis), tone="good" if ends else "error")
        self.size.text = _size(analysis) if ends else ""
        self.notes.text = "\n".join(_notes(draft, analysis))
        skipped = f" and {plural(health.redrawn, 'draw')} that grew too large" if health.redrawn else ""
        self._left_out.text = f"leaving out repeats{skipped}" if health.samples else ""
        self.strip.empty_text = health.no_samples
        self.strip.show(len(health.samples), self._card)
        self._set_problems(analysis.problems)

    def _set_problems(self, problems: tuple[Problem, ...]) -> None:
        if problems != self.problems:
            self.problems = problems
            self._on_problems()

    def _card(self, index: int) -> Card:
        assert self._health
        sample = self._health.samples[index]
        return Card(sample.svg, tooltip=f"{sample.size}. Click to replay its derivation.")

    def _replay(self, index: int) -> None:
        assert self._health
        grammar = self._visitor.store.source(self._examined).id
        self._visitor.open("derive", rules=self._health.samples[index].rules, grammar=grammar)


def _verdict(analysis: Analysis) -> str:
    chance = analysis.termination_probability
    if any(problem.kind == "sizes" for problem in analysis.problems):
        return "✗ The sizes line cannot be followed."
    if chance == 1 and not analysis.endless_probability:
        return "✓ A derivation always ends."
    if chance == 0:
        return "✗ No derivation ends."
    if chance > 0.99:
        endless = format_probability(analysis.endless_probability)
        return f"✗ A derivation runs for ever with probability {endless}."
    return f"✗ A derivation ends only with probability {format_probability(chance)}."


def _size(analysis: Analysis) -> str:
    nodes, edges = (
        "∞" if value is None else format_number(value, 1) if value < 1e6 else f"{value:.2g}"
        for value in (analysis.expected_nodes, analysis.expected_edges)
    )
    return f"Expected size: {nodes} nodes, {edges} edges."


def _notes(draft: Draft, analysis: Analysis) -> list[str]:
    assert draft.grammar
    notes = []
    if unfinished := draft.indices.count(None):
        notes.append(f"{plural(unfinished, 'unfinished rule')} left out.")
    if draft.grammar.start != draft.start:
        notes.append(f"Until the first rule is finished, the start symbol is <{draft.grammar.start}>.")
    advice = "Give more weight to rules with fewer nonterminals."
    notes += [advice if problem.kind == "may_not_end" else problem.message for problem in analysis.problems]
    notes += [f"{notice}." for notice in draft.grammar.notices]
    hidden = len(notes) - _SHOWN_NOTES
    return notes[:_SHOWN_NOTES] + [f"And {hidden:,} more."] * (hidden > 0)
