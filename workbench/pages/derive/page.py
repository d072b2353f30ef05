"""Derive: replace nonterminals one at a time, beside the derivation tree."""

import secrets
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

from core.drawing import Positions
from core.drawing.growth import size
from core.drawing.looks import current_style
from core.formats.node_link import graph_to_record
from core.grammar.derivation import Derivation
from core.grammar.rules import Grammar
from core.numbers import format_log_probability, plural
from workbench.canvas import Card, Gallery, Picture
from workbench.jobs.latest import LatestJob
from workbench.pages.base import USE_GRAMMAR, Page
from workbench.pages.derive.player import Player, steps_that_fit
from workbench.pages.derive.wording import describe, product
from workbench.state.items import GrammarVersion
from workbench.state.pages import DeriveState
from workbench.state.readings import carried_steps, current_derivation
from workbench.state.results import Inputs
from workbench.tasks.derive import DerivationFrame, Placing, draw_frame
from workbench.widgets.controls import button
from workbench.widgets.layout import Label, card, column, row, toolbar
from workbench.widgets.rule_pictures import rule_card, times
from workbench.widgets.transport import Transport

_MOST_DRAWN_AT_ONCE = 80
"""A derivation with more nodes, terminals and open boxes than this is drawn in a worker."""
_MOST_TALL_CARDS = 4


