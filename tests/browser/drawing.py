"""Drives the rule editor as a person would, in the workbench or in a notebook cell."""

from playwright.sync_api import expect


class Canvas:
    """Points are in the drawing's own units: x runs from 0 to 340, and y from -90 to 90."""

    def __init__(self, page):
        self.page = page
        self.editor = page.locator(".gw-editor")
        self.stage = self.editor.locator(".gw-stage")
        expect(self.stage.locator("svg")).to_be_visible()

    def settle(self):
        """Wait until the drawing shows every action so far."""
        expect(self.editor).to_have_attribute("aria-busy", "false")

    def use(self, tool):
        self.editor.locator(f"[data-tool={tool}]").click()

    def element(self, key):
        return self.stage.locator(f'[data-id="{key}"]')

    def position(self, key):
        return tuple(map(float, self.element(key).get_attribute("data-at").split(",")))

    def pixel(self, target):
        """Where a point, or the element with an id such as "n:a" or "a0", is in the window."""
        point = self.position(target) if isinstance(target, str) else target
        script = """(svg, [x, y]) => {
            svg.scrollIntoView({block: "nearest"});
            const point = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
            return [point.x, point.y];
        }"""
        return self.stage.locator("svg").evaluate(script, list(point))

    def click(self, *targets):
        for target in targets:
            self.page.mouse.click(*self.pixel(target))
            self.settle()

    def drag(self, start, end):
        first, last = self.pixel(start), self.pixel(end)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        self.page.mouse.move(*last, steps=4)
        self.page.mouse.up()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def slide_weight(self, weight):
        """Set a multiple of 0.05 with the slider."""
        slider = self.editor.get_by_label("Weight slider")
        size, thumb = slider.bounding_box(), 16
        slider.click(position={"x": thumb / 2 + weight * (size["width"] - thumb), "y": size["height"] / 2})
        self.settle()
        expect(self.editor.get_by_label("Weight", exact=True)).to_have_value(str(weight))

    def add_rule(self, number):
        self.page.get_by_role("button", name="Add rule", exact=True).click()
        expect(self.editor.locator(".gw-number")).to_have_text(f"Rule {number}")


def grammar_text(page):
    return page.get_by_role("textbox", name="Grammar text")


def start_empty(page):
    page.get_by_role("button", name="New", exact=True).click()
    expect(grammar_text(page)).to_have_value("<S>() ->\n")
    return Canvas(page)


def draw_edge_rule(canvas):
    """Turn the one rule of an empty grammar into ``<S>(a, b) -> edge(a, b)``."""
    canvas.use("node")
    canvas.click((60, 0), (280, 0))
    canvas.use("external")
    canvas.click("n:a", "n:b")
    canvas.use("edge")
    canvas.drag("n:a", "n:b")


def draw_series_parallel(page, weights=(0.6, 0.2, 0.2)):
    """With the mouse only, draw the edge, series and parallel rules from an empty grammar."""
    canvas = start_empty(page)
    draw_edge_rule(canvas)
    canvas.slide_weight(weights[0])

    canvas.add_rule(2)
    canvas.use("node")
    canvas.click((170, 0))
    canvas.use("box")
    canvas.click("n:a", "n:c", (100, 0), "n:c", "n:b", (240, 0))
    canvas.slide_weight(weights[1])

    canvas.add_rule(3)
    canvas.click("n:a", "n:b", (170, -50), "n:a", "n:b", (170, 50))
    canvas.slide_weight(weights[2])
    return canvas
