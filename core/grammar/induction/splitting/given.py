"""The user's grammar as a start: its rules are the shapes, and the exact parser supplies the forest."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from core.grammar.forest import Forest, build_forest
from core.grammar.induction.splitting.model import Model
from core.grammar.induction.splitting.packing import UNDERIVED, Packer
from core.grammar.induction.splitting.shapes import NOTHING, ROOT, Shape, SymbolKind, Vocabulary
from core.grammar.induction.splitting.views import DataView, Examples, Spend, split_view
from core.grammar.rules import Grammar, Rule

_BUDGET, _PARSING_WORK = 500_000, 100_000
_STEPS, _STEPS_EACH = 600_000, 100_000
_FIRST_BATCH, _LARGEST_BATCH = 4, 32


class _Shapes:
    """A kind for each nonterminal, and a ladder of shapes for each rule."""

    def __init__(self, grammar: Grammar) -> None:
        self.vocabulary = Vocabulary()
        self.kinds = {
            name: self.vocabulary.add_kind(SymbolKind(name, rank)) for name, rank in grammar.ranks.items()
        }
        rank = grammar.ranks[grammar.start]
        self.top = self.vocabulary.number(
            Shape(ROOT, rank, (), ((self.kinds[grammar.start], tuple(range(rank))),))
        )
        self.ladders = [self._ladder(rule) for rule in grammar.rules]
        self._weights = grammar.weights

    def _ladder(self, rule: Rule) -> list[int]:
        place = rule.nodes.index
        terminals = tuple((atom.label, tuple(map(place, atom.nodes))) for atom in rule.terminals)
        children = tuple((self.kinds[atom.label], tuple(map(place, atom.nodes))) for atom in rule.children)
        shape = Shape(self.kinds[rule.left], len(rule.nodes), terminals, children)
        return self.vocabulary.ladder(shape, f"{rule.left}Part")

    def model(self) -> Model:
        shapes = self.vocabulary.shapes
        numbers = [self.top, *(number for ladder in self.ladders for number in ladder)]
        weights = [1.0, *(w for ladder, w in zip(self.ladders, self._weights, strict=True) for _ in ladder)]
        children = ([*(kind for kind, _ in shapes[number].children), NOTHING, NOTHING] for number in numbers)
        table = [
            (number, *pair[:2], shapes[number].kind) for number, pair in zip(numbers, children, strict=True)
        ]
        kinds = np.arange(len(self.vocabulary.kinds))
        return Model.of(self.vocabulary, kinds, np.array(table), np.maximum(weights, 1e-9))


class _ParserCutter:
    """A term is a batch of graphs with a graph's place, an item, or a rung and the items below it."""

    def __init__(self, shapes: _Shapes) -> None:
        self._shapes = shapes
        self.batches: list[Forest] = []

    def kind(self, term: Any) -> int:
        match term:
            case "item", batch, item:
                return self._shapes.kinds[self.batches[batch].nonterminal(item) or ""]
            case "rung", _, rule, rung, _:
                return self._shapes.vocabulary.shapes[self._shapes.ladders[rule][rung]].kind
        return ROOT

    def cuts(self, term: Any) -> list[tuple[int, Any, Any]]:
        match term:
            case "item", batch, item:
                steps = self.batches[batch].steps(item)
                return list(dict.fromkeys(self._cut(batch, rule, 0, children) for rule, children in steps))
            case "rung", batch, rule, rung, children:
                return [self._cut(batch, rule, rung, children)]
        _, batch, graph = term
        return [
            (self._shapes.top, ("item", batch, item), NOTHING) for item in self.batches[batch].starts(graph)
        ]

    def _cut(self, batch: int, rule: int, rung: int, children: tuple[int, ...]) -> tuple[int, Any, Any]:
        below: list[Any] = [*(("item", batch, item) for item in children[:2]), NOTHING, NOTHING]
        if len(children) > 2:
            below[1] = "rung", batch, rule, rung + 1, children[1:]
        return self._shapes.ladders[rule][rung], below[0], below[1]


def given_view(grammar: Grammar, examples: Examples, spend: Spend) -> DataView | None:
    """Parse the graphs that were read, while there is room. None if the grammar derives no training graph."""
    order = examples.read
    shapes = _Shapes(grammar)
    parsed = _ParserCutter(shapes)
    packer, size = Packer(parsed), _FIRST_BATCH
    items: dict[int, int] = {}
    while order and not (items and packer.size > _STEPS):
        batch, order, size = order[:size], order[size:], min(2 * size, _LARGEST_BATCH)
        parsed.batches.append(
            build_forest(grammar, [examples.graphs[index] for index in batch], budget=_BUDGET)
        )
        spend(_PARSING_WORK * sum(examples.sizes[batch].tolist()))
        for place, (index, score) in enumerate(zip(batch, parsed.batches[-1].scores(), strict=True)):
            if score.status == "impossible":
                items[index] = UNDERIVED
            elif score.status == "exact" and (
                item := packer.add(("graph", len(parsed.batches) - 1, place), _STEPS_EACH)
            ):
                items[index] = item
    if all(item == UNDERIVED or index >= examples.training_count for index, item in items.items()):
        return None
    items = {
        index: item for index, item in items.items() if item != UNDERIVED or index not in examples.left_out
    }
    view = split_view("the given grammar", shapes.vocabulary, packer.pack(items), examples.training_count)
    return replace(view, given=shapes.model(), given_names=tuple(grammar.ranks))
