"""Stochastic hyperedge-replacement grammars, after Oates, Doshi and Huang (2003).

``rules`` and ``notation`` say what a grammar is, and ``derivation`` and ``sampling`` run one forwards.
``parsing`` finds a graph's derivations, and ``forest`` adds them up: it has the formulas for the inside and
outside probabilities. ``em`` fits weights with those, ``explain`` shows them, and ``induction`` learns rules.
"""
