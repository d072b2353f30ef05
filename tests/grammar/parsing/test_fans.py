"""Fans and the beam, against the parser that tries every subset, and against closed forms."""

import math
import random
from collections import Counter
from itertools import islice

import networkx as nx
import numpy as np
import pytest

from core.grammar.api import hypergraphs, parse_graphs, score
from core.grammar.derivation import Derivation
from core.grammar.explain.api import explain
from core.grammar.explain.explanation import Explanation, ParsedGraph
from core.grammar.explain.formulas import inside_outside
from core.grammar.explain.laying import lay_derivation
from core.grammar.explain.ranking import Ranking
from core.grammar.forest import build_forest, placing
from core.grammar.forest.occurrences import Occurrence
from core.grammar.notation import grammar_from_text
from core.grammar.parsing.bounds import mask_of
from core.grammar.parsing.chart import Chart
from core.grammar.parsing.fans import Policy
from core.grammar.sampling import Sampler
from core.graphs.canonical import canonical_key
from tests.grammar.parsing.plain import PlainChart, random_grammar, shuffled
from tests.grammar.parsing.test_forest import small, spider

ALWAYS, NEVER = Policy(1, 0), Policy(math.inf, math.inf)


def fan_grammar(seed):
    """Nonterminals on the same nodes, which take branches, paths, labels or nothing, in any number."""
    rng = random.Random(seed)
    names, rank = "SAB"[: rng.randint(1, 3)], rng.choice([0, 1, 1, 1, 2, 2])

    def box(nodes="ab"):
        return f"<{rng.choice(names)}>({', '.join(rng.sample(nodes[:rank], rank))})"

    def piece(new):
        label, end = rng.choice("xyz"), rng.choice("ab"[:rank] or [new])
        if rank == 2:
            return rng.choice([f"{label}(a, b)", f"{label}({end})", f"{label}(a, {new}) {box(new + 'b')}"])
        return rng.choice([f"{label}({end})", f"{label}({end}, {new})", f"{label}({end}, {new}) {box(new)}"])

    lines = ["undirected"] * rng.randint(0, 1)
    for name in names:
        left = f"<{name}>({', '.join('ab'[:rank])}) ->"
        lines.append(f"{left} {rng.choice(['', piece('m').partition('<')[0]])} [{rng.uniform(2, 3)}]")
        for _ in range(rng.randint(2, 4)):
            atoms = [
                *map(piece, "mn"[: rng.choice([0, 1, 1, 1, 2])]),
                *(box() for _ in range(rng.choice([1, 1, 2]))),
            ]
            lines.append(f"{left} {' '.join(rng.sample(atoms, len(atoms)))} [{rng.uniform(0.3, 0.8)}]")
    return grammar_from_text("\n".join(lines))


def drawn(grammar, seed, most_edges, count):
    sampler = Sampler(grammar, seed=seed, size_limit=40)
    graphs = dict.fromkeys(sampler.draw().hypergraph for _ in range(30))
    graphs = [graph for graph in graphs if len(graph.edges) <= most_edges and graph.node_count <= most_edges]
    return [
        shuffled(graph, random.Random(seed)) for graph in sorted(graphs, key=lambda g: -len(g.edges))[:count]
    ]


def star(leaves):
    graph = nx.DiGraph((0, leaf) for leaf in range(1, leaves + 1))
    nx.set_node_attributes(graph, {leaf: f"L{leaf}" for leaf in range(1, leaves + 1)}, "label")
    return graph


def star_grammar(leaves, *rules):
    labels = (f"<L>(c) -> L{leaf}(c)" for leaf in range(1, leaves + 1))
    return grammar_from_text("\n".join([*rules, "<Arm>(r) -> edge(r, c) <L>(c)", *labels]))


def derives(grammar, found, graph):
    derivation = Derivation.from_rules(grammar, found.rules)
    same = canonical_key(derivation.hypergraph) == canonical_key(graph)
    return same and derivation.log_probability == pytest.approx(found.log_probability)


@pytest.mark.parametrize("seed", range(70))
def test_fans_change_no_probability_count_or_derivation(seed):
    grammar = fan_grammar(seed) if seed % 4 else random_grammar(seed, cyclic=bool(seed % 8))
    graphs = drawn(grammar, seed, 8, 3) + drawn(fan_grammar(seed), seed + 1, 5, 1)
    graphs = [graph for graph in graphs if graph.directed == grammar.directed]
    check_fans(grammar, graphs)


