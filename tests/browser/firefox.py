"""The system's Firefox, driven by Selenium. Playwright needs a build of its own."""

import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.harness import TIMEOUT_MS

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
GECKODRIVER = shutil.which("geckodriver")

# Each component has a shadow root, which WebDriver's selectors do not enter.
_FIND = """
const [selector, text] = arguments;
const within = (root) =>
  root ? [...root.querySelectorAll("*")].flatMap((e) => [e, ...within(e.shadowRoot)]) : [];
return within(document)
  .filter((e) => e.matches(selector) && e.checkVisibility() && e.textContent.includes(text));
"""
_WATCH = """
window.faults = [];
addEventListener("error", (event) => event.error && faults.push(String(event.error)));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
"""
_PIXEL = """
const point = new DOMPoint(...arguments[1]).matrixTransform(arguments[0].getScreenCTM());
return [Math.round(point.x), Math.round(point.y)];
"""


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER)) as driver:
        driver.set_window_size(1366, 860)
        yield driver


class Tab:
    """One page of the workbench. Every look-up waits, and every action is real input."""

    def __init__(self, driver, url):
        self.driver = driver
        driver.get(url)
        driver.execute_script(_WATCH)
        self.until(
            lambda: driver.execute_script("return document.documentElement.dataset.loaded"), "the page"
        )
        self.until(lambda: not self.all("#loader"), "the loader to go")

    @property
    def faults(self):
        return self.driver.execute_script("return faults")

    def until(self, condition, what=""):
        wait = WebDriverWait(self.driver, TIMEOUT_MS / 1000, 0.2, [StaleElementReferenceException])
        return wait.until(lambda _: condition(), f"waited for {what}")

    def all(self, selector, text=""):
        return self.driver.execute_script(_FIND, selector, text)

    def find(self, selector, text=""):
        return self.until(lambda: self.all(selector, text), f"{selector} {text}")[0]

    def see(self, text):
        self.find("div, span", text)

    def click(self, selector, text=""):
        def clicked():
            found = self.all(selector, text)
            return found and (self.mouse().click(found[0]).perform() or True)

        self.until(clicked, f"{selector} {text}")

    def press(self, label):
        self.click("button:enabled", label)

    def mouse(self):
        return ActionChains(self.driver, duration=0)

    def trace(self, svg, *points):
        """Press at the first of these points of a picture, and let go at the last."""
        chain = self.mouse()
        pointer = chain.w3c_actions.pointer_action
        first, *rest = (self.driver.execute_script(_PIXEL, svg, point) for point in points)
        pointer.move_to_location(*first).pointer_down()
        for pixel in rest:
            pointer.move_to_location(*pixel)
        pointer.pointer_up()
        chain.perform()
