"""A derivation as a value: the rules applied so far, and the graph that they have built.

A step removes a nonterminal and glues in a rule's right side, joining the rule's external nodes to the
nonterminal's nodes in order (Oates, Doshi and Huang 2003, section 2). With the series rule and then the edge
rule, ``<S>(0, 1)`` becomes ``<S>(0, 2) <S>(2, 1)`` and then ``edge(0, 2) <S>(2, 1)``.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from core.errors import InputError
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Attribute, Edge, Hypergraph

if TYPE_CHECKING:
    import networkx as nx


class Step(NamedTuple):
    """Rule number ``rule`` replaces the nonterminal in ``slot``. Both count from 0."""

    slot: int
    rule: int


class Slot(NamedTuple):
    """One occurrence of a nonterminal. Slots are numbered as they appear; 0 is the start symbol."""

    id: int
    nonterminal: str
    nodes: tuple[int, ...]
    parent: int | None


class Application(NamedTuple):
    """What a step did: where each of ``Rule.nodes`` went, and the edges and slots that it added."""

    slot: int
    rule: int
    nodes: tuple[int, ...]
    edges: range
    children: range


@dataclass(frozen=True)
class Derivation:
    """A derivation, finished or not. Nodes, edges and slots keep their numbers as it grows.

    A *slot* is one nonterminal in the derivation tree. Slot 0 is the start symbol.

    Parameters
    ----------
    grammar : Grammar
    steps : tuple of (slot, rule) pairs
        By default there are none yet.
    seed : int
        Decides the values that the grammar's ``number`` lines give to the graph.

    Examples
    --------
    >>> import core
    >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
    >>> start = core.Derivation(grammar)
    >>> start.finished, [slot.nonterminal for slot in start.open_slots]
    (False, ['S'])
    """

    grammar: Grammar = field(repr=False)
    steps: tuple[Step, ...] = ()
    seed: int = field(default=0, repr=False, compare=False)

    @classmethod
    def from_rules(cls, grammar: Grammar, rules: Iterable[int], seed: int = 0) -> Derivation:
        """Make a derivation by always replacing the first open nonterminal.

        Parameters
        ----------
        grammar : Grammar
        rules : iterable of int
            Rule indices in pre-order, as ``explain`` lists them.
        seed : int
            Decides the values of the grammar's numbers.

        Returns
        -------
        Derivation

        Examples
        --------
        >>> import core
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> series = core.Derivation.from_rules(grammar, [1, 0, 0])
        >>> series.finished, round(series.log_probability, 4)  # log(0.2 × 0.6²)
        (True, -2.6311)
        """
        builder, pending, steps = _DerivedGraph(grammar), [0], []
        for rule in rules:
            if not pending:
                raise InputError("the derivation is finished, but there are more rules to apply")
            steps.append(Step(pending.pop(), rule))
            pending += reversed(builder.apply(*steps[-1]).children)
        derivation = cls(grammar, tuple(steps), seed)
        derivation.__dict__["_state"] = builder
        return derivation

    @cached_property
    def _state(self) -> _DerivedGraph:
        builder = _DerivedGraph(self.grammar)
        for slot, rule in self.steps:
            builder.apply(slot, rule)
        return builder

    def apply(self, slot: int, rule: int) -> Derivation:
        """Replace one nonterminal.

        Parameters
        ----------
        slot : int
            The ``id`` of one of the ``open_slots``.
        rule : int
            The index of one of that nonterminal's rules.

        Returns
        -------
        Derivation
            A new one, with one more step.

        Examples
        --------
        >>> import core
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> [(slot.id, slot.nodes) for slot in core.Derivation(grammar).apply(0, 1).open_slots]
        [(1, (0, 2)), (2, (2, 1))]
        """
        self._state.check(slot, rule)
        return replace(self, steps=(*self.steps, Step(slot, rule)))

    def undo(self) -> Derivation:
        """Take back the last step, if there is one.

        Returns
        -------
        Derivation

        Examples
        --------
        >>> import core
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> core.Derivation.from_rules(grammar, [1, 0, 0]).undo().rules
        (1, 0)
        """
        return replace(self, steps=self.steps[:-1])

    def after(self, count: int) -> Derivation:
        """The stage after the first ``count`` steps, without replaying them."""
        stage = replace(self, steps=self.steps[:count])
        stage.__dict__["_state"] = self._state.after(len(stage.steps))
        return stage

    def replay(self) -> Iterator[Derivation]:
        """Go through the derivation from its start.

        Yields
        ------
        Derivation
            Every stage, from the start symbol to this one.

        Examples
        --------
        >>> import core
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> [stage.rules for stage in core.Derivation.from_rules(grammar, [1, 0, 0]).replay()]
        [(), (1,), (1, 0), (1, 0, 0)]
        """
        return map(self.after, range(len(self.steps) + 1))

    @property
    def slots(self) -> tuple[Slot, ...]:
        """Every nonterminal that has appeared: the nodes of the derivation tree."""
        return tuple(self._state.slots)

    @property
    def applications(self) -> dict[int, Application]:
        """What replaced each closed slot, in the order of the steps."""
        return dict(self._state.applications)

    @property
    def open_slots(self) -> tuple[Slot, ...]:
        """The nonterminals still to be replaced, in pre-order."""
        return tuple(slot for slot in self._pre_order() if slot.id not in self._state.applications)

    @property
    def finished(self) -> bool:
        return len(self.steps) == len(self._state.slots)

    @property
    def rules(self) -> tuple[int, ...]:
        """The indices of the applied rules, in pre-order."""
        applied = self._state.applications
        return tuple(applied[slot.id].rule for slot in self._pre_order() if slot.id in applied)

    @property
    def log_probability(self) -> float:
        """The log of the product of the applied rules' weights."""
        weights = [self.grammar.weights[rule] for _, rule in self.steps]
        return math.fsum(map(math.log, weights)) if all(weights) else -math.inf

    @property
    def node_count(self) -> int:
        return self._state.node_count

    @property
    def hypergraph(self) -> Hypergraph:
        """The nodes and terminals so far, with their numbers. The start symbol's nodes come first."""
        edges, numbers = tuple(self._state.edges), self.grammar.numbers_by_label
        attributes: tuple[Attribute, ...] = ()
        if numbers:
            stream = random.Random(self.seed)
            attributes = tuple(
                Attribute(at, number.attribute, number.draw(stream))
                for at, edge in enumerate(edges)
                for number in numbers.get(edge.label, ())
            )
        return Hypergraph(self.node_count, edges, self.grammar.directed, attributes)

    def to_networkx(self) -> nx.MultiGraph:
        """Make the graph that has been derived so far, without the open nonterminals.

        Returns
        -------
        NetworkX multigraph
            Hyperedges, and any second label of a node, are in ``graph.graph["hyperedges"]``.

        Examples
        --------
        >>> import core
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> list(core.Derivation.from_rules(grammar, [1, 0, 0]).to_networkx().edges())
        [(0, 2), (2, 1)]
        """
        return self.hypergraph.to_networkx()

    def _pre_order(self) -> Iterator[Slot]:
        pending = [0]
        while pending:
            slot = pending.pop()
            yield self._state.slots[slot]
            if application := self._state.applications.get(slot):
                pending += reversed(application.children)


