"""A grammar while it is being drawn: its rules have positions, and may be unfinished."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from core.drawing import Positions
from core.drawing.palette import box_colour
from core.errors import InputError
from core.grammar.distributions import Number, Sizes
from core.grammar.notation import grammar_from_text, grammar_to_text, rule_from_text, rule_to_text
from core.grammar.rules import Grammar, Rule
from core.numbers import plural

UNFINISHED = "# unfinished: "
"""Starts the comment that holds an unfinished rule, so that it survives in any copy of the text."""

# The notation needs one rule. This one stands in, and is taken out again, while none is finished.
_STAND_IN = Rule("S", ())


@dataclass(frozen=True)
class Sketch:
    """A rule, and where its nodes and boxes were drawn. Without positions it is laid out automatically."""

    rule: Rule
    positions: Positions = field(default_factory=dict)
    finished: bool = True

    @cached_property
    def body(self) -> str:
        return rule_to_text(self.rule)

    @cached_property
    def arities(self) -> list[tuple[str, int]]:
        """Each nonterminal's name and number of nodes, the left side first."""
        return [(name, len(nodes)) for name, nodes in self.rule.nonterminal_uses()]

    def with_rule(self, **changes: object) -> Sketch:
        return replace(self, rule=replace(self.rule, **changes))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Draft:
    """At least one sketch. The finished ones make up ``grammar``."""

    sketches: tuple[Sketch, ...]
    ranks: Mapping[str, int]
    directed: bool = True
    lines_below: tuple[str, ...] = ()
    sizes: Sizes | None = None
    numbers: tuple[Number, ...] = ()

    @classmethod
    def from_text(cls, text: str) -> Draft:
        try:
            grammar = grammar_from_text(text)
            rules, below, ranks = grammar.rules, grammar.lines_below, dict(grammar.ranks)
        except InputError as error:
            if error.line is not None or UNFINISHED not in text:
                raise
            grammar = grammar_from_text(f"{text.rstrip()}\n{rule_to_text(_STAND_IN)}")
            rules, below, ranks = (), grammar.rules[0].lines_above, {}
        sketches: list[Sketch] = []
        for rule in rules:
            above = _take_unfinished(rule.lines_above, sketches)
            sketches.append(Sketch(rule if above == rule.lines_above else replace(rule, lines_above=above)))
        below = _take_unfinished(below, sketches)
        if not sketches:
            raise InputError("there are no rules, and the unfinished ones cannot be read")
        for name, rank in (arity for sketch in sketches for arity in sketch.arities):
            ranks.setdefault(name, rank)
        return cls(tuple(sketches), ranks, grammar.directed, below, grammar.sizes, grammar.numbers)

    @cached_property
    def grammar(self) -> Grammar | None:
        rules, above = [], list[str]()
        for sketch in self.sketches:
            rule = sketch.rule
            if sketch.finished:
                rules.append(replace(rule, lines_above=(*above, *rule.lines_above)) if above else rule)
                above = []
            else:
                above += _as_comments(sketch)
        return self._grammar_of(rules, (*above, *self.lines_below)) if rules else None

    def _grammar_of(self, rules: Iterable[Rule], below: tuple[str, ...] = ()) -> Grammar:
        return Grammar(tuple(rules), self.directed, below, sizes=self.sizes, numbers=self.numbers)

    @cached_property
    def text(self) -> str:
        if self.grammar:
            return grammar_to_text(self.grammar)
        lines = (*(line for sketch in self.sketches for line in _as_comments(sketch)), *self.lines_below)
        text = grammar_to_text(self._grammar_of([replace(_STAND_IN, lines_above=lines)]))
        above, _, below = text.rpartition(f"{rule_to_text(_STAND_IN)}\n")
        return above + below

    @property
    def start(self) -> str:
        return self.sketches[0].rule.left

    @cached_property
    def indices(self) -> list[int | None]:
        """Each sketch's index in ``grammar``, or None if it is unfinished."""
        numbers = iter(range(len(self.sketches)))
        return [next(numbers) if sketch.finished else None for sketch in self.sketches]

    @cached_property
    def colours(self) -> dict[str, str]:
        """Every nonterminal's colour. Those of ``grammar`` have the same one as on other pages."""
        names = dict.fromkeys([*(self.grammar.ranks if self.grammar else ()), *self.ranks])
        return {name: box_colour(index) for index, name in enumerate(names)}

    def line_of(self, place: int) -> int:
        """The line of the text, from 1, on which a sketch stands."""
        return sum(len(sketch.rule.lines_above) + 1 for sketch in self.sketches[: place + 1])

    def with_sketches(self, sketches: Iterable[Sketch], ranks: Mapping[str, int] | None = None) -> Draft:
        """Work out which rules are finished. A nonterminal keeps its rank while any use still has it."""
        sketches = tuple(sketches)
        wanted = {**self.ranks, **(ranks or {})}
        settled: dict[str, int] = {}
        for name, rank in (arity for sketch in sketches for arity in sketch.arities):
            if name not in settled or wanted.get(name) == rank:
                settled[name] = rank

        def judged(sketch: Sketch) -> Sketch:
            finished = all(settled[name] == rank for name, rank in sketch.arities)
            return sketch if finished == sketch.finished else replace(sketch, finished=finished)

        return replace(self, sketches=tuple(map(judged, sketches)), ranks=settled)

    def with_sketch(self, place: int, sketch: Sketch) -> Draft:
        return self.with_sketches([*self.sketches[:place], sketch, *self.sketches[place + 1 :]])

    def what_is_missing(self, place: int) -> list[str]:
        """Why a sketch is unfinished, and what to do about it."""
        sketch = self.sketches[place]
        if sketch.finished:
            return []
        (left, marked), *boxes = sketch.arities
        reasons = []
        if marked != (rank := self.ranks[left]):
            cure = f"Mark {rank - marked} more" if marked < rank else f"Unmark {marked - rank}"
            reasons.append(
                f"<{left}> has {plural(rank, 'external node')}, but this rule has {marked}. {cure}."
            )
        for name, count in dict.fromkeys(boxes):
            if count != (rank := self.ranks[name]):
                cure = f"Attach {rank - count} more" if count < rank else f"Detach {count - rank}"
                reasons.append(
                    f"A <{name}> box has {plural(count, 'tentacle')}, "
                    f"but <{name}> has {plural(rank, 'external node')}. {cure}."
                )
        return reasons or [f"To use this rule, delete “{UNFINISHED.strip()}” from its line in the text."]


def _as_comments(sketch: Sketch) -> list[str]:
    rule = sketch.rule
    weight = "" if rule.weight is None else f" [{rule.weight!r}]"
    return [*rule.lines_above, f"{UNFINISHED}{sketch.body}{weight}  {rule.comment}".rstrip()]


def _take_unfinished(lines: tuple[str, ...], sketches: list[Sketch]) -> tuple[str, ...]:
    """Add the unfinished rules among these comment lines to ``sketches``, and return the lines after them."""
    above: list[str] = []
    for line in lines:
        if rule := _unfinished_rule(line):
            sketches.append(Sketch(replace(rule, lines_above=tuple(above)), finished=False))
            above = []
        else:
            above.append(line)
    return tuple(above)


def _unfinished_rule(line: str) -> Rule | None:
    if not line.startswith(UNFINISHED):
        return None
    try:
        return rule_from_text(line.removeprefix(UNFINISHED))
    except InputError:
        return None
