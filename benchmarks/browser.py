"""How soon the pages answer in Chromium. Run it as ``python -m benchmarks.browser``."""

import argparse
import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Locator, Page, expect

from tests.browser.drawing import Canvas
from tests.browser.harness import TIMEOUT_MS, Server, choose, chromium, go_to, new_context, open_tab, upload

REPEATS = 9
PAUSE_MS = 400

# From the last click or key to the end of the first frame in which the component has a new text or picture.
_STOPWATCH = """element => {
    const root = element.getRootNode();
    const text = () => (element.isConnected ? element : root).textContent;
    const read = () => [root.querySelectorAll("svg g").length, text()].join();
    const before = read();
    const listening = new AbortController();
    let start;
    for (const name of ["pointerup", "keydown"]) {
        addEventListener(name, event => start = event.timeStamp, {capture: true, signal: listening.signal});
    }
    window.delay = new Promise(resolve => new MutationObserver((_, observer) => {
        if (read() === before) return;
        observer.disconnect();
        listening.abort();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    }).observe(root, {subtree: true, childList: true, characterData: true}));
}"""

# From the request until the rule, its samples and the last of the buttons are drawn.
_FIRST_PAGE = """
const everything = root => [...root.querySelectorAll("*")].flatMap(
    element => element.shadowRoot ? everything(element.shadowRoot) : [element]);
window.usable = new Promise(resolve => {
    const timer = setInterval(() => {
        const all = everything(document);
        const drawn = selector => all.some(element => element.matches(selector));
        const button = text => all.some(element => element.matches("button") && element.textContent === text);
        if (drawn(".gw-editor .gw-node") && drawn(".gw-card svg") && ["Add rule", "New"].every(button)) {
            clearInterval(timer);
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
        }
    }, 50);
});
"""

_COUNT_FRAMES = """() => {
    window.frameTimes = [];
    const tick = time => { frameTimes.push(time); window.frameRequest = requestAnimationFrame(tick); };
    requestAnimationFrame(tick);
}"""


class Row(NamedTuple):
    """``times`` are in milliseconds."""

    name: str
    times: list[float]


def awaited(page: Page, promise: str) -> float:
    late = f"new Promise((_, fail) => setTimeout(fail, {TIMEOUT_MS}, 'the page never answered'))"
    return float(page.evaluate(f"Promise.race([{promise}, {late}])"))


def delays(page: Page, watched: Locator, act: Callable[[int], object]) -> list[float]:
    times = []
    for number in range(REPEATS):
        page.wait_for_timeout(PAUSE_MS)
        watched.evaluate(_STOPWATCH)
        act(number)
        times.append(awaited(page, "delay"))
    return times


@contextmanager
def frame_gaps(page: Page) -> Iterator[list[float]]:
    """The times between the frames drawn meanwhile."""
    gaps: list[float] = []
    page.evaluate(_COUNT_FRAMES)
    yield gaps
    times = page.evaluate("cancelAnimationFrame(frameRequest), frameTimes")
    gaps += (later - earlier for earlier, later in pairwise(times))


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def enter(field: Locator, value: object) -> None:
    field.fill(str(value))
    field.press("Enter")


def wait_for(page: Page, text: str) -> Locator:
    found = page.get_by_text(text).filter(visible=True).first
    expect(found).to_be_visible()
    return found


def first_page(browser: Browser, url: str) -> Iterator[Row]:
    times = []
    for _ in range(3):
        with new_context(browser, []) as context:
            context.add_init_script(_FIRST_PAGE)
            page = context.new_page()
            page.goto(url)
            times.append(awaited(page, "usable"))
    yield Row("the first page, with an empty browser cache", times)


