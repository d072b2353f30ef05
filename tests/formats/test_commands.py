"""Every command that takes graphs takes them in any format."""

import networkx as nx
import pytest

from core.resources import SAMPLE_DATA
from tests.formats.test_collections import zipped

GRAMMAR = SAMPLE_DATA / "series_parallel.grammar"


def archive(path, kind):
    files = {
        f"{name}/{number}.GraphML": "".join(nx.generate_graphml(nx.path_graph(size, kind)))
        for name, size in (("short", 2), ("long", 6))
        for number in range(3)
    }
    path.write_bytes(zipped(files))
    return path


@pytest.mark.parametrize("command", ["score", "parse"])
def test_grammar_commands(command_json, tmp_path, command):
    graphs = command_json(command, GRAMMAR, archive(tmp_path / "g.ZIP", nx.DiGraph))["graphs"]
    assert [graph["status"] for graph in graphs] == ["exact"] * 6


def test_fit(command_json, tmp_path):
    data = archive(tmp_path / "g.ZIP", nx.DiGraph)
    fitted = command_json("fit", GRAMMAR, data, "--validate", data, "-o", tmp_path / "out.grammar")
    assert fitted["weights"] == pytest.approx([0.6, 0.4, 0])


def test_mixture_commands(command_json, tmp_path):
    data, model = archive(tmp_path / "g.ZIP", nx.Graph), tmp_path / "model.json"
    command_json("learn", data, "--validate", data, "--seed", 0, "-o", model)
    assert command_json("classify", model, data)["accuracy"] == 1
    methods = command_json("evaluate", data, "--test", data, "--matcher", "bipartite")["methods"]
    assert [method["accuracy"] for method in methods] == [1] * 5
