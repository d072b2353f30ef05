import pytest

from core import read_graphs
from core.samples import example_path

PAPER = example_path("series_parallel.grammar")


def test_check_reports_the_size(command_json, run_command):
    result = command_json("check", PAPER)
    assert (result["problems"], result["termination_probability"]) == ([], 1)
    assert result["expected_nodes"] == pytest.approx(3)
    assert "No problems" in run_command("check", PAPER).stdout


def test_an_undefined_nonterminal_is_a_problem_for_check_and_bad_input_elsewhere(
    command_json, run_command, tmp_path
):
    (path := tmp_path / "g.grammar").write_text("<S>() -> <T>()\n<S>() -> a")
    assert command_json("check", path)["problems"][0]["kind"] == "undefined"
    result = run_command("sample", path, "-o", tmp_path / "out.jsonl")
    assert result.exit_code == 2
    assert "g.grammar, rule 1: <T> is used but has no rules" in result.stderr


def test_a_missing_file_is_bad_input(run_command, tmp_path):
    result = run_command("check", tmp_path / "none.grammar")
    assert result.exit_code == 2
    assert "none.grammar: cannot read it" in result.stderr


def test_sample_repeats_with_a_seed_and_counts_redraws(command_json, tmp_path):
    paths = [tmp_path / name for name in ("a.jsonl", "b.jsonl")]
    results = [
        command_json("sample", PAPER, "-n", 50, "--seed", 3, "--size-limit", 9, "-o", p) for p in paths
    ]
    assert results[0]["written"] == len(read_graphs(paths[0])) == 50
    assert results[0]["redrawn"] > 0
    assert paths[0].read_bytes() == paths[1].read_bytes()
