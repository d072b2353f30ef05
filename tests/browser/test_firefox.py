"""Drawing, deriving, learning and pinning a match, in a second browser."""

import numpy as np
import pytest
from selenium.webdriver import Keys

import core
from core.numbers import format_number
from tests.browser.firefox import FIREFOX, GECKODRIVER, Tab, firefox
from tests.browser.harness import Server

pytestmark = pytest.mark.skipif(
    not (FIREFOX and GECKODRIVER), reason="Firefox or geckodriver is not installed"
)


@pytest.fixture(scope="module")
def driver():
    with firefox() as running:
        yield running


@pytest.fixture
def open_page(driver, server):
    """A new visitor's page. The test fails on a script error."""
    tabs = []

    def opened(key, url=server.url):
        driver.delete_all_cookies()
        tabs.append(Tab(driver, f"{url}?page={key}"))
        return tabs[-1]

    yield opened
    assert tabs[-1].faults == []


def test_drawing(open_page):
    tab = open_page("grammar")

    def expect_rule(text):
        box = '[aria-label="Grammar text"]'
        tab.until(lambda: tab.find(box).get_property("value").split("[")[0].strip() == text, text)

    def draw(tool, *strokes):
        tab.click(f"[data-tool={tool}]")
        for points in strokes:
            tab.trace(tab.find(".gw-editor .gw-stage > svg"), *points)
            tab.find('.gw-editor[aria-busy="false"]')

    tab.press("New")
    expect_rule("<S>() ->")
    a, middle, b = (60, 0), (160, 0), (280, 0)
    draw("node", [a], [b])
    draw("external", [a], [b])
    draw("edge", [a, middle, b])
    expect_rule("<S>(a, b) -> edge(a, b)")
    draw("box", [b], [a], [(160, 60)])
    expect_rule("<S>(a, b) -> edge(a, b) <S>(b, a)")
    tab.mouse().key_down(Keys.CONTROL).send_keys("z").key_up(Keys.CONTROL).perform()
    expect_rule("<S>(a, b) -> edge(a, b)")


def test_deriving(open_page):
    tab = open_page("derive")
    for step, rule in enumerate((2, 1, 1), 1):
        tab.click(f'[aria-label="Rules to apply"] > :nth-child({rule})')
        tab.see(f"step {step} of {step}")
    tab.see("Finished graph: 3 nodes, 2 edges")
    tab.see("0.072")
    tab.mouse().move_to_element(tab.find('[data-id="t0"]')).perform()
    tab.until(lambda: len(tab.all('.gw-lit[data-id^="e"]')) == 2, "the root's edges to light up")


def test_learning(open_page):
    tab = open_page("learn")

    def weights():
        return [float(box.get_property("value")) for box in tab.all('[aria-label^="Weight of rule"]')]

    tab.press("Run")
    tab.see("iteration 2, converged")
    tab.until(lambda: weights() == pytest.approx([0.6, 0.2, 0.2], abs=0.05), "the true weights")
    assert all(plot.size["height"] > 150 for plot in tab.all(".bk-Canvas"))
    tab.click('[aria-label="Weight of rule 1"]')
    tab.mouse().key_down(Keys.CONTROL).send_keys("a").key_up(Keys.CONTROL).send_keys(
        "0.9", Keys.ENTER
    ).perform()
    tab.until(lambda: weights() == pytest.approx([0.9, 0.05, 0.05], abs=0.02), "the typed weight")


def test_pinning_a_match(open_page):
    files = [core.example_path(f"mixtures/{name}") for name in ("drawings.json", "drawings_test.jsonl")]
    graph = core.read_graphs(files[1])[0]
    mixture = core.read_mixture(files[0]).mixture(graph.graph["class"])
    free = core.correspond(mixture, 0, graph)
    row = int(np.argsort(free.matrix[:-1, 0])[-2])  # The runner-up, so that the pin changes the numbers.
    pinned = core.correspond(mixture, 0, graph, pinned=[(row, 0)])
    with Server(*files) as server:
        tab = open_page("correspondences", server.url)
        tab.see(f"log P = {format_number(free.score.log_probability, 3)}")
        tab.click(f'[data-cell="{row},0"]')
        tab.see(f"log P = {format_number(pinned.score.log_probability, 3)}")
        tab.find(".pinned")
