"""Finds the subgraphs of a large network that a grammar derives.

``network`` prepares the edges, and ``background`` says how likely each is by chance. ``plans`` orders the
atoms of each rule, and ``search`` matches them, in several ``passes``. ``selection`` scores the best matches
with the exact parser and drops near-duplicates. ``api`` joins these, and ``results`` is what comes back.
"""
