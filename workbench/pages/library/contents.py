"""An item's content: a run's curves over another's, a grammar's rules beside another's, or some pictures."""

from dataclasses import replace
from functools import partial
from typing import Any

from core.drawing import rule_colour
from core.grammar.comparison import GrammarComparison, RulePair, compare_grammars
from core.grammar.rules import Grammar
from core.numbers import format_probability
from workbench.canvas import Card, Gallery
from workbench.jobs.latest import LatestJob
from workbench.library.measures import ACCURACY, measures
from workbench.library.provenance import earlier_edits
from workbench.pages.base import Page
from workbench.state.items import Item
from workbench.state.pages import LibraryState
from workbench.tasks.mixture_views import model_view
from workbench.tasks.sketches import thumbnails
from workbench.widgets.controls import select
from workbench.widgets.layout import Label, card, column, toolbar
from workbench.widgets.menu import Menu
from workbench.widgets.plot import TRAINING, VALIDATION, Curve, LivePlot
from workbench.widgets.rule_pictures import rule_card

_PICTURES, _MOST_LISTED = 9, 60
_ORDER = ["added", "removed", "reweighted", "same"]


class Contents:
    def __init__(self, page: Page[LibraryState]) -> None:
        self._page, self._library = page, page.store.library
        self._item: Item | None = None
        self._shown: Any = None
        self._job = LatestJob(page.jobs, "library.contents", "Opening the item")
        self.other = Menu(select("Compare with", [], sizing_mode="stretch_width"), self._compare)
        self.measure = Menu(select("Measure", [], width=250), lambda _: self._draw_curves())
        self.summary = Label(tone="muted")
        self.gallery = Gallery(label="Contents", page_size=12, sizing_mode="stretch_both", margin=0)
        self.plot = LivePlot("step", "")
        self.curves: list[Curve] = []
        self._save = self.plot.csv_button("runs.csv")
        self._menus = toolbar(
            self.other.widget, self.measure.widget, self._save, styles={"padding-top": "6px"}
        )
        self._body, self._title = column(self.gallery), Label("", "heading")
        self.view = card(self._title, self._menus, self.summary, self._body)

    def show(self, item: Item) -> None:
        self._item, library = item, self._library
        wanted, hidden = (
            self._page.state.other,
            earlier_edits(library) if not self._page.state.versions else set(),
        )
        parents = [source.id for source in item.origin.inputs.values()]
        others = [pair for pair in library.by_name(item.kind).items() if pair[1] != item.id]
        options = dict(
            [pair for pair in others if pair[1] not in hidden or pair[1] in parents][:_MOST_LISTED]
        )
        other = library.items.get(self.other.offer({"nothing": ""} | options, wanted))
        if (item, other) == self._shown:
            return
        self._shown, self._other = (item, other), other
        self._job.drop()
        self._menus.visible = item.kind in ("grammar", "run")
        self.measure.widget.visible = self._save.visible = item.kind == "run"
        self._body.objects = [self.plot if item.kind == "run" else self.gallery]
        self._title.text = {"grammar": "Rules", "graphs": "Graphs", "mixture": "Classes", "run": "Curves"}[
            item.kind
        ]
        self.summary.text = ""
        self._hang([])
        value = library.value(item.id)
        if item.kind == "run":
            self._draw_curves()
        elif item.kind == "grammar":
            self._list_rules(value.grammar, other and library.value(other.id).grammar, other is not None)
        elif item.kind == "graphs":
            first = range(min(len(value), _PICTURES))
            self._job.ask(
                partial(thumbnails, value.subset("", first)),
                lambda pictures: self._hang([Card(svg, value.title(at)) for at, svg in enumerate(pictures)]),
            )
        else:
            task = partial(model_view, value.parts, 0, 0)
            self._job.ask(
                task, lambda view: self._hang([Card(each.svg, each.title) for each in view.classes])
            )

    def _compare(self, key: str) -> None:
        self._page.change(other=key)
        if self._item:
            self.show(self._item)

    def _hang(self, cards: list[Card]) -> None:
        self.gallery.param.update(card_width=170, card_height=100)
        self.gallery.show(len(cards), cards.__getitem__)

    def _list_rules(self, grammar: Grammar | None, other: Any, comparing: bool) -> None:
        self.gallery.param.update(card_width=280, card_height=70)
        if grammar is None or (comparing and other is None):
            self.summary.text = (
                f"The text of {'the other' if grammar else 'this'} grammar has a mistake, or no rules."
            )
        elif other is None:
            self.gallery.show(len(grammar.rules), partial(rule_card, grammar))
        else:
            self._job.ask(
                partial(compare_grammars, grammar, other), partial(self._list_pairs, grammar, other)
            )

    def _list_pairs(self, grammar: Grammar, other: Grammar, comparison: GrammarComparison) -> None:
        pairs = sorted(comparison.rules, key=lambda pair: (_ORDER.index(pair.change), -_difference(pair)))
        self.summary.text = f"{comparison.summary} The first is the chosen grammar."
        self.gallery.show(len(pairs), lambda at: _pair_card(grammar, other, pairs[at]))

    def _draw_curves(self) -> None:
        runs = [item for item in (self._item, self._other) if item]
        found = [measures(item.origin, self._library.value(item.id).steps) for item in runs]
        names = sorted(
            {name: None for own in found for name in own}, key=lambda n: -sum(n in own for own in found)
        )
        name = self.measure.offer({name: name for name in names or ["none yet"]}, self.measure.value)
        lacking = [item.name for item, own in zip(runs, found, strict=True) if name not in own]
        self.summary.text = " ".join(f"“{each}” does not have this measure." for each in lacking)
        self.curves = [
            Curve(
                ", ".join(filter(None, [series.name, item.name * (not series.name or len(runs) > 1)])),
                series.ys,
                rule_colour(number) if series.name else (TRAINING, VALIDATION)[place],
                series.xs,
                dashed=place == 1,
                legend=place == 0 or number == 0,
            )
            for place, (item, own) in enumerate(zip(runs, found, strict=True))
            for number, series in enumerate(own.get(name, ()))
        ]
        self.plot.label("training graphs a class" if name == ACCURACY else "step", name)
        self.plot.show(self.curves)


def _difference(pair: RulePair) -> float:
    return abs((pair.first_weight or 0) - (pair.second_weight or 0))


def _pair_card(grammar: Grammar, other: Grammar, pair: RulePair) -> Card:
    card = rule_card(other, pair.second or 0) if pair.first is None else rule_card(grammar, pair.first)
    weights = (
        "none" if weight is None else format_probability(weight)
        for weight in (pair.first_weight, pair.second_weight)
    )
    note, tone = {
        "same": ("the same in both", "muted"),
        "reweighted": (f"reweighted; rule {(pair.second or 0) + 1} of the second", "warning"),
        "removed": ("only in the first", "danger"),
        "added": ("only in the second", "good"),
    }[pair.change]
    return replace(card, detail=" against ".join(weights), note=note, tone=tone, link="")
