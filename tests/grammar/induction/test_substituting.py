import math
from itertools import islice, product

import networkx as nx
import pytest

from core.formats.grammar_file import read_grammar
from core.grammar.api import score
from core.grammar.induction.api import induce_steps
from core.grammar.induction.bodies import as_grammar
from core.grammar.induction.judging import Frequencies
from core.grammar.induction.options import InductionOptions, Meter
from core.grammar.induction.shards import parsed
from core.grammar.induction.substituting.fragments import Fragmenter, subgraph
from core.grammar.induction.substituting.learner import substitutions
from core.grammar.induction.tidying import tidied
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


def samples(grammar, count, seed, size_limit):
    sampler = Sampler(grammar, seed=seed, size_limit=size_limit)
    return [draw.to_networkx() for draw in islice(sampler, count)]


def substituted(graphs):
    graphs, meter = list(map(Hypergraph.from_networkx, graphs)), Meter(InductionOptions(), lambda: 0)
    *_, last = substitutions(graphs, Frequencies(graphs), 1, meter, 1, 22)
    return as_grammar(tidied(last.best.bodies(), True), True)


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
    for found in Fragmenter().embeddings(graph, 2):
        rest = set(range(len(edges))) - found.edges
        for name, part in ((found.fragment, found.edges), (found.context, rest)):
            pairs.add((name, canonical_key(subgraph(graph, found.boundary, sorted(part)), (0, 1))))
    assert len(pairs) == len({name for name, _ in pairs}) == len({key for _, key in pairs}) > 50


@pytest.mark.parametrize(
    ("planted", "size_limit"),
    [(grammar_from_text(BOTH_SIDES), 22), (read_grammar(example_path("anbncn.grammar")), 48)],
    ids=["rank 2", "abc"],
)
def test_a_planted_grammar_is_recovered_and_goes_beyond_the_data(planted, size_limit):
    found = substituted(samples(planted, 200, 1, size_limit))
    assert len(found.rules) <= 2 * len(planted.rules), grammar_to_text(found)
    fresh = samples(planted, 60, 2, size_limit)
    ours, true = (sum(s.log_probability for s in score(own, fresh)) for own in (found, planted))
    assert ours == pytest.approx(true, rel=0.05)
    larger = Sampler(planted, seed=1, nodes=25 if len(planted.ranks) > 1 else 16).draw().to_networkx()
    assert score(found, [larger])[0].status == "exact"


def test_two_processes_give_the_same_steps_and_the_same_grammar():
    graphs = [nx.path_graph(size, nx.DiGraph) for size in (2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 5)]
    options = InductionOptions(seconds=math.inf, patience=1, seed=1)
    alone, shared = (list(induce_steps(graphs, options, jobs=jobs)) for jobs in (1, 2))
    assert "substitute" in {step.action for step in alone}
    assert [(step.text, step.work) for step in alone] == [(step.text, step.work) for step in shared]
    assert grammar_to_text(alone[-1].best.grammar) == grammar_to_text(shared[-1].best.grammar)


def test_shards_give_the_parser_s_probabilities_in_any_number_of_processes():
    grammar = grammar_from_text("<S>(a) -> x(a, m) <S>(m)\n<S>(a) -> y(a, m) <S>(m)\n<S>(a) -> z(a)")
    words = (word for length in range(8) for word in product("xy", repeat=length))
    graphs = [
        Hypergraph(
            len(word) + 1,
            (*(Edge(x, (at, at + 1)) for at, x in enumerate(word)), Edge("z", (len(word),))),
            True,
        )
        for word in words
    ]
    found = parsed(grammar, graphs, 1_000_000, jobs=2)
    assert len(found.forests) > 1
    assert found.log_probabilities() == pytest.approx(
        {at: -g.node_count * math.log(3) for at, g in enumerate(graphs)}
    )
