"""Finds every way in which a grammar derives a graph, up to isomorphism.

Pin a nonterminal's external nodes, and its subgraph falls into connected *pieces*. A piece must go whole to
one of a rule's nonterminals, unless the rule puts a new node inside it. So it is enough to try each place for
the new nodes, and each way to share out the pieces. This is Lautemann's (1990) lemma, with which Oates, Doshi
and Huang (2003, section 4) limit the inner sum of their equation 4.

Take ``<S>(a, b)`` on the edges a→m, m→b and a→b. There are two pieces: the path through m, and a→b. The rule
``<S>(a, b) -> <S>(a, b) <S>(a, b)`` gives one to each child, in either order. Then the rule ``<S>(a, b) ->
<S>(a, m) <S>(m, b)`` *opens* the path at m, which leaves two single edges. So there are two derivations:

>>> import core, networkx as nx
>>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
>>> sorted(rules for _, rules in core.explain(grammar, nx.DiGraph(["am", "mb", "ab"])).derivations())
[(2, 0, 1, 0, 0), (2, 1, 0, 0, 0)]

Isomorphic pieces are interchangeable, so only their numbers are chosen: n parallel edges are shared in n − 1
ways, not 2ⁿ − 2. A multiset of pieces is a *bag*, and a chart *item* is a symbol with a bag.

The grammar's side: ``splitting`` and ``productions`` cut rules into small steps, ``bounds`` works out what
each symbol can derive, and ``shapes`` groups the steps that cut a graph in the same way.

The graph's side: ``host`` holds one graph as bit masks, ``bags`` encodes subgraphs, and ``pieces`` names
their isomorphism classes.

``matching`` joins the two for one step: ``opening`` and ``pairs`` find its new node, and ``sharing``,
``routes`` and ``viability`` deal the pieces to its children. ``chart`` and ``items`` keep what is found, and
``core.grammar.forest`` turns that into inside and outside probabilities.

``fans`` and ``moves`` spare the chart the subsets of many different pieces. Where that is not enough,
``forecast`` sees that the ``budget`` will not do, and ``beam`` finds some of the derivations.
"""
