"""The page's cards, and what they show. The page decides when."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.grammar.forest.occurrences import Occurrence
from core.numbers import format_log_probability, format_number, format_probability, plural
from workbench.canvas import Picture
from workbench.canvas.base import SNUG
from workbench.pages.parse.components import FILLING, Formula, WeightSliders
from workbench.pages.parse.panels import DerivationList, OccurrenceList, OriginMap, Reasons
from workbench.tasks.parse.diagnosis import Diagnosis
from workbench.tasks.parse.opening import GraphPreview
from workbench.tasks.parse.pictures import MOST_RULES
from workbench.tasks.parse.screen import Screen
from workbench.widgets.controls import button, choice
from workbench.widgets.layout import Label, card, column, row
from workbench.widgets.rule_pictures import times

HARDER = 4
_TABS = {
    "Derivations": "derivations",
    "Inside, outside": "inside",
    "Which rule?": "origins",
    "Recurring": "recurring",
}
_LEGENDS = {
    "derivations": "Each edge has the colour of the rule that made it in this derivation.",
    "inside": "Orange is inside the chosen nonterminal and blue is outside. They meet at the numbered nodes.",
    "origins": "Each edge has the colour of the rule that most probably made it.",
}


@dataclass(frozen=True)
class Actions:
    """What the visitor can ask for."""

    choose_occurrence: Callable[[Occurrence], None]
    choose_rank: Callable[[int], None]
    list_more: Callable[[], None]
    replay: Callable[[], None]
    move_weight: Callable[..., None]
    reset_weights: Callable[[], None]
    adopt_weights: Callable[[], None]
    try_harder: Callable[[], None]


class ParseView:
    def __init__(self, actions: Actions, recurring: Any) -> None:
        self.screen: Screen | None = None
        self._diagnosis: Diagnosis | None = None
        self._canvas: Any | None = None
        self._actions, self._recurring = actions, recurring
        self.sliders = WeightSliders(actions.move_weight)
        self.rules_note = Label("", "muted")
        self.reset = button(
            "Reset", actions.reset_weights, variant="text", description="Back to the grammar’s"
        )
        self.adopt = button(
            "Adopt", actions.adopt_weights, variant="text", description="Write them into the grammar"
        )
        self.title, self.result, self.legend = (
            Label("", "heading", align="center"),
            Label("", "figure"),
            Label("", "muted"),
        )
        self.log = Label("", "muted", **SNUG)
        self.graph, self.tree = Picture(**FILLING), Picture(max_scale=1.3, **FILLING)
        for picture in self.graph, self.tree:
            picture.on_click(self._click)
        self.tree_title, self.tree_hint = Label("", "heading"), Label("", "muted")
        self.below = choice({"Tree": False, "Occurrences": True}, value=False)
        self.replay = button(
            "Replay", actions.replay, primary=True, description="Watch it on the Derive page"
        )
        self.tabs = choice(_TABS, sizing_mode="stretch_width")
        self.derivations = DerivationList(
            actions.choose_rank,
            actions.list_more,
            self._harder(),
            button("Why?", lambda: setattr(self.tabs, "value", "inside"), variant="text"),
        )
        self.occurrences = OccurrenceList(actions.choose_occurrence)
        self.formula = Formula(lambda occurrence: self._click(occurrence))
        self.origins, self.reasons = OriginMap(), Reasons()
        self._side, self._lower = (
            column(styles={"padding-top": "4px"}),
            column(self.tree, self.tree_hint.pane, styles={"gap": "0"}),
        )
        self._graph_card = card(self.result, self.graph, self.legend, actions=(self.log,), grow=1.2)
        self._tree_card = card(self.tree_title, self._lower, actions=(self.below, self.replay))
        self._middle = column(self._graph_card, self._tree_card)
        rules = card("Weights", self.sliders, self.rules_note, actions=(self.reset, self.adopt), width=250)
        width = {"width": "calc(300px + 170px * var(--gw-scale, 1))", "flex": "none"}
        untitled = Label("", "heading", width=0, visible=False)
        side = card(untitled, self._side, actions=(self.tabs,), sizing_mode="stretch_height", styles=width)
        self.layout = row(rules, self._middle, side)

    def _harder(self) -> Any:
        return button(f"Try {HARDER} times harder", self._actions.try_harder)

    def _click(self, key: str) -> None:
        if self.screen and key in self.screen.clickable:
            self._actions.choose_occurrence(self.screen.clickable[key])

    def put_canvas(self, canvas: Any | None) -> None:
        """While a graph is being drawn, the canvas has the top and the graph moves down."""
        self._canvas = canvas
        self._arrange()

    def _arrange(self) -> None:
        below = [self._tree_card] if self.tree.svg else []
        _fill(
            self._middle, *([self._canvas, self._graph_card] if self._canvas else [self._graph_card, *below])
        )

    def show_graph(self, name: str, seen: GraphPreview) -> None:
        """What is on show about the last graph stays for a moment, but can no longer be clicked."""
        self.title.text, self.graph.svg = name + seen.caption, seen.svg
        if self.screen:
            self.screen.clickable = {}

    def show_rules(self, rows: list[dict[str, Any]], total: int) -> None:
        self.sliders.rules = rows
        why = " that no derivation here uses" if len(rows) < MOST_RULES else ""
        hidden = total - len(rows) if rows else 0
        self.rules_note.text = f"Not shown: {plural(hidden, 'rule')}{why}." if hidden else ""

    def show_weights(self, weights: tuple[float, ...], *, moved: bool) -> None:
        uses = self.screen.uses if self.screen and self.screen.derivations else None
        self.sliders.values = {
            str(index): {
                "weight": weights[index],
                "text": format_probability(weights[index], 2 if weights[index] < 0.01 else 3),
                "uses": f"expected {times(uses[index])} here" if uses else "",
            }
            for index in (rule["index"] for rule in self.sliders.rules)
        }
        self.reset.disabled = self.adopt.disabled = not moved

    def show_side(self) -> None:
        panels = {"derivations": self.derivations.view, "inside": self.formula, "origins": self.origins.view}
        tab, screen = self.tabs.value, self.screen
        if tab == "recurring":
            _fill(self._side, self._recurring)
        elif screen and screen.derivations and (tab == "derivations" or screen.log_total is not None):
            _fill(self._side, panels[tab])
        else:
            _fill(self._side, self.reasons.view)

    def show(self, screen: Screen) -> None:
        if not screen.derivations and screen.log_total is None and self._diagnosis:
            self.show_diagnosis(self._diagnosis)
            return
        if not screen.derivations:
            self.show_nothing(
                "P(graph) = 0", "Why not?", "Every derivation of this graph uses a rule whose weight is 0."
            )
            self.screen, self.graph.svg = screen, screen.svg
            return
        self.screen, tab = screen, screen.choices.tab
        score, bounded = screen.score, screen.log_total is None
        self.graph.svg = screen.svg
        self.legend.text = f"{screen.factors} {_LEGENDS.get(tab, _LEGENDS['derivations'])}".strip()
        if (total := score.log_probability) is not None:
            self.result.text = f"P(graph) = {format_log_probability(total)}, from {screen.count}"
            self.log.text = f"log P = {format_number(total, 3)}"
        elif score.at_least is not None:
            self.result.text = f"P(graph) is at least {format_log_probability(score.at_least)}"
            self.log.text = f"log P ≥ {format_number(score.at_least, 3)}"
        else:
            self.result.text, self.log.text = "P(graph) = 0", ""
            self.legend.text = f"The rules can make this graph, but {score.reason}."
        if bounded and self._diagnosis and tab in ("inside", "origins"):
            self.graph.svg, self.legend.text = self._diagnosis.svg, self._diagnosis.legend
        chance = format_log_probability(screen.derivations[screen.rank].log_probability)
        self.tree_title.text = f"Derivation {screen.rank + 1}: {chance}"
        self.tree.svg, self.tree_hint.text = (
            screen.tree,
            "" if bounded else "Click a nonterminal to see its inside and its outside.",
        )
        self.below.visible, self.replay.visible = not bounded, True
        self._arrange()
        self.derivations.show(screen)
        if tab == "inside" and not bounded:
            self.formula.sheet = screen.formula
        elif tab == "origins":
            self.origins.show(screen.origins)
        if screen.choices.list_occurrences and not bounded:
            self.occurrences.show(screen)
            _fill(self._lower, self.occurrences.view)
        else:
            _fill(self._lower, self.tree, self.tree_hint.pane)
        self.show_side()

    def show_nothing(self, result: str, heading: str, text: str, *actions: Any) -> None:
        self._clear(result)
        self.tree.svg = ""
        self._arrange()
        self.reasons.say(heading, text, *actions)

    def show_diagnosis(self, diagnosis: Diagnosis) -> None:
        self._diagnosis = diagnosis
        if diagnosis.too_hard:
            self._clear("P(graph) is unknown: too hard")
        else:
            self._clear("P(graph) = 0: no derivation gives it")
            self.tree_title.text = "What is left, with a box in place of each piece"
        self.graph.svg, self.legend.text, self.tree.svg = diagnosis.svg, diagnosis.legend, diagnosis.folded
        self._arrange()
        self.reasons.show(diagnosis, *([self._harder()] if diagnosis.too_hard else []))

    def _clear(self, result: str) -> None:
        self.screen = None
        self.result.text = result
        self.log.text = self.legend.text = self.tree_hint.text = ""
        self.below.visible = self.replay.visible = False
        _fill(self._lower, self.tree, self.tree_hint.pane)
        self.show_side()


def _fill(box: Any, *objects: Any) -> None:
    if box.objects != list(objects):
        box.objects = list(objects)
