import pytest

from core import grammar_from_text, read_grammar
from core.grammar.analysis import analyse
from core.samples import example_path, examples


def analysis_of(text):
    return analyse(grammar_from_text(text))


def binary(branching):
    return analysis_of(f"<S>(a) -> edge(a, b) <S>(a) <S>(b) [{branching}]\n<S>(a) ->")


@pytest.mark.parametrize("branching", [0.1, 0.3, 0.499])
def test_a_subcritical_process_has_its_closed_form_size(branching):
    result = binary(branching)
    assert result.termination_probability == 1
    assert result.expected_edges == pytest.approx(branching / (1 - 2 * branching))
    assert result.expected_nodes == pytest.approx(1 + result.expected_edges)


@pytest.mark.parametrize("branching", [0.501, 0.6, 0.99])
def test_a_supercritical_process_ends_with_its_closed_form_chance(branching):
    result = binary(branching)
    assert result.termination_probability == pytest.approx((1 - branching) / branching, rel=1e-11)
    assert result.expected_nodes is None
    assert [problem.kind for problem in result.problems] == ["may_not_end"]


def test_a_critical_process_ends_but_has_no_mean():
    assert (binary(0.5).termination_probability, binary(0.5).expected_nodes) == (1, None)


def test_a_critical_part_that_adds_nothing_leaves_the_size_finite():
    result = analysis_of("<S>() -> x(a) <E>(a)\n<E>(a) -> <E>(a) <E>(a)\n<E>(a) ->")
    assert (result.termination_probability, result.expected_nodes, result.expected_edges) == (1, 1, 0)


def test_each_kind_of_defect_is_named():
    result = analysis_of("<S>() -> <U>()\n<S>() -> <L>()\n<S>() -> a\n<L>() -> <L>()\n<Far>() -> a")
    assert {(problem.kind, problem.nonterminal, problem.rules) for problem in result.problems} == {
        ("undefined", "U", (0,)),
        ("unproductive", "L", (3,)),
        ("unreachable", "Far", (4,)),
        ("may_not_end", "S", ()),
    }
    assert result.termination_probability == pytest.approx(1 / 3)


def test_rules_of_weight_zero_do_not_count():
    assert analysis_of("<S>() -> a [1]\n<S>() -> <L>() [0]\n<L>() -> <L>()").expected_nodes == 1
    assert analysis_of("<S>() -> a [0]\n<S>() -> <S>() [1]").termination_probability == 0


def test_a_large_recursive_group_is_solved():
    rules = (f"<N{i}>() -> a <N{(i + 1) % 500}>() [0.75]\n<N{i}>() ->" for i in range(500))
    assert analysis_of("\n".join(rules)).expected_nodes == pytest.approx(3)


def test_the_papers_grammar():
    result = analyse(read_grammar(example_path("series_parallel.grammar")))
    assert (result.expected_nodes, result.expected_edges) == pytest.approx((3, 3))


def test_bundled_grammars_have_no_problems():
    for example in examples("grammar"):
        assert analyse(read_grammar(example.path)).problems == ()