def drawing(page: Page) -> Iterator[Row]:
    def add_nodes() -> list[float]:
        canvas = Canvas(page)
        canvas.use("node")
        spots = [canvas.pixel((40 + 30 * number, 60 if number % 2 else -60)) for number in range(REPEATS)]
        return delays(page, canvas.stage, lambda number: page.mouse.click(*spots[number]))

    yield Row("adding a node to a rule", add_nodes())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.grammar")
        lines = (f"<S>(a, b) -> x{number}(a, m) <S>(m, b)\n" for number in range(499))
        path.write_text("<S>(a, b) -> edge(a, b) [0.5]\n" + "".join(lines))
        upload(page, "Open", path)
        wait_for(page, "Expected size: 3.0 nodes, 2.0 edges")
    yield Row("the same, among 500 rules", add_nodes())


def deriving(page: Page) -> Iterator[Row]:
    graph = go_to(page, "Derive").locator(".gw-picture .gw-stage").first
    rules = page.get_by_role("listbox", name="Rules to apply").get_by_role("option")
    expect(rules).to_have_count(3)
    yield Row("a derivation step", delays(page, graph, lambda n: rules.nth((1, 2, 0)[n % 3]).click()))

    go_to(page, "Samples")
    enter(page.get_by_label("How many"), 1)
    page.get_by_text("Exact size").click()
    enter(page.get_by_label("Nodes", exact=True), 500)
    page.get_by_role("listbox", name="Samples", exact=True).get_by_text("500 nodes").click()
    press(page, "Pause")
    press(page, "Finish")
    expect(graph.locator(".gw-node")).to_have_count(500)
    graph.focus()
    yield Row("a step in a graph of 500 nodes", delays(page, graph, lambda _: press(page, "Back")))

    box = graph.bounding_box()
    assert box
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    page.mouse.down()
    with frame_gaps(page) as gaps:
        page.mouse.move(box["x"] + 200, box["y"] + 100, steps=40)
    page.mouse.up()
    yield Row("a frame, while that graph is dragged", gaps)


def learning(page: Page) -> Iterator[Row]:
    go_to(page, "Learn")
    wait_for(page, "iteration 0")
    choose(page, "Data", "851 NCI molecules")
    wait_for(page, "Log-likelihood −40051.91")
    field = page.get_by_label("Weight of rule 1", exact=True)
    times = delays(page, page.get_by_text("Log-likelihood −"), lambda n: enter(field, (30 + n) / 100))
    yield Row("a weight edit on Learn, to the likelihood of 851 molecules", times)

    press(page, "Advanced")
    enter(page.get_by_label("Most iterations"), 1000)
    enter(page.get_by_label("Tolerance"), 0)
    press(page, "Done")
    page.wait_for_timeout(PAUSE_MS)
    status = page.locator(".transport .status")
    with frame_gaps(page) as gaps:
        press(page, "Run")
        expect(status).to_contain_text("iteration 1,000", timeout=10 * TIMEOUT_MS)
    yield Row("a frame, during 1,000 EM iterations on them", gaps)
    yield Row("a step back through that run", delays(page, status, lambda _: press(page, "Back")))

    go_to(page, "Grammar")
    likelihood = wait_for(page, "molecules: log-likelihood")
    field = page.get_by_label("Weight", exact=True)
    times = delays(page, likelihood, lambda n: enter(field, (30 + n) / 100))
    yield Row("a weight edit on Grammar, to the same likelihood", times)


ON_A_PAGE = {"drawing": drawing, "deriving": deriving, "learning": learning}


def measure(parts: list[str]) -> Iterator[Row]:
    with Server() as server, chromium() as browser:
        with new_context(browser, []) as context:  # The server's first visitor waits for its imports.
            open_tab(context, server.url)
        for part in parts:
            if part == "loading":
                yield from first_page(browser, server.url)
                continue
            with new_context(browser, []) as context:
                yield from ON_A_PAGE[part](open_tab(context, server.url))


def main() -> None:
    names = ["loading", *ON_A_PAGE]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="the parts to measure")
    parts = parser.parse_args().only
    print("| What | Median, ms | Longest, ms |\n|---|--:|--:|")
    for name, times in measure(parts):
        print(f"| {name} | {statistics.median(times):,.0f} | {max(times):,.0f} |", flush=True)


if __name__ == "__main__":
    main()
