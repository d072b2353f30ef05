"""The exact chance that a grammar makes each number of nodes, and the rules that it uses at each size.

For ``<T> -> [0.6]`` and ``<T> -> c <T> <T> [0.4]``, the chance of n nodes is t(0) = 0.6 and
t(n) = 0.4 · Σ t(k) · t(n − 1 − k). Such tables are filled one size at a time, as in the recursive method
(Flajolet, Zimmermann and Van Cutsem, 1994). This is an inside pass over sizes, and its outside pass gives
expected counts.

Rules that add no node let a size depend on itself. Size 0 is then a polynomial system, and every other size
is one and the same linear system over the nonterminals.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from core.grammar.fixed_point import CRITICAL, Monomial, Polynomial, solve_chances
from core.grammar.resolvent import Indices, Links, Resolvent, Vector
from core.grammar.rules import Grammar
from core.grammar.termination import productive_nonterminals
from core.progress import Progress, silent

START = 0

_MOST_WORK = 20_000_000_000  # Products in all the convolutions.
_MOST_CELLS = 20_000_000  # Symbols × sizes in the table.
_MOST_LINKS = 4_000_000  # Entries in the solved linear system.
_MOST_LINKED = 10_000  # Its unknowns.
_COLUMNS_AT_ONCE = 500  # Bounds the memory while it is solved.
_TOO_LARGE = "this grammar is too large to count its graphs by size"


class Options(NamedTuple):
    """The rules that can be part of a finished derivation. A body is the symbol of all a rule's children."""

    rules: Indices
    lefts: Indices
    new_nodes: Indices
    bodies: Indices


