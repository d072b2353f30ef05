"""One graph under two classes, components or models, side by side."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from core.numbers import format_number
from workbench.canvas import Picture
from workbench.jobs.latest import LatestJob
from workbench.pages.debug.sides import Offer
from workbench.state.visitor import Visitor
from workbench.tasks.mixture_debugging import Account, Side
from workbench.widgets.controls import button, download, select
from workbench.widgets.layout import Label, card, column, row, toolbar
from workbench.widgets.menu import Menu
from workbench.widgets.table import Column, Table

_KEY = "Numbers add to log P, and redder costs more. Dashed parts were expected, but are not in the graph."
_TOTAL, _ERROR, _BOUND = "log P, in all", "its standard error", "certainly at least"


class _Panel:
    def __init__(self, label: str, chosen: Callable[[Any], None], inspect: Callable[[], None]) -> None:
        self.menu = Menu(select(label, [], sizing_mode="stretch_width", min_width=100), chosen)
        self.inspect = button("Correspondences", inspect, variant="text")
        self.picture = Picture(link_group="debug", sizing_mode="stretch_both", margin=0, max_scale=1.4)
        self.caption = Label(styles={"text-align": "center"})
        self.view = column(
            toolbar(self.menu.widget, self.inspect), self.picture, self.caption, styles={"gap": "2px"}
        )

    def show(self, account: Account) -> None:
        self.picture.param.update(svg=account.svg, empty_text=account.worst.capitalize())
        self.caption.text = "" if account.total is None else account.worst


class CostPanel:
    """``inspect`` gets the account whose correspondences the user wants to see."""

    def __init__(self, visitor: Visitor, inspect: Callable[[Account], None], finder: Any) -> None:
        self._job = LatestJob(
            visitor.jobs, "debug.explain", "Explaining the graph", lambda error: self.clear(error.sentence)
        )
        self._inspect = inspect
        self.accounts: list[Account] = []
        self.heading, self.verdict = Label("", "heading"), Label()
        self._key = Label(_KEY, "muted", styles={"text-align": "center"}).pane
        self.panels = [
            _Panel(label, lambda _: self._request(), partial(self._open, at))
            for at, label in enumerate(("Left", "Right"))
        ]
        self.table = Table("Terms of log P, side by side", sizing_mode="stretch_width", height=172)
        save = download("CSV", lambda: ("terms.csv", self.table.csv()), description="Save this table")
        pictures = row(*(panel.view for panel in self.panels), styles={"padding-top": "8px", "gap": "20px"})
        self.view = card(
            self.heading,
            self.verdict,
            pictures,
            self._key,
            self.table,
            actions=(finder, save),
            grow=1.3,
            styles={"padding-top": "9px"},
        )

    def show(self, heading: str, explain: Callable[[list[Side]], list[Account]], offer: Offer) -> None:
        """``explain`` is the task that accounts for the graph under some of the offer's sides."""
        self.heading.text, self._explain, self._offer = heading, explain, offer
        for panel, at in zip(self.panels, offer.pair, strict=True):
            panel.menu.offer({side.title: at for at, side in enumerate(offer.sides)}, at)
        self.panels[1].view.visible = len(offer.sides) > 1
        self._request()

    def clear(self, why: str) -> None:
        self.accounts, self.heading.text, self.verdict.text = [], "", why
        for panel in self.panels:
            panel.view.visible = False
        self._key.visible = False
        self.table.show([])

    def _request(self) -> None:
        panels = self.panels[: len(self._offer.sides)]
        self._job.ask(
            partial(self._explain, [self._offer.sides[panel.menu.value] for panel in panels]),
            self._show,
        )

    def _open(self, at: int) -> None:
        if at < len(self.accounts):
            self._inspect(self.accounts[at])

    def _show(self, accounts: list[Account]) -> None:
        self.accounts = accounts
        for panel, account in zip(self.panels, accounts, strict=False):
            panel.view.visible = True
            panel.inspect.disabled = panel.menu.value >= self._offer.foreign
            panel.show(account)
        self.verdict.text, self._key.visible = _verdict(accounts), True
        self.table.show(_columns(accounts))


def _verdict(accounts: Sequence[Account]) -> str:
    possible = [account for account in accounts if account.total is not None]
    if len(possible) < 2 or possible[0].title == possible[1].title:
        return ""
    loser, winner = sorted(possible, key=lambda account: account.total or 0)
    gaps = {name: value - loser.subtotals[name] for name, value in winner.subtotals.items()}
    widest = max(gaps, key=gaps.__getitem__)
    lead, gain = format_number(sum(gaps.values())), format_number(gaps[widest])
    verdict = f"“{winner.title}” fits better by {lead} nats, and gains most on {widest} ({gain})."
    if (error := math.hypot(winner.error or 0, loser.error or 0)) > sum(gaps.values()) / 3:
        verdict += f" That lead is in doubt: its standard error is {format_number(error)}."
    if winner.prior < 0.99 * loser.prior:
        verdict += f" Its prior is lower, though: {winner.prior:.2g} against {loser.prior:.2g}."
    return verdict


def _columns(accounts: Sequence[Account]) -> list[Column]:
    sheets = [
        {_TOTAL: account.total, _ERROR: account.error, _BOUND: account.at_least} | account.subtotals
        for account in accounts
    ]
    names = list(dict.fromkeys(name for sheet in sheets for name in sheet))
    names = names[:1] + [
        name for name in names[1:] if any(abs(sheet.get(name) or 0) > 1e-9 for sheet in sheets)
    ]
    if len(sheets) == 2:  # The terms that decide come first, since the table scrolls.
        gap = {name: abs((sheets[0].get(name) or 0) - (sheets[1].get(name) or 0)) for name in names}
        names.sort(
            key=lambda name: (name not in (_TOTAL, _ERROR), name == _ERROR, name == _BOUND, -gap[name])
        )
    values = [[sheet.get(name) for name in names] for sheet in sheets]
    columns = [
        Column(account.title, own, format_number, True) for account, own in zip(accounts, values, strict=True)
    ]
    if len(values) == 2:
        gaps = [None if a is None or b is None else a - b for a, b in zip(*values, strict=True)]
        gaps = [None if name in (_ERROR, _BOUND) else gap for name, gap in zip(names, gaps, strict=True)]
        columns.append(Column("left − right", gaps, format_number, True))
    return [Column("Term", names), *columns]
