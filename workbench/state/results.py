"""A result is keyed by its inputs, and is out of date exactly when they differ from the current ones."""

from collections.abc import Callable
from typing import Any

import param

from workbench.state.dataset import Dataset

Inputs = dict[str, Any]
"""Values that can be compared, by the words for them: "grammar", "data", "settings" and so on."""


def fingerprint(dataset: Dataset | None) -> str | None:
    return None if dataset is None else dataset.fingerprint


class Result(param.Parameterized):
    """What a page shows was ``made_from`` these inputs: None if it shows nothing, {} if they are unknown."""

    mark = param.String("", doc="Says that the result is out of date, or is empty.")

    def __init__(self, current: Callable[[], Inputs]) -> None:
        super().__init__()
        self._current = current
        self.made_from: Inputs | None = None
        self._why = ""

    def show(self, made_from: Inputs | None, why: str = "") -> None:
        """``why`` words the mark, for a result that was made from other inputs on purpose."""
        self.made_from, self._why = made_from, why
        self.check()

    @property
    def changes(self) -> list[str]:
        if (then := self.made_from) is None:
            return []
        now = self._current()
        return [name for name in now if name not in then or not _same(then[name], now[name])]

    def check(self) -> None:
        if not (changes := self.changes):
            self.mark = ""
        elif self._why:
            self.mark = self._why
        elif self.made_from:
            listed = " and ".join(filter(None, [", ".join(changes[:-1]), changes[-1]]))
            self.mark = f"Out of date: this result is not from the current {listed}."
        else:
            self.mark = "This result may be out of date: it was saved without a record of its inputs."


def _same(one: Any, other: Any) -> bool:
    return one is other or one == other