class Symbols:
    """A grammar with at most two children a step, for any weights that have no new rule above 0.

    First come the nonterminals in ``names``, then ``nothing``, which is the body of a rule without children.
    The rest are *pairs*: one of the ``firsts`` (a nonterminal) and one of the ``rests`` (all that follow it).
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        productive = productive_nonterminals(grammar)
        reached, self.names = [grammar.start], {grammar.start: START}
        usable: list[tuple[int, tuple[int, ...]]] = []
        for name in reached:
            for index in grammar.alternatives[name]:
                children = [child.label for child in grammar.rules[index].children]
                if grammar.weights[index] and productive.issuperset(children):
                    for child in children:
                        if child not in self.names:
                            self.names[child] = len(reached)
                            reached.append(child)
                    usable.append((index, tuple(map(self.names.__getitem__, children))))
        self.nothing = len(self.names)
        pairs: dict[tuple[int, int], int] = {}
        depths: list[int] = []
        rows = []
        for index, symbols in usable:
            body = symbols[-1] if symbols else self.nothing
            for depth, first in enumerate(reversed(symbols[:-1])):
                body = pairs.setdefault((first, body), self.nothing + 1 + len(pairs))
                depths += [depth] * (len(pairs) - len(depths))
            rule = grammar.rules[index]
            rows.append((index, self.names[rule.left], len(rule.new_nodes), body))
        self.options = Options(*np.array(rows, dtype=np.intp).reshape(-1, 4).T)
        self.firsts, self.rests = np.array(list(pairs), dtype=np.intp).reshape(-1, 2).T
        self.depths = np.array(depths, dtype=np.intp)
        self.pairs = slice(self.nothing + 1, self.nothing + 1 + len(pairs))
        self.still = {index: symbols for index, symbols in usable if not grammar.rules[index].new_nodes}
        """The children of each rule that adds no node."""
        self.rule_lefts = np.array([self.names.get(rule.left, self.nothing) for rule in grammar.rules])


class NodeCounts:
    """``table[symbol, n]`` is the log of the chance that a symbol finishes, having made n new nodes.

    ``weights`` replace the grammar's own. To try many, make the ``Symbols`` once.
    """

    def __init__(
        self,
        grammar: Grammar | Symbols,
        most_nodes: int,
        progress: Progress = silent,
        weights: Sequence[float] | Vector | None = None,
    ) -> None:
        self.symbols = symbols = grammar if isinstance(grammar, Symbols) else Symbols(grammar)
        self.weights = np.array(symbols.grammar.weights if weights is None else weights)
        self.start_nodes = symbols.grammar.ranks[symbols.grammar.start]
        if len(symbols.firsts) * most_nodes**2 > _MOST_WORK or symbols.pairs.stop * most_nodes > _MOST_CELLS:
            raise InputError(f"{_TOO_LARGE} up to {most_nodes:,} nodes")
        self.table = np.full((symbols.pairs.stop, most_nodes + 1), -np.inf)
        with np.errstate(divide="ignore"):
            self.log_weights = np.log(self.weights[symbols.options.rules])
            self._fill_size_zero()
            self._inside(progress)

    @property
    def log_probabilities(self) -> Vector:
        """By the graph's number of nodes, the start symbol's own included."""
        return np.concatenate([np.full(self.start_nodes, -np.inf), self.table[START]])[: self.table.shape[1]]

    def expected_counts(self, graphs: Mapping[int, float]) -> Vector:
        """Each rule's uses in ``graphs[n]`` draws of n nodes, over all n. Each n must be possible."""
        outside = np.full(self.table.shape, -np.inf)
        with np.errstate(divide="ignore"):
            for nodes, number in graphs.items():
                size = nodes - self.start_nodes
                outside[START, size] = np.log(number) - self.table[START, size]
            return self._outside(outside)

    def _fill_size_zero(self) -> None:
        """Also prepares the links by which a larger size depends on itself."""
        symbols, empty = self.symbols, self.table[:, 0]
        self._still = [
            Monomial(int(symbols.rule_lefts[rule]), float(self.weights[rule]), children)
            for rule, children in symbols.still.items()
        ]
        others = self.weights.copy()
        others[list(symbols.still)] = 0
        leaks = np.bincount(symbols.rule_lefts, others, symbols.nothing + 1)[: symbols.nothing]
        chance, rest = solve_chances(symbols.nothing, self._still, leaks.tolist())
        empty[: symbols.pairs.start] = np.log(np.append(chance, 1))
        self._levels: list[tuple[Indices, Indices, Indices]] = []
        """The pairs in which one part can make no node, each after its rest."""
        for depth in range(symbols.depths.max(initial=-1) + 1):
            at = np.flatnonzero(symbols.depths == depth)
            pairs, firsts, rests = at + symbols.pairs.start, symbols.firsts[at], symbols.rests[at]
            empty[pairs] = empty[firsts] + empty[rests]
            if (linked := np.maximum(empty[firsts], empty[rests]) > -np.inf).any():
                self._levels.append((pairs[linked], firsts[linked], rests[linked]))
        f = Polynomial(symbols.nothing, self._still)
        self._closure = _log_closure(f.jacobian(chance), f.remainder(chance, rest) + leaks, rest)

    def _inside(self, progress: Progress) -> None:
        table, symbols, empty = self.table, self.symbols, self.table[:, 0]
        _, lefts, added, bodies = symbols.options
        firsts, rests = _Rows(table, symbols.firsts), _Rows(table, symbols.rests)

        def add_lopsided_splits(column: Vector) -> None:
            for pairs, first, rest in self._levels:
                lopsided = np.logaddexp(empty[first] + column[rest], column[first] + empty[rest])
                column[pairs] = np.logaddexp(column[pairs], lopsided)

        for size in range(1, table.shape[1]):
            column, fits = table[:, size], added <= size
            column[symbols.pairs] = splits = firsts.dots(slice(1, size), rests, slice(size - 1, 0, -1))
            add_lopsided_splits(column)
            direct = self.log_weights[fits] + table[bodies[fits], size - added[fits]]
            direct = _log_totals(lefts[fits], direct, symbols.nothing)
            targets, sources, factors = self._closure
            column[: symbols.nothing] = _log_totals(targets, factors + direct[sources], symbols.nothing)
            column[symbols.pairs] = splits
            add_lopsided_splits(column)
            firsts.copy(size)
            rests.copy(size)
            progress(size, table.shape[1])

    def _outside(self, outside: Vector) -> Vector:
        """``outside[symbol, n]`` + ``table[symbol, n]`` becomes the log of that cell's expected uses."""
        table, symbols, empty = self.table, self.symbols, self.table[:, 0]
        rules, lefts, added, bodies = symbols.options
        count, end = table.shape
        firsts, rests = _Rows(table, symbols.firsts), _Rows(table, symbols.rests)
        firsts.copy(slice(None))
        rests.copy(slice(None))
        above = _Rows(outside, np.arange(count)[symbols.pairs])
        parts, counts = np.concatenate([symbols.firsts, symbols.rests]), np.zeros(len(self.weights))

        def add_lopsided_splits(column: Vector) -> None:
            for pairs, first, rest in reversed(self._levels):
                np.logaddexp.at(column, first, column[pairs] + empty[rest])
                np.logaddexp.at(column, rest, column[pairs] + empty[first])

        for size in reversed(range(end)):
            larger, sibling = slice(size + 1, end), slice(1, end - size)
            pulled = np.concatenate([above.dots(larger, other, sibling) for other in (rests, firsts)])
            column = np.logaddexp(outside[:, size], _log_totals(parts, pulled, count))
            fits = (added > 0) & (size + added < end)
            given = outside[lefts[fits], size + added[fits]] + self.log_weights[fits]
            counts[rules[fits]] += np.exp(given + table[bodies[fits], size])
            column = np.logaddexp(column, _log_totals(bodies[fits], given, count))
            arriving = column.copy()
            add_lopsided_splits(arriving)
            if not size:
                break
            targets, sources, factors = self._closure
            settled = _log_totals(sources, factors + arriving[targets], symbols.nothing)
            given = settled[lefts[added == 0]] + self.log_weights[added == 0]
            counts[rules[added == 0]] += np.exp(given + table[bodies[added == 0], size])
            column = np.logaddexp(column, _log_totals(bodies[added == 0], given, count))
            add_lopsided_splits(column)
            column[: symbols.nothing] = settled
            outside[:, size] = column
            above.copy(size)
        counts[list(symbols.still)] += self._counts_at_size_zero(np.exp(arriving + empty)[: symbols.nothing])
        return counts

    def _counts_at_size_zero(self, arriving: Vector) -> Vector:
        """Given that it makes no node, a nonterminal is a branching process with weights of its own."""
        size, chance = self.symbols.nothing, np.exp(self.table[: self.symbols.nothing, 0])
        f = Polynomial(size, [*self._still, *(Monomial(at, 0.0, ()) for at in range(size))])
        f.coefficients *= f.products(chance) / np.where(chance > 0, chance, 1)[f.targets]
        f.coefficients[-size:] = chance == 0
        uses = f.offspring(CRITICAL).solve_transposed(arriving)
        return (uses[f.targets] * f.coefficients)[:-size]


