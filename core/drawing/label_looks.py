"""Gives a diagram's links the looks of their labels."""

from collections import Counter
from dataclasses import replace

from core.drawing.atoms import ChemicalAtom, hydrogen_text
from core.drawing.diagram import Diagram
from core.drawing.looks import Looks, looks_for

_BOND_ORDERS = {"single": 1.0, "double": 2.0, "triple": 3.0, "aromatic": 1.5}
_UNKNOWN_ORDER = 9.0


def with_looks(diagram: Diagram, looks: Looks | None = None, *, whole: bool = True) -> Diagram:
    """The diagram in these looks, or else in the current style.

    A ``whole`` molecule is a skeletal formula: carbon is a bare corner, and other atoms show the hydrogens
    that their valence implies. A part of one, such as a rule, shows each atom as its label has it.
    """
    if looks is None:
        labels = ((link.label, len(link.nodes)) for link in diagram.links if not link.nonterminal)
        looks = looks_for(labels, diagram.directed)
    if looks == Looks():
        return diagram
    links = tuple(
        link
        if link.nonterminal
        else link._replace(look=(looks.node if len(link.nodes) == 1 else looks.edge)(link.label))
        for link in diagram.links
    )
    diagram = replace(diagram, links=links, molecule=looks.molecule)
    return _with_atoms(diagram, looks, whole) if looks.molecule else diagram


def _with_atoms(diagram: Diagram, looks: Looks, whole: bool) -> Diagram:
    orders: dict[str, float] = {node.id: 0.0 for node in diagram.nodes}
    bonds: dict[str, Counter[str]] = {node.id: Counter() for node in diagram.nodes}
    for link in diagram.links:
        if link.boxed or len(link.nodes) == 2:
            bond = "" if link.boxed else looks.bond(link.label)
            for end in link.nodes:
                orders[end] += _BOND_ORDERS.get(bond, _UNKNOWN_ORDER)
                bonds[end][bond] += 1
    # Data without charges gives a nitro group's nitrogen four bonds, and its oxygen is then no hydroxyl.
    charged = {
        key
        for key, labels in diagram.labels.items()
        if 4 <= orders[key] < _UNKNOWN_ORDER
        and any(looks.atom(label.label) == ChemicalAtom("N") for label in labels)
    }
    nodes, corners = [], set()
    for node in diagram.nodes:
        labels, own = diagram.labels[node.id], bonds[node.id]
        atom = looks.atom(labels[0].label) if len(labels) == 1 else None
        if atom is None or looks.restyles(labels[0].label):
            nodes.append(node)
            continue
        # Between two double bonds, which lie in one line, a bare carbon would not show.
        if whole and atom.symbol == "C" and not node.external and own and "" not in own and own["double"] < 2:
            corners.add(labels[0].id)
            nodes.append(node)
            continue
        known = whole and not node.external and charged.isdisjoint(diagram.neighbours[node.id])
        count = atom.hydrogens_beside(orders[node.id] if known else _UNKNOWN_ORDER)
        nodes.append(node._replace(hydrogens=hydrogen_text(count)))
    links = (k._replace(look=k.look._replace(text="")) if k.id in corners else k for k in diagram.links)
    return replace(diagram, nodes=tuple(nodes), links=tuple(links))
