"""Learns the rules of a grammar from example graphs.

Three learners compete in a ``contest`` for the shortest description of the data. ``counting`` makes many
large rules, and suits real data. ``substituting`` and ``splitting`` look for a few rules that say it all.
Each hands in ``bodies``, of which ``tidying``, ``presenting`` and ``finishing`` make a readable grammar.
"""
