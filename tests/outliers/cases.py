import networkx as nx

import core

LAUNDERING = core.read_grammar(core.example_path("money_laundering.grammar"))


def scheme(name, wires=(50_000,)):
    """The smallest laundering scheme, with these wires between its two banks."""
    graph = nx.MultiDiGraph(name=name)
    graph.add_node("A-101", label="crook")
    graph.add_nodes_from(["B-1", "B-2"], label="bank")
    graph.add_edge("A-101", "B-1", label="cash", amount=7_300)
    graph.add_edges_from(("B-1", "B-2", {"label": "wire", "amount": amount}) for amount in wires)
    graph.add_edge("B-2", "A-101", label="loan", amount=100_000)
    return graph