class _DerivedGraph:
    """Glues right sides in, one step at a time."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.node_count = grammar.ranks[grammar.start]
        self.edges: list[Edge] = []
        self.slots = [Slot(0, grammar.start, tuple(range(self.node_count)), None)]
        self.applications: dict[int, Application] = {}

    def after(self, count: int) -> _DerivedGraph:
        """A copy that has taken only the first ``count`` steps."""
        earlier = _DerivedGraph(self.grammar)
        earlier.applications = dict(islice(self.applications.items(), count))
        if count:
            last = earlier.applications[next(reversed(earlier.applications))]
            earlier.edges, earlier.slots = self.edges[: last.edges.stop], self.slots[: last.children.stop]
            earlier.node_count += sum(
                len(made.nodes) - len(self.slots[slot].nodes) for slot, made in earlier.applications.items()
            )
        return earlier

    def check(self, slot: int, rule: int) -> None:
        if not 0 <= slot < len(self.slots) or slot in self.applications:
            raise InputError(f"there is no open nonterminal in slot {slot}")
        if not 0 <= rule < len(self.grammar.rules):
            raise InputError(f"there is no rule {rule + 1}")
        left, found = self.grammar.rules[rule].left, self.slots[slot].nonterminal
        if left != found:
            raise InputError(f"rule {rule + 1} replaces <{left}>, not <{found}>")

    def apply(self, slot: int, index: int) -> Application:
        self.check(slot, index)
        rule = self.grammar.rules[index]
        first_node, first_edge, first_slot = self.node_count, len(self.edges), len(self.slots)
        self.node_count += len(rule.new_nodes)
        nodes = (*self.slots[slot].nodes, *range(first_node, self.node_count))
        glued = dict(zip(rule.nodes, nodes, strict=True)).__getitem__
        for atom in rule.atoms:
            attached = tuple(map(glued, atom.nodes))
            if atom.nonterminal:
                self.slots.append(Slot(len(self.slots), atom.label, attached, slot))
            else:
                self.edges.append(Edge(atom.label, attached))
        edges, children = range(first_edge, len(self.edges)), range(first_slot, len(self.slots))
        self.applications[slot] = Application(slot, index, nodes, edges, children)
        return self.applications[slot]
