"""Writes a scene as SVG."""

import json
import re
from collections.abc import Callable, Iterable
from html import escape

from core.drawing.palette import PAPER, plain_colour
from core.drawing.scene import LINE_WIDTH, Bezier, Box, Element, Image, Polygon, Scene, Shape

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_Paint = Callable[[str], str]


def to_svg(scene: Scene, *, standalone: bool = False) -> str:
    """One ``<svg>`` element, whose ink and paper follow the page's theme.

    ``standalone`` is for files and notebooks: it gives plain colours on white paper.
    """
    if not standalone:
        return framed(to_groups(scene.elements), scene.bounds, scene.description)
    left, top, width, height = scene.bounds
    size = f'width="{width:.1f}" height="{height:.1f}"'
    paper = f'<rect x="{left:.1f}" y="{top:.1f}" {size} fill="{_plain(PAPER)}"/>'
    return framed(paper + to_groups(scene.elements, _plain), scene.bounds, scene.description)


def _plain(colour: str) -> str:
    return escape(plain_colour(colour))


def to_groups(elements: Iterable[Element], paint: _Paint = escape) -> str:
    """A ``<g>`` for each element."""
    return "".join(_group(element, paint) for element in elements)


def framed(body: str, bounds: tuple[float, float, float, float], description: str) -> str:
    """The ``<svg>`` element around these groups."""
    left, top, width, height = bounds
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:.1f} {top:.1f} {width:.1f} {height:.1f}" '
        f'width="{width:.1f}" height="{height:.1f}" role="img" aria-label="{_text(description)}" '
        f'stroke-width="{LINE_WIDTH}" stroke-linecap="round" stroke-linejoin="round" text-anchor="middle" '
        f'font-family="system-ui, Helvetica, Arial, sans-serif">{body}</svg>'
    )


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))


def _group(element: Element, paint: _Paint) -> str:
    style = element.style
    attributes = f'class="gw-{element.kind}" data-id="{_text(element.id)}"'
    attributes += f' data-at="{_point(element.centre)}"'
    if style.link:
        attributes += f" data-link='{_keys(style.link)}'"
    if style.click:
        attributes += f' data-click="{_text(style.click)}"'
    if style.opacity != 1:
        attributes += f' opacity="{style.opacity:.3f}"'
    if style.dashed:
        attributes += ' stroke-dasharray="4 4"'
    title = f"<title>{_text(style.tooltip)}</title>" if style.tooltip else ""
    return f"<g {attributes}>{title}{''.join(_shape(shape, paint) for shape in element.shapes)}</g>"


def _keys(link: str | tuple[str, ...]) -> str:
    """As JSON, to stand between single quotes: its many double ones then need no escape."""
    text = json.dumps([link] if isinstance(link, str) else link, separators=(",", ":"))
    return escape(text, quote=False).replace("'", "&#x27;")


def _point(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"


def _outline(shape: Box | Bezier, paint: _Paint) -> str:
    width = "" if shape.line_width == LINE_WIDTH else f' stroke-width="{shape.line_width:.2f}"'
    return f'stroke="{paint(shape.stroke)}"{width}'


def _shape(shape: Shape, paint: _Paint) -> str:
    if isinstance(shape, Bezier):
        start, *rest = map(_point, shape.points)
        dashes = ' stroke-dasharray="3 4"' if shape.dashed else ""
        return f'<path d="M{start}C{" ".join(rest)}" fill="none" {_outline(shape, paint)}{dashes}/>'
    if isinstance(shape, Polygon):
        return f'<polygon points="{" ".join(map(_point, shape.points))}" fill="{paint(shape.fill)}"/>'
    x, y = shape.centre.real, shape.centre.imag
    if isinstance(shape, Image):
        return (
            f'<image x="{x - shape.width / 2:.1f}" y="{y - shape.height / 2:.1f}" width="{shape.width:.1f}" '
            f'height="{shape.height:.1f}" href="data:image/png;base64,{escape(shape.png)}"/>'
        )
    if isinstance(shape, Box):
        return (
            f'<rect x="{x - shape.width / 2:.1f}" y="{y - shape.height / 2:.1f}" width="{shape.width:.1f}" '
            f'height="{shape.height:.1f}" rx="{shape.radius:.1f}" fill="{paint(shape.fill)}" '
            f"{_outline(shape, paint)}/>"
        )
    bold = ' font-weight="600"' if shape.bold else ""
    halo = f' stroke="{paint(PAPER)}" stroke-width="3.5" paint-order="stroke"' if shape.halo else ""
    return (
        f'<text x="{x:.1f}" y="{y + 0.35 * shape.size:.1f}" font-size="{shape.size:g}" '
        f'fill="{paint(shape.fill)}"{bold}{halo}>{_text(shape.text)}</text>'
    )
