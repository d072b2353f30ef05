"""``?``, ``sizes`` and ``number``: as text, in scores, in samples and in ``check``."""

import math
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import core
from core import InputError, Sampler, grammar_from_text, grammar_to_text
from core.grammar.distributions import Number, Sizes
from core.grammar.language import language
from core.grammar.node_counts import NodeCounts
from core.grammar.survey import number_histogram
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph
from tests.grammar.parsing.plain import random_grammar

TREES = "undirected\n<T>(r) -> [0.6]\n<T>(r) -> edge(r, c) <T>(c) <T>(r) [0.4]\n"
RUNAWAY = TREES.replace("0.6", "0.3").replace("0.4", "0.7")
WIRES = "<S>(a, b) -> wire(a, b) [0.75]\n<S>(a, b) -> wire(a, b) <S>(a, b)\n"
AMOUNTS = WIRES + "number wire.amount lognormal(3, 0.5)\n"
STARS = """
<S>() -> hub(r) <K>(r)
<K>(r) -> [0.4]
<K>(r) -> edge(r, c) <L>(c) <K>(r)
<L>(c) -> A(c) [0.8]
<L>(c) -> ?(c)
"""


def log_p(text, graph):
    return core.score(grammar_from_text(text), [graph])[0].log_probability


def wires(*amounts):
    graph = nx.MultiDiGraph(name="transfers")
    graph.add_edges_from(("ann", "bob", {"label": "wire", "amount": amount}) for amount in amounts)
    return graph


def star(*labels):
    graph = nx.DiGraph((0, leaf) for leaf in range(1, len(labels) + 1))
    nx.set_node_attributes(graph, dict(enumerate(["hub", *labels])), "label")
    return graph


def test_lines_keep_their_place_and_comments():
    text = 'sizes 2:0.5 any:0.5  # few\n<S>() -> ?(a) "?"(b)\nnumber ?."net pay" normal(-1, 2e1)  # why\n'
    grammar = grammar_from_text(text)
    assert grammar.sizes == Sizes({2: 0.5}, 0.5)
    assert grammar.numbers == (Number("?", "net pay", "normal", -1, 20),)
    assert grammar_to_text(replace(grammar)) == text
    assert grammar_to_text(grammar.with_weights([1])) == text.replace("(b)", "(b) [1.0]")
    changed = replace(
        grammar, sizes=Sizes({2: 1 / 3}, 2 / 3), numbers=(Number("a b", "x", "lognormal", 0.1, 1),)
    )
    written = grammar_to_text(changed)
    assert written.splitlines()[0].endswith("# few")
    assert grammar_from_text(written) == changed
    assert grammar_to_text(grammar.rules_alone) == '<S>() -> ?(a) "?"(b)\n'


@pytest.mark.parametrize(
    "line", ["sizes 5:.25 any:7.5e-1", " Sizes 5: 0.25, ANY : 0.75 # x", "sizes any:3,05:1"]
)
def test_sizes_as_people_type_them(line):
    assert grammar_from_text(TREES + line).sizes.scaled == Sizes({5: 0.25}, 0.75)


def test_shares_are_scaled_with_a_notice():
    with pytest.warns(core.GraftworkWarning, match="shares add up to 4"):
        assert log_p(TREES + "sizes 2:1 3:3", nx.path_graph(3)) == pytest.approx(math.log(0.75))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sizes", "expected a number of nodes or `any`, but the line ends here"),
        ("sizes 5", "a colon and a share"),
        ("sizes 5:0,5", "a point and not a comma"),
        ("sizes 5:0.5 5:0.5", "5 already has a share"),
        ("sizes 5:-1 6:2", "finite number, 0 or more"),
        ("sizes 5:1e999", "finite number"),
        ("sizes 5:0", "some size needs a share"),
        ("sizes 5.5:1", "a colon"),
        ("sizes 999999:1", "from 0 to 5,000"),
        ("sizes 1:1\nsizes 2:1", "already a `sizes` line"),
        ("number wire lognormal(1, 1)", "a point and the attribute"),
        ("number wire.amount gamma(1, 1)", "normal or lognormal"),
        ("number wire.amount normal(1, 0)", "deviation above 0"),
        ("number wire.amount normal(1)", "a comma and the deviation"),
        ("number wire.amount lognormal(50000, 100)", "natural log"),
        ("number wire.source normal(0, 1)", "another name"),
        ("number a.x normal(0, 1)\nnumber a.x normal(0, 2)", "already a `number` line for a.x"),
        ("<T>(r) -> ?", "the nodes of this label"),
    ],
)
def test_mistakes_name_their_line(line, message):
    with pytest.raises(InputError, match=message) as caught:
        grammar_from_text(TREES + line)
    assert caught.value.line == 4 + line.count("\n")


