"""Learns the rules of a grammar from example graphs.

Three learners compete in a ``contest`` for the shortest description of the data, which ``judging`` defines.
``counting`` makes many large rules, and suits real data. ``substituting`` and ``splitting`` look for a few
rules that say it all. Each hands in ``bodies``. ``finishing`` makes a result of those, with ``tidying``,
``presenting`` and ``declarations``.
"""
