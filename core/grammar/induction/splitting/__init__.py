"""Looks for a compact grammar by splitting and merging nonterminals, with EM in between.

Suppose that ``<X>`` derives red and blue nodes, and that in the data the left children are red and the right
ones blue. Splitting gives it a twin with the same rules at random weights. EM then makes one twin red and the
other blue, which saves log 2 a node. Twins that EM leaves alike are merged again.

``terms`` names the pieces of graphs, ``cuts`` takes them apart, and ``views`` and ``given`` pack the cuts
into forests. ``model`` and ``fitting`` weigh working grammars on those. ``moves``, ``climbing`` and
``search`` look for the shortest description, and ``writing`` gives it ordinary rules.
"""
