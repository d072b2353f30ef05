"""Drawn silhouettes, a mesh and a photograph, and the graphs that are extracted from them."""

import base64
import tempfile
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image, ImageDraw
from playwright.sync_api import BrowserContext

from core.drawing import draw_graph, to_svg
from core.shapes.extraction import extract_graph, picture_of

# Each limb is a width and the points that it passes through, as x + y·j.
FIGURES = {
    "dog": [
        (46, [80 + 110j, 180 + 112j]),
        (26, [180 + 112j, 202 + 66j, 236 + 76j]),
        (11, [76 + 104j, 28 + 72j]),
        *((16, [x + 118j, x + lean + 206j]) for x, lean in ((74, -26), (98, 10), (160, -10), (182, 24))),
    ],
    "person": [
        (34, [128 + 32j, 128 + 146j]),
        *((17, [128 + 80j, 128 + side * 88 + 78j]) for side in (-1, 1)),
        *((20, [128 + 146j, 128 + side * 44 + 234j]) for side in (-1, 1)),
    ],
    "starfish": [(26, [128 + 128j, 128 + 128j + 98j * np.exp(0.4j * np.pi * arm)]) for arm in range(5)],
}


def silhouette(kind: str, seed: int) -> Image.Image:
    """A figure whose limbs end a little differently for each seed."""
    random, image = np.random.default_rng(seed), Image.new("L", (264, 264), "white")
    pen = ImageDraw.Draw(image)
    for width, (*joints, end) in FIGURES[kind]:
        points = [(z.real, z.imag) for z in (*joints, end + complex(*random.uniform(-8, 8, 2)))]
        pen.line(points, "black", width)
        for point in points:
            pen.circle(point, width / 2, "black")
    return image


def _ant() -> trimesh.Trimesh:
    limbs = [(0.22, (-1, 0, 0), (1, 0, 0))]
    limbs += [(0.1, (x, 0, 0), (1.8 * x, side, 0)) for x in (-0.5, 0.5) for side in (-1, 1)]
    return trimesh.util.concatenate([trimesh.creation.cylinder(r, segment=ends) for r, *ends in limbs])


def _house() -> Image.Image:
    image = Image.new("L", (264, 264), 25)
    for shade, corners in [
        (235, [(30, 120), (80, 45), (135, 135)]),
        (180, [(80, 45), (190, 30), (235, 110), (135, 135)]),
        (145, [(30, 120), (135, 135), (135, 235), (35, 210)]),
        (100, [(135, 135), (235, 110), (230, 200), (135, 235)]),
        (25, [(165, 170), (200, 160), (200, 211), (165, 224)]),
    ]:
        ImageDraw.Draw(image).polygon(corners, shade)
    return image


def photograph_shapes(context: BrowserContext, path: Path, dark: bool) -> None:
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        for name, kind, save in [
            ("person.png", "shock", silhouette("person", 1).save),
            ("dog.png", "shock", silhouette("dog", 1).save),
            ("ant.off", "skeleton", _ant().export),
            ("house.png", "corners", _house().save),
        ]:
            save(file := Path(folder, name))
            image = base64.b64encode(picture_of(file, kind)).decode()
            figures.append(to_svg(draw_graph(extract_graph(file, kind), image=image), standalone=True))
    page = context.new_page()
    page.set_content(f"<style>svg {{ width: 220px; height: 220px }}</style><main>{''.join(figures)}</main>")
    page.add_style_tag(content="main { display: inline-flex; gap: 8px }")
    page.locator("main").screenshot(path=path)
