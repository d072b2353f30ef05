import json
import shutil
import subprocess
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest

from core import InputError, read_graphs
from core.formats.writers import write_graphs
from core.graphs.hypergraph import Hypergraph
from core.resources import SAMPLE_DATA
from tests.formats.specimens import JSONL

AWKWARD = ["<b>x</b>", "=1+1", r"$\alpha_1$", "Zoë", 'say "hi" \\', r"\N &amp; ]]>", "a -> b; }"]


@pytest.fixture
def awkward():
    graph = nx.MultiDiGraph(name='"g"', hyperedges=[{"label": AWKWARD[0], "nodes": [2, 0, 1]}])
    graph.add_nodes_from((node, {"label": label, "x": node / 2 or 0}) for node, label in enumerate(AWKWARD))
    graph.add_edges_from((0, 1, {"label": label}) for label in AWKWARD)
    return graph


def test_graphml_keeps_labels_hyperedges_and_several_graphs(awkward, tmp_path):
    graphs = [awkward, nx.Graph([(1, "1")])]
    write_graphs(graphs, tmp_path / "g.GraphML")
    read = read_graphs(tmp_path / "g.GraphML")
    assert list(map(Hypergraph.from_networkx, read)) == list(map(Hypergraph.from_networkx, graphs))
    assert (read[0].name, read[0].nodes["1"]["x"]) == ('"g"', 0.5)


def test_networkx_reads_our_graphml(awkward, tmp_path):
    del awkward.graph["hyperedges"]
    write_graphs([awkward], tmp_path / "g.graphml")
    assert [label for *_, label in nx.read_graphml(tmp_path / "g.graphml").edges(data="label")] == AWKWARD


def test_graphml_refuses_a_character_that_xml_cannot_hold(tmp_path):
    with pytest.raises(InputError, match=r"U\+0007"):
        write_graphs([nx.Graph(name="\a")], tmp_path / "g.graphml")
    assert list(tmp_path.iterdir()) == []


def test_dot_escapes_labels(awkward, tmp_path):
    write_graphs([awkward], tmp_path / "g.dot")
    text = (tmp_path / "g.dot").read_text(encoding="utf-8")
    assert r'n4 [label="say \"hi\" \\"];' in text
    assert r'n0 -> n1 [label="\\N &amp;amp; ]]>"];' in text


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_labels_as_typed(awkward, tmp_path):
    write_graphs([awkward], tmp_path / "g.dot")
    svg = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg", tmp_path / "g.dot"]))
    assert {text.text for text in svg.iterfind(".//{*}text")} == {*AWKWARD, "1", "2", "3"}


@pytest.mark.parametrize(
    ("flags", "directed", "edges"),
    [
        ([], True, 4),
        (["--simple"], True, 2),
        (["--undirected"], False, 4),
        (["--undirected", "--simple"], False, 1),
    ],
)
def test_undirected_and_simple(command_json, write, tmp_path, flags, directed, edges):
    source = write({"e.csv": "source,target\na,b\na,b\nb,a\nb,b\n"})
    assert command_json("convert", source, *flags, "-o", tmp_path / "o.jsonl")["written"] == 1
    graph = nx.node_link_graph(json.loads((tmp_path / "o.jsonl").read_text()), edges="edges")
    assert (graph.is_directed(), graph.number_of_edges()) == (directed, edges)


def test_choosing_labels_and_classes(command_json, run_command, write, tmp_path):
    source, output = write({"m.csv": "smiles,toxic\nC[O-],1\n"}), tmp_path / "o.jsonl"
    command_json(
        "convert", source, "--node-label", "charge", "--edge-label", "", "--class", "toxic", "-o", output
    )
    (graph,) = read_graphs(output)
    assert (graph.graph["class"], dict(graph.nodes(data="label"))) == ("1", {0: None, 1: "-1"})
    assert graph.edges[0, 1] == {}
    result = run_command("convert", source, "--class", "toxin", "-o", output)
    assert (result.exit_code, "smiles, source, target, toxic" in result.stderr) == (2, True)
    assert read_graphs(output)[0].graph["class"] == "1"


def test_rejected_molecules_are_listed_and_left_out(run_command, write, tmp_path):
    arguments = ["convert", write({"m.smi": "C\nFF(F)F\nO\n"}), "-o", tmp_path / "o.jsonl", "--json"]
    result = run_command(*arguments)
    assert (json.loads(result.stdout)["written"], "m.smi, line 2" in result.stderr) == (2, True)
    assert "valence" in json.loads(result.stdout)["skipped"][0]["cause"]
    assert run_command(*arguments, "--strict").exit_code == 2


def test_any_other_bad_record_stops_a_command_and_names_the_way_out(
    run_command, command_json, write, tmp_path
):
    source, output = (
        write({"g.jsonl": JSONL + "{oops\n", "g.grammar": "<S>(a) -> C(a)"}),
        tmp_path / "o.jsonl",
    )
    for arguments in (["convert", source, "-o", output], ["score", tmp_path / "g.grammar", source]):
        result = run_command(*arguments)
        assert (result.exit_code, result.stderr.count("g.jsonl")) == (2, 1)
        assert "line 2" in result.stderr and "--skip-unreadable" in result.stderr
    assert not output.exists()
    assert command_json("convert", source, "--skip-unreadable", "-o", output)["written"] == 1


def test_an_unknown_ending_is_refused(run_command, write, tmp_path):
    result = run_command("convert", write({"g.jsonl": JSONL}), "-o", tmp_path / "o.xlsx")
    assert (result.exit_code, ".graphml or .dot" in result.stderr) == (2, True)


def test_numpy_values_are_written_to_graphml_as_numbers(tmp_path):
    graph = nx.Graph()
    graph.add_node("a", count=np.int64(3), x=np.float32(0.5))
    write_graphs([graph], tmp_path / "g.graphml")
    assert nx.read_graphml(tmp_path / "g.graphml").nodes["a"] == {"count": 3, "x": 0.5}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_list_saved_as_jsonl(one, indent):
    assert one("g.jsonl", json.dumps([json.loads(JSONL)], indent=indent)).size() == 1


@pytest.mark.parametrize(
    ("attribute", "values", "hint"),
    [
        ("element", "CCOCCN", "To use the attribute 'element'"),
        ("label", "abcdef", '--node-label ""'),
        ("label", "CCOCCN", ""),
        ("name", "abcdef", ""),
    ],
)
def test_labels_that_a_grammar_would_misread_are_pointed_out(run_command, tmp_path, attribute, values, hint):
    graph = nx.path_graph(6, nx.DiGraph)
    nx.set_node_attributes(graph, dict(enumerate(values)), attribute)
    nx.write_graphml(graph, tmp_path / "g.graphml")
    said = run_command("score", SAMPLE_DATA / "series_parallel.grammar", tmp_path / "g.graphml").stderr
    assert hint in said if hint else said == ""
