"""Changes to the drawing of one rule. Each takes a sketch and returns a new one.

Things are named by their ids in ``rule_diagram``: ``n:a`` is node a, and ``a3`` is atom 3.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from string import ascii_lowercase

from core.drawing import Diagram, Positions, layout, rule_diagram
from core.errors import InputError
from core.grammar.notation import label_to_text
from core.grammar.rules import UNKNOWN, Atom
from core.graphs.hypergraph import PLAIN_EDGE
from workbench.editor.draft import Sketch

Point = tuple[float, float]

AREA_WIDTH = 340
"""A right side is drawn from x = 0 to about here, around y = 0."""

_MARGIN = 30
_ROOMIER = 1.2
_CLEARANCE = 45
_QUESTION_MARK = label_to_text(UNKNOWN)


def node_id(name: str) -> str:
    return f"n:{name}"


def node_name(key: str) -> str | None:
    return key[2:] if key.startswith("n:") else None


def _diagram(sketch: Sketch) -> Diagram:
    return rule_diagram(sketch.rule, {name: "" for name, _ in sketch.arities}, directed=True)


def placed(sketch: Sketch) -> Sketch:
    """The sketch with a position for every node and box, and for nothing else."""
    diagram = _diagram(sketch)
    points = layout(diagram, fixed=sketch.positions, wide=True)
    points = {key: points[key] for key in diagram.sizes}
    if points and not points.keys() & sketch.positions.keys():
        points = _centred(points)
    return replace(sketch, positions={key: (round(x), round(y)) for key, (x, y) in points.items()})


def _centred(points: Positions) -> dict[str, Point]:
    xs, ys = zip(*points.values(), strict=True)
    width = max(xs) - min(xs)
    # Stretching a flat rule leaves room to draw between its nodes.
    across = max(
        _ROOMIER, min(4 if max(ys) - min(ys) < 1 else 1.6, (AREA_WIDTH - 2 * _MARGIN) / (width or 1))
    )
    left, middle = max(_MARGIN, (AREA_WIDTH - across * width) / 2), (min(ys) + max(ys)) / 2
    down = min(across, 1.6)
    return {key: (left + across * (x - min(xs)), down * (y - middle)) for key, (x, y) in points.items()}


def _free_spot(sketch: Sketch, near: Point) -> Point:
    """The nearest place to ``near``, on a coarse grid, that is clear of everything."""
    reach = range(-15, 16)
    spots = [(near[0] + 70 * i, near[1] + 60 * j) for i in reach for j in reach if near[0] + 70 * i > 0]
    spots.sort(key=lambda spot: abs(spot[0] - near[0]) + 4 * abs(spot[1] - near[1]))
    taken = [complex(*point) for point in sketch.positions.values()]
    return next((s for s in spots if all(abs(complex(*s) - other) > _CLEARANCE for other in taken)), near)


def _rebuilt(
    sketch: Sketch, atoms: Iterable[Atom | None], nodes: Iterable[str], external: Iterable[str]
) -> Sketch:
    """Put in new parts. ``atoms`` lines up with the old ones, and has None where one is deleted."""
    kept = [(index, atom) for index, atom in enumerate(atoms) if atom]
    nodes, external = list(nodes), tuple(external)
    attached = {*external, *(node for _, atom in kept for node in atom.nodes)}
    keys = {node_id(node): node_id(node) for node in nodes} | {
        f"a{old}": f"a{new}" for new, (old, _) in enumerate(kept)
    }
    positions = {keys[key]: point for key, point in sketch.positions.items() if key in keys}
    loose = tuple(node for node in nodes if node not in attached)
    changed = sketch.with_rule(atoms=tuple(atom for _, atom in kept), external=external, loose_nodes=loose)
    return replace(changed, positions=positions)


def _with_atoms(sketch: Sketch, atoms: Iterable[Atom | None]) -> Sketch:
    return _rebuilt(sketch, atoms, sketch.rule.nodes, sketch.rule.external)


def _with_atom(sketch: Sketch, index: int, atom: Atom | None) -> Sketch:
    return _with_atoms(sketch, [atom if i == index else old for i, old in enumerate(sketch.rule.atoms)])


def move(sketch: Sketch, key: str, to: Sequence[float]) -> Sketch:
    return replace(sketch, positions={**sketch.positions, key: (round(to[0]), round(to[1]))})


def fresh_node_name(taken: Iterable[str]) -> str:
    used = set(taken)
    names = (letter + str(round_ or "") for round_ in count() for letter in ascii_lowercase)
    return next(name for name in names if name not in used)


def add_node(sketch: Sketch, at: Sequence[float] | None = None) -> Sketch:
    """The new node is the last of ``Rule.nodes``."""
    rule = sketch.rule
    name = fresh_node_name(rule.nodes)
    grown = _rebuilt(sketch, rule.atoms, [*rule.nodes, name], rule.external)
    return move(grown, node_id(name), at or _free_spot(sketch, (_MARGIN, 0)))


def add_atom(sketch: Sketch, atom: Atom, at: Sequence[float] | None = None) -> Sketch:
    """Add a label, an edge, a hyperedge or a box. The last two stand ``at`` a point, or amid their nodes."""
    grown = _with_atoms(sketch, [*sketch.rule.atoms, atom])
    if not atom.nonterminal and len(atom.nodes) < 3:
        return grown
    points = [complex(*sketch.positions[node_id(node)]) for node in atom.nodes] or [complex(AREA_WIDTH / 2)]
    middle = sum(points) / len(points)
    return move(grown, f"a{len(sketch.rule.atoms)}", at or _free_spot(sketch, (middle.real, middle.imag)))


def delete(sketch: Sketch, key: str) -> Sketch:
    """A node takes its labels, edges and hyperedges with it. Boxes only lose a tentacle."""
    rule, name = sketch.rule, node_name(key)
    if name is None:
        return _with_atom(sketch, int(key[1:]), None)

    def others(nodes: Iterable[str]) -> tuple[str, ...]:
        return tuple(node for node in nodes if node != name)

    atoms = [
        replace(atom, nodes=others(atom.nodes)) if atom.nonterminal or name not in atom.nodes else None
        for atom in rule.atoms
    ]
    return _rebuilt(sketch, atoms, others(rule.nodes), others(rule.external))


def typed_label(atom: Atom) -> str:
    """What ``relabel`` takes to give this label."""
    return _QUESTION_MARK if atom.label == UNKNOWN and not (atom.unknown or atom.nonterminal) else atom.label


def relabel(sketch: Sketch, key: str, label: str) -> Sketch:
    """Label a node once more, or change an atom's label. A blank label takes the old one off.

    As in the text, ? stands for unknown labels, and "?" in quotes is the question mark itself.
    """
    unknown, label = label == UNKNOWN, UNKNOWN if label == _QUESTION_MARK else label
    if (name := node_name(key)) is not None:
        return add_atom(sketch, Atom(label, (name,), unknown=unknown)) if label else sketch
    index = int(key[1:])
    atom = sketch.rule.atoms[index]
    if label:
        return _with_atom(sketch, index, replace(atom, label=label, unknown=unknown and not atom.nonterminal))
    return _with_atom(
        sketch, index, Atom(PLAIN_EDGE, atom.nodes, atom.nonterminal) if len(atom.nodes) > 1 else None
    )


def attach(sketch: Sketch, key: str, nodes: Sequence[str]) -> Sketch:
    """Give an edge, a hyperedge or a box these nodes, in this order."""
    index = int(key[1:])
    atom = replace(sketch.rule.atoms[index], nodes=tuple(nodes))
    return _with_atom(sketch, index, atom if nodes or atom.nonterminal else None)


def set_external(sketch: Sketch, name: str, number: int) -> Sketch:
    """Make a node the external node with this number from 1, or with 0 an ordinary node."""
    rule = sketch.rule
    external = [node for node in rule.external if node != name]
    if number:
        external.insert(number - 1, name)
    return _rebuilt(sketch, rule.atoms, rule.nodes, external)


def set_rank(sketch: Sketch, rank: int) -> Sketch:
    """Add external nodes, or turn the last ones into ordinary nodes."""
    while len(sketch.rule.external) < rank:
        sketch = add_node(sketch)
        sketch = set_external(sketch, sketch.rule.nodes[-1], rank)
    rule = sketch.rule
    attached = {node for atom in rule.atoms for node in atom.nodes}
    nodes = [node for node in rule.nodes if node in attached or node not in rule.external[rank:]]
    return _rebuilt(sketch, rule.atoms, nodes, rule.external[:rank])


def rename_node(sketch: Sketch, old: str, new: str) -> Sketch:
    rule = sketch.rule
    if label_to_text(new) != new:
        raise InputError("a node's name is made of letters, digits and underscores")
    if new != old and new in rule.nodes:
        raise InputError(f"this rule already has a node named {new}")

    def renamed(nodes: Iterable[str]) -> tuple[str, ...]:
        return tuple(new if node == old else node for node in nodes)

    atoms = [replace(atom, nodes=renamed(atom.nodes)) for atom in rule.atoms]
    moved = move(sketch, node_id(new), sketch.positions[node_id(old)])
    return _rebuilt(moved, atoms, renamed(rule.nodes), renamed(rule.external))
