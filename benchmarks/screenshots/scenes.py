"""What each picture of a page shows. A scene starts on its page, with its examples open."""

import re
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import BrowserContext, Error, Locator, Page, expect

import core
from benchmarks.screenshots.shapes import FIGURES, silhouette
from tests.browser.harness import Server, choose, go_to, open_tab, upload

PATIENCE_MS = 240_000
_DRAWINGS = "mixtures/drawings.json", "mixtures/drawings_test.jsonl"

Act = Callable[[Page], Locator | None]
"""Sets the scene, and returns what the pointer is to rest on."""
SCENES: dict[str, tuple[tuple[str, ...], Act]] = {}


def scene(*examples: str) -> Callable[[Act], Act]:
    def register(act: Act) -> Act:
        SCENES[act.__name__] = examples, act
        return act

    return register


def photograph(context: BrowserContext, path: Path, dark: bool) -> None:
    examples, act = SCENES[path.stem]
    with Server(*map(core.example_path, examples)) as server:
        page = open_tab(context, server.url, path.stem.removesuffix("_page"), dark=dark)
        settle(page)
        try:
            pointed_at = act(page)
        except Error as error:
            page.screenshot(path=(stuck := Path(tempfile.mkdtemp(), path.name)))
            error.add_note(f"The page then looked like {stuck}\n{server.log}")
            raise
        page.mouse.move(0, 767)
        settle(page)
        for toast in page.get_by_role("button", name="Dismiss").all()[::-1]:
            toast.click()
        if pointed_at:
            pointed_at.hover()
        settle(page)
        page.screenshot(path=path)


def settle(page: Page) -> None:
    """Wait for the jobs that an action starts, and for the animations that follow them."""
    for _ in range(2):
        page.wait_for_timeout(700)
        expect(page.locator("[data-job]")).to_have_count(0, timeout=PATIENCE_MS)
    page.wait_for_timeout(700)


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True).first


def cards(page: Page, name: str) -> Locator:
    return page.get_by_role("listbox", name=name, exact=True).get_by_role("option")


def see(page: Page, text: str | re.Pattern[str]) -> None:
    settle(page)
    page.get_by_text(text).filter(visible=True).first.wait_for(timeout=PATIENCE_MS)


@scene()
def grammar(page: Page) -> None:
    cards(page, "Rules").nth(1).click()
    see(page, "A derivation always ends")


@scene("flowcharts.grammar")
def derive(page: Page) -> None:
    for step, rule in enumerate((0, 1, 2, 3), 1):
        cards(page, "Rules to apply").nth(rule).click()
        see(page, f"step {step} of {step}")


@scene("shortcuts.grammar")
def parse(page: Page) -> None:
    page.get_by_role("button", name=re.compile("^<S> derives [23] edges")).first.locator("rect").first.click()
    page.locator("[data-value=posterior]").wait_for()


@scene("molecules.grammar", "molecules.jsonl")
def learn(page: Page) -> None:
    button(page, "Run").click()
    see(page, re.compile(", (converged|stopped at the cap)"))
    settle(page)
    page.get_by_role("row").nth(1).click()


@scene("molecules.grammar", "molecules.jsonl")
def induce(page: Page) -> None:
    button(page, "Step").click()
    see(page, "distinct and new")


@scene(*_DRAWINGS)
def debug(page: Page) -> None:
    page.locator('[data-cell^="0,"]:not([data-cell="0,0"], [data-value="0"])').first.click()
    see(page, "but is taken for")


@scene(*_DRAWINGS)
def correspondences(page: Page) -> Locator:
    see(page, "log P =")
    cells = page.get_by_role("grid", name="Correspondence matrix M").get_by_role("gridcell")
    chances = cells.evaluate_all("cells => cells.map((cell) => +cell.dataset.value || 0)")
    return cells.nth(min(range(len(chances)), key=lambda place: abs(chances[place] - 0.7)))


@scene()
def data_page(page: Page) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(Path(folder, "drawn.zip"), "w") as archive:
            for kind, number in ((kind, number) for kind in FIGURES for number in range(1, 5)):
                with archive.open(f"{kind}/{number}.png", "w") as file:
                    silhouette(kind, number).save(file, "PNG")
        upload(page, "Drop files", Path(folder, "drawn.zip"))
        button(page, "Extract").click()
    see(page, "graphs in 3 classes")
    cards(page, "Graphs").nth(1).click()
    page.locator(".bk-Figure").wait_for()


@scene()
def evaluate_page(page: Page) -> None:
    page.get_by_role("grid", name="Confusion matrix").get_by_role("gridcell").first.wait_for()


@scene()
def find(page: Page) -> None:
    button(page, "Example").click()

    see(page, "instances, from")


@scene()
def check(page: Page) -> None:
    go_to(page, "Data")
    upload(page, "Drop files", core.example_path("laundering/cases.csv"))
    for field, column in ("A graph for each", "case"), ("Edge label", "kind"):
        settle(page)
        choose(page, field, column)
    go_to(page, "Induce")
    button(page, "Run").click()
    see(page, "The best grammar has")
    button(page, "Check").click()
    button(page, "Outliers").click()
    see(page, "with p below")
