"""The settings of a search, and its limits."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass

from core.errors import InputError

NANOSECONDS = 1e9
"""The learners count their work in what takes about a nanosecond. So many make one unit."""


@dataclass(frozen=True, kw_only=True)
class InductionOptions:
    """How ``induce`` searches.

    Parameters
    ----------
    work
        Limits the search for a compact grammar. It is counted and not timed, in units of a second or two.
    seconds
        A cap on the time. A search that it cuts short cannot be repeated.
    simplicity
        Multiplies the cost of the rules. More gives fewer rules, and less a closer fit.
    patience
        The search ends after so many tries in a row that do not help, or sooner if a grammar fits.
    fallback
        Whether to add small rules for new graphs. None adds them only if they are likely to be needed.
    numbers
        The attributes that get ``number`` lines.
    seed
        Gives the same grammar again, however busy the machine is.

    Examples
    --------
    >>> InductionOptions(work=10, numbers=["amount"]).numbers
    ('amount',)
    """

    work: float = 40.0
    seconds: float = 600.0
    simplicity: float = 1.0
    patience: int = 25
    fallback: bool | None = None
    numbers: Collection[str] = ()
    seed: int | None = None

    def __post_init__(self) -> None:
        if not self.work >= 0:
            raise InputError("the work limit must be 0 or more")
        if not self.seconds >= 0:
            raise InputError("the time limit must be 0 seconds or more")
        if not 0 <= self.simplicity < math.inf:
            raise InputError("simplicity must be a finite number, 0 or more")
        if self.patience < 1:
            raise InputError("patience must be 1 try or more")
        if self.seed is not None and self.seed < 0:
            raise InputError("the seed must be 0 or more")
        names = [self.numbers] if isinstance(self.numbers, str) else self.numbers
        object.__setattr__(self, "numbers", tuple(dict.fromkeys(names)))


class Stopped(Exception):
    """The search has reached a limit. The argument names it."""


class Meter:
    """Counts the work ``spent``. No learner looks at the limits, so a higher one only adds steps."""

    def __init__(self, options: InductionOptions, elapsed: Callable[[], float]) -> None:
        self._options, self.elapsed = options, elapsed
        self.spent = 0.0

    @property
    def seconds_left(self) -> float:
        return self._options.seconds - self.elapsed()

    def spend(self, nanoseconds: float) -> None:
        """Raises ``Stopped``. A tenth of the time, or 4 seconds if that is less, is kept for finishing."""
        self.spent += nanoseconds / NANOSECONDS
        if self.spent > self._options.work:
            raise Stopped("work limit")
        if self.seconds_left <= min(self._options.seconds / 10, 4):
            raise Stopped("time limit")
