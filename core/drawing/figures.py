"""Any of the product's values as a picture, a TikZ document or a page that plays."""

from __future__ import annotations

from contextlib import nullcontext
from pathlib import Path
from typing import TypeAlias

import networkx as nx

from core.drawing.curves import curve_scene
from core.drawing.derivations import draw_form
from core.drawing.graphs import draw_graph
from core.drawing.looks import LabelStyle, using_style
from core.drawing.mixture import draw_components
from core.drawing.players import derivation_page, em_page
from core.drawing.scene import Scene
from core.drawing.sheets import derivation_sheet, rule_sheet, sheet
from core.drawing.svg import to_svg
from core.errors import InputError
from core.files import PathLike, write_text
from core.grammar.derivation import Derivation
from core.grammar.em import best_run
from core.grammar.rules import Grammar
from core.grammar.training import Fit
from core.mixture.model import Mixture, MixtureModel
from core.numbers import plural
from core.outputs import Output

Drawable: TypeAlias = Grammar | Derivation | Fit | MixtureModel | Mixture | nx.Graph | list[nx.Graph] | Scene

PICTURE = Output("a picture", (".svg", ".tex", ".html"))


def figure(value: Drawable) -> Scene:
    match value:
        case Scene():
            return value
        case Grammar():
            return rule_sheet(value)
        case Derivation():
            return derivation_sheet(value)
        case Fit():
            ending = "converged" if value.converged else "stopped at the cap"
            curve = curve_scene(value.log_likelihoods, "log-likelihood")
            return sheet([(ending, curve), ("fitted weights", rule_sheet(value.grammar))], "a fit")
        case Mixture():
            return draw_components(value)
        case MixtureModel():
            names = (f"class {mixture.class_name}" if value.classes else "" for mixture in value.mixtures)
            return sheet(zip(names, map(draw_components, value.mixtures), strict=True), "a mixture")
        case nx.Graph():
            return draw_graph(value)
        case list():
            pictures = ((str(g.name or f"graph {n}"), draw_graph(g)) for n, g in enumerate(value, 1))
            return sheet(pictures, plural(len(value), "graph"))
    raise InputError(f"a {type(value).__name__} cannot be drawn")


def export_text(value: Drawable, filename: str) -> str:
    """The content of a file of that name."""
    path = Path(filename)
    match path.suffix.lower(), value:
        case ".svg", _:
            return to_svg(figure(value), standalone=True)
        case ".tex", _:
            from core.drawing.tikz import to_tikz

            return to_tikz(figure(value))
        case ".html", Derivation():
            return derivation_page(value, path.stem)
        case ".html", Fit():
            return em_page(value.grammar, best_run(value.steps), path.stem)
    raise InputError(
        "the name must end in .svg or .tex, or in .html for a derivation or a fit", source=filename
    )


def export(
    value: Drawable, path: PathLike, *, style: LabelStyle | None = None, last_stage: bool = False
) -> None:
    """Draw a grammar, derivation, fit, mixture, graph or list of graphs to a file.

    Parameters
    ----------
    value
        What to draw.
    path
        Its ending picks the form: .svg, .tex (TikZ), or .html for a derivation or a fit that plays by itself.
    style
        How labels look: "auto", "molecules", "plain", or a dictionary as for ``using_style``.
    last_stage
        Draw only a derivation's graph, with the boxes that are still open, in place of every step.

    Examples
    --------
    >>> import core
    >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
    >>> core.export(core.Derivation.from_rules(grammar, [1, 0]), "begun.svg", last_stage=True)
    >>> core.export(grammar, "rules.tex", style={"edges": {"edge": {"colour": "blue"}}})
    """
    if last_stage and not isinstance(value, Derivation):
        raise InputError("only a derivation has a last stage")
    with nullcontext() if style is None else using_style(style):
        if last_stage and isinstance(value, Derivation):
            value = draw_form(value, mark=False)
        write_text(path, export_text(value, str(path)))
