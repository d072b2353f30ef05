"""Short callbacks after a delay. They share one thread, since starting a thread makes a busy server wait."""

import asyncio
import threading
from collections.abc import Callable
from functools import cache


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="clock", daemon=True).start()
    return loop


def call_later(seconds: float, callback: Callable[..., object], *arguments: object) -> None:
    loop = _loop()
    loop.call_soon_threadsafe(loop.call_later, seconds, callback, *arguments)
