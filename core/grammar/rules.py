"""Rules and grammars as immutable values."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from core import limits
from core.errors import InputError
from core.grammar.distributions import ROUNDING, Number, Sizes
from core.graphs.hypergraph import composed

UNKNOWN = "?"
"""The label that stands for every label that no rule names."""


@dataclass(frozen=True)
class Atom:
    """One item of a right side: a terminal ``label(a, b)`` or a nonterminal ``<Label>(a, b)``.

    Parameters
    ----------
    label : str
        It is kept in Unicode's normal form C, as graphs' labels are when a grammar meets them.
    nodes : tuple of str
        The names of its nodes. A terminal on one node is a node label, and on two an edge.
    nonterminal : bool
    unknown : bool
        Marks ``?(a, b)``, whose label is "?". The quoted ``"?"(a, b)`` is an ordinary label.

    Examples
    --------
    >>> import core
    >>> core.grammar_from_text("<S>(a) -> C(a)").rules[0].atoms == (core.Atom("C", ("a",)),)
    True
    """

    label: str
    nodes: tuple[str, ...]
    nonterminal: bool = False
    unknown: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", composed(self.label))
        if self.unknown and (self.nonterminal or self.label != UNKNOWN):
            raise InputError('only a terminal with the label "?" can stand for unknown labels')


@dataclass(frozen=True)
class Rule:
    """One rule: ``<left>(external) -> atoms loose_nodes [weight]``.

    Parameters
    ----------
    left : str
        The nonterminal that it replaces.
    external : tuple of str
        The names of that nonterminal's nodes, in order. All other names are new nodes.
    atoms : tuple of Atom
    loose_nodes : tuple of str
        New nodes that need have no edge.
    weight : float, optional
        As written. ``Grammar.weights`` holds the probabilities.
    comment : str
        What follows the rule on its line, with its ``#``.
    lines_above : tuple of str
        The comments and blank lines before it.

    Examples
    --------
    >>> import core
    >>> rule = core.Rule("S", ("a",), (core.Atom("edge", ("a", "b")), core.Atom("S", ("b",), True)))
    >>> rule.new_nodes, [child.label for child in rule.children]
    (('b',), ['S'])
    """

    left: str
    external: tuple[str, ...]
    atoms: tuple[Atom, ...] = ()
    loose_nodes: tuple[str, ...] = ()
    weight: float | None = None
    comment: str = field(default="", compare=False)
    lines_above: tuple[str, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "left", composed(self.left))
        for name, nodes in self.nonterminal_uses():
            if len(set(nodes)) < len(nodes):
                raise InputError(repeated_node_cause(name))
        if self.weight is not None and not 0 <= self.weight < math.inf:
            raise InputError("a weight must be a finite number, 0 or more")
        if len(self.nodes) > limits.RULE_NODES or len(self.atoms) > limits.RULE_ATOMS:
            raise InputError(
                f"this rule is past the limit of {limits.RULE_NODES} nodes "
                f"and {limits.RULE_ATOMS} labels, edges and nonterminals"
            )

    @cached_property
    def nodes(self) -> tuple[str, ...]:
        """The external nodes, then the new ones in order of appearance."""
        attached = (node for atom in self.atoms for node in atom.nodes)
        return tuple(dict.fromkeys((*self.external, *attached, *self.loose_nodes)))

    @property
    def new_nodes(self) -> tuple[str, ...]:
        return self.nodes[len(self.external) :]

    @cached_property
    def terminals(self) -> tuple[Atom, ...]:
        return tuple(atom for atom in self.atoms if not atom.nonterminal)

    @cached_property
    def children(self) -> tuple[Atom, ...]:
        """The nonterminals of the right side, in written order."""
        return tuple(atom for atom in self.atoms if atom.nonterminal)

    def nonterminal_uses(self) -> list[tuple[str, tuple[str, ...]]]:
        """The name and nodes of the left side, then of each child."""
        return [(self.left, self.external), *((child.label, child.nodes) for child in self.children)]


def repeated_node_cause(nonterminal: str) -> str:
    return (
        f"<{nonterminal}> has the same node twice. A nonterminal's nodes must all differ, "
        "because replacing it glues each of them to a different external node"
    )


def rank_clash_cause(nonterminal: str, rank: int, first_rank: int) -> str:
    return (
        f"<{nonterminal}> has {rank} node{'s' * (rank != 1)} here but {first_rank} where it first appears; "
        "a nonterminal always has the same number"
    )


@dataclass(frozen=True)
class Grammar:
    """A stochastic hyperedge-replacement grammar (Oates, Doshi and Huang 2003, section 2).

    Parameters
    ----------
    rules : tuple of Rule
        The first one's left side is the start symbol.
    directed : bool
        If false, terminals on two nodes are unordered.
    lines_below : tuple of str
        The comments and blank lines after the last rule.
    sizes : Sizes, optional
        Its ``sizes`` line.
    numbers : tuple of Number
        Its ``number`` lines.

    Examples
    --------
    >>> import core
    >>> rules = (core.Rule("S", ("a",), (core.Atom(label, ("a",)),)) for label in "CN")
    >>> grammar = core.Grammar(tuple(rules))
    >>> grammar.start, grammar.ranks, grammar.weights
    ('S', {'S': 1}, (0.5, 0.5))
    """

    rules: tuple[Rule, ...]
    directed: bool = True
    lines_below: tuple[str, ...] = field(default=(), compare=False, repr=False)
    sizes: Sizes | None = field(default=None, kw_only=True)
    numbers: tuple[Number, ...] = field(default=(), kw_only=True)
    # Set by the reader, and dropped by every change, so that an unchanged grammar is written as it was read.
    source_text: str | None = field(default=None, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not self.rules:
            raise InputError("there are no rules. A rule looks like this: <S>(a, b) -> edge(a, b) [0.6]")
        if len(self.rules) > limits.RULES:
            raise InputError(f"there are more rules than the limit of {limits.RULES:,}")
        for number, rule in enumerate(self.rules, 1):
            for name, nodes in rule.nonterminal_uses():
                if len(nodes) != self.ranks[name]:
                    cause = rank_clash_cause(name, len(nodes), self.ranks[name])
                    raise InputError(cause, place=f"rule {number}")
        if len({declared.key for declared in self.numbers}) < len(self.numbers):
            raise InputError("two numbers have the same label and attribute")

    @property
    def start(self) -> str:
        return self.rules[0].left

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Every nonterminal's number of nodes, in order of first appearance."""
        ranks: dict[str, int] = {}
        for rule in self.rules:
            for name, nodes in rule.nonterminal_uses():
                ranks.setdefault(name, len(nodes))
        return ranks

    @cached_property
    def alternatives(self) -> dict[str, tuple[int, ...]]:
        """The indices of each nonterminal's rules. An undefined nonterminal has none."""
        found: dict[str, list[int]] = {name: [] for name in self.ranks}
        for index, rule in enumerate(self.rules):
            found[rule.left].append(index)
        return {name: tuple(indices) for name, indices in found.items()}

    @cached_property
    def terminals(self) -> frozenset[tuple[str, int]]:
        """Each label that a rule names, with its number of nodes."""
        return frozenset((atom.label, len(atom.nodes)) for rule in self.rules for atom in rule.terminals)

    @cached_property
    def unknown_arities(self) -> frozenset[int]:
        """The numbers of nodes on which some rule has ``?``."""
        return frozenset(len(atom.nodes) for rule in self.rules for atom in rule.terminals if atom.unknown)

    @cached_property
    def numbers_by_label(self) -> dict[str, list[Number]]:
        found: dict[str, list[Number]] = {}
        for number in self.numbers:
            found.setdefault(number.label, []).append(number)
        return found

    @cached_property
    def rules_alone(self) -> Grammar:
        """Without ``sizes`` and ``numbers``."""
        return replace(self, sizes=None, numbers=()) if self.sizes or self.numbers else self

    @property
    def weights(self) -> tuple[float, ...]:
        """Each rule's probability. Those of one nonterminal add up to 1."""
        return self._resolved[0]

    @property
    def notices(self) -> tuple[str, ...]:
        """Where the probabilities differ from the written weights."""
        return self._resolved[1]

    @cached_property
    def _resolved(self) -> tuple[tuple[float, ...], tuple[str, ...]]:
        weights = [0.0] * len(self.rules)
        notices = []
        for name, indices in self.alternatives.items():
            if indices:
                shares, notice = _share_out([self.rules[index].weight for index in indices])
                for index, share in zip(indices, shares, strict=True):
                    weights[index] = share
                if notice:
                    notices.append(f"<{name}>: {notice}")
        if self.sizes and self.sizes.scaled is not self.sizes:
            notices.append(
                f"sizes: the shares add up to {self.sizes.total:.12g}, so they are scaled to add up to 1"
            )
        return tuple(weights), tuple(notices)

    def with_weights(self, weights: Iterable[float]) -> Grammar:
        """Give the rules other weights.

        Parameters
        ----------
        weights : iterable of float
            In rule order. Each nonterminal's are scaled to add up to 1.

        Returns
        -------
        Grammar
            A new one, with the same rules, sizes, numbers and comments.

        Examples
        --------
        >>> import core
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> grammar.with_weights([2, 1, 1]).weights
        (0.5, 0.25, 0.25)
        """
        values = [float(weight) for weight in weights]
        if len(values) != len(self.rules):
            raise InputError(f"there are {len(values)} weights for {len(self.rules)} rules")
        rules = (replace(rule, weight=value) for rule, value in zip(self.rules, values, strict=True))
        return replace(self, rules=tuple(rules))

    def require_defined(self) -> None:
        """Refuse a grammar that uses a nonterminal with no rules."""
        for number, rule in enumerate(self.rules, 1):
            for child in rule.children:
                if not self.alternatives[child.label]:
                    raise InputError(f"<{child.label}> is used but has no rules", place=f"rule {number}")


def _share_out(written: Sequence[float | None]) -> tuple[list[float], str | None]:
    """One nonterminal's probabilities from its written weights, and a notice if they had to change."""
    given = [weight for weight in written if weight is not None]
    missing = len(written) - len(given)
    total = sum(given)
    if missing and total < 1 - ROUNDING:
        # In decimal, as they were written: in binary, 1 - 0.9999999999 has only seven right digits.
        left = float(1 - sum(Decimal(str(float(weight))) for weight in given))
        return [left / missing if weight is None else weight for weight in written], None
    if abs(total - 1) <= ROUNDING and not missing:
        return given, None
    if total == 0:
        return [1 / len(written)] * len(written), "every weight is 0, so its rules share equally"
    largest = max(given)  # Dividing by it first keeps huge and tiny weights finite.
    scale = (1 - missing / len(written)) / sum(weight / largest for weight in given)
    shares = [1 / len(written) if weight is None else weight / largest * scale for weight in written]
    if missing:
        return shares, (
            f"nothing is left for the rules without a weight, so each gets 1/{len(written)} "
            "and the others shrink"
        )
    return shares, f"the weights add up to {total:.12g}, so they are scaled to add up to 1"
