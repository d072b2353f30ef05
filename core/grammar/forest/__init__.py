"""Every derivation of some graphs, packed into flat arrays, and their inside and outside probabilities.

Take a nonterminal X and a subgraph g of the graph G. The *inside* probability β is the chance that X derives
g. The *outside* probability α is the chance of deriving all the rest of G, with X in place of g. A *step*
derives g by one rule, of weight w, and hands smaller subgraphs to the rule's nonterminals, its children:

    β(X, g) = Σ over the steps for (X, g)           w · Π β(child)
    α(X, g) = Σ over the steps with it as a child   α(parent) · w · Π β(sibling)
    expected uses of a step = α(parent) · w · Π β(child) / P(G)

At the start symbol, α = 1 and β = P(G). The first two lines are equations 4 and 5 of the paper below, and the
third is the expected count that follows them. The paper sums over subgraphs in place, and so counts a
derivation once for each symmetry of G. Here isomorphic subgraphs are one item, so it is counted once.

Let ``<S>`` be an edge [0.6], two ``<S>`` in series [0.2] or two in parallel [0.2]. A path of one edge has
β = 0.6, and of two 0.2 · 0.6² = 0.072. A path of three can be cut in two places, so β = 2 · 0.2 · 0.6 · 0.072
= 0.01728. Its first two edges have α = 1 · 0.2 · 0.6 = 0.12, and are one ``<S>`` with chance α · β / P = 1/2.

>>> import core, networkx as nx, numpy as np
>>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
>>> found = core.explain(grammar, nx.path_graph(4, nx.DiGraph))
>>> at = [occurrence.external for occurrence in found.parsed.trace.occurrences].index((0, 2))
>>> np.exp([found.occurrences.log_inside[at], found.occurrences.log_outside[at]]).round(6).tolist()
[0.072, 0.12]

``build`` runs the parser, and ``refine`` and ``skeletons`` turn its chart into a ``circuit``, which a
``forest`` or its ``shards`` hold. ``plain`` is the two passes in their simplest form: read it first.
``evaluator`` and ``kernels`` are the fast form. ``placing`` and ``tracing`` lead from items back to a graph.

References
----------
T. Oates, S. Doshi and F. Huang (2003). Estimating maximum likelihood parameters for stochastic context-free
graph grammars. Inductive Logic Programming, section 4.
"""

from core.grammar.forest.build import build_forest
from core.grammar.forest.forest import Forest, ForestStep, Obstacle
from core.grammar.parsing.budget import DEFAULT_BUDGET

__all__ = ["DEFAULT_BUDGET", "Forest", "ForestStep", "Obstacle", "build_forest"]
