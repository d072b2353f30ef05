"""Keeps Python's cycle collector from dominating a short command."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from core.parallel import collect_rarely


@contextmanager
def rare_collections() -> Iterator[None]:
    usual = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*usual)
