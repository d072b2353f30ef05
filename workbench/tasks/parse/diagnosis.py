"""What the page shows of a graph that has no probability."""

from dataclasses import dataclass

from core.drawing import Style
from core.drawing.palette import DANGER, INK, box_colour, rule_colour
from core.grammar.explain.pieces import ANYWHERE
from core.grammar.explain.why_not import Impossible, TooHard, describe_part
from core.grammar.rules import Grammar
from workbench.tasks.parse.pictures import GraphLayout, shades_of

_MOST_CARDS = 24


@dataclass(frozen=True)
class Diagnosis:
    """``parts`` are the fields of a gallery's cards. ``folded`` has a box in place of each piece."""

    too_hard: bool
    sentences: tuple[str, ...]
    svg: str
    legend: str
    folded: str
    parts: list[dict[str, str]]


def impossible(grammar: Grammar, layout: GraphLayout, reason: Impossible) -> Diagnosis:
    shades, nodes, edges = dict[str, str](), dict[int, Style](), dict[int, Style]()
    parts, boxes = [], []
    for number, piece in enumerate(reason.pieces):
        colour, key = box_colour(number), f"piece:{number}"
        style = Style(link=key, tooltip=f"Piece {number + 1}: <{piece.nonterminal}>")
        shades |= shades_of(piece, colour)
        nodes |= dict.fromkeys(piece.nodes, style)
        edges |= dict.fromkeys(piece.edges, style)
        boxes.append((piece, Style(fill=colour, link=key, tooltip=style.tooltip)))
        if number < _MOST_CARDS:
            touched = piece._replace(external=tuple(node for node in piece.external if node != ANYWHERE))
            card = {
                "svg": layout.part_svg(touched, colour),
                "caption": f"<{piece.nonterminal}>",
                "link": key,
            }
            note = describe_part(layout.graph, len(piece.nodes), piece.edges)
            parts.append(card | {"badge": str(number + 1), "colour": colour, "note": note})
    nodes |= dict.fromkeys(reason.left_nodes, Style(stroke=DANGER, dashed=True, tooltip="Left over"))
    edges |= dict.fromkeys(
        reason.left_edges, Style(stroke=DANGER, dashed=True, size=1.4, tooltip="Left over")
    )
    edges |= dict.fromkeys(
        reason.unknown_edges, Style(stroke=DANGER, size=2.4, tooltip="No rule makes this label")
    )
    keys = ["Shaded: the pieces that parse."] * bool(reason.pieces)
    keys += ["Dashed: left over."] * bool(
        reason.left_nodes or len(reason.left_edges) > len(reason.unknown_edges)
    )
    keys += ["Bold red: a label that no rule makes."] * bool(reason.unknown_edges)
    svg = layout.svg(node_styles=nodes, edge_styles=edges, shades=shades)
    folded = layout.folded_svg(grammar, boxes, {}) if boxes else ""
    return Diagnosis(False, reason.sentences, svg, " ".join(keys), folded, parts)


def too_hard(layout: GraphLayout, reason: TooHard) -> Diagnosis:
    cut = reason.cut
    shades, edges, parts = dict[str, str](), dict[int, Style](), dict[int, dict[str, str]]()
    for branch, kind in zip(cut.branches, cut.kinds, strict=True):
        colour, key = rule_colour(kind), f"kind:{kind}"
        shades |= shades_of(branch, colour)
        edges |= dict.fromkeys(branch.edges, Style(link=key, tooltip=f"A branch of kind {kind + 1}"))
        if kind < _MOST_CARDS and kind not in parts:
            card = {
                "svg": layout.part_svg(branch, colour),
                "badge": str(kind + 1),
                "colour": colour,
                "link": key,
            }
            parts[kind] = card | {"caption": "branch", "detail": f"× {cut.kinds.count(kind):,}"}
    nodes = dict.fromkeys(cut.nodes, Style(stroke=INK, size=1.5, tooltip="A separating node"))
    svg = layout.svg(node_styles=nodes, edge_styles=edges, external=cut.nodes, shades=shades)
    legend = "Numbered: the separating nodes. Shaded: the branches that hang on them, coloured by kind."
    return Diagnosis(True, reason.sentences, svg, legend, "", list(parts.values()))
