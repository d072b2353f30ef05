import json
from pathlib import Path

import networkx as nx
import pytest

from core.formats.writers import write_graphs
from core.grammar.forest.shards import ShardedForest
from core.scores import Score

REFERENCE = Path(__file__).parents[1] / "reference"


def files(case):
    return next((REFERENCE / case).glob("model.*")), REFERENCE / case / "graphs.jsonl"


@pytest.mark.parametrize("case", ["small/anbncn", "mixture/one_component"])
def test_json_matches_the_reference(command_json, case):
    expected = json.loads((REFERENCE / case / "expected.json").read_text())["log_probability"]
    graphs = command_json("score", *files(case))["graphs"]
    assert [graph["log_probability"] for graph in graphs] == pytest.approx(expected)
    assert [graph["status"] for graph in graphs] == ["impossible" if v is None else "exact" for v in expected]


def test_the_table_gives_reasons_and_a_total(run_command):
    table = run_command("score", *files("small/anbncn")).stdout
    assert "impossible: no derivation" in table
    assert "12 graphs: 4 exact, 8 impossible." in table
    assert "Log-likelihood of 4 graphs: −7.54" in table


def test_a_small_budget_gives_too_hard_and_not_zero(run_command):
    table = run_command("score", *files("large/star"), "--budget", 100).stdout
    assert "≥ " in table
    assert "too_hard: parsing it needs more" in table
    assert "A larger --budget" in table


def test_a_direction_mismatch_names_the_file_and_the_way_out(run_command):
    graphs = files("small/series_parallel")[1]
    result = run_command("score", files("small/trees")[0], graphs)
    assert result.exit_code == 2
    assert f"{graphs}, graph 1" in result.stderr
    assert "graftwork convert --undirected" in result.stderr


def test_a_grammar_has_no_classes(run_command):
    result = run_command("score", *files("small/trees"), "--class", "A")
    assert result.exit_code == 2
    assert "this grammar has no classes" in result.stderr


def test_the_worst_fits_are_named_and_are_not_just_the_largest(run_command, tmp_path):
    (grammar := tmp_path / "paths.grammar").write_text(
        "<S>(a) -> [0.09]\n<S>(a) -> edge(a, b) <S>(b) [0.9]\n<S>(a) -> rare(a, b) <S>(b) [0.01]"
    )
    shapes = {"long": nx.path_graph(90).edges, "odd": [(0, 1, {"label": "rare"})], "Zoë": [(0, 1), (1, 0)]}
    write_graphs([nx.DiGraph(list(edges), name=name) for name, edges in shapes.items()], tmp_path / "g.jsonl")
    worst = run_command("score", grammar, tmp_path / "g.jsonl").stdout.splitlines()[-1]
    assert worst.endswith("graph 3 (Zoë), impossible; graph 2 (odd), 2.34; graph 1 (long), 0.07.")
    fitted = run_command("fit", grammar, tmp_path / "g.jsonl", "-o", tmp_path / "fitted.grammar")
    assert "graph 3 (Zoë): no derivation" in fitted.stderr


def test_lower_bounds_are_shown(run_command, command_json, monkeypatch):
    scores = [Score(None, "too_hard", "it is wide", at_least=-2.0), Score(-1.0, "estimate", None, 0.1, -1.5)]
    monkeypatch.setattr(ShardedForest, "scores", lambda self: scores * 6)
    assert [row["at_least"] for row in command_json("score", *files("small/anbncn"))["graphs"][:2]] == [
        -2,
        -1.5,
    ]
    table = run_command("score", *files("small/anbncn")).stdout
    assert "≥ −2.0000" in table and "≥ 0.135" in table and "estimate, at least −1.5000" in table
