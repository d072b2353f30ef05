"""A short tour: draw a grammar, derive a graph with it, and learn its weights from samples.

It is filmed a frame at a time, so it plays at the same pace however slow the machine was.
"""

import io
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import BrowserContext, Locator, Page

from benchmarks.screenshots.scenes import button, cards, see, settle
from tests.browser.drawing import Canvas, start_empty
from tests.browser.harness import Server, open_tab

_WIDTH = 1024
_GLIDE_MS, _GLIDE_FRAMES = 50, 3
_ARROW = [0, 22j, 5.5 + 17j, 9.5 + 25.5j, 13 + 24j, 9 + 15.5j, 16 + 15.5j]


class Camera:
    """Works the mouse, and draws its pointer into each frame."""

    def __init__(self, page: Page) -> None:
        self.page, self.pointer = page, 680 + 400j
        self.frames: list[Image.Image] = []
        self.durations: list[int] = []

    def hold(self, milliseconds: int) -> None:
        image = Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")
        outline = [((self.pointer + z).real, (self.pointer + z).imag) for z in _ARROW]
        ImageDraw.Draw(image).polygon(outline, fill="black", outline="white")
        self.frames.append(
            image.resize((_WIDTH, image.height * _WIDTH // image.width), Image.Resampling.LANCZOS)
        )
        self.durations.append(milliseconds)

    def glide(self, x: float, y: float) -> None:
        stride = (complex(x, y) - self.pointer) / _GLIDE_FRAMES
        for _ in range(_GLIDE_FRAMES):
            self.pointer += stride
            self.page.mouse.move(self.pointer.real, self.pointer.imag)
            self.hold(_GLIDE_MS)

    def click(self, target: Locator) -> None:
        target.wait_for()
        box = target.bounding_box()
        assert box
        self.glide(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        target.click()

    def open(self, title: str) -> None:
        self.click(self.page.get_by_role("tab", name=title, exact=True))
        settle(self.page)
        self.hold(800)

    def save(self, path: Path) -> None:
        """With one palette, a frame stores only what has changed."""
        chosen = self.frames[:: len(self.frames) // 12]
        strip = Image.new("RGB", (_WIDTH, chosen[0].height * len(chosen)))
        for place, frame in enumerate(chosen):
            strip.paste(frame, (0, place * frame.height))
        palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self.frames)
        first.save(path, save_all=True, append_images=rest, duration=self.durations, loop=0)


def _draw(camera: Camera, canvas: Canvas) -> None:
    def use(tool: str, *targets: str | tuple[int, int]) -> None:
        camera.click(canvas.editor.locator(f"[data-tool={tool}]"))
        for target in targets:
            camera.glide(*canvas.pixel(target))
            canvas.click(target)
            camera.hold(120)

    def weigh(weight: float) -> None:
        canvas.slide_weight(weight)
        settle(camera.page)
        camera.hold(700)

    def add_rule(number: int) -> None:
        camera.click(button(camera.page, "Add rule"))
        see(camera.page, f"Rule {number}")
        canvas.settle()

    use("node", (60, 0), (280, 0))
    use("external", "n:a", "n:b")
    use("edge")
    camera.glide(*canvas.pixel("n:a"))
    camera.page.mouse.down()
    camera.glide(*canvas.pixel("n:b"))
    camera.page.mouse.up()
    canvas.settle()
    weigh(0.6)
    add_rule(2)
    use("node", (170, 0))
    use("box", "n:a", "n:c", (100, 0), "n:c", "n:b", (240, 0))
    weigh(0.2)
    add_rule(3)
    use("box", "n:a", "n:b", (170, -50), "n:a", "n:b", (170, 50))
    weigh(0.2)


def _derive(camera: Camera) -> None:
    camera.open("Derive")
    for step, rule in enumerate((2, 1, 0, 2, 0, 0, 1, 0, 0), 1):
        camera.click(cards(camera.page, "Rules to apply").nth(rule))
        see(camera.page, f"step {step} of {step}")
        camera.hold(450)
    camera.hold(800)


def _learn(camera: Camera) -> None:
    camera.open("Samples")
    camera.click(button(camera.page, "Send to Learn"))
    for action in None, "Step", "Run":
        if action:
            camera.click(button(camera.page, action))
        settle(camera.page)
        camera.hold(900)
    see(camera.page, ", converged")
    camera.hold(2000)


def film(context: BrowserContext, path: Path, dark: bool) -> None:
    with Server() as server:
        camera = Camera(open_tab(context, server.url, "grammar", dark=dark))
        canvas = start_empty(camera.page)
        settle(camera.page)
        _draw(camera, canvas)
        _derive(camera)
        _learn(camera)
    camera.save(path)
