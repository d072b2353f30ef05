"""Small collections on which learning has a known right answer."""

import cmath

import networkx as nx
import numpy as np


def rings(per_class=12, seed=0):
    """Each class is a stick that turns. One Gaussian for each end cannot tell how the ends go together."""
    rng, graphs = np.random.default_rng(seed), []
    for name, sign in ("along", 1), ("across", -1):
        for number in range(per_class):
            graph = nx.Graph([(0, 1)], name=f"{name} {number + 1}", **{"class": name})
            turn = cmath.rect(1, cmath.tau * (number % 4) / 4)
            for node, z in enumerate([turn - 2, sign * turn + 2]):
                graph.nodes[node].update(x=rng.normal(z.real, 0.05), y=rng.normal(z.imag, 0.05))
            graphs.append(graph)
    return graphs


def flows(kinds=("out", "in", "loop", "parallel"), per_class=6):
    """Stars that differ only in direction, by a loop at the centre, or by doubled edges."""
    graphs = []
    for kind in kinds:
        for number in range(per_class):
            edges = [(0, leaf) for leaf in range(1, 4 + number % 2)]
            edges = {
                "out": edges,
                "in": [e[::-1] for e in edges],
                "loop": [*edges, (0, 0)],
                "parallel": edges * 2,
            }
            graphs.append(nx.MultiDiGraph(edges[kind], name=f"{kind} {number + 1}", **{"class": kind}))
    return graphs
