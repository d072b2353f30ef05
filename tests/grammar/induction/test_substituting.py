from itertools import islice

import pytest

from core.formats.grammar_file import read_grammar
from core.grammar.api import score
from core.grammar.induction.api import induce_steps
from core.grammar.induction.options import InductionOptions
from core.grammar.induction.substituting.fragments import Cutter, subgraph
from core.grammar.notation import grammar_from_text, grammar_to_text
from core.grammar.sampling import Sampler
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Edge, Hypergraph
from core.samples import example_path

BOTH_SIDES = """
    <S>(a, b) -> x(a, b) y(b, m) [0.5]
    <S>(a, b) -> z(m, a) P(m) y(a, n) <S>(n, b) [0.25]
    <S>(a, b) -> z(b, m) Q(m) x(a, b) <S>(b, a) [0.25]
"""


def samples(grammar, count, seed):
    return [draw.to_networkx() for draw in islice(Sampler(grammar, seed=seed, size_limit=30), count)]


def substituted(graphs, jobs=1):
    """The best grammar when splitting begins."""
    steps = induce_steps(graphs, InductionOptions(seed=1), jobs=jobs)
    return next(step for step in steps if step.action not in ("count", "substitute")).best


def test_fragments_and_contexts_are_equal_exactly_when_they_are_isomorphic():
    edges = [
        ("x", (0, 1)),
        ("x", (0, 1)),
        ("x", (1, 2)),
        ("y", (2, 0)),
        ("x", (2, 3)),
        ("x", (2, 4)),
        ("P", (2,)),
    ]
    graph, pairs = Hypergraph(5, tuple(Edge(*edge) for edge in edges), True), set()
    for found in Cutter().occurrences(graph, 2):
        rest = set(range(len(edges))) - found.edges
        for name, part in ((found.fragment, found.edges), (found.context, rest)):
            pairs.add((name, canonical_key(subgraph(graph, found.boundary, sorted(part)), (0, 1))))
    assert len(pairs) == len({name for name, _ in pairs}) == len({key for _, key in pairs}) > 50


@pytest.mark.parametrize(
    "planted",
    [grammar_from_text(BOTH_SIDES), read_grammar(example_path("anbncn.grammar"))],
    ids=["rank 2", "abc"],
)
def test_a_planted_grammar_is_recovered_and_goes_beyond_the_data(planted):
    found = substituted(samples(planted, 200, 1))
    assert found.method == "substituting"
    assert len(found.grammar.rules) <= 2 * len(planted.rules), grammar_to_text(found.grammar)
    fresh = samples(planted, 60, 2)
    ours, true = (sum(s.log_probability for s in score(own, fresh)) for own in (found.grammar, planted))
    assert ours == pytest.approx(true, rel=0.05)