def check_fans(grammar, graphs):
    fans, plain = (build_forest(grammar, graphs, policy=policy) for policy in (ALWAYS, NEVER))
    assert [found.status for found in fans.scores()] == [found.status for found in plain.scores()]
    assert fans.log_probabilities() == pytest.approx(plain.log_probabilities(), abs=1e-9)
    assert fans.expected_counts() == pytest.approx(plain.expected_counts())
    ranked, truth = Ranking(fans), Ranking(plain)
    for index, graph in enumerate(graphs):
        assert ranked.count(index) == truth.count(index)
        found, wanted = (list(islice(ranking.derivations(index), 30)) for ranking in (ranked, truth))
        assert [one.log_probability for one in found] == pytest.approx(
            [one.log_probability for one in wanted]
        )
        assert len({one.rules for one in found}) == len(found)
        assert all(derives(grammar, one, graph) for one in found)
    return fans


SIDES = """
<S>() -> <F>(a, b, c) top(a, b, c)
<F>(a, b, c) -> [0.4]
<F>(a, b, c) -> face(a, b, c) <F>(a, b, c) [0.1]
<F>(a, b, c) -> x(a, m) y(b, m) <F>(a, b, m) <F>(c, a, b) [0.3]
<F>(a, b, c) -> <F>(b, c, a) [0.1]
"""


@pytest.mark.parametrize("rules", ["two_trees", SIDES])
def test_sides_change_no_probability_count_or_derivation(rules):
    grammar = small(rules) if rules == "two_trees" else grammar_from_text(rules)
    graphs = [graph for seed in range(4) for graph in drawn(grammar, seed, 17, 2)]
    assert check_fans(grammar, graphs).has_fans


@pytest.mark.parametrize("seed", range(100, 125))
def test_explanations_of_fans_match_the_plain_parser(seed, monkeypatch):
    monkeypatch.setattr(placing, "LISTING", ALWAYS._replace(placed=True))
    grammar = fan_grammar(seed)
    for graph in drawn(grammar, seed, 4, 1):
        explanation, plain = Explanation(ParsedGraph(grammar, graph)), PlainChart(grammar, graph)
        assert explanation.score.log_probability == pytest.approx(math.log(plain.probability))
        items, ways = plain.posteriors()
        origins = np.zeros((len(grammar.rules), len(graph.edges)))
        for (_, (rule, _, made, _)), posterior in ways.items():
            origins[rule, list(made)] += posterior
        assert explanation.edge_origins == pytest.approx(origins)
        truth = {
            Occurrence(*key[:2], mask_of(key[2]), mask_of(key[3])): value for key, value in items.items()
        }
        for occurrence, posterior in zip(
            explanation.parsed.trace.occurrences, explanation.occurrences.posteriors, strict=True
        ):
            assert math.isnan(posterior) or posterior == pytest.approx(truth[occurrence])
        for occurrence in random.Random(seed).sample(sorted(truth), min(4, len(truth))):
            assert inside_outside(explanation, occurrence).posterior == pytest.approx(truth[occurrence])


@pytest.mark.parametrize(
    ("rules", "shapes"),
    [
        (["<K>(r) -> <Arm>(r) <K>(r)", "<K>(r) ->"], 2.0**-61),
        (["<K>(r) -> <K>(r) <K>(r)", "<K>(r) -> <Arm>(r)"], math.comb(118, 59) / 60 * 2.0**-119),
        (["<K>(r) -> <Arm>(r) <J>(r)", "<J>(r) -> <Arm>(r) <K>(r)", "<K>(r) ->"], 2.0**-31),
        (["<S>() -> <K>(r) <K>(r)", "<K>(r) -> <Arm>(r) <K>(r)", "<K>(r) ->"], 61 * 2.0**-62),
        (["<K>(r) -> <Arm>(r) <Arm>(r) <K>(r)", "<K>(r) ->"], 2.0**-31),
    ],
    ids=["list", "binary", "alternating", "two lists", "pairs"],
)
def test_sixty_different_leaves_have_a_closed_form(rules, shapes):
    [found] = score(star_grammar(60, *rules), [star(60)], budget=300_000)
    assert found.log_probability == pytest.approx(math.log(shapes * math.factorial(60) / 60**60))


