"""Classifies graphs with a grammar for each class. docs/classifying.md describes the method.

``learning`` induces one set of rules for all the graphs. ``weights`` gives each class its own weights for
them, from the rules' ``features``, and ``normalising`` makes probabilities of those. ``classification``
parses new graphs, and ``evidence`` says which rules decided.
"""
