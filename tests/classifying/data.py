"""Small collections with classes, and a model whose probabilities are known."""

import networkx as nx
import numpy as np

from core.grammar.notation import grammar_from_text

CHAINS = grammar_from_text("""
<Class>(a) -> <"class long">(a) [0.25]
<Class>(a) -> <"class = 2">(a)  [0.75]
<"class long">(a) -> edge(a, b) <"class long">(b) [0.8]
<"class long">(a) ->
<"class = 2">(a) -> edge(a, b) <"class = 2">(b) [0.2]
<"class = 2">(a) ->
""")


def chain(edges, name=None):
    return nx.DiGraph(nx.path_graph(edges + 1, nx.DiGraph), **({} if name is None else {"class": name}))


def joint(edges):
    """P(chain, class) under CHAINS."""
    return np.array([0.25 * 0.8**edges * 0.2, 0.75 * 0.2**edges * 0.8])


def molecules(count, seed, rings=(5, 6)):
    """A ring with a tree on it. The class only says whether it has more N than O."""
    rng, graphs = np.random.default_rng(seed), []
    while len(graphs) < count:
        graph = nx.cycle_graph(int(rng.choice(rings)))
        nx.set_node_attributes(graph, "C", "label")
        for node in range(len(graph), len(graph) + rng.integers(2, 6)):
            graph.add_edge(int(rng.choice([n for n in graph if graph.degree[n] < 3])), node)
            graph.nodes[node]["label"] = str(rng.choice(["C", "N", "O"]))
        labels = [label for _, label in graph.nodes(data="label")]
        if lead := labels.count("N") - labels.count("O"):
            graph.graph["class"] = "basic" if lead > 0 else "<b>acid</b>"
            graphs.append(graph)
    return graphs