def test_unknown_labels_are_one_label():
    expected = math.log(0.6**2 * 0.4 * 0.2**2)
    assert [log_p(STARS, star(*labels)) for labels in ("xy", "xx", "??")] == pytest.approx([expected] * 3)
    assert log_p(STARS, star("A", "y")) == pytest.approx(math.log(2 * 0.6**2 * 0.4 * 0.8 * 0.2))
    assert log_p(STARS, star("hub")) is None
    assert log_p(STARS, star("edge")) == pytest.approx(log_p(STARS, star("x")))
    graph = star("A")
    graph.edges[0, 1]["label"] = "new"
    assert log_p(STARS, graph) is None


def test_a_quoted_question_mark_is_still_an_ordinary_label():
    quoted = STARS.replace("?", '"?"')
    assert (log_p(quoted, star("x")), log_p(quoted, star("?"))) == (None, log_p(STARS, star("x")))


def test_samples_carry_the_question_mark():
    graphs = core.sample(grammar_from_text(STARS), 50, seed=1)
    assert {label for graph in graphs for _, label in graph.nodes(data="label")} == {"hub", "A", "?"}


def test_explaining_sees_what_scoring_sees():
    grammar = grammar_from_text(STARS + "sizes 3:1\nnumber ?.age normal(30, 10)")
    graph = star("x", "y")
    nx.set_node_attributes(graph, {1: 20, 2: 35}, "age")
    found = core.explain(grammar, graph)
    assert found.score == core.score(grammar, [graph])[0]
    [derivation] = found.derivations()
    assert derivation.log_probability + sum(found.factors) == pytest.approx(found.score.log_probability)
    assert found.edge_origins[4].tolist() == pytest.approx([0, 1, 1, 0, 0])
    assert "2 nodes" in core.explain(grammar, star("A")).why_not().sentences[0]