def test_a_bundle_of_different_edges_and_a_graph_of_different_components():
    labels = [f"x{number}" for number in range(30)]
    bundle = nx.MultiDiGraph((0, 1, {"label": label}) for label in labels)
    apart = nx.DiGraph()
    apart.add_nodes_from((label, {"label": label}) for label in labels)
    for graph, left, piece in (bundle, "<S>(a, b)", "(a, b)"), (apart, "<S>()", "(a)"):
        lines = [f"{left} ->", *(f"{left} -> {label}{piece} {left}" for label in labels)]
        [found] = score(grammar_from_text("\n".join(lines)), [graph], budget=50_000)
        assert found.log_probability == pytest.approx(math.log(math.factorial(30) / 31**31))


def test_a_wide_graph_is_explained():
    grammar = star_grammar(20, "<K>(r) -> <Arm>(r) <K>(r)", "<K>(r) ->")
    found = explain(grammar, star(20))
    assert found.derivation_count == math.factorial(20)
    assert found.expected_counts[:3] == pytest.approx([20, 1, 20])
    assert found.edge_origins.sum(axis=0) == pytest.approx(np.ones(40))
    steps = lay_derivation(grammar, next(found.derivations()).rules, found.parsed.graph)
    [occurrence] = [
        step.occurrence
        for step in steps
        if step.occurrence.nonterminal == "K" and len(step.occurrence.nodes) == 7
    ]
    assert inside_outside(found, occurrence).posterior == pytest.approx(1 / math.comb(20, 7))


def test_a_fan_with_too_many_moves_is_parsed_by_its_subsets():
    rules = [f"<K{a}>(r) -> <A{a}{b}>(r) <K{b}>(r) [0.1]" for a in range(5) for b in range(5)]
    rules += [f"<A{a}{b}>(r) -> <Arm>(r)" for a in range(5) for b in range(5)]
    grammar = star_grammar(8, *rules, *(f"<K{a}>(r) ->" for a in range(5)))
    forest = build_forest(
        grammar, hypergraphs([star(2), star(8), star(3)]), policy=ALWAYS._replace(subsets=9)
    )
    assert np.exp(forest.log_probabilities()) == pytest.approx(
        [math.factorial(n) / 16**n / 2 for n in (2, 8, 3)]
    )


@pytest.mark.parametrize("seed", range(200, 225))
def test_the_beam_finds_true_derivations_and_a_lower_bound(seed):
    grammar = fan_grammar(seed) if seed % 2 else random_grammar(seed, cyclic=True)
    graphs = drawn(grammar, seed, 9, 2)
    cut, exact = build_forest(grammar, graphs, budget=3), build_forest(grammar, graphs).log_probabilities()
    for index, (graph, found) in enumerate(zip(graphs, cut.scores(), strict=True)):
        if found.status == "too_hard":
            best = next(Ranking(cut).derivations(index))
            assert found.log_probability is None
            assert derives(grammar, best, graph)
            assert best.log_probability - 1e-9 <= found.at_least <= exact[index] + 1e-9


HANDED_ON = "<K>(r) -> edge(r, c) <J>(r, c)", "<K>(r) ->", "<J>(r, c) -> <L>(c) <K>(r)"


def test_a_hopeless_graph_is_given_up_early_and_gets_a_bound(monkeypatch):
    """Here a branch is opened in the company of the others, so every subset has its own item."""
    spent, add = Counter(), Chart.add

    def metered(chart, *arguments):
        try:
            return add(chart, *arguments)
        finally:
            spent[id(chart)] = chart.meter.spent

    monkeypatch.setattr(Chart, "add", metered)
    graphs = [star(3), star(30), star(4)]
    forest = parse_graphs(star_grammar(30, *HANDED_ON), graphs, budget=8_000_000)
    first, hard, last = forest.scores()
    assert max(spent.values()) < 100_000
    assert np.exp([first.log_probability, last.log_probability]) == pytest.approx([3 / 60**3, 12 / 60**4])
    assert (hard.status, hard.log_probability) == ("too_hard", None)
    assert "30 different pieces meet at 1 node" in hard.reason
    assert forest.obstacles[1].nodes == (0,)
    one = -30 * math.log(60) - math.log(2)
    assert one + math.lgamma(8) < hard.at_least < one + math.lgamma(31)
    assert forest.expected_counts()[0] == pytest.approx(7)


def test_the_beam_avoids_rules_of_weight_zero_and_follows_new_weights():
    grammar = small("trees")
    forest = parse_graphs(grammar, [spider(6)], budget=10)
    assert forest.scores([0.9, 0.1])[0].at_least < forest.scores()[0].at_least
    assert parse_graphs(grammar.with_weights([1, 0]), [spider(6)], budget=10).scores()[0].at_least is None
