from pathlib import Path

from core.formats.grammar_file import read_grammar
from core.graphs.hypergraph import Edge, Hypergraph

REFERENCE = Path(__file__).parents[2] / "reference"


def reference_grammar(name):
    return read_grammar(REFERENCE / "small" / name / "model.grammar")


def graph_of(*pairs, directed=True, nodes=None):
    """Each pair is two nodes, or a label and its nodes."""
    edges = [Edge(p[0], p[1:]) if isinstance(p[0], str) else Edge("edge", p) for p in pairs]
    return Hypergraph(nodes or 1 + max(max(edge.nodes) for edge in edges), tuple(edges), directed)


def path(length):
    return graph_of(*((at, at + 1) for at in range(length)))


def bundle(width):
    return graph_of(*[(0, 1)] * width)


def uneven_star(arms):
    """An undirected star whose arms all have different lengths."""
    pairs, last = [], 0
    for length in range(1, arms + 1):
        pairs += [(last + at if at else 0, last + at + 1) for at in range(length)]
        last += length
    return graph_of(*pairs, directed=False)


BRIDGE = graph_of((0, 1), (0, 2), (1, 2), (1, 3), (2, 4), (4, 3))
