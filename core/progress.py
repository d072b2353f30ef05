"""How long work reports how far it is."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with (done, total). It may be called often, so it must be cheap."""


def silent(done: int, total: int) -> None:
    """The progress callback of callers who do not care."""
