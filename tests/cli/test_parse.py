import json
import math
import sys

import pytest

from core.formats.jsonl import graph_to_line
from tests.grammar.explain.cases import BRIDGE, REFERENCE, bundle, path, uneven_star


@pytest.fixture
def files(tmp_path):
    def write(name, *graphs):
        data = tmp_path / "graphs.jsonl"
        data.write_text("".join(graph_to_line(graph.to_networkx()) for graph in graphs))
        return REFERENCE / "small" / name / "model.grammar", data

    return write


def test_derivations_come_best_first_with_rules_from_zero(command_json, files):
    two, wide, bridge = command_json("parse", *files("shortcuts", path(2), bundle(3), BRIDGE))["graphs"]
    assert [found["rules"] for found in two["derivations"]] == [[4, 0], [1, 0, 0]]
    assert [math.exp(found["log_probability"]) for found in two["derivations"]] == pytest.approx(
        [0.055, 0.045375]
    )
    assert math.exp(two["log_probability"]) == pytest.approx(0.100375)
    assert (wide["status"], wide["derivation_count"]) == ("exact", 2)
    assert (bridge["status"], bridge["derivation_count"], bridge["derivations"]) == ("impossible", 0, [])


def test_infinitely_many(command_json, run_command, files):
    arguments = "parse", *files("cyclic_rules", path(1)), "-k", 30
    (row,) = command_json(*arguments)["graphs"]
    assert (row["derivation_count"], len(row["derivations"])) == (None, 30)
    assert "infinitely many derivations" in run_command(*arguments).stdout


def test_why(run_command, command_json, files):
    assert "5 pieces parse" in run_command("parse", *files("shortcuts", BRIDGE), "--why").stdout
    (row,) = command_json("parse", *files("trees", uneven_star(14)), "--why", "--budget", 300)["graphs"]
    assert (row["status"], row["derivation_count"], row["log_probability"]) == ("too_hard", None, None)
    assert row["derivations"][0]["log_probability"] <= row["at_least"]
    assert "P is at least" in run_command("parse", *files("trees", uneven_star(14)), "--budget", 300).stdout
    assert "1-separability is 14" in row["why"][-1]


def test_a_count_of_thousands_of_digits(run_command, files, tmp_path):
    grammar = tmp_path / "many.grammar"
    chain = [f"<N{at}>(a, b) -> <N{at + 1}>(a, b)" for at in range(10) for _ in range(10)]
    grammar.write_text(
        "\n".join([*chain, "<N10>(a, b) -> edge(a, b)", "<N10>(a, b) -> edge(a, m) <N0>(m, b)"])
    )
    limit = sys.get_int_max_str_digits()
    output = run_command("parse", grammar, files("trees", path(440))[1], "-k", 0, "--json").stdout
    assert json.loads(output, parse_int=str)["graphs"][0]["derivation_count"] == "1" + "0" * 4400
    assert sys.get_int_max_str_digits() == limit


def test_bad_input(run_command, files):
    result = run_command("parse", *files("trees", path(2)))
    assert result.exit_code == 2
    assert "graphs.jsonl" in result.stderr
    assert "undirected" in result.stderr
    assert run_command("parse", *files("shortcuts", path(2)), "-k", -1).exit_code == 2
