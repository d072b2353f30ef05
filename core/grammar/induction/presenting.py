"""The finished file: rules in order of use, with names, comments and the fallback."""

from __future__ import annotations

import random
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from core.grammar.induction.bodies import Bodies, Names, NumberedAtom, RuleBody
from core.grammar.induction.tidying import is_called
from core.grammar.notation import rule_to_text
from core.grammar.rules import Grammar, Rule
from core.numbers import plural

HEADING = "# Induced from"
FALLBACK = "# fallback"
"""The comment on each rule that is there only for new graphs."""

_CUT_SHORT = "# The search was cut short"
_FALLBACK_HEADING = "# Fallback rules. They give a small chance to graphs that the rules above cannot make."
_DRAWS, _LONGEST_DRAW = 200, 300
_LOOKED_AT, _MOST_ATOMS, _EXAMPLES, _EXAMPLES_WIDTH = 400, 24, 3, 90
_COMMON = 0.12
"""A result must have this share to be called typical."""


def is_induced(grammar: Grammar) -> bool:
    return any(line.startswith(HEADING) for line in grammar.rules[0].lines_above)


def is_fallback(rule: Rule) -> bool:
    return rule.comment == FALLBACK


def with_ending(grammar: Grammar, cut_short: str | None) -> Grammar:
    """With a line under the heading that says how the search was cut short, or without one."""
    first, *others = grammar.rules
    heading, *lines = (line for line in first.lines_above if not line.startswith(_CUT_SHORT))
    note = [f"{_CUT_SHORT} {cut_short}, so a better grammar may exist."] if cut_short else []
    return replace(grammar, rules=(replace(first, lines_above=(heading, *note, *lines)), *others))


def without_fallback(grammar: Grammar) -> Grammar:
    rules = tuple(rule for rule in grammar.rules if not is_fallback(rule))
    called = {child.label for rule in rules for child in rule.children}
    whole = rules and rules[0].left == grammar.start and called <= {rule.left for rule in rules}
    return Grammar(rules, grammar.directed) if whole else grammar


def with_fallback(main: Bodies, fallback: Bodies, share: float) -> Bodies:
    """Give ``share`` of a start symbol that no rule calls to the fallback."""
    supply = Names(main)
    names = {name: supply.fresh(name if name.startswith("Any") else f"Any{name}") for name in fallback}
    spare = {
        name: [body._replace(uses=0, fallback=True) for body in options]
        for name, options in _renamed(fallback, names).items()
    }
    start, options = next(iter(main.items()))
    if (rank := options[0].rank) or is_called(main, start):
        start, options = (
            supply.fresh("Start"),
            [RuleBody(0, rank, (NumberedAtom(start, tuple(range(rank)), True),), 1, 0)],
        )
    call = RuleBody(0, 0, (NumberedAtom(next(iter(spare)), (), True),), share, 0, True)
    options = [*(body._replace(weight=body.weight * (1 - share)) for body in options), call]
    return {start: options} | {name: own for name, own in main.items() if name != start} | spare


def _renamed(bodies: Bodies, names: Mapping[str, str]) -> Bodies:
    def changed(body: RuleBody) -> RuleBody:
        atoms = (p._replace(label=names[p.label]) if p.nonterminal else p for p in body.atoms)
        return body._replace(atoms=tuple(atoms))

    return {names[name]: list(map(changed, options)) for name, options in bodies.items()}


def named_by_labels(bodies: Bodies, keep: Collection[str]) -> Bodies:
    """``Link`` and ``Link2`` become ``Link_single`` and ``Link_aromatic``, after what sets each apart."""
    if keep:
        return bodies
    stems = {name: re.sub(r"[\d_]+$", "", name) for name in bodies}
    made = {name: Counter[str]() for name in bodies}
    for name, options in bodies.items():
        for body in options:
            for label, _, nonterminal in body.atoms:
                below = bodies[label] if nonterminal else ()
                made[name].update({} if nonterminal else {label: body.weight})
                for inner in below:
                    made[name].update(
                        {p.label: body.weight * inner.weight / 3 for p in inner.atoms if not p[2]}
                    )
    everywhere, supply, names = sum(made.values(), Counter[str]()), Names(), {}
    for name, stem in stems.items():
        if list(stems.values()).count(stem) > 1 and len(everywhere) > 1 and (own := made[name]):
            stem += "_" + max(own, key=lambda label: own[label] ** 2 / everywhere[label])
        names[name] = supply.fresh(stem)
    return _renamed(bodies, names)


