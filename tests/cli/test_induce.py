import csv
import json
from itertools import islice

import networkx as nx
import pytest

from core.formats.grammar_file import read_grammar
from core.formats.writers import write_graphs
from core.grammar.induction.contest import Contest

QUICK = "--patience", 1, "--seed", 1


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "rings.jsonl"
    write_graphs(
        [nx.complete_graph(4), *(nx.cycle_graph(size) for size in (3, 3, 3, 3, 4, 4, 5, 6) * 5)], path
    )
    return path


@pytest.fixture
def output(tmp_path):
    return tmp_path / "induced.grammar"


def test_the_result_agrees_with_the_file_and_with_score(command_json, data, output):
    result = command_json("induce", data, *QUICK, "-o", output)
    assert result["rules"] == len(read_grammar(output).rules)
    scored = command_json("score", output, data)["graphs"]
    assert result["log_likelihood"] == pytest.approx(sum(graph["log_probability"] for graph in scored))
    assert (result["left_out"], result["unread"], result["converged"]) == ([], 0, True)
    text = output.read_text()
    assert command_json("induce", data, *QUICK, "-o", output) == result
    assert output.read_text() == text


def test_the_trace_names_the_moves(run_command, data, output, tmp_path):
    trace = tmp_path / "trace.csv"
    result = run_command("induce", data, *QUICK, "--validate", data, "--trace", trace, "-o", output)
    assert "Largest differences, in 1,000 samples against 41 graphs:" in result.stdout
    assert "Log-likelihood of 41 graphs" in result.stdout
    rows = list(csv.DictReader(trace.read_text(encoding="utf-8-sig").splitlines()))
    assert any("> into <" in row["text"] for row in rows)
    assert float(rows[-1]["validation_log_likelihood"]) < 0


def test_an_interrupted_search_keeps_its_best_and_can_be_resumed(
    run_command, command_json, data, output, monkeypatch
):
    steps = Contest.steps

    def interrupted(search):
        yield from islice(steps(search), 1)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Contest, "steps", interrupted)
        result = run_command("induce", data, *QUICK, "-o", output, "--json")
    assert result.exit_code == 130
    first = json.loads(result.stdout)
    assert first["interrupted"]
    assert "cut short" in output.read_text()
    assert first["rules"] == len(read_grammar(output).rules)
    resumed = command_json("induce", data, *QUICK, "--start", output, "-o", output)
    assert resumed["description_length"] < first["description_length"]


def test_no_time_at_all_still_gives_a_grammar(command_json, data, output):
    for option, limit in (("--seconds", "time"), ("--work", "work")):
        result = command_json("induce", data, option, 0, "-o", output)
        assert (result["rules"], result["converged"]) == (len(read_grammar(output).rules), False)
        assert f"cut short by its {limit} limit" in output.read_text()


def test_data_that_is_all_left_out_is_bad_input_and_keeps_the_old_file(run_command, data, output):
    write_graphs([nx.complete_graph(160)], data)
    output.write_text("mine")
    result = run_command("induce", data, "-o", output)
    assert result.exit_code == 2
    assert "rings.jsonl" in result.stderr
    assert "do not cut off" in result.stderr
    assert output.read_text() == "mine"
