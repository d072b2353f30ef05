import pytest

from core.errors import InputError
from core.formats.collection import read_collection, read_graphs
from core.formats.gxl import read_cxl, read_gxl

NODES = '<node id="a"/><node id="b"/>'


def gxl(body, mode="undirected", head=""):
    return f'<?xml version="1.0"?>{head}<gxl><graph id="g" edgemode="{mode}">{body}</graph></gxl>'.encode()


def listing(*names):
    entries = "".join(f'<print file="{name}" class="A "/>' for name in names)
    return f"<GraphCollection><set>{entries}</set></GraphCollection>".encode()


def edge(source, target, angle=0):
    return f'<edge from="{source}" to="{target}"><attr name="angle"><float>{angle}</float></attr></edge>'


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("<float>1.5</float>", 1.5),
        ("<Integer> 7 </Integer>", 7),
        ("<double>5</double>", 5.0),
        ("<String>-.20</String>", "-.20"),
        ("<string>C  </string>", "C"),
        ("<string>&lt;b&gt;Zoë</string>", "<b>Zoë"),
        ("<int>DLAK</int>", "DLAK"),
        ("<bool>true</bool>", True),
        ("<seq><int>1</int><float>2.5</float></seq>", [1, 2.5]),
    ],
)
def test_typed_values(written, value):
    (graph,) = read_gxl(gxl(f'<node id="a"><attr name="v">{written}</attr></node>'))
    assert graph.nodes["a"]["v"] == value and type(graph.nodes["a"]["v"]) is type(value)


def test_direction_parallel_edges_and_relations():
    relation = '<rel><attr name="label"><string>face</string></attr><relend target="b"/></rel>'
    doctype = '<!DOCTYPE gxl SYSTEM "gxl-1.0.dtd">'
    (graph,) = read_gxl(gxl(NODES + edge("a", "b") * 2 + relation, "directed", doctype))
    assert graph.is_directed() and graph.number_of_edges("a", "b") == 2
    assert graph.graph == {"name": "g", "hyperedges": [{"label": "face", "nodes": ["b"]}]}
    (graph,) = read_gxl(gxl(NODES + '<edge from="a" to="b" isdirected="false"/>', "defaultdirected"))
    assert not graph.is_directed()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid XML"),
        (gxl("<node>"), "line 1, column .*mismatched tag"),
        (b"<graphml/>", "no <graph>"),
        (gxl("<node/>"), 'graph 1: a <node> has no "id"'),
        (gxl(NODES + edge("a", "c")), "node 'c'"),
        (gxl(NODES + edge("a", "b", "1,5")), "'1,5' in the attribute 'angle' is not a number"),
        (gxl(NODES, "both"), "not an edgemode"),
        (gxl(NODES + edge("a", "b") + '<edge from="a" to="b" isdirected="true"/>'), "mixes directed"),
        (gxl('<node id="a"><graph/></node>'), "nested"),
        (gxl("&a;", head='<!DOCTYPE gxl [<!ENTITY a "aaaa">]>'), "entity declarations"),
        (b'<?xml version="1.0" encoding="nonsense"?><gxl/>', "encoding"),
    ],
)
def test_bad_files_name_their_cause(content, cause):
    (problem,) = read_gxl(content)
    with pytest.raises(InputError, match=cause):
        raise problem


def test_a_list_gives_names_and_classes_and_reports_bad_entries(tmp_path):
    (tmp_path / "one.gxl").write_bytes(gxl(NODES))
    (tmp_path / "train.CXL").write_bytes(listing("one.gxl", "lost.gxl", "../one.gxl"))
    collection = read_collection(tmp_path / "train.CXL")
    assert [graph.graph for graph in collection.graphs] == [{"name": "one", "class": "A"}]
    lost, outside = map(str, collection.problems)
    assert "train.CXL" in lost and "entry 2 (lost.gxl)" in lost
    assert "list's folder" in outside
    assert len(read_graphs(tmp_path / "one.gxl")[0]) == 2


def test_a_list_with_every_edge_written_both_ways_is_undirected():
    files = {
        "both": gxl(NODES + edge("a", "b", -1) + edge("b", "a", 2), "directed"),
        "swapped": gxl(NODES + edge("a", "b", 2) + edge("b", "a", -1), "directed"),
        "one": gxl(NODES + edge("a", "b"), "directed"),
    }
    notice, *graphs = read_cxl(listing("both", "swapped"), files.get)
    assert "read as undirected" in notice and len(graphs) == 2
    for graph in graphs:
        assert not graph.is_directed() and list(graph.edges(data="angle")) == [("a", "b", 2)]
    assert all(graph.is_directed() for graph in read_cxl(listing("both", "one"), files.get))
