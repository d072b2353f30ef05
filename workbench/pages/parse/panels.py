"""The page's lists: derivations, occurrences, the makers of edges, and the reasons for having none."""

import math
from collections.abc import Callable
from typing import Any

from core.grammar.forest.occurrences import Occurrence
from core.numbers import format_log_probability, format_probability
from workbench.canvas import Card, Gallery
from workbench.pages.parse.components import FILLING, LINKS
from workbench.tasks.parse.diagnosis import Diagnosis
from workbench.tasks.parse.pictures import edge_key, made_by_key, rule_key
from workbench.tasks.parse.screen import OccurrenceRow, Origins, Screen
from workbench.widgets.controls import button, download
from workbench.widgets.heatmap import Axis, Heatmap, Matrix
from workbench.widgets.layout import Label, column, toolbar
from workbench.widgets.table import Column, Table

MOST_LISTED = 1_000
_SHOWN_RULES = 40
_ABOUT = (
    "A derivation is a tree of rules, and its probability is the product of their weights. "
    "Together they add up to P(graph). Those that differ only by a symmetry of the graph are one."
)
_ABOUT_SOME = (
    "Finding every derivation needs more than the work budget. These are the best of those that were found, "
    "which add up to the lower bound. There may be better ones."
)
_NO_DOUBT = "Each edge here has one possible rule. In the “Shortcuts” example, rules compete for edges."


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else format_probability(share, 2)


def _briefly(rules: str) -> str:
    first = rules.split(" ", _SHOWN_RULES)
    return "\N{EN SPACE}".join(first[:_SHOWN_RULES]) + " …" * (len(first) > _SHOWN_RULES)


class DerivationList:
    def __init__(self, choose: Callable[[int], None], more: Callable[[], None], *when_bounded: Any) -> None:
        self.table = Table("Derivations", on_pick=choose)
        self.summary = Label("", "muted", align="center")
        self.more = button("List more", more)
        save = download("CSV", lambda: ("derivations.csv", self.csv()), description="Save this list")
        self.about, self.remedies = Label(_ABOUT, "muted"), toolbar(*when_bounded)
        self.view = column(self.about, self.remedies, self.table, toolbar(self.summary, self.more, save))

    def csv(self) -> str:
        return self.table.csv().replace("probability", "log probability", 1)

    def show(self, screen: Screen) -> None:
        values = [found.log_probability for found in screen.derivations]
        bounded = screen.log_total is None
        shares = [math.exp(value - (screen.log_total or screen.score.at_least or 0)) for value in values]
        whole = "the bound" if bounded else "the rules’ total" if screen.factors else "P(graph)"
        self.about.text = _ABOUT_SOME if bounded else _ABOUT.replace("P(graph)", whole)
        self.remedies.visible = bounded
        rules = [" ".join(str(rule + 1) for rule in found.rules) for found in screen.derivations]
        self.table.show(
            [
                Column("rank", range(1, len(values) + 1), numeric=True),
                Column("probability", values, format_log_probability, numeric=True),
                Column("share", shares, _percent, True, f"Its part of {whole}"),
                Column("rules", rules, _briefly, help="In pre-order: each parent, then its children"),
            ]
        )
        self.table.selected = screen.rank
        rest = f"The {len(values):,} best make up {_percent(math.fsum(shares))} of {whole}."
        self.summary.text = rest if screen.has_more else f"These add up to {whole}."
        self.more.disabled = not screen.has_more or len(values) >= MOST_LISTED


class OccurrenceList:
    def __init__(self, choose: Callable[[Occurrence], None]) -> None:
        self._rows: list[OccurrenceRow] = []
        self.table = Table("Occurrences", on_pick=lambda row: choose(self._rows[row].occurrence))
        self.note = Label("", "muted")
        self.view = column(self.table, self.note, styles={"gap": "0"})

    def show(self, screen: Screen) -> None:
        rows = self._rows = screen.occurrences
        self.table.show(
            [
                Column(
                    "nonterminal", [row.where for row in rows], help="With the nodes that it is attached to"
                ),
                Column("derives", [row.content for row in rows]),
                Column("α outside", [row.log_outside for row in rows], format_log_probability, True),
                Column("β inside", [row.log_inside for row in rows], format_log_probability, True),
                Column(
                    "posterior", [row.posterior for row in rows], format_probability, True, "α × β / P(graph)"
                ),
            ]
        )
        self.table.selected = next(
            (at for at, row in enumerate(rows) if row.occurrence == screen.occurrence), -1
        )
        some = "There are too many to list them all. Click a box in the tree for any other."
        self.note.text = "" if screen.all_occurrences else some


class OriginMap:
    def __init__(self) -> None:
        self.heatmap = Heatmap("The chance that each rule made each edge", link_group=LINKS)
        about = (
            "The chance that each rule made each edge and node label, over all derivations. "
            "A row adds up to 1. Point at a cell to light its edge and its rule."
        )
        self.note = Label("", "muted")
        self.view = column(
            toolbar(Label(about, "muted"), self.heatmap.csv_button("edge_rules.csv")), self.heatmap, self.note
        )

    def show(self, origins: Origins | None) -> None:
        certain = origins and origins.edges and (origins.chances.max(axis=1) > 1 - 1e-9).all()
        self.note.text = _NO_DOUBT if certain else ""
        if origins is None or not origins.edges:
            self.heatmap.empty_text = "This graph has " + (
                "no edges." if origins else "too many occurrences to trace."
            )
            self.heatmap.show(None)
            return
        edges = Axis("edge or label", origins.edges, [edge_key(edge) for edge in range(len(origins.edges))])
        rules = Axis(
            "rule",
            [str(rule + 1) for rule in origins.rules],
            [(rule_key(rule), made_by_key(rule)) for rule in origins.rules],
        )
        self.heatmap.show(Matrix(origins.chances, edges, rules, "chance"))


class Reasons:
    """Why there is no probability to show, and what can be done about it."""

    def __init__(self) -> None:
        self.heading, self.text = Label("", "figure"), Label()
        self.actions = toolbar()
        self.parts = Gallery(label="Parts of the graph", card_width=135, card_height=70, **FILLING)
        self.view = column(self.heading, self.text, self.actions, self.parts)

    def say(self, heading: str, text: str, *actions: Any) -> None:
        self.heading.text, self.text.text, self.actions.objects = heading, text, list(actions)
        self.parts.show(0, lambda _: Card(""))

    def show(self, diagnosis: Diagnosis, *actions: Any) -> None:
        self.say(
            "Why is it too hard?" if diagnosis.too_hard else "Why not?",
            "\n\n".join(diagnosis.sentences),
            *actions,
        )
        self.parts.show(len(diagnosis.parts), lambda index: Card(**diagnosis.parts[index]))
