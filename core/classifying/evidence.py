"""Which rules spoke for which class, and where in the graph.

A derivation's probability is the product of its rules' weights. So between two classes that share their
rules, the log-odds of one derivation is a sum: the log-ratio of the priors, and that of the two weights for
each use of a rule. A rule with the weights 0.4 and 0.1, used twice, gives 2 · log 4 = 2.8 nats to the first.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple

import networkx as nx
import numpy as np

from core.classifying.classification import BUDGET, weigh_classes
from core.classifying.narrowing import Narrowed, attempts
from core.classifying.sharing import shared_rule
from core.errors import InputError
from core.grammar.classes import ClassName, class_place, require_classes, weights_within
from core.grammar.explain.laying import LaidStep, lay_derivation
from core.grammar.explain.ranking import Ranking
from core.grammar.forest import Forest, build_forest
from core.grammar.forest.arrays import Values
from core.grammar.observations import as_parsed
from core.grammar.reweighting import rule_structure
from core.grammar.rules import Grammar, Rule
from core.graphs.hypergraph import Hypergraph


class RuleUse(NamedTuple):
    """The ``nodes`` and ``edges`` that one use of a rule makes, numbered as in ``Hypergraph``.

    If it makes none itself, they are those that its nonterminals derive, and it is not ``direct``.
    """

    nodes: tuple[int, ...]
    edges: tuple[int, ...]
    direct: bool


class RuleEvidence(NamedTuple):
    """A ``rule`` without its class's marks, its ``indices`` and ``weights`` in the two, and its ``uses``.

    ``nats`` is what all its uses add to the log-odds of the first class. Index and weight are None for a
    class whose derivation does not have the rule.
    """

    rule: Rule
    indices: tuple[int | None, int | None]
    weights: tuple[float | None, float | None]
    uses: tuple[RuleUse, ...]
    nats: float


@dataclass(frozen=True)
class ClassEvidence:
    """Why a graph is more probable in one class than in another.

    Attributes
    ----------
    classes : pair
        Positive nats speak for the first, and negative ones for the second.
    log_odds : float
        log P(first | g) − log P(second | g). It is the sum of the next three.
    prior : float
        The log-ratio of the two priors.
    rules : tuple
        The rules of the most probable derivation, the weightiest first. Each has its ``rule``, its two
        ``weights``, its ``nats`` and its ``uses``, which have the ``nodes`` (as positions) that they make.
    rest : float
        What the other derivations add.

    Examples
    --------
    >>> import core, networkx as nx
    >>> shapes = [nx.path_graph, nx.star_graph] * 3
    >>> graphs = [nx.Graph(shape(4), **{"class": shape.__name__}) for shape in shapes]
    >>> model = core.induce_by_class(graphs, core.InductionOptions(work=0)).grammar
    >>> found = core.class_evidence(model, nx.star_graph(4))
    >>> round(found.prior + sum(rule.nats for rule in found.rules) + found.rest - found.log_odds, 9) == 0
    True
    """

    classes: tuple[ClassName, ClassName]
    log_odds: float
    prior: float
    rules: tuple[RuleEvidence, ...]
    rest: float


def class_evidence(
    model: Grammar,
    graph: nx.Graph,
    first: ClassName | None = None,
    second: ClassName | None = None,
    *,
    budget: int = BUDGET,
) -> ClassEvidence:
    """Split the log-odds of two classes among the rules that derive one graph.

    Parameters
    ----------
    model : Grammar
        With classes.
    graph : NetworkX graph
        It is an ``InputError`` if the graph cannot be classified.
    first, second : optional
        Two classes. By default, the most probable and the most probable other one.
    budget : int
        As for ``classify_graphs``.

    Returns
    -------
    ClassEvidence

    Examples
    --------
    >>> import core, networkx as nx
    >>> model = core.grammar_from_text('''undirected
    ... <Class>(a) -> <"class long">(a)
    ... <Class>(a) -> <"class short">(a)
    ... <"class long">(a) -> edge(a, b) <"class long">(b) [0.8]
    ... <"class long">(a) ->
    ... <"class short">(a) -> edge(a, b) <"class short">(b) [0.2]
    ... <"class short">(a) ->''')
    >>> found = core.class_evidence(model, nx.path_graph(3))
    >>> found.classes, found.rules[0].weights, round(found.rules[0].nats, 2)  # Twice log 4.
    (('long', 'short'), (0.8, 0.2), 2.77)
    """
    classes = require_classes(model)
    structure = as_parsed(model, Hypergraph.from_networkx(graph))
    part, forest, joint = _parsed(model, structure, budget)
    order = np.argsort(-joint, kind="stable").tolist()
    one = order[0] if first is None else class_place(classes, first)
    other = next((k for k in order if k != one), one) if second is None else class_place(classes, second)
    if max(joint[one], joint[other]) == -np.inf:
        raise InputError("the graph is impossible in both of these classes")
    sides = [_ClassRules(part, forest, structure, place, classes[place]) for place in (one, other)]
    leader, follower = sides if joint[one] >= joint[other] else sides[::-1]
    used = leader.best_derivation()
    shared = used.keys() <= follower.indices.keys()
    rules = [
        _evidence(model, rule, uses, [own.indices[key] if shared or own is side else None for own in sides])
        for side in ([leader] if shared else sides)
        for key, (rule, uses) in (used if side is leader else side.best_derivation()).items()
    ]
    log_odds, prior = float(joint[one] - joint[other]), _log(sides[0].prior) - _log(sides[1].prior)
    rest = log_odds - prior - sum(rule.nats for rule in rules)
    rules.sort(key=lambda rule: -abs(rule.nats))
    return ClassEvidence(
        (classes[one], classes[other]), log_odds, prior, tuple(rules), 0.0 if math.isnan(rest) else rest
    )


def _parsed(model: Grammar, graph: Hypergraph, budget: int) -> tuple[Narrowed, Forest, Values]:
    """As classification parses it."""
    model.require_defined()
    for part, _ in attempts(model, {0: graph}, exact=False):
        forest = build_forest(part.grammar, [graph], budget=budget)
        ((joint, _, reason),) = weigh_classes(part, forest)
        if joint.max() > -np.inf:
            return part, forest, joint
    raise InputError(f"the graph cannot be classified: {reason}")


class _ClassRules:
    """One class's ``prior``, and the ``indices`` in the model of the rules that it can use, by structure."""

    def __init__(
        self, part: Narrowed, forest: Forest, graph: Hypergraph, place: int, name: ClassName
    ) -> None:
        self._grammar, self._forest, self._graph = part.grammar, forest, graph
        self._within = weights_within(part.grammar, place, part.weights)
        choice = part.grammar.alternatives[part.grammar.start][place]
        self.prior = float(part.weights[choice])
        counts = replace(forest, roots=forest.found).expected_counts(self._within)
        self._shared = {
            index: shared_rule(part.grammar.rules[index], name)
            for index in np.flatnonzero(counts).tolist()
            if index != choice
        }
        self.indices = {rule_structure(rule): part.indices[at] for at, rule in self._shared.items()}

    def best_derivation(self) -> dict[Hashable, tuple[Rule, list[RuleUse]]]:
        """Its rules with their uses, but for the choice of the class. It is empty if there is none."""
        best = next(Ranking(self._forest, self._within).derivations(0), None)
        found: dict[Hashable, tuple[Rule, list[RuleUse]]] = {}
        steps = lay_derivation(self._grammar, best.rules, self._graph) if best else []
        below: dict[int | None, list[LaidStep]] = defaultdict(list)
        for step in steps:
            below[step.parent].append(step)
        for at, step in enumerate(steps[1:], 1):
            rule = self._shared[step.rule]
            found.setdefault(rule_structure(rule), (rule, []))[1].append(self._use(step, below[at]))
        return found

    def _use(self, step: LaidStep, below: list[LaidStep]) -> RuleUse:
        """A node belongs to the rule that labels it or, without a label, to the one that creates it."""
        edges, whole = self._graph.edges, step.occurrence
        labelled = {edge.nodes[0] for edge in edges if len(edge.nodes) == 1}
        created = set(whole.nodes).difference(labelled, *(child.occurrence.nodes for child in below))
        direct = bool(created or step.edges)
        made = step.edges if direct else tuple(whole.edges)
        nodes = created if direct else set(whole.nodes) - labelled
        nodes |= {edges[edge].nodes[0] for edge in made if len(edges[edge].nodes) == 1}
        return RuleUse(tuple(sorted(nodes)), made, direct)


def _log(weight: float | None) -> float:
    return 0.0 if weight is None else math.log(weight) if weight else -math.inf


def _evidence(model: Grammar, rule: Rule, uses: list[RuleUse], indices: list[int | None]) -> RuleEvidence:
    first, second = (None if index is None else model.weights[index] for index in indices)
    plain, nats = replace(rule, weight=None, lines_above=()), len(uses) * (_log(first) - _log(second))
    return RuleEvidence(plain, (indices[0], indices[1]), (first, second), tuple(uses), nats)
