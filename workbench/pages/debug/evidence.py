"""One graph under a grammar's classes: which rules spoke for which class, and where."""

from functools import partial
from typing import Any

import numpy as np

from core.classifying.evidence import ClassEvidence
from core.errors import InputError
from core.grammar.notation import rule_to_text
from core.numbers import format_number, format_probability
from workbench.canvas import Picture
from workbench.jobs.latest import LatestJob
from workbench.state.dataset import Dataset
from workbench.state.visitor import Visitor
from workbench.tasks.grammar_debugging import COLOURS, EvidencePictures, GrammarVerdicts, paint, weigh_rules
from workbench.widgets.controls import button, download, select
from workbench.widgets.layout import Label, card, row, toolbar
from workbench.widgets.menu import Menu
from workbench.widgets.table import Column, Table

_CHOOSE = "Click a rule in the table, or a part of the graph."
_LONGEST_RULE = 48


class EvidenceCard:
    def __init__(self, visitor: Visitor, finder: Any) -> None:
        self._weighing = LatestJob(visitor.jobs, "debug.evidence", "Explaining the graph", self._fail)
        self._painting = LatestJob(visitor.jobs, "debug.paint", "Drawing the graph")
        self._verdicts: GrammarVerdicts | None = None
        self._graph: Dataset | None = None
        self.evidence: ClassEvidence | None = None
        self.heading, self.verdict = Label("", "heading"), Label()
        self.menus = [
            Menu(select(label, [], width=150), lambda _: self._request())
            for label in ("Blue class", "Orange class")
        ]
        self._all = button("All rules", partial(self.choose, None), variant="text", visible=False)
        self.picture = Picture(sizing_mode="stretch_both", margin=0, max_scale=1.4)
        self.picture.on_click(lambda key: self.choose(int(key)) if key.isdigit() else None)
        self.rule = Picture(sizing_mode="stretch_both", margin=0, max_scale=1.2, animate=False)
        self.table = Table(
            "Rules that speak for each class", on_pick=self.choose, sizing_mode="stretch_width", height=190
        )
        save = download("CSV", lambda: ("evidence.csv", self.table.csv()), description="Save this table")
        self.view = card(
            self.heading,
            self.verdict,
            toolbar(*(menu.widget for menu in self.menus), self._all, styles={"padding-top": "8px"}),
            row(self.picture, self.rule),
            self.table,
            actions=(finder, save),
            grow=1.6,
            styles={"padding-top": "9px"},
        )

    def show(self, verdicts: GrammarVerdicts, g: int) -> None:
        """It starts with the graph's own class, against the likeliest other."""
        found = verdicts.found
        self._verdicts, self._graph = verdicts, verdicts.dataset.subset("", [g])
        self.heading.text = _heading(verdicts, g)
        order = np.argsort(-found.log_posteriors[g], kind="stable").tolist()
        own = int(found.actual_columns[g]) if found.actual_columns[g] >= 0 else order[0]
        pair = sorted([own, next((k for k in order if k != own), own)])
        for menu, k in zip(self.menus, pair, strict=True):
            menu.offer({str(name): at for at, name in enumerate(found.classes)}, k)
        if found.classified[g]:
            self._request()
        else:
            self._weighing.drop()
            self._fail(InputError(str(found.reasons[g])))

    def clear(self, why: str) -> None:
        self._weighing.drop()
        self._painting.drop()
        self._verdicts, self._graph, self.heading.text, self.picture.svg = None, None, "", ""
        self._set(None, why)

    def choose(self, place: int | None) -> None:
        """Show where the rule in this row was used. The last two rows are no rules."""
        if place is not None and not (self.evidence and place < len(self.evidence.rules)):
            place = None
        self.table.selected, self._all.visible = -1 if place is None else place, place is not None
        if self._graph:
            self._painting.ask(partial(paint, self._graph, self.evidence, place), self._painted)

    def _request(self) -> None:
        if self._verdicts and self._graph:
            classes = [self._verdicts.found.classes[menu.value] for menu in self.menus]
            self._painting.drop()
            self.picture.svg = ""
            self._set(None, "Parsing the graph…")
            self._weighing.ask(
                partial(weigh_rules, self._verdicts.text, self._graph, *classes), self._weighed
            )

    def _weighed(self, evidence: ClassEvidence) -> None:
        self._set(evidence, _verdict(evidence))
        self.choose(None)

    def _fail(self, error: InputError) -> None:
        self._set(None, error.sentence)
        self.choose(None)

    def _set(self, evidence: ClassEvidence | None, verdict: str) -> None:
        self.evidence, self.verdict.text, self._all.visible = evidence, verdict, False
        self.rule.param.update(svg="", empty_text=_CHOOSE if evidence else "")
        self.table.show(_columns(evidence) if evidence else [])

    def _painted(self, pictures: EvidencePictures) -> None:
        self.picture.svg, self.rule.svg = pictures


def _heading(verdicts: GrammarVerdicts, g: int) -> str:
    found, title = verdicts.found, verdicts.titles[g]
    if not found.classified[g]:
        return f"{title} cannot be classified"
    taken = f"taken for {found.predicted[g]} with probability {format_probability(found.posteriors[g].max())}"
    if found.actual[g] is None or found.correct[g]:
        return f"{title} is {'rightly ' * bool(found.correct[g])}{taken}"
    return f"{title} is of class {found.actual[g]}, but is {taken}"


def _verdict(evidence: ClassEvidence) -> str:
    (first, second), odds = evidence.classes, evidence.log_odds
    if abs(odds) < 1e-9:
        return "Neither class leads."
    if np.isinf(odds):
        return f"It is impossible in class “{first if odds < 0 else second}”."
    totals = [sum(max(sign * rule.nats, 0) for rule in evidence.rules) for sign in (1, -1)]
    return (
        f"Class “{second if odds < 0 else first}” leads by {format_number(abs(odds))} nats. Rules give "
        f"{format_number(totals[0])} to “{first}”, and {format_number(totals[1])} to “{second}”."
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_RULE else text[: _LONGEST_RULE - 1] + "…"


def _columns(evidence: ClassEvidence) -> list[Column]:
    rules, blanks = evidence.rules, [None, None]
    nats = [*(rule.nats for rule in rules), evidence.prior, evidence.rest]
    sides = [int(value < 0) for value in nats]
    favoured = [
        str(evidence.classes[side]) if abs(n) > 1e-9 else None for side, n in zip(sides, nats, strict=True)
    ]
    numbers = [", ".join(str(index + 1) for index in rule.indices if index is not None) for rule in rules]
    texts = [*(rule_to_text(rule.rule) for rule in rules), "the priors", "all other derivations"]
    weights = [
        Column(
            f"In “{name}”", [*(r.weights[side] for r in rules), *blanks], "{:.3g}".format, True, "Its weight."
        )
        for side, name in enumerate(evidence.classes)
    ]
    return [
        Column("Rule", texts, _shortened),
        Column(
            "Speaks for",
            favoured,
            colours=[COLOURS[s] * bool(f) for s, f in zip(sides, favoured, strict=True)],
        ),
        Column("Nats", list(map(abs, nats)), format_number, True, "Uses × the log-ratio of the two weights."),
        Column("Uses", [*(len(rule.uses) for rule in rules), *blanks], numeric=True),
        *weights,
        Column("Rule numbers", [*numbers, *blanks], help="Where the classes' copies are in the grammar."),
    ]
