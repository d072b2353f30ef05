"""The rules of a run: a thumbnail, a bar and a weight that can be edited and frozen."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import param

from core.drawing.palette import text_colour
from core.errors import InputError
from core.grammar.rules import Grammar
from workbench.component import BrowserComponent
from workbench.resources import asset
from workbench.widgets.rule_pictures import rule_card

PAGE_RULES = 60


class RuleList(BrowserComponent):
    """Only one page of rules is drawn and sent, and pictures are sent apart from the changing figures."""

    sheet = param.Dict({}, doc="The listed rules' pictures, the page, and the nonterminals to filter by.")
    figures = param.List([], doc="For each listed rule, what `wording.rule_figures` gives.")
    lit = param.Integer(-1)
    listed = param.List([], doc="The indices of the rules on the visible page.")

    _script = "learn/rules.js"
    _stylesheets: ClassVar[list[str]] = [asset("widgets/base.css", "canvas/shared.css", "learn/rules.css")]

    def __init__(
        self,
        *,
        on_weight: Callable[[int, float], None],
        on_freeze: Callable[[int], None],
        on_hover: Callable[[str], None],
    ) -> None:
        super().__init__(sizing_mode="stretch_both", margin=0)
        self._on_weight, self._on_freeze, self._on_hover = on_weight, on_freeze, on_hover
        self._grammar: Grammar | None = None
        self._only, self._page = "", 0

    def show(self, grammar: Grammar | None) -> None:
        if grammar is None or self._only not in grammar.alternatives:
            self._only = ""
        self._grammar = grammar
        self._arrange()

    def reveal(self, key: str) -> None:
        self.lit = int(key) if key else -1

    def _arrange(self) -> None:
        if (grammar := self._grammar) is None:
            self.param.update(sheet={}, figures=[], listed=[])
            return
        matching: Sequence[int] = (
            grammar.alternatives[self._only] if self._only else range(len(grammar.rules))
        )
        self._page = max(0, min(self._page, (len(matching) - 1) // PAGE_RULES))
        first = self._page * PAGE_RULES
        listed = list(matching[first : first + PAGE_RULES])
        cards = [rule_card(grammar, index) for index in listed]
        rules = [
            {
                "rule": index,
                "svg": c.svg,
                "colour": c.colour,
                "ink": text_colour(c.colour),
                "title": c.tooltip,
            }
            for index, c in zip(listed, cards, strict=True)
        ]
        names = [name for name, own in grammar.alternatives.items() if own]
        sheet = {"rules": rules, "first": first, "total": len(matching), "names": names, "only": self._only}
        self.param.update(sheet=sheet, listed=listed)

    def handle(self, message: dict[str, Any]) -> None:
        rule = message.get("rule", -1)
        if "hover" in message:
            self._on_hover(str(message["hover"]))
        elif "turn" in message:
            self._page += int(message["turn"])
            self._arrange()
        elif "only" in message:
            self._only, self._page = str(message["only"]), 0
            self.show(self._grammar)
        elif rule in self.listed and "weight" in message:
            try:
                self._on_weight(rule, _number(message["weight"]))
            except InputError:
                self._send_msg({"refused": rule})
                raise
        elif rule in self.listed:
            self._on_freeze(rule)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f'"{text[:40]}" is not a weight. Type a number from 0 to 1, such as 0.25') from None