class DerivePage(Page[DeriveState]):
    State, title, group, order = DeriveState, "Derive", USE_GRAMMAR, 1
    summary = "Click a box, then a rule, to replace it. Point at the tree to see what each step made."

    def build(self) -> Any:
        linked: dict[str, Any] = {
            "link_group": f"derive{id(self)}",
            "sizing_mode": "stretch_both",
            "margin": 0,
        }
        self.player: Player | None = None
        self._positions: Positions = self.state.positions
        self._version: GrammarVersion = self.store.version
        self._placing: Placing = "keep"
        self._asked: tuple[Derivation, int] | None = None
        self._listed: tuple[tuple[int, str], ...] | None = None
        self._drawer = LatestJob(self.jobs, "derive.draw", "Drawing", frames=True)
        self._graph = Picture(max_scale=1.6, **linked)
        self._tree = Picture(max_scale=1.3, **linked)
        self._tree.param.watch(lambda _: self._light(), "hovered")
        self._rules = Gallery(arrangement="column", label="Rules to apply", **linked)
        self._rules.on_click(lambda place: self._act("apply", (self._listed or ())[place][0]))
        for picture in (self._graph, self._tree):
            picture.on_click(lambda slot: self._act("choose", int(slot)))
        actions = {name: partial(self._act, name) for name in ("back", "step", "run", "pause", "seek")}
        self._transport = Transport(SimpleNamespace(reset=self._reset, **actions), run_label="Play")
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
            self.stale_bar,
            row(
                card(self._rules_title, self._rules, width=310),
                card(self._graph_title, self._graph, actions=(self._explain, tidy), grow=2.1),
                column(card(self._tree_title, self._tree), chance),
            ),
        )

    def inputs(self) -> Inputs:
        return {"grammar": self.store.grammar_text}

    def remedies(self) -> dict[str, Callable[[], None]]:
        return {"Use the current grammar": self._carry_over}

    def receive(self, **request: Any) -> None:
        """``rules``, in pre-order, and ``seed`` are those of a derivation under the item ``grammar``."""
        self.change(seed=request.get("seed", 0))
        version = self.store.library.value(request["grammar"])
        steps = Derivation.from_rules(version.grammar, request["rules"]).steps
        self._load(version, steps, 0, pinned=version.text != self.store.grammar_text)
        self._act("run")

    def hide(self) -> None:
        super().hide()
        if self.player and self.player.playing:
            self.player.pause()

    def _act(self, action: str, *arguments: int) -> None:
        if self.player:
            getattr(self.player, action)(*arguments)

    def _take_grammar(self) -> None:
        """The steps follow their rules. If one has gone, the derivation stays as it was, and is marked."""
        state, store = self.state, self.store
        old, whole = store.found(state.grammar), current_derivation(store, whole=True)
        if (
            old
            and old.grammar
            and state.steps
            and (whole is None or (state.pinned and old.text != store.grammar_text))
        ):
            self._load(old, state.steps, state.position, pinned=state.pinned)
        else:
            self._load(store.version, whole.steps if whole else (), state.position)

    def _carry_over(self) -> None:
        grammar, state = self.store.require_grammar(), self.state
        steps = steps_that_fit(grammar, carried_steps(state.steps, self._version.grammar or grammar, grammar))
        if 0 < len(steps) < len(state.steps):
            self.visitor.notify(f"The rules have changed, so only {plural(len(steps), 'step')} still fit.")
        self._load(self.store.version, steps, state.position)

    def _reset(self) -> None:
        self.change(seed=secrets.randbits(31))
        self._load(self.store.version, (), 0)

    def _load(
        self, version: GrammarVersion, steps: Sequence[Sequence[int]], position: int, *, pinned: bool = False
    ) -> None:
        if self.player:
            self.player.halt()
        self._version, grammar, self._listed, self._asked = version, version.grammar, None, None
        self.player = Player(self.visitor, grammar, self.state.seed, self._show) if grammar else None
        if grammar is None or self.player is None:
            self._show_nothing()
            return
        why = f"This derivation is under “{version.name}”, and not the current grammar." * pinned
        self.result.show({"grammar": version.text}, why)
        self.change(pinned=pinned)
        fitting, state = tuple(steps_that_fit(grammar, steps)), self.state
        slots = [slot for slot, _ in fitting] == [slot for slot, _ in state.steps]
        same = slots and not (pinned or position == 0) and state.shape == _shape(Derivation(grammar, fitting))
        self.player.load(fitting, position, "keep" if same else "plan")

    def _show_nothing(self) -> None:
        self._drawer.drop()
        self.result.show(None)
        self._graph.empty_text = self.store.why_no_grammar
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
        self._light()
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
        if (steps := player.whole.steps) != self.state.steps or placing != "keep":
            self.change(steps=tuple((slot, rule) for slot, rule in steps), shape=_shape(player.whole))
        self.change(position=player.position, grammar=self.store.source(self._version).id if steps else "")

    def _light(self) -> None:
        """The chosen box and, in a large picture, all that the tree's box under the pointer has made."""
        if (player := self.player) is None:
            return
        lit = [] if player.chosen is None else [f"open:{player.chosen}"]
        kind, _, slot = self._tree.hovered.partition(":")
        if self._tree.report_hover and kind == "slot" and slot.isdecimal():
            applied, made = player.stage.applications, [int(slot)]
            for parent in made:
                made += applied[parent].children if parent in applied else ()
            lit += [f"slot:{key}" for key in made]
        self._graph.lit = lit

    def _draw(self, player: Player, placing: Placing) -> None:
        whole = player.whole
        if placing == "keep" and self._asked == (whole, player.position):
            return
        self._asked = whole, player.position
        if placing != "keep":  # If the previous change is not placed yet, there is nothing to extend.
            self._placing = placing if self._placing == "keep" else "plan"
        task = partial(draw_frame, replace(whole), player.position, self._positions, self._placing)
        if size(whole) <= _MOST_DRAWN_AT_ONCE:
            self._drawer.drop()
            self._show_frame(whole, task())
        else:
            self._drawer.ask(task, partial(self._show_frame, whole))

    def _show_frame(self, whole: Derivation, frame: DerivationFrame) -> None:
        if self.player and self.player.whole is whole:
            self._tree.param.update(animate=not frame.from_reel, report_hover=frame.from_reel)
            self._graph.svg, self._tree.svg = frame.graph, frame.tree
            self._tree_title.text = "Derivation tree" + ("" if frame.whole_tree else ", near this step")
            if frame.positions is not None:
                self._positions = frame.positions
                self.change(positions=frame.positions)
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
        graph = graph_to_record(self.player.stage.to_networkx())
        self.visitor.open("parse", graph=graph, grammar=self.store.source(self._version).id)


def _shape(derivation: Derivation) -> tuple[int, ...]:
    """Enough to tell whether stored positions suit these steps, and the sizes that the style gives nodes."""
    graph = derivation.hypergraph
    return graph.node_count, len(graph.edges), len(derivation.slots), zlib.crc32(current_style().encode())
