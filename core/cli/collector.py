"""Keeps Python's cycle collector from dominating a short command."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def rare_collections() -> Iterator[None]:
    """Collect rarely, and not at all on exit. Searching the libraries can take a third of a short run."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
