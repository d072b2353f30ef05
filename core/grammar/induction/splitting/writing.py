"""Working grammars as ordinary rules."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

import numpy as np

from core.grammar.induction.bodies import Bodies, NumberedAtom, RuleBody
from core.grammar.induction.splitting.model import PARENT, Model
from core.grammar.induction.splitting.shapes import ROOT
from core.grammar.rules import Rule

_MOST_DRAWN_ATOMS = 8


def nonterminal_names(model: Model) -> list[str]:
    """The first of a kind has the kind's name, and the others add a number."""
    kinds = model.layout.vocabulary.kinds
    owners = {kind.name for kind in kinds}
    names: dict[str, int] = {}
    supplies = {name: _numbered(name) for name in owners}
    # The start symbol is named last, so that it takes no name from the user's grammar.
    order = sorted(range(len(model.layout.kinds)), key=lambda symbol: symbol == ROOT)
    for symbol in order:
        own = kinds[model.layout.kinds[symbol]].name
        free = (name for name in supplies[own] if name not in names)
        names[next(name for name in free if name == own or name not in owners)] = symbol
    return sorted(names, key=names.__getitem__)


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}{'_' * name[-1:].isdigit()}{number}" for number in count(2))


def body_of(model: Model, rule: int, names: list[str]) -> RuleBody:
    vocabulary = model.layout.vocabulary
    number, *children, _ = model.layout.table[rule].tolist()
    shape = vocabulary.shapes[number]
    atoms = [NumberedAtom(label, nodes, False) for label, nodes in shape.terminals]
    atoms += [
        NumberedAtom(names[child], nodes, True)
        for child, (_, nodes) in zip(children, shape.children, strict=False)
    ]
    rank = vocabulary.kinds[shape.kind].rank
    return RuleBody(
        rank, shape.node_count, tuple(atoms), float(model.weights[rule]), float(model.counts[rule])
    )


def bodies_of(model: Model) -> Bodies:
    model = model.renumbered()
    names = nonterminal_names(model)
    bodies: Bodies = {}
    for rule in model.layout.parents.argsort(kind="stable").tolist():
        bodies.setdefault(names[model.layout.parents[rule]], []).append(body_of(model, rule, names))
    return bodies


def _keys(model: Model, names: list[str]) -> list[tuple[int, str, str, str]]:
    return [
        (shape, names[left], names[right], names[parent])
        for shape, left, right, parent in model.layout.table.tolist()
    ]


def only_in(model: Model, other: Model, most: int) -> list[Rule]:
    """The most used of the rules that the other model lacks."""
    if model is other:
        return []
    names = nonterminal_names(model)
    known = set(_keys(other, nonterminal_names(other)))
    changed = [rule for rule, key in enumerate(_keys(model, names)) if key not in known]
    changed.sort(key=lambda rule: (model.weights[rule] > 0.999, -model.counts[rule]))
    layout = model.layout
    helpers = {
        names[layout.parents[rule]]: int(rule)
        for rule in np.flatnonzero(layout.rule_counts[layout.parents] == 1)
    }
    rules = []
    for rule in changed[:most]:
        body, place = body_of(model, rule, names), 0
        for _ in range(4 * _MOST_DRAWN_ATOMS):
            if place == len(body.atoms) or len(body.atoms) >= _MOST_DRAWN_ATOMS:
                break
            label, _, nonterminal = body.atoms[place]
            if nonterminal and label in helpers:
                body = body.replaced(place, body_of(model, helpers[label], names))
            else:
                place += 1
        rules.append(body.as_rule(names[layout.table[rule, PARENT]]))
    return rules
