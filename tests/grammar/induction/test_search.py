import math
from itertools import count, groupby, islice
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

from core.errors import DirectionMismatch, InputError
from core.formats.collection import read_graphs
from core.formats.grammar_file import read_grammar
from core.grammar.api import score
from core.grammar.induction.api import induce, induce_steps
from core.grammar.induction.judging import Frequencies
from core.grammar.induction.options import InductionOptions
from core.grammar.induction.presenting import is_fallback
from core.grammar.notation import grammar_from_text, grammar_to_text
from core.grammar.sampling import Sampler
from core.grammar.training_record import training_record
from core.graphs.hypergraph import Hypergraph
from core.samples import example_path

RINGS = """
    undirected
    <S>() -> C(a) C(b) edge(a, b) <P>(a, b)
    <P>(a, b) -> edge(a, b) [0.3]
    <P>(a, b) -> edge(a, m) C(m) <P>(m, b) [0.5]
    <P>(a, b) -> edge(a, m) N(m) <P>(m, b) [0.2]
"""


def options(**settings):
    """With no time limit, so that a slow machine gives the same result."""
    return InductionOptions(**{"seconds": math.inf, "work": 1, "patience": 1, "seed": 1} | settings)


def bundled(name):
    return read_grammar(example_path(f"{name}.grammar"))


def samples(grammar, how_many, seed=1):
    return [draw.to_networkx() for draw in islice(Sampler(grammar, seed=seed, size_limit=70), how_many)]


def log_likelihood(grammar, graphs):
    return sum(result.log_probability for result in score(grammar, graphs))


@pytest.fixture(scope="module")
def molecules():
    return [graph for graph in read_graphs(example_path("molecules.jsonl")) if len(graph) < 7][:32]


def test_a_planted_grammar_is_recovered_and_the_search_ends_once_it_fits():
    planted = grammar_from_text(RINGS)
    graphs, fresh = samples(planted, 200), samples(planted, 100, seed=2)
    *_, last = induce_steps(graphs, options(patience=99, work=25))
    found = last.best
    assert found.converged
    assert last.attempt < 20
    assert len(found.grammar.rules) == len(planted.rules)
    assert log_likelihood(found.grammar, fresh) == pytest.approx(log_likelihood(planted, fresh), rel=0.05)
    assert found.exact
    assert found.log_likelihood == pytest.approx(log_likelihood(found.grammar, graphs))


def test_the_test_of_fit_tells_the_true_chances_from_others():
    sizes = np.random.default_rng(0).geometric(0.5, 400).tolist()
    frequencies = Frequencies([Hypergraph.from_networkx(nx.path_graph(size)) for size in sizes])
    for stop, fits in (0.5, True), (0.35, False), (0.65, False):
        logs = {at: math.log(stop * (1 - stop) ** (size - 1)) for at, size in enumerate(sizes)}
        assert frequencies.agree_with(logs) == fits
    assert not frequencies.agree_with({})


def test_the_training_record_has_the_uses_of_each_rule():
    graphs = [nx.path_graph(size, nx.DiGraph) for size in (2, 2, 2, 2, 3, 3, 4, 5) * 5]
    grammar = induce(graphs, options()).grammar
    record = training_record(grammar)
    made = sum(
        count * len(rule.terminals) for count, rule in zip(record.rule_counts, grammar.rules, strict=True)
    )
    assert (len(record.fingerprints), made) == (40, pytest.approx(75, abs=0.1))
    assert len(training_record(induce(graphs, options(work=0)).grammar).fingerprints) == 40


def test_a_seed_repeats_the_steps(molecules):
    def texts():
        return [step.text for step in islice(induce_steps(molecules, options()), 12)]

    assert texts() == texts()


def test_every_step_has_a_best_grammar_and_names_what_it_changed(molecules):
    steps = list(induce_steps(molecules[:24], options(), validation=molecules[24:]))
    assert {"count", "start", "split", "merge", "delete", "finish"} <= {step.action for step in steps}
    lengths = [step.best.description_length for step in steps]
    assert lengths == sorted(lengths, reverse=True)
    assert steps[-1].validation_log_likelihood < 0
    assert steps[0].best.log_likelihood <= log_likelihood(steps[0].best.grammar, molecules[:24])
    for step in steps:
        if step.action == "split":
            assert step.added_rules()
        elif step.action == "delete":
            assert all(f"<{rule.left}>" in step.text for rule in step.removed_rules())
            assert step.removed_rules()


@pytest.mark.parametrize("seconds", [0, 100])
def test_the_search_stops_when_the_clock_says_so(molecules, seconds, monkeypatch):
    monkeypatch.setattr("core.grammar.induction.api.time", SimpleNamespace(monotonic=count().__next__))
    *_, last = induce_steps(molecules, options(seconds=seconds, patience=99, work=99))
    assert "cut short by its time limit" in last.text
    assert not last.best.converged
    assert last.seconds <= seconds + 8
    assert last.best.graphs_scored == len(molecules)
    assert last.best.grammar.rules


