"""One renderer for the workbench, notebooks and exports.

A ``Diagram`` says what to draw, ``layout`` gives it positions, a ``draw_…`` function makes a ``Scene`` of
plain geometry, and ``to_svg`` writes that::

    to_svg(draw_graph(graph, node_styles={0: Style(fill=rule_colour(2), link="node:0", click="0")}))
    to_svg(draw_rule(grammar, 1))
"""

from core.drawing.diagram import Diagram, Link, Node, Positions
from core.drawing.graphs import draw_graph, draw_note, form_diagram, graph_diagram
from core.drawing.palette import nonterminal_colours, rule_colour
from core.drawing.placement import layout
from core.drawing.render import draw_diagram
from core.drawing.rules import draw_rule, rule_diagram
from core.drawing.scene import Scene, Style
from core.drawing.svg import to_svg
from core.drawing.trees import TreeNode, draw_tree

__all__ = [
    "Diagram",
    "Link",
    "Node",
    "Positions",
    "Scene",
    "Style",
    "TreeNode",
    "draw_diagram",
    "draw_graph",
    "draw_note",
    "draw_rule",
    "draw_tree",
    "form_diagram",
    "graph_diagram",
    "layout",
    "nonterminal_colours",
    "rule_colour",
    "rule_diagram",
    "to_svg",
]
