import networkx as nx

import core

LAUNDERING = core.read_grammar(core.example_path("money_laundering.grammar"))


def scheme(name, wires=(50_000,)):
    """The smallest laundering scheme, with these wires between its two banks."""
    graph = nx.MultiDiGraph(name=name)
    graph.add_node("Ann", label="crook")
    graph.add_nodes_from(["First Bank", "Offshore"], label="bank")
    graph.add_edge("Ann", "First Bank", label="cash", amount=7_300)
    graph.add_edges_from(("First Bank", "Offshore", {"label": "wire", "amount": amount}) for amount in wires)
    graph.add_edge("Offshore", "Ann", label="loan", amount=100_000)
    return graph
