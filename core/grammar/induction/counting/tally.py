"""Counts the rules that each level uses for the data.

A level counts every use of its rules. Its back-off counts only the first use of each (Kneser and Ney, 1995):
small rules are there for what is new, so they should learn from what was new, and not from what is common.
A thousand benzene rings and one pyridine count as 1,000 and 1 among whole blocks, but as 1 and 1 below.
"""

from __future__ import annotations

import random
from collections.abc import Iterable
from contextlib import suppress

from core.grammar.induction.counting.blocks import Blocks, Tree
from core.grammar.induction.counting.levels import LEVELS, calls_of, part_calls
from core.grammar.induction.counting.parts import TooWide
from core.grammar.induction.counting.right_sides import Call, Key, Symbol
from core.grammar.induction.counting.small_rules import unseen_rules


class Tally:
    """An *entry* is a direct rule of a symbol, and ``entries[symbol][key]`` is its number.

    By entry: its ``counts``, and the entries of the back-off that make the same (``spellings``). ``uses``
    lists the entries of each tree that was added.
    """

    def __init__(self, blocks: Blocks, seed: int) -> None:
        self.blocks, self._draw = blocks, random.Random(seed)
        self.entries: dict[Symbol, dict[Key, int]] = {}
        self.back_offs: dict[Symbol, Key] = {}
        self.counts: list[int] = []
        self.spellings: list[list[int]] = []
        self.uses: list[list[int]] = []

    def add(self, tree: Tree) -> None:
        self.uses.append(self._count(calls_of(tree)))
        for block in tree.blocks:
            for entry in self.blocks.views(block, self._draw):
                with suppress(TooWide):
                    self._count(part_calls(block, entry, self._draw))
                    if entry != block.entry:
                        self._count(part_calls(block, entry))

    def completed(self) -> dict[Symbol, dict[Key, int | None]]:
        """The entries, and with None the small rules that the data did not use."""
        found: dict[Symbol, dict[Key, int | None]] = {key: {**own} for key, own in self.entries.items()}
        for symbol, right in unseen_rules(self.blocks, self.entries):
            found.setdefault(symbol, {}).setdefault(right.key, None)
        return found

    def _count(self, calls: Iterable[Call]) -> list[int]:
        used, pending = [], list(calls)
        for symbol, _, subject, _ in pending:
            level = LEVELS[symbol[0]]
            right = level.direct(subject, *symbol[1:])
            entry = self.entries.setdefault(symbol, {}).setdefault(right.key, len(self.counts))
            if entry == len(self.counts):
                self.counts.append(0)
                self.spellings.append([])
                if level.back_off:
                    back_off = level.back_off(subject, *symbol[1:])
                    self.back_offs[symbol] = back_off.key
                    self.spellings[entry] = self._count(call for call in back_off.calls if call.counted)
            self.counts[entry] += 1
            used.append(entry)
            pending += [call for call in right.calls if call.counted]
        return used
