import networkx as nx

import core

PAPER = core.example_path("series_parallel.grammar")


def test_the_training_part_is_compared_and_the_test_part_is_held_out(command_json, run_command, tmp_path):
    graphs = [nx.cycle_graph(3 + number % 2, nx.DiGraph) for number in range(40)]
    graphs += [nx.path_graph(3, nx.DiGraph) for _ in range(5)]
    for number, graph in enumerate(graphs):
        graph.graph["part"] = "train" if number < 40 else "test"
    core.write_graphs(graphs, data := tmp_path / "data.jsonl")
    result = command_json("check", PAPER, "--against", data, "-n", 100)
    assert (result["problems"], result["compared"], result["samples"]) == ([], 40, 100)
    assert (result["coverage"]["share"], result["coverage"]["scored"]) == (1, 5)
    ratios = [difference["ratio"] for difference in result["differences"]]
    assert ratios == sorted(ratios, reverse=True)
    first = result["differences"][0]
    assert first["model"] != first["data"]
    text = run_command("check", PAPER, "--against", data, "-n", 100).stdout
    assert f"1. {first['statistic']}: " in text
    assert "Coverage: 100% of 5 held-out graphs" in text


def test_a_mixture_is_checked_only_against_graphs(command_json, run_command):
    model, data = (core.example_path(f"mixtures/{name}") for name in ("planted.json", "planted.jsonl"))
    assert command_json("check", model, "--against", data, "-n", 100, "--scored", 0)["differences"] == []
    result = run_command("check", model)
    assert (result.exit_code, "add --against GRAPHS" in result.stderr) == (2, True)


def test_a_mismatch_names_the_file_that_has_it(run_command, tmp_path):
    core.write_graphs([nx.path_graph(2, nx.DiGraph)], good := tmp_path / "good.jsonl")
    core.write_graphs([nx.path_graph(2)], bad := tmp_path / "bad.jsonl")
    for arguments in ("--against", bad), ("--against", good, "--held-out", bad):
        result = run_command("check", PAPER, *arguments)
        assert (result.exit_code, "bad.jsonl, graph 1: the graph is undirected" in result.stderr) == (2, True)


def test_a_grammar_that_cannot_be_sampled_gets_its_problems_and_no_verdict(command_json, tmp_path):
    (path := tmp_path / "g.grammar").write_text("<S>() -> <T>()\n<S>() -> a")
    result = command_json("check", path, "--against", core.example_path("molecules.jsonl"))
    assert (result["problems"][0]["kind"], result["differences"]) == ("undefined", None)
