"""Finds every way in which a grammar derives a graph, up to isomorphism.

The grammar's side: ``splitting`` and ``productions`` cut rules into small steps, ``bounds`` works out what
each symbol can derive, and ``shapes`` groups the steps that cut a graph in the same way.

The graph's side: ``host`` holds one graph as bit masks, ``bags`` encodes subgraphs, and ``pieces`` names
their isomorphism classes.

``matching`` joins the two for one step: ``opening`` and ``pairs`` find its new node, and ``sharing``,
``routes`` and ``viability`` deal the pieces to its children. ``chart`` and ``items`` keep what is found, and
``core.grammar.forest`` turns that into numbers.

``fans`` and ``moves`` spare the chart the subsets of many different pieces. Where that is not enough,
``forecast`` sees that the ``budget`` will not do, and ``beam`` finds some of the derivations.
"""
