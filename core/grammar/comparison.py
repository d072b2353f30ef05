"""Two grammars side by side, rule by rule."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Literal

from core.grammar.distributions import ROUNDING
from core.grammar.notation import declaration_to_text, rule_to_text
from core.grammar.reweighting import rule_structure
from core.grammar.rules import Grammar, Rule
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Edge, Hypergraph

Change = Literal["same", "reweighted", "removed", "added"]


@dataclass(frozen=True)
class RulePair:
    """A rule's text, and its index and weight in each grammar, which are None where it is missing."""

    rule: str
    first: int | None
    second: int | None
    first_weight: float | None
    second_weight: float | None

    @property
    def change(self) -> Change:
        if self.first_weight is None or self.second_weight is None:
            return "added" if self.first is None else "removed"
        return "same" if abs(self.first_weight - self.second_weight) <= ROUNDING else "reweighted"


@dataclass(frozen=True)
class GrammarComparison:
    """``rules`` has the first grammar's in order, and then those that only the second has.

    ``others`` has a sentence for each difference that is not in a rule.
    """

    rules: tuple[RulePair, ...]
    others: tuple[str, ...]

    @property
    def summary(self) -> str:
        changes = [pair.change for pair in self.rules]
        words = {"same": "the same", "removed": "only in the first", "added": "only in the second"}
        counts = (
            f"{changes.count(change):,} {words.get(change, change)}"
            for change in ("same", "reweighted", "removed", "added")
            if change in changes
        )
        return " ".join([f"Rules: {', '.join(counts)}.", *self.others])


def matching_rules(
    old: Grammar, new: Grammar, key: Callable[[Rule], Hashable] = rule_structure
) -> list[int | None]:
    """For each old rule, the new one that is written the same, apart from its weight and its nodes' names."""
    waiting: dict[Hashable, list[int | None]] = {}
    for index, rule in enumerate(new.rules):
        waiting.setdefault(key(rule), []).append(index)
    return [(waiting.get(key(rule)) or [None]).pop(0) for rule in old.rules]


def compare_grammars(first: Grammar, second: Grammar) -> GrammarComparison:
    """Pair the rules of two grammars, whatever their order, their nodes' names and the order of their terms.

    Parameters
    ----------
    first, second : Grammar
        Nonterminals are matched by name.

    Returns
    -------
    GrammarComparison
        Each of its ``rules`` has a ``change``: "same", "reweighted", "removed" or "added".

    Examples
    --------
    >>> import core
    >>> first = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.5]\\n<S>(a) -> [0.5]")
    >>> second = core.grammar_from_text("<S>(x) -> [0.5]\\n<S>(x) -> <S>(y) edge(x, y) [0.4]\\n<S>(x) -> x")
    >>> [pair.change for pair in core.compare_grammars(first, second).rules]
    ['reweighted', 'same', 'added']
    """
    directed = first.directed or second.directed
    places = matching_rules(first, second, lambda rule: _isomorphism_class(rule, directed))
    pairs = [
        RulePair(rule_to_text(rule), index, place, weight, None if place is None else second.weights[place])
        for index, (rule, weight, place) in enumerate(zip(first.rules, first.weights, places, strict=True))
    ]
    for index in sorted(set(range(len(second.rules))).difference(places)):
        pairs.append(RulePair(rule_to_text(second.rules[index]), None, index, None, second.weights[index]))
    return GrammarComparison(tuple(pairs), tuple(_other_differences(first, second)))


def _isomorphism_class(rule: Rule, directed: bool) -> Hashable:
    """A nonterminal on two nodes repeats one, so that they keep their order in an undirected grammar."""
    edges = []
    for atom in rule.atoms:
        names = (*atom.nodes, atom.nodes[-1]) if atom.nonterminal and len(atom.nodes) == 2 else atom.nodes
        label = repr((atom.label, atom.nonterminal, atom.unknown, len(atom.nodes)))
        edges.append(Edge(label, tuple(map(rule.nodes.index, names))))
    right_side = Hypergraph(len(rule.nodes), tuple(edges), directed)
    return rule.left, canonical_key(right_side, range(len(rule.external)))


def _other_differences(first: Grammar, second: Grammar) -> list[str]:
    sentences = []
    if first.start != second.start:
        sentences.append(f"The start symbols are <{first.start}> and <{second.start}>.")
    if first.directed != second.directed:
        sentences.append(f"Only the {'second' if first.directed else 'first'} is undirected.")
    ours, theirs = (
        [declaration_to_text(line) for line in (g.sizes, *g.numbers) if line] for g in (first, second)
    )
    for which, own, other in ("first", ours, theirs), ("second", theirs, ours):
        sentences += [f"Only the {which} has “{line}”." for line in own if line not in other]
    return sentences
