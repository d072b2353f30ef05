"""Notices: what a person should know about work that succeeded, such as graphs that were left out.

Any function may call ``notice``. Who is listening decides how it shows: a command prints it, a worker
sends it to the page, and a Python program gets a ``GraftworkWarning``.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType


class GraftworkWarning(UserWarning):
    """The class of every notice: something was left out, changed or cut short, and the work went on.

    The usual filters apply, so ``warnings.simplefilter("error", core.GraftworkWarning)`` makes them errors.

    Examples
    --------
    >>> import warnings, core
    >>> with warnings.catch_warnings(action="ignore", category=core.GraftworkWarning):
    ...     core.grammar_from_text("<S>(a) -> x(a) [2]").weights
    (1.0,)
    """


_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def notice(*messages: str) -> None:
    """Tell the person each message: a whole sentence that suits a command, a page and Python alike."""
    for message in messages:
        if listener := _listener.get():
            listener(message)
        else:
            warnings.warn(message, GraftworkWarning, stacklevel=_frames_of_our_own() + 1)


@contextmanager
def listening(show: Callable[[str], None]) -> Iterator[None]:
    """Inside this block, each different notice goes once to ``show``, and nowhere else."""
    seen: set[str] = set()

    def once(message: str) -> None:
        if message not in seen:
            seen.add(message)
            show(message)

    token = _listener.set(once)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def collected() -> Iterator[list[str]]:
    """Gather the block's notices in a list, in place of showing them."""
    messages: list[str] = []
    with listening(messages.append):
        yield messages


def _frames_of_our_own() -> int:
    """A warning points at the user's line, however deep the notice came from."""
    frame: FrameType | None = sys._getframe(1)
    count = 0
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("core", "contextlib"):
        frame, count = frame.f_back, count + 1
    return count
