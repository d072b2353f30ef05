"""What either kind of model says about one graph."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["exact", "estimate", "impossible", "too_hard"]


@dataclass(frozen=True, slots=True)
class Score:
    """The natural log of a graph's probability, or None with the ``reason``.

    ``standard_error`` is given for an estimate, from independent runs. ``at_least`` is a certain lower
    bound on the log probability, for an estimate and for a ``too_hard`` graph with a known derivation.
    """

    log_probability: float | None
    status: Status
    reason: str | None = None
    standard_error: float | None = None
    at_least: float | None = None
