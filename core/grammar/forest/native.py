"""Runs a loop as Python while there is little to do, and as machine code from then on.

Importing numba takes longer than most parses. Both ways give equal digits.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

_WORTH_LOADING = 1_000_000
"""The interpreter does about this many steps in the time that it takes to load machine code."""


class Kernel:
    """A function of numbers and contiguous arrays, which returns an integer. It sees each array as flat."""

    work: ClassVar[float] = 0
    """The steps that this process has taken, or expects to take, without machine code."""
    loading_seconds: ClassVar[float] = 0

    def __init__(self, function: Callable[..., int]) -> None:
        self.function = function
        self._compiled: Any = None

    def __call__(self, work: float, *arguments: float | np.ndarray) -> int:
        """``work`` is the number of steps that this call will take."""
        flat = [a.ravel() if type(a) is np.ndarray else a for a in arguments]
        if self._compiled is None:
            Kernel.work += work
            if Kernel.work < _WORTH_LOADING:
                return self.function(*(a.data if type(a) is np.ndarray else a for a in flat))
            self._load(flat)
        return self._compiled(*flat)

    def _load(self, arguments: list[Any]) -> None:
        started = time.perf_counter()
        import numba

        from core.compiling import kernel

        compiled: Any = kernel(self.function)
        compiled.compile(tuple(map(numba.typeof, arguments)))
        self._compiled = compiled
        Kernel.loading_seconds += time.perf_counter() - started


def expect_work(steps: float) -> None:
    """Say that so many steps lie ahead. If they are many, machine code is used from the first."""
    Kernel.work += steps


def working_clock() -> float:
    """Seconds on a clock that stands still while machine code is compiled or loaded."""
    return time.perf_counter() - Kernel.loading_seconds
