"""Our table and heatmap beside Panel's Tabulator and HoloViews' HeatMap, in Chromium.

    python -m benchmarks.widgets

Each shows new values several times. It gives the median CPU time of one update in the server and in the
browser, what the update sends, and what the page fetches. No request leaves the machine.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
import panel as pn
from playwright.sync_api import expect

from tests.browser.components import showing
from tests.browser.harness import chromium, new_context
from workbench.widgets.controls import button
from workbench.widgets.heatmap import Axis, Heatmap, Matrix
from workbench.widgets.layout import Label
from workbench.widgets.table import Column, Table

UPDATES = 7
SIZE = {"width": 600, "height": 500, "sizing_mode": "fixed"}
Contender = tuple[Any, Callable[[np.ndarray], None]]
"""A widget, and the function that gives it new values."""


def our_table(first: np.ndarray) -> Contender:
    def show(values: np.ndarray) -> None:
        table.show(
            [Column(str(k), column.tolist(), "{:.3f}".format, True) for k, column in enumerate(values.T)]
        )

    table = Table("Table", sort=0, **SIZE)
    show(first)
    return table, show


def tabulator(first: np.ndarray) -> Contender:
    def frame(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values).rename(columns=str)

    options = {"pagination": "remote", "page_size": 50, "sorters": [{"field": "0", "dir": "asc"}]}
    table = pn.widgets.Tabulator(frame(first), disabled=True, **options, **SIZE)
    return table, lambda values: setattr(table, "value", frame(values))


def our_heatmap(first: np.ndarray) -> Contender:
    axis = Axis("node", [str(k) for k in range(len(first))])
    heatmap = Heatmap("Matrix", **SIZE)
    heatmap.show(Matrix(first, axis, axis))
    return heatmap, lambda values: heatmap.show(Matrix(values, axis, axis))


def holoviews_heatmap(first: np.ndarray) -> Contender:
    """Through a stream, which updates the figure in place."""
    labels, pipe = [str(k) for k in range(len(first))], hv.streams.Pipe(first)
    plot = hv.DynamicMap(
        lambda data: hv.HeatMap((labels, labels, data)).opts(tools=["hover"]), streams=[pipe]
    )
    return pn.pane.HoloViews(plot, **SIZE), pipe.send


def measure(browser: Any, make: Callable[[np.ndarray], Contender], shape: tuple[int, int]) -> str:
    random = np.random.default_rng(0)

    def app() -> Any:
        widget, show = make(random.random(shape))
        count = Label("0")

        def update() -> None:
            show(random.random(shape))
            count.text = str(int(count.text) + 1)

        return pn.Column(button("Update", update), pn.Row(count, css_classes=["count"]), widget)

    faults: list[str] = []
    fetched: list[Any] = []
    sent: list[int] = []
    context = new_context(browser, faults)
    context.route(
        lambda url: url.startswith("http") and "//localhost" not in url, lambda route: route.abort()
    )
    context.on("requestfinished", fetched.append)
    context.on(
        "page",
        lambda page: page.on(
            "websocket", lambda ws: ws.on("framereceived", lambda data: sent.append(len(data)))
        ),
    )
    with showing(context, app) as (page, server):
        devtools = context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent() -> np.ndarray:
            page.wait_for_timeout(1500)  # For the painting that follows the answer.
            metrics = {
                each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]
            }
            in_server = time.clock_gettime(time.pthread_getcpuclockid(server.ident))
            return np.array([1000 * in_server, 1000 * metrics["TaskDuration"], sum(sent) / 1000])

        totals = [spent()]
        for number in range(1, UPDATES + 1):
            page.get_by_role("button", name="Update").click()
            expect(page.locator(".count")).to_contain_text(str(number))
            totals.append(spent())
        loaded = sum(request.sizes()["responseBodySize"] for request in fetched) / 1e6
    context.close()
    in_server, in_browser, size = map(statistics.median, np.diff(totals, axis=0).T)
    return f"{in_server:6.0f} {in_browser:7.0f} {size:7.0f} {loaded:7.2f}  {'; '.join(faults)}"


def main() -> None:
    hv.extension("bokeh")
    print(f"{'':32} server browser  update    page\n{'':32}     ms      ms      kB      MB")
    with chromium() as browser:
        for makers, shapes in [
            ((our_table, tabulator), [(851, 5), (50_000, 5)]),
            ((our_heatmap, holoviews_heatmap), [(12, 12), (200, 200)]),
        ]:
            for make, shape in ((make, shape) for make in makers for shape in shapes):
                print(f"{make.__name__:18} {shape!s:13}", measure(browser, make, shape), flush=True)


if __name__ == "__main__":
    main()