def presented(
    bodies: Bodies,
    directed: bool,
    heading: str,
    notes: Mapping[str, str] | None = None,
    derivations: Iterable[Sequence[int]] | None = None,
) -> tuple[Grammar, list[int]]:
    """The grammar, and where each of the ``bodies`` is in it. Without ``derivations``, some are drawn."""
    flat = [(name, body) for name, options in bodies.items() for body in options]
    typical = _Typical(flat, _draws(bodies) if derivations is None else derivations)
    start, notes = flat[0][0], notes or {}
    uses = {name: sum(body.uses for body in options) for name, options in bodies.items()}
    spare = {name for name, options in bodies.items() if all(body.fallback for body in options)}
    by_use = sorted(bodies, key=lambda name: (name != start, name in spare, -uses[name]))
    place = {name: at for at, name in enumerate(by_use)}
    order = sorted(
        range(len(flat)), key=lambda at: (place[flat[at][0]], flat[at][1].fallback, -flat[at][1].weight)
    )
    rules: list[Rule] = []
    places = [0] * len(flat)
    above = [heading] if directed else [heading, "undirected"]
    for at in order:
        name, body = flat[at]
        if not rules or rules[-1].left != name:
            if name in spare and rules[-1].left not in spare:
                above += ["", _FALLBACK_HEADING]
            above += ["", *([f"# <{name}> is {notes[name]}."] if name in notes else [])]
            if name not in spare and (text := typical.text(name)):
                used = f"is used {plural(round(uses[name]), 'time')}, and " * bool(uses[name])
                above.append(f"# {'It' if name in notes else f'<{name}>'} {used}typically derives {text}")
        places[at] = len(rules)
        rules.append(replace(body.as_rule(name), comment=FALLBACK * body.fallback, lines_above=tuple(above)))
        above = []
    return Grammar(tuple(rules), directed), places


def _draws(bodies: Bodies) -> Iterable[list[int]]:
    """Random derivations without the fallback. Those that grow large are left out."""
    draw = random.Random(0)
    firsts = dict(zip(bodies, accumulate(map(len, bodies.values()), initial=0), strict=False))
    shares = {name: [body.weight * (not body.fallback) for body in own] for name, own in bodies.items()}
    for _ in range(_DRAWS):
        rules, pending = list[int](), list(bodies)[:1]
        while pending and len(rules) < _LONGEST_DRAW:
            name = pending.pop()
            (chosen,) = draw.choices(range(len(bodies[name])), shares[name])
            rules.append(firsts[name] + chosen)
            pending += [atom.label for atom in reversed(bodies[name][chosen].atoms) if atom.nonterminal]
        if not pending:
            yield rules


class _Typical:
    """What each nonterminal derives in some derivations: its commonest results, or else their sizes."""

    def __init__(self, flat: list[tuple[str, RuleBody]], derivations: Iterable[Sequence[int]]) -> None:
        self._flat = flat
        self._sizes: dict[str, list[int]] = defaultdict(list)
        self._small: dict[str, list[tuple[int, tuple[int, ...]]]] = defaultdict(list)
        children = [sum(atom.nonterminal for atom in body.atoms) for _, body in flat]
        for rules in derivations:
            below: list[tuple[int, int, int]] = []
            for at in reversed(range(len(rules))):
                name, body = flat[rule := rules[at]]
                length, nodes, atoms = 1, body.node_count - body.rank, len(body.atoms) - children[rule]
                for _ in range(children[rule]):
                    more = below.pop()
                    length, nodes, atoms = length + more[0], nodes + more[1], atoms + more[2]
                below.append((length, nodes, atoms))
                if len(self._sizes[name]) < _LOOKED_AT:
                    self._sizes[name].append(nodes + body.rank)
                    if atoms <= _MOST_ATOMS:
                        self._small[name].append((nodes + body.rank, tuple(rules[at : at + length])))

    def text(self, name: str) -> str:
        if not (sizes := sorted(self._sizes[name])):
            return ""
        small = Counter(self._small[name]).most_common()
        examples: list[str] = []
        for (_, rules), times in small[:_EXAMPLES]:
            text = f"{self._written(rules)} ({times / len(sizes):.0%})"
            if times < _COMMON * len(sizes) or (examples and len("".join(examples) + text) > _EXAMPLES_WIDTH):
                break
            examples.append(text)
        if examples:
            return "  or  ".join(examples)
        low, middle, high = (sizes[len(sizes) * quarter // 4] for quarter in (1, 2, 3))
        example = next((f", such as {self._written(rules)}" for (n, rules), _ in small if n == middle), "")
        return f"{low:,} to " * (low < high) + plural(high, "node") + example

    def _written(self, rules: Sequence[int]) -> str:
        body = self._flat[rules[0]][1]
        for rule in rules[1:]:
            place = next(at for at, atom in enumerate(body.atoms) if atom.nonterminal)
            body = body.replaced(place, self._flat[rule][1])
        return rule_to_text(body._replace(weight=1).as_rule("X")).partition("->")[2].strip() or "nothing"
