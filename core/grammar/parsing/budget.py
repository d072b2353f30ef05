"""The work budget that turns an exponential parse into the answer ``too_hard``."""

DEFAULT_BUDGET = 8_000_000
"""Units of work for one graph. A unit is about one way of cutting one subgraph."""


class OverBudget(Exception):
    """One graph has used up its budget."""


class WorkMeter:
    __slots__ = ("limit", "spent")

    def __init__(self, limit: int = 0) -> None:
        self.spent = 0
        self.limit = limit

    def allow(self, work: int) -> None:
        self.limit = self.spent + work

    def spend(self, work: int) -> None:
        """Call this before the work, so that none is started that cannot be finished."""
        self.spent += work
        if self.spent > self.limit:
            raise OverBudget
