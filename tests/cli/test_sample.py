import pytest

from core import read_graphs
from core.samples import example_path

PAPER, DRAWINGS = example_path("series_parallel.grammar"), example_path("mixtures/drawings.json")


def test_nodes_fixes_the_size_and_repeats_with_a_seed(command_json, tmp_path):
    paths = [tmp_path / name for name in ("a.jsonl", "b.jsonl")]
    for path in paths:
        assert command_json("sample", PAPER, "-n", 5, "--nodes", 60, "--seed", 2, "-o", path)["written"] == 5
    assert [len(graph) for graph in read_graphs(paths[0])] == [60] * 5
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_a_mixture_is_sampled_by_class(command_json, tmp_path):
    out = tmp_path / "out.jsonl"
    command_json("sample", DRAWINGS, "-n", 30, "--seed", 1, "-o", out)
    classes = {graph.graph["class"] for graph in read_graphs(out)}
    assert len(classes) > 1
    command_json("sample", DRAWINGS, "-n", 7, "--class", min(classes), "-o", out)
    assert [graph.graph["class"] for graph in read_graphs(out)] == [min(classes)] * 7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((PAPER, "--nodes", 1), "series_parallel.grammar: this grammar makes no graph with exactly 1 node"),
        ((PAPER, "--class", "A"), "this grammar has no classes"),
        ((DRAWINGS, "--nodes", 4), "--nodes is for grammars"),
    ],
)
def test_bad_requests_leave_the_output_alone(run_command, tmp_path, arguments, message):
    (out := tmp_path / "out.jsonl").write_text("earlier")
    result = run_command("sample", *arguments, "-o", out)
    assert (result.exit_code, out.read_text()) == (2, "earlier")
    assert message in result.stderr
