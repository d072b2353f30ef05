import json

import networkx as nx
import pytest

from core import InputError, read_graphs
from core.formats.writers import write_graphs
from core.graphs.hypergraph import Edge, Hypergraph

NODES = [{"id": 0}, {"id": 1}]
EDGE = {"source": 0, "target": 1}


@pytest.fixture
def read(tmp_path):
    def read_lines(*lines):
        path = tmp_path / "graphs.jsonl"
        path.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
        return read_graphs(path)

    return read_lines


def test_a_hypergraph_survives_a_file(tmp_path):
    edges = [
        Edge("C", (0,)),
        Edge("edge", (0, 1)),
        Edge("x", (0, 1)),
        Edge("N", (0,)),
        Edge("face", (0, 2, 1)),
    ]
    graph = Hypergraph(4, tuple(edges), directed=True)
    write_graphs([graph.to_networkx()], tmp_path / "g.jsonl")
    assert Hypergraph.from_networkx(read_graphs(tmp_path / "g.jsonl")[0]) == graph
    assert len(nx.node_link_graph(json.loads((tmp_path / "g.jsonl").read_text()), edges="edges")) == 4


def test_older_files_blank_lines_and_a_byte_order_mark(read):
    graphs = read("\ufeff" + json.dumps({"nodes": NODES, "links": [EDGE]}) + "\r", "", " ")
    assert [graph.number_of_edges() for graph in graphs] == [1]


def test_repeated_edges_are_never_dropped(read):
    graphs = read(
        {"multigraph": False, "nodes": NODES, "edges": [EDGE, {"source": 1, "target": 0}]},
        {"multigraph": True, "nodes": NODES, "edges": [EDGE | {"key": 0}] * 2},
    )
    assert [graph.number_of_edges() for graph in graphs] == [2, 2]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"nodes": [', "not valid JSON"),
        ("[" * 100_000, "nested deeper"),
        ([1], "JSON object"),
        ({"nodes": NODES}, 'no "edges"'),
        ({"nodes": NODES * 2, "edges": []}, "listed twice"),
        ({"nodes": NODES, "edges": [{"source": 0, "target": "1"}]}, "not in"),
        ({"nodes": NODES, "edges": [], "directed": "false"}, "true or false"),
        ({"nodes": NODES, "edges": [], "graph": {"hyperedges": [{"nodes": [7]}]}}, "hyperedge"),
    ],
    ids=range(8),
)
def test_a_bad_line_is_named_with_its_cause(read, line, cause):
    with pytest.raises(InputError, match=f"graphs.jsonl, line 2.*{cause}"):
        read({"nodes": [], "edges": []}, line)


def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path):
    def interrupted():
        yield nx.path_graph(2)
        raise KeyboardInterrupt

    path = tmp_path / "g.jsonl"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_graphs(interrupted(), path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("g.jsonl", "earlier")]
