"""The Data page with a large file of molecules, in Chromium, while another visitor waits on the server."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import Locator, expect

from tests.browser.harness import Server, chromium, new_context, open_tab, upload

_PATIENCE_MS = 600_000


def _probe(url: str, waits: list[float], stop: threading.Event) -> None:
    """The server has one thread, so the wait for any answer is how long the page froze it."""
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        while not stop.wait(0.05):
            started = time.perf_counter()
            connection.request("HEAD", "/static/js/bokeh.min.js")
            connection.getresponse().read()
            waits.append(time.perf_counter() - started)


def _timed(title: str, action: Callable[[], object], outcome: Locator, waits: list[float]) -> None:
    waits.clear()
    started = time.perf_counter()
    action()
    expect(outcome).to_be_visible(timeout=_PATIENCE_MS)
    usual, worst = 1000 * np.quantile(waits or [0], [0.95, 1])
    print(
        f"{title}: {time.perf_counter() - started:.2f} s; others waited {usual:.0f} ms (95th percentile) "
        f"and {worst:.0f} ms at worst",
        flush=True,
    )


def use_page(molecules: Path) -> bool:
    faults: list[str] = []
    waits: list[float] = []
    stop = threading.Event()
    with Server() as server, chromium() as browser:
        page = open_tab(new_context(browser, faults), server.url, "data")
        cards = page.get_by_role("listbox", name="Graphs").get_by_role("option")
        expect(page.get_by_text("851 undirected graphs")).to_be_visible()
        probe = threading.Thread(target=_probe, args=(server.url, waits, stop), daemon=True)
        probe.start()

        def filter_by_size() -> None:
            page.get_by_role("textbox", name="Most nodes").fill("20")
            page.keyboard.press("Enter")

        def go_to_the_end() -> None:
            cards.first.click()
            page.keyboard.press("End")

        # The file's last few names start its next round, so they are on the first page too.
        last = cards.get_by_text(molecules.read_text().splitlines()[-15].split()[-1], exact=True)
        for title, action, outcome in (
            ("Open", lambda: upload(page, "Drop files", molecules), page.get_by_text("could not be read")),
            ("Draw the gallery", lambda: None, cards.first.locator("svg")),
            ("Sum up", lambda: None, page.get_by_text("undirected graphs")),
            ("Last page", go_to_the_end, last),
            ("Filter", filter_by_size, page.get_by_text(" to 20, ")),
        ):
            _timed(title, action, outcome, waits)
        stop.set()
        probe.join()
        return not faults and "Traceback" not in server.log
