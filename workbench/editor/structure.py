"""Changes to the list of rules and to nonterminals. Each returns the new draft and the place to show."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from core import limits
from core.errors import InputError
from core.grammar.distributions import Number, Sizes
from core.grammar.notation import declaration_from_text
from core.grammar.rules import Rule
from workbench.editor import drawing
from workbench.editor.draft import Draft, Sketch
from workbench.editor.positions import recall, remember

Outcome = tuple[Draft, int]


def fresh_nonterminal(draft: Draft) -> str:
    names = (letter + str(round_ or "") for round_ in count() for letter in "SABCDEFGHJKLMNPQRTUVWXYZ")
    return next(name for name in names if name not in draft.ranks)


def _blank(name: str, rank: int) -> Sketch:
    external: list[str] = []
    for _ in range(rank):
        external.append(drawing.fresh_node_name(external))
    return Sketch(Rule(name, tuple(external)))


def _inserted(draft: Draft, place: int, sketches: Iterable[Sketch]) -> Outcome:
    return draft.with_sketches([*draft.sketches[:place], *sketches, *draft.sketches[place:]]), place


def _end_of(draft: Draft, name: str) -> int:
    """The place after a nonterminal's last rule."""
    places = (place + 1 for place, sketch in enumerate(draft.sketches) if sketch.rule.left == name)
    return max(places, default=len(draft.sketches))


def add_rule(draft: Draft, name: str) -> Outcome:
    """A rule with only its external nodes. A new nonterminal starts with two of them."""
    return _inserted(draft, _end_of(draft, name), [_blank(name, draft.ranks.get(name, 2))])


def copy_rule(draft: Draft, place: int) -> Outcome:
    return _inserted(
        draft, place + 1, [draft.sketches[place].with_rule(weight=None, comment="", lines_above=())]
    )


def _without(draft: Draft, doomed: set[int]) -> Outcome:
    """Comment lines above a deleted rule pass to the next one, and the start symbol stays if it can."""
    sketches, above = [], tuple[str, ...]()
    for place, sketch in enumerate(draft.sketches):
        if place in doomed:
            above += sketch.rule.lines_above
        else:
            sketches.append(
                sketch.with_rule(lines_above=above + sketch.rule.lines_above) if above else sketch
            )
            above = ()
    if not sketches:
        sketches, above = [_blank("S", 0).with_rule(lines_above=above)], ()
    result = replace(draft, lines_below=above + draft.lines_below).with_sketches(sketches)
    if any(sketch.rule.left == draft.start for sketch in sketches):
        result, _ = set_start(result, draft.start)
    return result, min(*doomed, len(sketches) - 1) if doomed else 0


def delete_rule(draft: Draft, place: int) -> Outcome:
    return _without(draft, {place})


def move_rule(draft: Draft, place: int, step: int) -> Outcome:
    """Swap a rule with its neighbour. Comment lines stay where they are."""
    other = place + step
    if not 0 <= other < len(draft.sketches):
        return draft, place
    sketches = list(draft.sketches)
    for here, there in (place, other), (other, place):
        sketches[here] = draft.sketches[there].with_rule(lines_above=draft.sketches[here].rule.lines_above)
    if sketches[0].rule.left != draft.start:
        raise InputError(f"the first rule names the start symbol, so it stays a rule for <{draft.start}>")
    return draft.with_sketches(sketches), other


def set_start(draft: Draft, name: str) -> Outcome:
    """Bring the nonterminal's rules to the top, under the file's opening comment."""
    if name == draft.start:
        return draft, 0
    first, *rest = draft.sketches
    own = [sketch for sketch in rest if sketch.rule.left == name] or [_blank(name, draft.ranks[name])]
    own[0] = own[0].with_rule(lines_above=first.rule.lines_above + own[0].rule.lines_above)
    others = [first.with_rule(lines_above=()), *(sketch for sketch in rest if sketch.rule.left != name)]
    return draft.with_sketches([*own, *others]), 0


