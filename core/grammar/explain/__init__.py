"""Why a grammar gives a graph its probability, or why it gives it none.

A directed path of three edges has two series-parallel derivations, ((1 2) 3) and (1 (2 3)). ``ranking`` lists
them, and ``laying`` shows which edges each step makes. Edges 1 and 2 are an *occurrence* of ``<S>`` in one of
the two, so its posterior is 1/2. ``formulas`` writes that out as inside × outside / P(graph), term by term
(Oates, Doshi and Huang 2003, equations 4 and 5), and ``structures`` adds posteriors up over many graphs.

A directed cycle has no derivation. ``why_not`` says so with its largest ``pieces`` that do have one. For a
graph that is too hard, it names the nodes at which the graph falls into many branches (``separability``).
"""
