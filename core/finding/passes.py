"""Shares the budget among the searches: the main one, those that grow its best matches, and the fallback's.

The fallback of an induced grammar derives nearly any subgraph, so it would leave no work for the other rules.
It is searched last, with a share of its own.
"""

from __future__ import annotations

import math

from core.finding.network import Network
from core.finding.plans import Planner
from core.finding.search import Parts, SubgraphMatch, SubgraphSearch
from core.finding.selection import bounded, without_shared_edges
from core.grammar.induction.presenting import is_fallback
from core.grammar.rules import Grammar
from core.progress import Progress

_GROWTH_ROUNDS, _GROWTH_SHARE = 3, 0.08
"""If the main search does not end in time, each round of growing may take this share of its budget."""
_FALLBACK_SHARE = 0.25


class SearchPasses:
    """``sought`` starts with the nonterminal to search for.

    ``run`` fills ``matches`` and ``work``, and says whether the searches came to their ends: ``main_ended``
    and ``fallback_ended``.
    """

    def __init__(self, network: Network, sought: Grammar, budget: int, progress: Progress) -> None:
        self._network, self._sought, self._budget, self._progress = network, sought, budget, progress
        self._found: dict[Parts, SubgraphMatch] = {}
        self.work = 0
        self.main_ended = self.fallback_ended = True

    @property
    def matches(self) -> list[SubgraphMatch]:
        return list(self._found.values())

    def run(self, top: int | None) -> None:
        """If the main search is cut short, its ``top`` best matches are grown."""
        fallback = {index for index, rule in enumerate(self._network.grammar.rules) if is_fallback(rule)}
        main, allowed = self._search(fallback), self._budget * (1 - _FALLBACK_SHARE * bool(fallback))
        if not self._spend(main, allowed * (1 - _GROWTH_ROUNDS * _GROWTH_SHARE)):
            grown: set[SubgraphMatch] = set()
            for _ in range(_GROWTH_ROUNDS):
                best = without_shared_edges(
                    match for _, match in bounded(self._network, self._sought, self.matches)
                )
                if not (fresh := [match for match in best[:top] if match not in grown]):
                    break
                grown.update(fresh)
                self._spend(main.growing(fresh), allowed * _GROWTH_SHARE)
            self.main_ended = self._spend(main, allowed - self.work)
        if fallback:
            self._fall_back()

    def _fall_back(self) -> None:
        known = dict(self._found)
        self.fallback_ended = self._spend(self._search(set()), self._budget * _FALLBACK_SHARE)
        if not self.fallback_ended:  # What it happened to reach is noise, unless it stands out.
            further = [match for match in self.matches if match.parts not in known]
            ordered = bounded(self._network, self._sought, further)
            self._found = known | {match.parts: match for bound, match in ordered if bound > 0}

    def _search(self, left_out: set[int]) -> SubgraphSearch:
        network, sizes = self._network, self._sought.sizes
        planner = Planner(network.grammar, self._sought.start, network.usable, left_out)
        return SubgraphSearch(network, planner, max(sizes.listed) if sizes and not sizes.any else math.inf)

    def _spend(self, search: SubgraphSearch, allowed: float) -> bool:
        before, total = self.work - search.work, max(self._budget, 1)
        ended = search.run(
            search.work + int(allowed), lambda done: self._progress(min(before + done, total), total)
        )
        self.work = before + search.work
        for match in search.matches:
            self._found.setdefault(match.parts, match)
        return ended
