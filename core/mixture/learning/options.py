"""How to learn. This module imports nothing heavy, so that pages can read the defaults."""

from dataclasses import dataclass

from core.errors import InputError

MOST_NODES = 500
"""In a component."""
_RANGES = {"components": (1, 100), "nodes": (0, MOST_NODES), "restarts": (1, 1000), "samples": (1, 4096)}


@dataclass(frozen=True, kw_only=True)
class LearningOptions:
    """``components`` and ``nodes`` size the start, and are chosen from the data by default.

    EM has settled when an iteration gains less than ``tolerance`` nats for each graph node. ``iterations``
    caps the steps of one restart, pruning moves included. ``samples`` is the beam's width: by default 8
    for graphs of fewer than 10 nodes on average, and 32 for larger ones.
    """

    components: int | None = None
    nodes: int | None = None
    restarts: int = 1
    iterations: int = 200
    tolerance: float = 0.005
    samples: int | None = None
    prune: bool = True
    best_match: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most:,}, not {value}")
        for name in ("iterations", "tolerance", "seed"):
            if not getattr(self, name) >= 0:
                raise InputError(f"{name} must be 0 or more, not {getattr(self, name)}")
