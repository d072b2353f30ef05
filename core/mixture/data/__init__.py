"""Graphs on their way to a mixture.

``columns`` gathers each attribute's values, ``strays`` finds the wild ones, and ``suitability`` refuses
graphs that a model does not describe. ``batch`` then turns graphs into arrays, with ``slots`` for directions,
loops and parallel edges, and ``symmetry`` for a canonical order and |Aut g|.
"""
