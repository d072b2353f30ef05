"""Working grammars to start from. Each can derive every graph of its forest."""

from __future__ import annotations

import numpy as np

from core.grammar.induction.splitting.cuts import FAN, GRAPH, LINK, NODE
from core.grammar.induction.splitting.model import LEFT, RIGHT, Model
from core.grammar.induction.splitting.packing import Numbers, PackedForest
from core.grammar.induction.splitting.shapes import Vocabulary

_OWN_NONTERMINALS = 24
"""This many of the commonest labels and edges start with a nonterminal each."""
_MOST_RULES = 1_500
_FAVOUR = 1_000


def plain_model(forest: PackedForest, vocabulary: Vocabulary) -> Model:
    """One nonterminal of each kind, except that edges, chains and bundles are kept apart."""
    apart = [shape.kind == LINK and bool(shape.children) for shape in vocabulary.shapes]
    return _coloured(forest, vocabulary, np.flatnonzero(apart))


def random_model(
    forest: PackedForest, vocabulary: Vocabulary, doublings: int, random: np.random.Generator
) -> Model:
    """One nonterminal for each common label, several of each other kind, and random weights.

    Half the time, derivations prefer to begin at nodes with one label, chosen at random.
    """
    forest = forest.of_roots(forest.whole)
    frequency = np.bincount(forest.steps[:, 0], minlength=len(vocabulary.shapes))
    leaves = [
        number for number in np.argsort(-frequency, kind="stable") if vocabulary.shapes[number].terminals
    ]
    model = _coloured(forest, vocabulary, np.array(leaves[:_OWN_NONTERMINALS], dtype=np.intp))
    for _ in range(doublings):
        layout = model.layout
        branching = np.unique(layout.parents[layout.table[:, RIGHT] > 0])
        doubled, _, _ = model.split(branching[layout.kinds[branching] >= FAN], 0, random)
        if len(doubled) <= _MOST_RULES:
            model = doubled
    layout, weights = model.layout, random.lognormal(size=len(model))
    nodes = np.flatnonzero(layout.kinds == NODE)
    if len(nodes) and random.random() < 0.5:
        weights[
            (layout.kinds[layout.parents] == GRAPH) & (layout.table[:, LEFT] == random.choice(nodes))
        ] *= _FAVOUR
    return Model(layout, weights)


def _coloured(forest: PackedForest, vocabulary: Vocabulary, apart: Numbers) -> Model:
    """Items that begin with a shape in ``apart`` get their own nonterminal, and so do their nodes."""
    colours = len(vocabulary.shapes) + 1
    cut = np.flatnonzero(np.diff(forest.first))
    shapes, lefts, _ = forest.steps[forest.first[cut]].T
    colour = np.zeros(len(forest.kinds), dtype=np.int64)
    colour[cut] = np.where(np.isin(shapes, apart), shapes + 1, 0)
    is_node = forest.kinds[cut] == NODE
    colour[cut[is_node]] = colour[lefts[is_node]]
    keys, symbols = np.unique(forest.kinds.astype(np.int64) * colours + colour, return_inverse=True)
    table = np.column_stack([forest.steps[:, 0], symbols[forest.steps[:, 1:]], symbols[forest.parents]])
    model = Model.of(vocabulary, keys // colours, table, np.ones(len(table)))
    return Model(model.layout, np.sqrt(model.counts))
