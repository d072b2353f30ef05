"""Derive: replace nonterminals one at a time, beside the derivation tree.

The store keeps ``derive.steps`` as ``[[slot, rule], ...]``, which are the steps of a ``Derivation``, and
``derive.position``, the number of them that are shown.
"""

from collections import Counter
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

from core.drawing import Positions
from core.formats.node_link import graph_to_record
from core.grammar.derivation import Derivation
from core.grammar.rules import Grammar
from core.numbers import format_log_probability, plural
from workbench.canvas import Card, Gallery, Picture
from workbench.jobs.latest import LatestJob
from workbench.pages.base import Page
from workbench.pages.derive.player import Player, steps_that_fit
from workbench.pages.derive.wording import describe, product
from workbench.tasks.derive import Frame, Placing, draw_frame
from workbench.widgets.controls import button
from workbench.widgets.layout import Label, card, column, row, toolbar
from workbench.widgets.rule_pictures import rule_card, times
from workbench.widgets.transport import Transport

NO_RULES = "There are no rules yet. Draw some on the Grammar page."
_MOST_DRAWN_AT_ONCE = 150
"""A derivation with more nodes, edges and nonterminals than this is drawn in a worker."""
_MOST_TALL_CARDS = 4


class DerivePage(Page):
    key, title, order = "derive", "Derive", 12
    summary = "Click a box, then a rule, to replace it. Point at the tree to see what each step made."

    def build(self) -> Any:
        linked: dict[str, Any] = {
            "link_group": f"derive{id(self)}",
            "sizing_mode": "stretch_both",
            "margin": 0,
        }
        self.player: Player | None = None
        self._positions: Positions = self.recall("positions", {})
        self._placing: Placing = "keep"
        self._asked: tuple[Derivation, int] | None = None
        self._listed: tuple[tuple[int, str], ...] | None = None
        self._drawer = LatestJob(self.jobs, "derive.draw", "Drawing", self.visitor.report)
        self._graph = Picture(empty_text=NO_RULES, max_scale=1.6, **linked)
        self._tree = Picture(max_scale=1.3, **linked)
        self._rules = Gallery(arrangement="column", label="Rules to apply", **linked)
        self._rules.on_click(lambda place: self._act("apply", (self._listed or ())[place][0]))
        for picture in (self._graph, self._tree):
            picture.on_click(lambda slot: self._act("choose", int(slot)))
        actions = {
            name: partial(self._act, name) for name in ("reset", "back", "step", "run", "pause", "seek")
        }
        self._transport = Transport(SimpleNamespace(**actions), run_label="Play")
        self._random = button("Random step", partial(self._act, "random_step"))
        self._finish = button("Finish", partial(self._act, "finish"))
        self._explain = button(
            "Explain", self._open_parse, variant="text", description="See every derivation of this graph"
        )
        tidy = button(
            "Tidy", partial(self._show, "plan"), variant="text", description="Lay the graph out afresh"
        )
        self._rules_title, self._graph_title, self._tree_title = (Label("", "heading") for _ in range(3))
        self._probability, self._product = Label("", "figure"), Label("", "muted")
        self.follow(self._take_grammar, "grammar")
        self._take_grammar()
        chance = card(
            "Probability of these steps",
            self._probability,
            self._product,
            sizing_mode="stretch_width",
            styles={"flex": "none"},
        )
        return column(
            toolbar(self._transport, self._random, self._finish),
            row(
                card(self._rules_title, self._rules, width=310),
                card(self._graph_title, self._graph, actions=(self._explain, tidy), grow=2.1),
                column(card(self._tree_title, self._tree), chance),
            ),
        )

    def receive(self, **request: Any) -> None:
        if self.player:
            self.player.load(Derivation.from_rules(self.player.whole.grammar, request["rules"]).steps, 0)
            self.player.run()

    def hide(self) -> None:
        super().hide()
        if self.player and self.player.playing:
            self.player.pause()

    def _act(self, action: str, *arguments: int) -> None:
        if self.player:
            getattr(self.player, action)(*arguments)

    def _take_grammar(self) -> None:
        if self.player:
            self.player.halt()
        grammar, self._listed, self._asked = self.store.grammar, None, None
        self.player = grammar and Player(self.visitor, grammar, self._show)
        if self.player is None:
            self._show_nothing()
            return
        stored, shape = self.recall("steps", []), self.recall("shape")
        steps = steps_that_fit(grammar, stored)
        if len(steps) < len(stored):
            self.visitor.notify(f"The rules have changed, so only {plural(len(steps), 'step')} still fit.")
        same = shape == _shape(Derivation(grammar, tuple(steps)))
        self.player.load(steps, self.recall("position", 0), "keep" if same else "plan")

    def _show_nothing(self) -> None:
        self._drawer.drop()
        self._graph.svg = self._tree.svg = self._probability.text = self._product.text = ""
        self._rules_title.text, self._graph_title.text, self._tree_title.text = (
            "Rules",
            "Graph",
            "Derivation tree",
        )
        self._rules.empty_text = ""
        self._rules.show(0, lambda _: Card(""))
        self._transport.param.update(
            count=0, position=0, running=False, can_step=False, can_run=False, status=""
        )
        self._random.disabled = self._finish.disabled = self._explain.disabled = True

    def _show(self, placing: Placing) -> None:
        if (player := self.player) is None:
            return
        stage, total = player.stage, len(player.whole.steps)
        self._draw(player, placing)
        self._graph.lit = [] if player.chosen is None else [f"open:{player.chosen}"]
        self._offer_rules(player)
        self._graph_title.text = describe(stage)
        self._probability.text = format_log_probability(stage.log_probability)
        self._product.text = product(stage)
        self._random.disabled = self._finish.disabled = stage.finished
        self._explain.disabled = not stage.finished
        status = f"step {player.position:,} of {total:,}" if total else "the start symbol"
        self._transport.param.update(
            count=total + 1,
            position=player.position,
            running=player.playing,
            can_step=not stage.finished,
            can_run=True,
            status=f"{status}, finished" if stage.finished else status,
        )
        if placing != "keep":
            self.keep("steps", [list(step) for step in player.whole.steps])
            self.keep("shape", _shape(player.whole))
        self.keep("position", player.position)

    def _draw(self, player: Player, placing: Placing) -> None:
        whole = player.whole
        if placing == "keep" and self._asked == (whole, player.position):
            return
        self._asked = whole, player.position
        if placing != "keep":  # If the previous change is not placed yet, there is nothing to extend.
            self._placing = placing if self._placing == "keep" else "plan"
        fresh = Derivation(whole.grammar, whole.steps)
        task = partial(draw_frame, fresh, player.position, self._positions, self._placing)
        if sum(_shape(whole)) <= _MOST_DRAWN_AT_ONCE:
            self._drawer.drop()
            self._show_frame(whole, task())
        else:
            self._drawer.ask(task, partial(self._show_frame, whole))

    def _show_frame(self, whole: Derivation, frame: Frame) -> None:
        if self.player and self.player.whole is whole:
            self._graph.svg, self._tree.svg = frame.graph, frame.tree
            self._tree_title.text = "Derivation tree" + ("" if frame.whole_tree else ", near this step")
            if frame.positions is not None:
                self._positions = frame.positions
                self.keep("positions", frame.positions)
            self._placing = "keep"

    def _offer_rules(self, player: Player) -> None:
        """The rules for the chosen box, or else those that the finished derivation has used."""
        grammar = player.stage.grammar
        if player.chosen is None:
            uses = Counter(rule for _, rule in player.stage.steps)
            self._rules_title.text = "Finished, with these rules"
            self._list_rules(grammar, tuple((rule, f"used {times(uses[rule])}") for rule in sorted(uses)))
            self._rules.selected = -1
            return
        name = player.stage.slots[player.chosen].nonterminal
        offered = grammar.alternatives[name]
        self._rules_title.text = f"Replace <{name}> by…"
        self._rules.empty_text = f"<{name}> has no rules. Add one on the Grammar page."
        self._list_rules(grammar, tuple((rule, "") for rule in offered))
        coming = None if player.at_end else player.whole.steps[player.position]
        if coming and coming.slot == player.chosen:
            self._rules.selected = offered.index(coming.rule)
        else:
            self._rules.selected = -1

    def _list_rules(self, grammar: Grammar, listed: tuple[tuple[int, str], ...]) -> None:
        """``listed`` has each rule's index and caption."""
        if listed != self._listed:
            self._listed = listed
            self._rules.card_height = 96 if len(listed) <= _MOST_TALL_CARDS else 60
            self._rules.show(
                len(listed), lambda at: replace(rule_card(grammar, listed[at][0]), caption=listed[at][1])
            )

    def _open_parse(self) -> None:
        assert self.player
        self.visitor.open("parse", graph=graph_to_record(self.player.stage.to_networkx()))


def _shape(derivation: Derivation) -> list[int]:
    """Enough to tell whether stored positions suit these steps."""
    graph = derivation.hypergraph
    return [graph.node_count, len(graph.edges), len(derivation.slots)]
