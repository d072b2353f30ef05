"""The settings of a search."""

import math
from dataclasses import dataclass

from core.errors import InputError


@dataclass(frozen=True, kw_only=True)
class InductionOptions:
    """``simplicity`` multiplies the cost of the rules: more gives fewer rules, and less a closer fit.

    The search stops after ``seconds``, or after ``patience`` tries in a row that do not help.
    ``fallback`` None adds fallback rules only if graphs are likely to need them.
    """

    seconds: float = 60.0
    simplicity: float = 1.0
    patience: int = 25
    fallback: bool | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        if not self.seconds >= 0:
            raise InputError("the time limit must be 0 seconds or more")
        if not 0 <= self.simplicity < math.inf:
            raise InputError("simplicity must be a finite number, 0 or more")
        if self.patience < 1:
            raise InputError("patience must be 1 try or more")
        if self.seed is not None and self.seed < 0:
            raise InputError("the seed must be 0 or more")
