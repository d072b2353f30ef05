"""Folding and peeling undo a derivation step, and the rules that they propose are the missing ones."""

import random

import pytest

from core.grammar.induction.bodies import NumberedAtom, compacted
from core.grammar.induction.substituting.factoring import Factoriser
from core.grammar.induction.substituting.fragments import Fragmenter, as_graph
from core.grammar.induction.substituting.revising import Reviser
from core.grammar.induction.substituting.rewriting import Rewriter, RulePattern
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Edge, Hypergraph


def key(body, directed=True):
    return canonical_key(as_graph(body, directed), range(body.rank))


def chain(labels, rank=2):
    """A path from the first external node to the second. Capitals are nonterminals."""
    nodes = [0, *range(2, len(labels) + 1), 1]
    atoms = [NumberedAtom(x, tuple(nodes[at : at + 2]), x.isupper()) for at, x in enumerate(labels)]
    return compacted(range(rank), atoms)


def random_body(draw, *last):
    """Connected, with parallel edges, loops and labels."""
    ends = [(0, 1), (1, 2), *(tuple(draw.choices(range(3), k=draw.randint(1, 2))) for _ in range(3))]
    return compacted(range(2), [*(NumberedAtom(draw.choice("xy"), nodes, False) for nodes in ends), *last])


@pytest.mark.parametrize("directed", [True, False])
def test_folding_and_peeling_give_exactly_what_derives_a_right_side(directed):
    draw = random.Random(directed)
    for _ in range(30):
        outer = random_body(draw, NumberedAtom("N", tuple(draw.sample(range(4), 2)), True))
        inner, hole = random_body(draw), len(outer.atoms) - 1
        whole = outer.replaced(hole, inner)
        rewriter = Rewriter(whole, directed)
        folds = list(rewriter.folds(RulePattern("N", inner, directed)))
        peels = list(rewriter.peels(RulePattern("S", outer, directed, hole)))
        assert key(outer, directed) in [key(body, directed) for body in folds]
        assert key(inner, directed) in [key(body, directed) for body in peels]
        again = [body.replaced(len(body.atoms) - 1, inner) for body in folds]
        again += [outer.replaced(hole, body) for body in peels]
        assert {key(body, directed) for body in again} == {key(whole, directed)}


def test_a_missed_graph_gives_the_rule_that_is_missing():
    bodies = {"Start": [chain("S", rank=0)], "S": [chain("x"), chain("yS")]}
    missed = Hypergraph(5, tuple(Edge(label, (at, at + 1)) for at, label in enumerate("yzyx")), True)
    assert key(chain("zS")) in map(key, Reviser(Fragmenter(), True).rules(bodies, [missed])["S"])


def test_rules_that_differ_in_one_fragment_give_a_nonterminal():
    bodies = {"Start": [chain("S", rank=0)], "S": [chain("xyz"), chain("xwwz")]}
    base, *_ = Factoriser(Fragmenter(), True).bases(bodies)
    found = Reviser(Fragmenter(), True).rules(bodies, [], base)
    assert {key(chain("y")), key(chain("ww"))} <= set(map(key, found["Link"]))
    assert ["x", "z", "Link"] in [[atom.label for atom in body.atoms] for body in found["S"]]
