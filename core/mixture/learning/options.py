"""How to learn. This module imports nothing heavy, so that pages can read the defaults."""

from dataclasses import dataclass

from core.errors import InputError

MOST_NODES = 500
"""In a component."""
ENSEMBLE_CHOICES = ("auto", "none", "coarse", "fine", "full")
_RANGES = {"components": (1, 100), "nodes": (0, MOST_NODES), "restarts": (1, 1000), "samples": (1, 4096)}


@dataclass(frozen=True, kw_only=True)
class LearningOptions:
    """How ``learn_mixtures`` and ``learn_steps`` learn.

    Parameters
    ----------
    components, nodes : int, optional
        The size of the start, which is chosen from the data by default.
    restarts : int
        Starts to try for each class.
    iterations : int
        The most steps of one start, pruning moves included.
    tolerance : float
        EM has settled when an iteration gains fewer nats than this for each graph node.
    samples : int, optional
        The beam's width: by default 8 for small graphs with numbers on their nodes, and otherwise 32.
    prune : bool
        Remove the nodes and components that do not shorten the message.
    best_match : bool
        Use only each graph's best correspondence, which is biased.
    ensemble : {"auto", "none", "coarse", "fine", "full"}
        A richer model to take in place of the pruned one. "auto" cross-validates them all, if there are
        classes and no option above sets the model's size.
    seed : int
        The same seed gives the same model.

    Examples
    --------
    >>> LearningOptions(ensemble="none").prune
    True
    """

    components: int | None = None
    nodes: int | None = None
    restarts: int = 1
    iterations: int = 200
    tolerance: float = 0.005
    samples: int | None = None
    prune: bool = True
    best_match: bool = False
    ensemble: str = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most:,}, not {value}")
        if self.ensemble not in ENSEMBLE_CHOICES:
            raise InputError(f"ensemble must be one of {', '.join(ENSEMBLE_CHOICES)}, not {self.ensemble!r}")
        for name in ("iterations", "tolerance", "seed"):
            if not getattr(self, name) >= 0:
                raise InputError(f"{name} must be 0 or more, not {getattr(self, name)}")
