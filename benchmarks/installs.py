"""Install from a wheel and from git into clean environments, and do the main job outside the checkout.

    python -m benchmarks.installs PYTHON [PYTHON ...]

The first Python gets the wheel, the second the git URL of the last commit, and so on in turn.
"""

import itertools
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import click
from playwright.sync_api import expect

from tests.browser.drawing import draw_series_parallel
from tests.browser.harness import Server, chromium, go_to, new_context, open_tab

ROOT = Path(__file__).resolve().parent.parent
_FIRST_SIGHTS = {
    "Derive": "the start symbol",
    "Samples": "distinct graphs",
    "Parse": "P(graph) =",
    "Induce": "Run",
    "Find": "Instances",
    "Lessons": "Gluing",
}


def _run(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True).strip()


def _use_the_commands(folder: Path) -> None:
    graftwork = folder / "graftwork"
    data = Path(
        _run(folder / "python", "-c", "import core; print(core.example_path('trees.grammar').parent)")
    )
    assert "site-packages" in data.parts, data
    _run(graftwork, "sample", data / "shortcuts.grammar", "-n", 50, "-o", "graphs.jsonl")
    _run(graftwork, "fit", data / "shortcuts.grammar", "graphs.jsonl", "-o", "fitted.grammar")
    _run(graftwork, "export", "fitted.grammar", "--derive", "2,1,1", "-o", "derivation.html")
    _run(graftwork, "outliers", "fitted.grammar", "graphs.jsonl")
    _run(graftwork, "find", data / "money_laundering.grammar", data / "laundering/network.csv")
    _run(graftwork, "classify", data / "mixtures/drawings.json", data / "mixtures/drawings_test.jsonl")


def _use_the_pages(folder: Path) -> None:
    faults: list[str] = []
    with Server(program=[folder / "graftwork"]) as server, chromium() as browser:
        page = open_tab(new_context(browser, faults), server.url)
        draw_series_parallel(page)
        go_to(page, "Learn")
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.get_by_text("iteration 2, converged")).to_be_visible()
        for title, text in _FIRST_SIGHTS.items():
            go_to(page, title).get_by_text(text).first.wait_for()
        debug = go_to(page, "Debug")
        debug.get_by_role("button", name="Open the line drawings").click()
        debug.get_by_text("% right").wait_for()
        assert (faults, server.log) == ([], "")


@click.command()
@click.argument("pythons", nargs=-1, required=True)
def main(pythons: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        _run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
        sources = {"a wheel": next(Path(scratch).glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}
        for number, (python, source) in enumerate(zip(pythons, itertools.cycle(sources))):
            started, folder = time.monotonic(), Path(scratch, f"env{number}", "bin")
            _run(python, "-m", "venv", folder.parent)
            _run(folder / "pip", "install", "--quiet", sources[source])
            _use_the_commands(folder)
            _use_the_pages(folder)
            panel = _run(folder / "python", "-c", "import panel; print(panel.__version__)")
            seconds = time.monotonic() - started
            click.echo(f"{_run(python, '-V')}, Panel {panel}, from {source}: works ({seconds:.0f} s)")


if __name__ == "__main__":
    main()
