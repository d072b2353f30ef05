"""Looks for a compact grammar by what can stand in for what.

``fragments`` finds the subgraphs that the data has in the same surroundings, ``proposals`` makes rules of
them, and ``selection`` lets the parser and EM choose among those. ``revising`` then proposes better rules,
with ``rewriting`` and ``factoring``. ``learner`` is the search that runs them.
"""