def test_the_graphs_of_each_size_add_up_to_its_share():
    grammar = grammar_from_text(TREES + "sizes 4:0.2 6:0.5 any:0.3")
    totals = Counter()
    for _, graph in language(grammar, 11):
        totals[graph.node_count] += math.exp(core.score(grammar, [graph.to_networkx()])[0].log_probability)
    plain = {n + 1: math.comb(2 * n, n) // (n + 1) * 0.4**n * 0.6 ** (n + 1) for n in range(6)}
    assert totals == pytest.approx({n: 0.3 * p + {4: 0.2, 6: 0.5}.get(n, 0) for n, p in plain.items()})


def test_a_size_without_a_share_is_impossible():
    grammar = grammar_from_text(TREES + "sizes 4:1")
    [score] = core.score(grammar, [nx.path_graph(3)])
    assert (score.status, "3 nodes" in score.reason) == ("impossible", True)
    with pytest.raises(InputError, match="no share to 3 nodes"):
        core.sample(grammar, 1, nodes=3)


@pytest.mark.parametrize(
    "text", [TREES + "sizes 4:0.3 6:0.4 any:0.3", RUNAWAY, RUNAWAY + "sizes 5:0.2 any:0.8"]
)
@pytest.mark.parametrize("stepwise", [False, True])
def test_samples_come_as_often_as_their_scores_say(text, stepwise):
    grammar = grammar_from_text(text)
    sampler, count = Sampler(grammar, seed=3), 1200
    drawn = []
    for _ in range(count):
        start = core.Derivation(grammar)
        if stepwise and grammar.sizes:
            start = sampler.step(sampler.step(start))
        drawn.append(sampler.finish(start) if stepwise else sampler.draw())
    seen = Counter(canonical_key(derivation.hypergraph) for derivation in drawn)
    keys, graphs = zip(*language(grammar, 9), strict=True)
    scores = core.score(grammar, [graph.to_networkx() for graph in graphs])
    expected = [count * math.exp(score.log_probability - sampler.log_condition) for score in scores]
    observed = [seen[key] for key in keys]
    assert (
        stats.chisquare([*observed, count - sum(observed)], [*expected, count - sum(expected)]).pvalue > 0.001
    )
    assert sampler.redrawn == 0


def test_sampling_says_that_it_draws_from_derivations_that_end():
    with pytest.warns(core.GraftworkWarning, match="for ever with chance 0.571"):
        core.sample(grammar_from_text(RUNAWAY), 1)


def test_symmetries_keep_the_numbers():
    density = stats.lognorm(0.5, scale=math.exp(3)).pdf
    structure = 0.25**2 * 0.75
    for amounts, orders in (((5, 20, 30), 6), ((20, 20.0, 30), 3), ((20, "20", 20), 1)):
        expected = structure * orders * density(np.array(amounts, dtype=float)).prod()
        assert log_p(AMOUNTS, wires(*amounts)) == pytest.approx(math.log(expected))


@pytest.mark.parametrize("amount", [None, "", "lots", math.nan, math.inf, True, [1], 10**400])
def test_a_missing_number_names_the_graph_and_the_edge(amount):
    with pytest.raises(
        InputError, match=r"graph 2 \(transfers\): the edge “wire” from ann to bob has .*amount"
    ):
        core.score(grammar_from_text(AMOUNTS), [wires(1), wires(1, amount)])


def test_an_impossible_number_names_the_edge():
    [score] = core.score(grammar_from_text(AMOUNTS), [wires(-5)])
    assert (score.status, "from ann to bob has amount -5" in score.reason) == ("impossible", True)


def test_commands_tell_graphs_apart_by_their_numbers(tmp_path, command_json):
    (tmp_path / "g.grammar").write_text(AMOUNTS)
    core.write_graphs([wires(10), wires(20)], tmp_path / "d.jsonl")
    rows = command_json("score", tmp_path / "g.grammar", tmp_path / "d.jsonl")["graphs"]
    assert [row["log_probability"] for row in rows] == pytest.approx(
        [log_p(AMOUNTS, wires(x)) for x in (10, 20)]
    )


def test_numbers_are_drawn_on_nodes_edges_and_hyperedges(tmp_path):
    lines = ["A.x normal(-2, 3)", "B.x normal(50, 1)", "edge.y lognormal(1, 0.2)", "face.key2 normal(7, 1)"]
    grammar = grammar_from_text("\nnumber ".join(["<S>() -> A(a) B(a) edge(a, b) face(a, b, c)", *lines]))
    core.write_graphs(core.sample(grammar, 400, seed=1), tmp_path / "d.jsonl")
    graphs = core.read_graphs(tmp_path / "d.jsonl")
    values = np.array([[value for *_, value in Hypergraph.from_networkx(g).attributes] for g in graphs]).T
    laws = stats.norm(-2, 3), stats.lognorm(0.2, scale=math.e), stats.norm(50, 1), stats.norm(7, 1)
    assert all(stats.kstest(x, law.cdf).pvalue > 0.001 for x, law in zip(values, laws, strict=True))
    expected = sum(law.logpdf(x) for x, law in zip(values, laws, strict=True))
    assert [score.log_probability for score in core.score(grammar, graphs)] == pytest.approx(expected)


def test_check_follows_the_sizes():
    result = core.analyse(grammar_from_text(TREES + "sizes 4:0.25 10:0.5 any:0.25"))
    assert (result.problems, result.termination_probability) == ((), 1)
    assert (result.expected_nodes, result.expected_edges) == pytest.approx((6.75, 5.75))
    tamed = core.analyse(grammar_from_text(RUNAWAY + "sizes 4:1"))
    assert (tamed.problems, tamed.termination_probability, tamed.expected_nodes) == ((), 1, 4)
    partly = core.analyse(grammar_from_text(RUNAWAY + "sizes 4:0.5 any:0.5"))
    assert (partly.termination_probability, partly.expected_nodes) == (pytest.approx(0.5 + 1.5 / 7), None)


def test_check_finds_lines_that_cannot_apply():
    grammar = grammar_from_text(WIRES + "sizes 2:0.75 3:0.25\nnumber wier.amount normal(0, 1)")
    result = core.analyse(grammar)
    assert [problem.kind for problem in result.problems] == ["unused_number", "sizes"]
    assert result.termination_probability == 0.75
    with pytest.raises(InputError, match="no graph with exactly 3 nodes"):
        core.sample(grammar, 1)


@pytest.mark.parametrize("seed", range(40))
def test_counts_at_a_size_are_the_slopes_of_its_chance(seed):
    grammar = random_grammar(seed, cyclic=True)
    weights = np.array(grammar.weights)
    counted = NodeCounts(grammar, 6)
    graphs = {n: n + 1.0 for n in range(7) if counted.log_probabilities[n] > -np.inf}
    direction = np.random.default_rng(seed).normal(size=len(weights))
    for own in map(list, grammar.alternatives.values()):
        direction[own] -= direction[own] @ weights[own]

    def total(step):
        logs = NodeCounts(grammar, 6, weights=weights * (1 + step * direction)).log_probabilities
        return sum(logs[n] * number for n, number in graphs.items())

    counts = counted.expected_counts(graphs)
    assert counts @ direction == pytest.approx((total(1e-5) - total(-1e-5)) / 2e-5, abs=1e-5)
    new_nodes = sum((n - counted.start_nodes) * number for n, number in graphs.items())
    assert counts @ [len(rule.new_nodes) for rule in grammar.rules] == pytest.approx(new_nodes)


def test_counts_where_plain_numbers_would_underflow():
    grammar = grammar_from_text(TREES.replace("0.6", "1").replace("0.4", "1e-9"))
    assert NodeCounts(grammar, 80).expected_counts({80: 2}) == pytest.approx([160, 158])


def test_the_language_holds_only_sizes_that_have_a_share():
    def node_counts(line):
        return {graph.node_count for _, graph in language(grammar_from_text(TREES + line), 7)}

    assert node_counts("sizes 2:0.5 4:0.5") == {2, 4}
    assert node_counts("sizes 2:0.5 any:0.5") == {1, 2, 3, 4}


def test_laundering_schemes_have_amounts_that_score_and_fit_see():
    grammar = core.read_grammar(core.example_path("money_laundering.grammar"))
    schemes = core.sample(grammar, 80, seed=1)
    fitted = core.fit(grammar, schemes).grammar
    for true, found in zip(grammar.numbers, fitted.numbers, strict=True):
        assert (found.mean, found.deviation) == pytest.approx((true.mean, true.deviation), abs=0.15)
    odd = schemes[0].copy()
    next(data for *_, data in odd.edges(data=True) if data["label"] == "cash")["amount"] = 1e6
    usual, unusual = (found.log_probability for found in core.score(grammar, [schemes[0], odd]))
    assert unusual < usual - 100


def test_a_histogram_of_a_number_agrees_with_its_distribution():
    grammar = grammar_from_text(AMOUNTS)
    [number], sampler = grammar.numbers, Sampler(grammar, seed=1)
    graphs = [sampler.draw().hypergraph for _ in range(1000)]
    spans, truth = number_histogram(number, graphs), stats.lognorm(0.5, scale=math.exp(3))
    count = sum(len(graph.edges) for graph in graphs)
    assert sum(span.observed for span in spans) == count
    for span in spans:
        assert span.expected == pytest.approx(count * (truth.cdf(span.high) - truth.cdf(span.low)))
        assert abs(span.observed - span.expected) < 4 * math.sqrt(span.expected) + 2
    assert number.quantile(0.975) == pytest.approx(truth.ppf(0.975))
    assert number_histogram(replace(number, label="cash"), graphs) == []
