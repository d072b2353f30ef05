"""Learns the rules of a grammar from example graphs.

``terms`` names the pieces of graphs, ``cuts`` takes them apart, and ``views`` and ``given`` pack the cuts
into forests. ``model`` and ``fitting`` weigh working grammars on those. ``moves``, ``climbing`` and
``search`` look for the shortest description, and ``writing``, ``tidying`` and ``presenting`` make a
readable grammar of it.
"""
