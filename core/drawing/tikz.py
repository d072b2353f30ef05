"""Writes a scene as a LaTeX document with one TikZ picture."""

import re
import unicodedata

from pylatexenc.latexencode import UnicodeToLatexEncoder

from core.drawing.palette import PAPER, plain_colour
from core.drawing.scene import Bezier, Box, Element, Image, Polygon, Scene, Text

_POINTS_PER_PIXEL = 0.75
_ENCODER = UnicodeToLatexEncoder(
    replacement_latex_protection="braces-all", unknown_char_policy="keep", unknown_char_warning=False
)
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern, amssymb, tikz}
\usepackage[paperwidth=%.0fpt, paperheight=%.0fpt, margin=2pt]{geometry}
\pagestyle{empty}
\begin{document}
\noindent
%% To use the picture in another document, copy from here to \end{tikzpicture}."""
# TeX cannot measure more than 16,383 pt.
_LONGEST_SIDE = 14_000


def to_tikz(scene: Scene) -> str:
    left, top, width, height = scene.bounds
    unit = min(_POINTS_PER_PIXEL, _LONGEST_SIDE / max(width, height))
    writer = _TikzWriter(complex(left, top), unit)
    body = [line for element in scene.elements for line in writer.element(element)]
    return "\n".join(
        [
            _PREAMBLE % (width * unit + 8, height * unit + 8),
            r"\begin{tikzpicture}[x=1pt, y=-1pt, line cap=round, line join=round, inner sep=0pt]",
            *(rf"\definecolor{{gw{code}}}{{HTML}}{{{code}}}" for code in sorted(writer.colours)),
            rf"\useasboundingbox (0,0) rectangle ({width * unit:.1f},{height * unit:.1f});",
            *body,
            r"\end{tikzpicture}",
            r"\end{document}",
            "",
        ]
    )


def latex_text(text: str) -> str:
    """Text that pdfLaTeX sets as it reads. A letter that its Latin fonts lack becomes its code point."""
    return "".join(_letter(letter) for letter in unicodedata.normalize("NFC", text))


def _letter(letter: str) -> str:
    if unicodedata.category(letter) == "Cc":
        return " "
    if letter in "-`'\",":  # Pairs of these would be joined into other signs.
        return letter + "{}"
    form, *plain = unicodedata.decomposition(letter).split() or [""]
    if form in ("<super>", "<sub>") and "⁰" <= letter <= "₎":
        sign = chr(int(plain[0], 16)).replace("−", "-")
        return rf"\ensuremath{{{{}}{'^' if form == '<super>' else '_'}{{\mathsf{{{sign}}}}}}}"
    encoded = _ENCODER.unicode_to_latex(letter)
    in_the_fonts = ord(letter) < 0x100 or "ensuremath" in encoded or letter in "…–—‘’“”€"
    if in_the_fonts or re.fullmatch(r"\{\\([`'^\"~=.]|[uvHckr]|[lLoO]E?|i)(\{?\\?\w?\}?)\}", encoded):
        return encoded
    return rf"\texttt{{U+{ord(letter):04X}}}"


class _TikzWriter:
    def __init__(self, origin: complex, unit: float) -> None:
        self._origin, self._unit = origin, unit
        self.colours: set[str] = set()

    def element(self, element: Element) -> list[str]:
        style = element.style
        options = [f"opacity={style.opacity:.2f}"] * (style.opacity != 1) + ["dashed"] * style.dashed
        lines = [self._shape(shape) for shape in element.shapes if not isinstance(shape, Image)]
        return [rf"\begin{{scope}}[{', '.join(options)}]", *lines, r"\end{scope}"] if options else lines

    def _colour(self, colour: str) -> str:
        if plain_colour(colour) == "none":
            return "none"
        self.colours.add(code := plain_colour(colour).removeprefix("#").upper())
        return f"gw{code}"

    def _point(self, point: complex) -> str:
        place = (point - self._origin) * self._unit
        return f"({place.real:.1f},{place.imag:.1f})"

    def _length(self, pixels: float) -> str:
        return f"{pixels * self._unit:.2f}pt"

    def _outline(self, shape: Box | Bezier) -> str:
        return f"draw={self._colour(shape.stroke)}, line width={self._length(shape.line_width)}"

    def _shape(self, shape: Box | Bezier | Polygon | Text) -> str:
        if isinstance(shape, Bezier):
            start, *rest = map(self._point, shape.points)
            segments = (
                " .. controls {} and {} .. {}".format(*rest[i : i + 3]) for i in range(0, len(rest), 3)
            )
            return rf"\path[{self._outline(shape)}{', dashed' * shape.dashed}] {start}{''.join(segments)};"
        if isinstance(shape, Polygon):
            return (
                rf"\fill[{self._colour(shape.fill)}] {' -- '.join(map(self._point, shape.points))} -- cycle;"
            )
        if isinstance(shape, Box):
            paint = f"{self._outline(shape)}, fill={self._colour(shape.fill)}"
            if shape.width == shape.height == 2 * shape.radius:
                return rf"\path[{paint}] {self._point(shape.centre)} circle ({self._length(shape.radius)});"
            corner = complex(shape.width, shape.height) / 2
            span = f"{self._point(shape.centre - corner)} rectangle {self._point(shape.centre + corner)}"
            return rf"\path[{paint}, rounded corners={self._length(shape.radius)}] {span};"
        size = self._length(shape.size)
        font = rf"\sffamily\fontsize{{{size}}}{{{size}}}\selectfont" + r"\bfseries" * shape.bold
        halo = f", fill={self._colour(PAPER)}, inner sep=0.5pt" if shape.halo else ""
        baseline = self._point(shape.centre + 0.35j * shape.size)
        options = f"anchor=base, text={self._colour(shape.fill)}, font={font}{halo}"
        return rf"\node[{options}] at {baseline} {{{latex_text(shape.text)}}};"
