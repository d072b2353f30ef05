"""From the counts to a grammar, with a derivation of each training graph."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core import limits
from core.grammar.fixed_point import Monomial, solve_chances
from core.grammar.forest.arrays import Values
from core.grammar.induction.bodies import Bodies, NumberedAtom, RuleBody
from core.grammar.induction.counting.blocks import Blocks, Tree
from core.grammar.induction.counting.levels import LEVELS, first_call, rank_of
from core.grammar.induction.counting.naming import named
from core.grammar.induction.counting.right_sides import GRAPH, Key, Symbol
from core.grammar.induction.counting.smoothing import UNSEEN, smoothed
from core.grammar.induction.counting.tally import Tally
from core.progress import Progress, silent

_MOST_RULES = limits.RULES // 2

_Weights = dict[Symbol, dict[Key, float]]


@dataclass(frozen=True, eq=False)
class Counted:
    """``derivations`` has one for each graph that was counted: rules in pre-order, numbered as in ``bodies``.

    By graph, ``held_out`` estimates the log-probability that its derivation would have if the graph had not
    been counted. ``notes`` tells what each nonterminal is for. By rule, ``counts`` has the uses that its
    weight was made from, or 0 if it takes what the others leave.
    """

    bodies: Bodies
    notes: dict[str, str]
    derivations: dict[int, list[int]]
    held_out: dict[int, float]
    counts: list[float]

    def log_probabilities(self) -> dict[int, float]:
        """By graph, that of its one derivation. The graph itself is at least as probable."""
        logs: Values = np.log([body.weight for options in self.bodies.values() for body in options])
        return {index: float(logs[rules].sum()) for index, rules in self.derivations.items()}


def counted(
    blocks: Blocks,
    *,
    simplicity: float = 1,
    fallback: bool = True,
    seed: int = 0,
    progress: Progress = silent,
) -> Counted:
    """Without the ``fallback``, only the rules of the graphs' own derivations are kept."""
    tally, graphs = Tally(blocks, seed), list(blocks.trees)
    for done, index in enumerate(graphs, 1):
        tally.add(blocks.trees[index])
        progress(done, 2 * len(graphs))
    least = 1.0
    while True:
        smooth = smoothed(tally, simplicity, least)
        weights = _weights(tally, smooth.weights)
        if sum(map(len, _reachable(weights).values())) <= _MOST_RULES or least > max(tally.counts):
            break
        least = 1.5 * least + 0.5
    derivations = []
    for done, index in enumerate(graphs, 1):
        derivations.append(_derivation(blocks.trees[index], weights))
        progress(len(graphs) + done, 2 * len(graphs))
    uses = Counter(rule for derivation in derivations for rule in derivation)
    if not fallback:
        weights = _only(weights, uses.keys())
    weights = _ending(_reachable(weights))
    alias = _aliases(weights)
    weights = {symbol: own for symbol, own in weights.items() if symbol not in alias}
    start = alias.get(GRAPH, GRAPH)
    weights = {start: weights[start]} | weights
    by_use = sorted(
        weights, key=lambda symbol: (symbol != start, -sum(uses[symbol, key] for key in weights[symbol]))
    )
    names, notes = named(by_use, blocks)
    names |= {symbol: names[target] for symbol, target in alias.items() if target in names}
    numbers: dict[tuple[Symbol, Key], int] = {}
    bodies: Bodies = {}
    counts: list[float] = []
    for symbol, own in weights.items():
        options = bodies[names[symbol]] = []
        for key, weight in own.items():
            numbers[symbol, key] = len(numbers)
            node_count, terminals, calls = key
            atoms = [NumberedAtom(label, nodes, False) for label, nodes in terminals]
            atoms += [NumberedAtom(names[called], nodes, True) for called, nodes in calls]
            counts.append(_count(tally, symbol, key))
            used = uses[symbol, key]
            options.append(RuleBody(rank_of(symbol), node_count, tuple(atoms), weight, used, not used))
    return Counted(
        bodies,
        notes,
        {
            index: [numbers[rule] for rule in derivation if rule in numbers]
            for index, derivation in zip(graphs, derivations, strict=True)
        },
        {index: float(smooth.held_out[own].sum()) for index, own in zip(graphs, tally.uses, strict=True)},
        counts,
    )


