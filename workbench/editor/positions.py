"""Keeps drawn positions while the text changes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from core.drawing import Positions
from core.grammar.rules import Atom
from workbench.editor.draft import Draft, Sketch
from workbench.editor.drawing import node_id

Memory = dict[str, Positions]
"""Positions by the text of their rule, so that they follow it wherever it is moved or pasted."""

_FORGOTTEN_AFTER = 100
_T = TypeVar("_T")


def _keyed(draft: Draft) -> dict[str, Sketch]:
    seen: Counter[str] = Counter()
    keyed = {}
    for sketch in draft.sketches:
        seen[sketch.body] += 1
        keyed[f"{sketch.body} #{seen[sketch.body]}"] = sketch
    return keyed


def remember(draft: Draft, memory: Memory) -> Memory:
    """The draft's positions, and the most recent ones of rules that are no longer in it."""
    keyed = _keyed(draft)
    absent = [(key, positions) for key, positions in memory.items() if key not in keyed]
    return dict(absent[-_FORGOTTEN_AFTER:]) | {key: s.positions for key, s in keyed.items() if s.positions}


def recall(draft: Draft, memory: Memory, before: Draft | None = None) -> Draft:
    """Give a draft that was read from text its positions.

    With ``before``, a rule that was retyped takes them from the rule that it replaces.
    """
    keyed, old = _keyed(draft), _keyed(before) if before else {}
    found = {key: memory[key] for key in keyed if key in memory}
    for was, key in _replacements(list(old), list(keyed)):
        if old[was].positions and _alike(old[was], keyed[key]):
            found[key] = {**found.get(key, {}), **_carried_over(old[was], keyed[key])}
    sketches = (replace(s, positions=found[key]) if key in found else s for key, s in keyed.items())
    return replace(draft, sketches=tuple(sketches))


def _replacements(old: Sequence[_T], new: Sequence[_T]) -> Iterator[tuple[_T, _T]]:
    """Pairs what has gone with what has come, in order."""
    common = set(old) & set(new)
    return zip((x for x in old if x not in common), (x for x in new if x not in common), strict=False)


def _alike(old: Sketch, new: Sketch) -> bool:
    return old.rule.left == new.rule.left or old.rule.nodes == new.rule.nodes


def _carried_over(old: Sketch, new: Sketch) -> Positions:
    nodes = {name: name for name in new.rule.nodes} | dict(_replacements(old.rule.nodes, new.rule.nodes))
    keys = {node_id(was): node_id(name) for was, name in nodes.items()}

    def boxes(sketch: Sketch) -> dict[tuple[Atom, int], str]:
        seen: Counter[Atom] = Counter()
        found = {}
        for index, atom in enumerate(sketch.rule.atoms):
            if atom.nonterminal or len(atom.nodes) > 2:
                seen[atom] += 1
                found[atom, seen[atom]] = f"a{index}"
        return found

    before, after = boxes(old), boxes(new)
    keys |= {before[box]: after[box] for box in before.keys() & after.keys()}
    keys |= {before[was]: after[box] for was, box in _replacements(list(before), list(after))}
    return {keys[key]: point for key, point in old.positions.items() if key in keys}
