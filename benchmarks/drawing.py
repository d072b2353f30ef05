"""How fast pictures are made, and how soon the editor shows a drawing action in Chromium."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import networkx as nx

from core.drawing import draw_graph, to_svg
from core.formats.grammar_file import read_grammar
from core.grammar.sampling import Sampler
from core.samples import example_path
from tests.browser.drawing import Canvas
from tests.browser.harness import Server, chromium, new_context, open_tab

# From the release of the mouse button to the frame that holds the new node.
_STOPWATCH = """editor => {
    window.delays = [];
    let released = null;
    window.addEventListener("pointerup", event => released = event.timeStamp, true);
    new MutationObserver(() => {
        if (released === null || editor.getAttribute("aria-busy") === "true") return;
        const start = released;
        released = null;
        requestAnimationFrame(() => delays.push(performance.now() - start));
    }).observe(editor, {attributeFilter: ["aria-busy"]});
}"""


def cpu_milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        started = time.process_time()
        work()
        times.append(1000 * (time.process_time() - started))
    return statistics.median(times)


def report_pictures() -> None:
    cases = {}
    for name in ("series_parallel", "flowcharts", "money_laundering", "molecules"):
        sampler = Sampler(read_grammar(example_path(f"{name}.grammar")), seed=0)
        graphs = (derivation.hypergraph for derivation in sampler)
        small = (graph for graph in graphs if 5 <= graph.node_count <= 20)
        cases[f"24 {name} graphs of 5 to 20 nodes"] = [next(small) for _ in range(24)]
    cases["a tree of 500 nodes"] = [nx.random_labeled_tree(500, seed=0)]
    cases["a grid of 500 nodes"] = [nx.grid_2d_graph(20, 25)]
    for title, case in cases.items():
        taken = cpu_milliseconds(lambda case=case: [to_svg(draw_graph(graph)) for graph in case])
        print(f"{title}: {taken:.0f} ms of CPU")


def report_editor(rules: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "timed.grammar")
        lines = (f"<S>(a, b) -> x{number}(a, m) <S>(m, b)\n" for number in range(rules - 1))
        path.write_text("<S>(a, b) -> edge(a, b) [0.5]\n" + "".join(lines))
        with Server(path) as server, chromium() as browser:
            page = open_tab(new_context(browser, []), server.url, "grammar")
            page.get_by_text("always ends").wait_for()
            canvas = Canvas(page)
            canvas.use("node")
            canvas.editor.evaluate(_STOPWATCH)
            for step in range(20):
                canvas.click((30 + 30 * (step // 2), 60 if step % 2 else -60))
                page.wait_for_timeout(600)
            delays = page.evaluate("delays")
    median = statistics.median(delays)
    print(f"adding a node among {rules} rules: median {median:.0f} ms, worst {max(delays):.0f} ms")


if __name__ == "__main__":
    report_pictures()
    report_editor(3)
    report_editor(500)