def _count(tally: Tally, symbol: Symbol, key: Key) -> float:
    entry = tally.entries.get(symbol, {}).get(key)
    if entry is None or key == tally.back_offs.get(symbol):
        return 0
    return tally.counts[entry] + (0 if LEVELS[symbol[0]].back_off else UNSEEN)


def _weights(tally: Tally, by_entry: Values) -> _Weights:
    found: _Weights = {}
    shares = by_entry.tolist()
    for symbol, entries in tally.completed().items():
        if LEVELS[symbol[0]].back_off:
            own = {
                key: shares[entry] for key, entry in entries.items() if entry is not None and shares[entry]
            }
            back_off = tally.back_offs[symbol]
            own[back_off] = own.get(back_off, 0) + 1 - sum(own.values())
        else:
            own = {key: UNSEEN + (0 if at is None else tally.counts[at]) for key, at in entries.items()}
        found[symbol] = own
    return {symbol: _scaled(own) for symbol, own in found.items()}


def _scaled(own: dict[Key, float]) -> dict[Key, float]:
    total = sum(own.values())
    return {key: weight / total for key, weight in own.items()}


def _only(weights: _Weights, rules: Iterable[tuple[Symbol, Key]]) -> _Weights:
    kept: _Weights = {}
    for symbol, key in rules:
        kept.setdefault(symbol, {})[key] = weights[symbol][key]
    return {symbol: _scaled(own) for symbol, own in kept.items()}


def _reachable(weights: _Weights) -> _Weights:
    found, pending = {GRAPH: weights[GRAPH]}, [GRAPH]
    for symbol in pending:
        for *_, calls in weights[symbol]:
            for called, _ in calls:
                if called not in found:
                    found[called] = weights[called]
                    pending.append(called)
    return found


def _ending(weights: _Weights) -> _Weights:
    """Smoothing can leave a chance of growing for ever. These are the weights given that it does not."""
    number = {symbol: at for at, symbol in enumerate(weights)}
    terms = {
        (symbol, key): Monomial(number[symbol], weight, tuple(number[called] for called, _ in key[2]))
        for symbol, own in weights.items()
        for key, weight in own.items()
    }
    ends = solve_chances(len(number), list(terms.values()), [0.0] * len(number))[0].tolist()
    found: _Weights = {}
    for (symbol, key), (_, weight, children) in terms.items():
        found.setdefault(symbol, {})[key] = weight * math.prod(ends[child] for child in children)
    return {symbol: _scaled(own) for symbol, own in found.items()}


def _aliases(weights: _Weights) -> dict[Symbol, Symbol]:
    """The symbols that do nothing but call another, with the one that they come down to."""
    alias = {}
    for symbol, own in weights.items():
        (node_count, terminals, calls), *others = own
        whole = tuple(range(rank_of(symbol)))
        if not others and not terminals and node_count == len(whole) and [c[1] for c in calls] == [whole]:
            alias[symbol] = calls[0][0]
    for symbol in alias:
        while alias[symbol] in alias:
            alias[symbol] = alias[alias[symbol]]
    return alias


def _derivation(tree: Tree, weights: _Weights) -> list[tuple[Symbol, Key]]:
    """It takes the direct rule wherever there is one."""
    rules, pending = [], [first_call(tree)]
    while pending:
        symbol, _, subject, _ = pending.pop()
        level = LEVELS[symbol[0]]
        right = level.direct(subject, *symbol[1:])
        if (key := right.key) not in weights[symbol] and level.back_off:
            right = level.back_off(subject, *symbol[1:])
            key = right.key
        rules.append((symbol, key))
        pending += reversed(right.calls)
    return rules
