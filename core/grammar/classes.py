"""A grammar for each class, written as one ordinary grammar whose start symbol chooses the class.

    <Class>() -> <"class ring">()  [0.25]
    <Class>() -> <"class chain">() [0.75]

A grammar *has classes* if each rule of its start symbol does nothing but call a nonterminal whose name begins
with ``class`` and a space, and no rule calls the start symbol. Those rules' weights are the priors. The names
carry it all, so the classes survive whatever keeps the rules. A class that is a number, or true or false, is
written ``<"class = 3">``.
"""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError
from core.grammar.rules import Grammar

ClassName = str | int | float | bool

_PREFIX, _VALUE = "class ", "= "


def class_symbol(name: ClassName) -> str:
    """The nonterminal that derives the graphs of this class."""
    plain = isinstance(name, str) and not name.startswith(_VALUE)
    return _PREFIX + (str(name) if plain else _VALUE + json.dumps(name, ensure_ascii=False))


def _class_name(symbol: str) -> ClassName:
    text = symbol.removeprefix(_PREFIX)
    with suppress(ValueError, RecursionError):
        if text.startswith(_VALUE) and isinstance(value := json.loads(text[len(_VALUE) :]), ClassName):
            return value
    return text


def _key(name: object) -> str:
    """As for mixtures, 1, 1.0 and "1" are one class."""
    whole = isinstance(name, float) and name.is_integer()
    return unicodedata.normalize("NFC", str(name).removesuffix(".0") if whole else str(name))


def classes_of(grammar: Grammar) -> tuple[ClassName, ...]:
    """One for each rule of the start symbol, in order, or none at all.

    >>> import core
    >>> classes_of(core.grammar_from_text('<S>() -> <"class a">()\\n<S>() -> <"class = 2">()'))
    ('a', 2)
    """
    rules = [grammar.rules[index] for index in grammar.alternatives[grammar.start]]
    for rule in rules:
        if len(rule.atoms) != 1 or not rule.children or not rule.children[0].label.startswith(_PREFIX):
            return ()
        if rule.loose_nodes:
            return ()
    if any(child.label == grammar.start for rule in grammar.rules for child in rule.children):
        return ()
    names = tuple(_class_name(rule.children[0].label) for rule in rules)
    return names if len(set(map(_key, names))) == len(names) else ()


def require_classes(grammar: Grammar) -> tuple[ClassName, ...]:
    if not (classes := classes_of(grammar)):
        raise InputError(
            "this grammar has no classes. `graftwork induce --by-class` learns one that has: each rule of "
            'its start symbol only chooses a different class, as in <Class>() -> <"class A">()'
        )
    return classes


def class_positions(classes: Sequence[ClassName], names: Sequence[object]) -> NDArray[np.intp]:
    """Where each name is among the classes, or −1 for None and for a name that is not there."""
    places = {_key(name): place for place, name in enumerate(classes)}
    return np.array([-1 if name is None else places.get(_key(name), -1) for name in names], np.intp)


def class_place(classes: Sequence[ClassName], name: ClassName) -> int:
    if (place := int(class_positions(classes, [name])[0])) < 0:
        raise InputError(f"there is no class “{name}”; the classes are {', '.join(map(str, classes))}")
    return place


def class_grammar(grammar: Grammar, name: ClassName) -> Grammar:
    """One class's own grammar: the rules that it can reach, with the ``sizes`` and ``number`` lines."""
    place = class_place(require_classes(grammar), name)
    grammar.require_defined()
    choice = replace(grammar.rules[grammar.alternatives[grammar.start][place]], weight=1.0, lines_above=())
    reached, pending = {choice.children[0].label}, [choice.children[0].label]
    for left in pending:
        called = {c.label for index in grammar.alternatives[left] for c in grammar.rules[index].children}
        pending += called - reached
        reached |= called
    rules = (choice, *(rule for rule in grammar.rules if rule.left in reached))
    return replace(grammar, rules=rules, lines_below=())


def weights_within(
    grammar: Grammar, place: int, weights: Sequence[float] | NDArray[np.float64] | None = None
) -> NDArray[np.float64]:
    """The weights under which a graph's probability is P(g, class): the other classes' priors are 0."""
    kept = np.array(grammar.weights if weights is None else weights, dtype=float)
    kept[np.delete(grammar.alternatives[grammar.start], place)] = 0
    return kept
