"""One difference: the samples and the data that have it, and the rules or model nodes that made it."""

from collections.abc import Sequence
from functools import partial

from core.checking.results import Cause, Difference
from core.drawing import rule_colour
from core.grammar.notation import rule_to_text
from core.grammar.rules import Grammar
from core.numbers import format_probability, plural
from workbench.canvas import Card, Gallery
from workbench.jobs.latest import LatestJob
from workbench.pages.check.subject import Subject
from workbench.state.dataset import Dataset
from workbench.state.visitor import Visitor
from workbench.tasks.checking import CheckReport, cause_pictures, marked_graphs
from workbench.widgets.graph_gallery import GraphGallery
from workbench.widgets.layout import Label, card, column, row

_CARDS = {"page_size": 4, "card_width": 160, "card_height": 84}


class EvidencePanel:
    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._sentence, self._companions = Label("", "large"), Label("", "muted")
        self._samples = GraphGallery(visitor, "Samples that have it", self._replay, **_CARDS)
        self._data = GraphGallery(visitor, "Data that has it", self._explain, **_CARDS)
        self._causes = Gallery(
            label="Made by", arrangement="strip", card_width=230, sizing_mode="stretch_both", margin=0
        )
        self._drawing = LatestJob(visitor.jobs, "check.causes", "Drawing pictures")
        self._samples_title, self._data_title = Label("", "heading"), Label("", "heading")
        self._made_by = card("Made by", self._causes, height=180)
        self.view = column(
            self._sentence,
            self._companions,
            row(card(self._samples_title, self._samples.gallery), card(self._data_title, self._data.gallery)),
            self._made_by,
        )

    def open(self, subject: Subject, report: CheckReport) -> None:
        self._subject, self._report = subject, report

    def clear(self) -> None:
        self._drawing.drop()
        self._sentence.text, self._samples_title.text, self._data_title.text = "", "Samples", "Data"
        self._samples.clear("")
        self._data.clear("")
        self._made_by.visible = self._companions.pane.visible = False

    def show(self, difference: Difference | None) -> None:
        """Without a difference, it shows all the samples and all the data."""
        self.clear()
        model, data, samples = self._subject.model, self._subject.data, self._report.samples
        draw = partial(
            marked_graphs, model, self._report.check.scope, difference.motif if difference else None
        )
        holders = difference.samples if difference else range(len(samples))
        graphs = difference.graphs if difference else range(len(data))
        self._samples.gallery.empty_text = "No sample has it."
        self._data.gallery.empty_text = "No graph of the data has it."
        self._samples.show(samples, holders, partial(_titled, samples, holders), draw)
        self._data.show(data, graphs, partial(_titled, data, graphs), draw)
        if difference is None:
            return
        self._sentence.text = str(difference)[0].upper() + str(difference)[1:] + "."
        self._companions.text = f"With it: {'; '.join(map(str, difference.companions[:2]))}."
        self._companions.pane.visible = bool(difference.companions)
        if difference.unit == "mean":
            side = "above" if difference.model > difference.data else "below"
            self._samples_title.text = f"{plural(len(holders), 'sample')} {side} the data’s mean"
        else:
            self._samples_title.text = f"In {plural(len(holders), 'sample')}"
            self._data_title.text = f"In {plural(len(graphs), 'graph')} of the data"
        self._made_by.visible = True
        self._causes.empty_text = "Nothing in the model made it, in any of the samples."
        self._show_causes(difference.causes, [""] * len(difference.causes))
        if difference.causes:
            task = partial(cause_pictures, model, difference.causes)
            self._drawing.ask(task, partial(self._show_causes, difference.causes))

    def _show_causes(self, causes: Sequence[Cause], pictures: Sequence[str]) -> None:
        self._causes.show(len(causes), lambda place: self._cause_card(causes[place], pictures[place]))

    def _cause_card(self, cause: Cause, picture: str) -> Card:
        grammar = self._subject.model
        if cause.rule is None or not isinstance(grammar, Grammar):
            return Card(picture, cause.name, note=cause.evidence, tooltip=f"{cause.name} {cause.evidence}")
        return Card(
            picture,
            cause.name,
            colour=rule_colour(cause.rule),
            detail=f"chiefly rule {cause.rule + 1}"
            if cause.nonterminal
            else f"weight {format_probability(grammar.weights[cause.rule])}",
            note=cause.evidence,
            tooltip=rule_to_text(grammar.rules[cause.rule]),
        )

    def _replay(self, index: int) -> None:
        if version := self._subject.version:
            rules, seed = self._report.derivations[index]
            self._visitor.open(
                "derive", rules=rules, seed=seed, grammar=self._visitor.store.source(version).id
            )

    def _explain(self, index: int) -> None:
        self._subject.explain(self._visitor, index)


def _titled(graphs: Dataset, indices: Sequence[int], place: int) -> Card:
    return Card("", graphs.title(indices[place]))