def test_simplicity_trades_rules_against_fit(molecules):
    few, many = (induce(molecules, options(simplicity=value, fallback=False)) for value in (8, 0.5))
    assert len(few.grammar.rules) < len(many.grammar.rules)
    assert few.log_likelihood / few.graphs_scored < many.log_likelihood / many.graphs_scored


def test_the_file_is_ordered_commented_and_marks_its_fallback(molecules):
    text = grammar_to_text(induce(molecules, options(fallback=True)).grammar)
    grammar = grammar_from_text(text)
    assert not grammar.notices
    for name, rules in groupby(grammar.rules, lambda rule: rule.left):
        rules = list(rules)
        if not all(map(is_fallback, rules)):
            assert f"# <{name}>" in " ".join(rules[0].lines_above)
            assert "typically derives" in rules[0].lines_above[-1]
        weights = [rule.weight for rule in rules if not is_fallback(rule)]
        assert weights == sorted(weights, reverse=True)
    odd = nx.star_graph(6)
    nx.set_node_attributes(odd, "O", "label")
    nx.set_edge_attributes(odd, "double", "label")
    assert score(grammar, [odd])[0].status == "exact"
    assert score(induce(molecules, options(fallback=False, work=0)).grammar, [odd])[0].status == "impossible"


def test_refining_deletes_an_idle_rule_and_splits_a_nonterminal():
    truth = grammar_from_text("""
        <S>(r) -> left(r, a) right(r, b) <A>(a) <B>(b)
        <A>(r) -> red(r) [0.5]
        <A>(r) -> edge(r, m) <A>(m) [0.5]
        <B>(r) -> blue(r)
    """)
    rough = grammar_from_text("""
        <S>(r) -> left(r, a) right(r, b) <X>(a) <X>(b)
        <X>(r) -> red(r)
        <X>(r) -> blue(r)
        <X>(r) -> green(r)
        <X>(r) -> edge(r, m) <X>(m)
    """)
    graphs = samples(truth, 200)
    found = induce(graphs, options(patience=3, work=4), start=rough)
    assert found.grammar.start == "S"
    assert "green" not in grammar_to_text(found.grammar)
    assert found.log_likelihood == pytest.approx(log_likelihood(truth, graphs), abs=3)


def test_refining_a_grammar_that_misses_graphs_covers_them():
    graphs = samples(bundled("series_parallel"), 150)
    paths = grammar_from_text("<S>(a, b) -> edge(a, b)\n<S>(a, b) -> <S>(a, m) <S>(m, b)")
    assert induce(graphs, options(patience=3, work=4), start=paths).graphs_scored == 150


def test_a_given_grammar_may_have_treewidth_3():
    stacked = grammar_from_text("""
        undirected
        <S>() -> edge(a, b) edge(b, c) edge(c, a) <F>(a, b, c)
        <F>(a, b, c) -> [0.5]
        <F>(a, b, c) -> edge(a, m) edge(b, m) edge(c, m) <F>(b, c, m) [0.5]
    """)
    graphs = samples(stacked, 40)
    assert max(map(len, graphs)) > 6
    found = induce(graphs, options(), start=stacked)
    assert (found.graphs_scored, found.left_out) == (40, {})


@pytest.mark.parametrize("simplicity", [0, 1e9])
def test_any_simplicity_gives_a_grammar_of_the_graphs(simplicity):
    graphs = [nx.path_graph(size) for size in (2, 2, 3, 5)] + [nx.cycle_graph(3)]
    assert induce(graphs, options(simplicity=simplicity)).graphs_scored == 5


@pytest.mark.parametrize(
    "graphs",
    [
        [nx.Graph()],
        [nx.empty_graph(3), nx.Graph(), nx.empty_graph(1)],
        [nx.MultiDiGraph([(0, 0), (0, 0), (0, 1), (0, 1), (2, 3)])],
        [nx.complete_graph(4), nx.wheel_graph(5), nx.complete_graph(3)],
        [nx.star_graph(30), nx.cycle_graph(9)],
        [nx.DiGraph([(0, 1, {"label": 'a "b"\n# <Fan>'}), (1, 2, {"label": "Zoë"})])] * 3,
    ],
)
def test_odd_graphs_are_covered_by_a_grammar_that_reads_back(graphs):
    grammar = grammar_from_text(grammar_to_text(induce(graphs, options()).grammar))
    assert {result.status for result in score(grammar, graphs)} == {"exact"}


def test_input_that_cannot_be_used_is_refused_with_the_cause():
    for graphs, cause in (
        ([], "no graphs"),
        (nx.path_graph(2), "list of graphs"),
        ([nx.complete_graph(160)], "do not cut off"),
        ([nx.path_graph(2), nx.path_graph(2, nx.DiGraph)], "--undirected"),
    ):
        with pytest.raises(InputError, match=cause):
            induce(graphs, options())
    with pytest.raises(DirectionMismatch):
        induce([nx.path_graph(2)], options(), start=bundled("series_parallel"))
    for bad in ({"seconds": math.nan}, {"simplicity": -1}, {"patience": 0}, {"seed": -1}):
        with pytest.raises(InputError):
            options(**bad)