def _renamed(sketch: Sketch, old: str, new: str) -> Sketch:
    rule = sketch.rule
    if all(name != old for name, _ in sketch.arities):
        return sketch
    atoms = (
        replace(atom, label=new) if atom.nonterminal and atom.label == old else atom for atom in rule.atoms
    )
    return sketch.with_rule(left=new if rule.left == old else rule.left, atoms=tuple(atoms))


def rename_nonterminal(draft: Draft, old: str, new: str) -> Draft:
    new = new.strip().removeprefix("<").removesuffix(">")
    if not new:
        raise InputError("a nonterminal needs a name")
    if new != old and new in draft.ranks:
        raise InputError(f"there is already a nonterminal named <{new}>")
    return draft.with_sketches((_renamed(s, old, new) for s in draft.sketches), {new: draft.ranks[old]})


def copy_nonterminal(draft: Draft, name: str) -> Outcome:
    """A new nonterminal with the same rules, in which it calls itself where the old one did."""
    new = next(f"{name}{number}" for number in count(2) if f"{name}{number}" not in draft.ranks)
    own = [sketch for sketch in draft.sketches if sketch.rule.left == name] or [
        _blank(name, draft.ranks[name])
    ]
    copies = (_renamed(sketch, name, new).with_rule(comment="", lines_above=()) for sketch in own)
    return _inserted(draft, len(draft.sketches), copies)


def delete_nonterminal(draft: Draft, name: str) -> Outcome:
    """Delete its rules, and its boxes from all other rules."""
    sketches = []
    for sketch in draft.sketches:
        for index, atom in reversed(list(enumerate(sketch.rule.atoms))):
            if atom.nonterminal and atom.label == name:
                sketch = drawing.delete(sketch, f"a{index}")
        sketches.append(sketch)
    doomed = {place for place, sketch in enumerate(sketches) if sketch.rule.left == name}
    return _without(draft.with_sketches(sketches), doomed)


def set_rank(draft: Draft, name: str, rank: int) -> Draft:
    """Give each of the nonterminal's rules this many external nodes. Its boxes are left to the user."""
    if not 0 <= rank <= limits.RULE_NODES:
        raise InputError(f"a nonterminal has from 0 to {limits.RULE_NODES} external nodes")
    if all(sketch.rule.left != name for sketch in draft.sketches):
        draft, _ = add_rule(draft, name)

    def resized(sketch: Sketch) -> Sketch:
        if sketch.positions:
            return drawing.set_rank(sketch, rank)
        return replace(drawing.set_rank(sketch, rank), positions={})

    return draft.with_sketches(
        (resized(s) if s.rule.left == name else s for s in draft.sketches), {name: rank}
    )


def set_directed(draft: Draft, directed: bool) -> Draft:
    return _through_text(replace(draft, directed=directed))


def set_sizes(draft: Draft, shares: str) -> Draft:
    """``shares`` is the ``sizes`` line without its first word. A blank one takes the line out."""
    sizes = _declared("sizes", shares)
    return _through_text(replace(draft, sizes=sizes if isinstance(sizes, Sizes) else None))


def set_number(draft: Draft, index: int, text: str) -> Draft:
    """Replace, add or remove a ``number`` line. ``text`` is the line without its first word."""
    number, numbers = _declared("number", text), list(draft.numbers)
    numbers[index : index + 1] = [number] if isinstance(number, Number) else []
    return _through_text(replace(draft, numbers=tuple(numbers)))


def _declared(word: str, rest: str) -> Sizes | Number | None:
    rest = rest.strip().removeprefix(f"{word} ")
    try:
        return declaration_from_text(f"{word} {rest}") if rest else None
    except InputError as error:
        raise InputError(error.cause) from None


def _through_text(draft: Draft) -> Draft:
    """A line comes or goes there, and shifts the others."""
    return recall(Draft.from_text(draft.text), remember(draft, {}))


def scale_weights(draft: Draft, name: str) -> Draft:
    """Write the probabilities of a nonterminal's rules as their weights."""
    weights = draft.grammar.weights if draft.grammar else ()
    return draft.with_sketches(
        sketch.with_rule(weight=weights[index]) if index is not None and sketch.rule.left == name else sketch
        for sketch, index in zip(draft.sketches, draft.indices, strict=True)
    )