class _Rows:
    """Some rows of a table of logs, with a copy as plain numbers, which multiply ten times faster."""

    _LEAST, _MOST, _TRUSTED = 1e-150, 1e30, 1e-100

    def __init__(self, logs: Vector, rows: Indices) -> None:
        self.logs, self.rows = logs, rows
        self.plain = np.zeros((logs.shape[1], len(rows)))

    def copy(self, sizes: int | slice) -> None:
        """Tiny values are raised, so that a product is 0 only if it truly is, and huge ones become nan."""
        logs = self.logs[self.rows, sizes].T
        plain = np.exp(logs.clip(np.log(self._LEAST), np.log(self._MOST) + 1))
        self.plain[sizes] = np.where(logs == -np.inf, 0, np.where(plain > self._MOST, np.nan, plain))

    def dots(self, sizes: slice, other: _Rows, other_sizes: slice) -> Vector:
        """For each row, the log of its dot product with the other's. Doubtful ones are redone with logs."""
        sums = np.einsum("ij,ij->j", self.plain[sizes], other.plain[other_sizes])
        result = np.log(sums)
        if len(redo := np.flatnonzero((sums != 0) & ~(sums > self._TRUSTED))):
            result[redo] = log_sums(
                self.logs[self.rows[redo], sizes] + other.logs[other.rows[redo], other_sizes]
            )
        return result


def _log_closure(links: Links, exits: Vector, rest: Vector) -> Links:
    """The logs of the positive entries of (1 − links)⁻¹, among the nonterminals that can make a node."""
    alive = (links.values > 0) & (rest[links.columns] > 0)
    rows, columns, values = links.rows[alive], links.columns[alive], links.values[alive]
    linked = np.union1d(rows, columns)
    if len(linked) > _MOST_LINKED:
        raise InputError(_TOO_LARGE)
    alone = np.setdiff1d(np.arange(len(exits)), linked)
    parts = [(alone, alone, np.ones(len(alone)))]
    inner = Links(linked.searchsorted(rows), linked.searchsorted(columns), values)
    resolvent = Resolvent(inner, exits[linked], rest[linked])
    if not resolvent.converges:
        raise InputError("a cycle of rules that add no node has almost no chance of being left")
    for first in range(0, len(linked), _COLUMNS_AT_ONCE):
        block = resolvent.solve(np.eye(len(linked), min(_COLUMNS_AT_ONCE, len(linked) - first), -first))
        targets, sources = block.nonzero()
        parts.append((linked[targets], linked[first + sources], block[targets, sources]))
        if sum(len(part[0]) for part in parts) > _MOST_LINKS:
            raise InputError(_TOO_LARGE)
    targets, sources, entries = map(np.concatenate, zip(*parts, strict=True))
    return Links(targets, sources, np.log(entries))


def _log_totals(groups: Indices, logs: Vector, count: int) -> Vector:
    largest = np.full(count, np.finfo(float).min)
    np.maximum.at(largest, groups, logs)
    return np.log(np.bincount(groups, np.exp(logs - largest[groups]), count)) + largest


def log_sums(terms: Vector) -> Vector:
    """By row. Several times faster than ``np.logaddexp.reduce``."""
    largest = terms.max(axis=1, initial=np.finfo(float).min)
    return np.log(np.exp(terms - largest[:, None]).sum(axis=1)) + largest
