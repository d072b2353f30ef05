"""GraphML, GML, GEXF, NetworkX JSON and TU sets, as other programs write them."""

import json

import networkx as nx
import pytest

from core import InputError, read_graphs
from tests.formats.specimens import GEXF, GML, GRAPHML


def labels(graph):
    return [label for _, label in graph.nodes(data="label")]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("g.graphml", nx.write_graphml),
        ("g.gml", nx.write_gml),
        ("g.gexf", nx.write_gexf),
        (
            "g.json",
            lambda graph, path: path.write_text(
                json.dumps(nx.node_link_data(graph, edges="links"), indent=1)
            ),
        ),
        ("g.json", lambda graph, path: path.write_text(json.dumps(nx.adjacency_data(graph)))),
        ("g.json", lambda graph, path: path.write_text(json.dumps(nx.cytoscape_data(graph)))),
    ],
    ids=["graphml", "gml", "gexf", "node-link", "adjacency", "cytoscape"],
)
def test_what_networkx_writes(tmp_path, kind, name, save):
    graph = kind()
    graph.add_nodes_from((node, {"mass": node / 2}) for node in range(4))
    graph.add_edges_from([(0, 1), (1, 0), (1, 2), (1, 2), (2, 2)], label="Zoë")
    save(graph, tmp_path / name)
    (read,) = read_graphs(tmp_path / name)
    assert labels(read) == [None] * 4
    assert read.is_directed() == graph.is_directed()
    assert [mass for _, mass in read.nodes(data="mass")] == [0, 0.5, 1, 1.5]
    assert [(int(a), int(b), label) for a, b, label in read.edges(data="label")] == [
        *graph.edges(data="label")
    ]


def test_gml_parallel_edges_without_the_multigraph_flag(one):
    graph = one("g.gml", "graph [ node [ id 1 ] node [ id 2 ]" + " edge [ source 1 target 2 ]" * 3 + " ]")
    assert (graph.number_of_edges(), graph.is_directed()) == (3, False)


def test_gml_missing_and_repeated_labels(one):
    graph = one("g.gml", 'graph\n[ node [ id 1 label "C" ] node [ id 2 label "C" ] node [ id 3 ] ]')
    assert labels(graph) == ["C", "C", None]


def test_gml_exponents_entities_positions_and_strings_over_lines(one):
    node = 'node [ id 1 w 1e-05 gap NaN label "a [#]\nZo&#235;" graphics [ x 3 y 4.5 ] ] # ]'
    data = one("g.gml", f"graph [\n{node}\n]").nodes[1]
    assert data == {"w": 1e-5, "label": "a [#]\nZoë", "x": 3, "y": 4.5, "graphics": {"x": 3, "y": 4.5}}


def test_gml_with_several_graphs_names_the_line_of_a_mistake(collect):
    collection = collect("g.gml", GML + "graph [\n node [ id 1 ]\n node [ id 2 size ] ]\n" + GML)
    assert len(collection.graphs) == 2
    assert [(problem.place, problem.line) for problem in collection.problems] == [("graph 2", 10)]


def test_graphml_without_a_namespace_and_with_defaults(one):
    graph = one("g.graphml", GRAPHML.replace(' xmlns="http://graphml.graphdrawing.org/xmlns"', ""))
    assert list(graph.edges(data=True)) == [("a", "b", {"weight": 1.5, "label": "x"})]


def test_graphml_hyperedges(one):
    ends = '<endpoint node="b"/><endpoint node="a"/><endpoint node="b"/>'
    text = GRAPHML.replace("</graph>", f'<hyperedge><data key="l">face</data>{ends}</hyperedge></graph>')
    assert one("g.graphml", text).graph["hyperedges"] == [{"label": "face", "nodes": ["b", "a", "b"]}]


def test_graphml_nested_graphs_and_edges_of_one_id(collect):
    inner = '<node id="c"><graph edgedefault="directed"><node id="c::d"/></graph></node>'
    edges = '<edge id="e" source="a" target="c::d"/>' * 2
    collection = collect("g.graphml", GRAPHML.replace("</graph>", f"{inner}{edges}</graph>"))
    assert (len(collection.graphs[0]), collection.graphs[0].number_of_edges()) == (4, 3)
    assert "flattened" in collection.notices[0]


def test_graphml_from_yed_and_igraph(one):
    text = """<graphml xmlns:y="http://www.yworks.com/xml/graphml">
    <key id="g" for="node" yfiles.type="nodegraphics"/><key id="v_id" for="node" attr.name="id"/>
    <graph><node id="n0"><data key="v_id">old</data><data key="g"><y:ShapeNode>
    <y:Geometry x="1.0" y="2.0"/><y:NodeLabel>start</y:NodeLabel></y:ShapeNode>
    </data></node></graph></graphml>"""
    assert one("g.graphml", text).nodes["n0"] == {"id_attribute": "old", "x": 1, "y": -2, "label": "start"}


def test_gexf_defaults_positions_and_mutual_edges(one):
    graph = one("g.gexf", GEXF.replace('label="x"', 'type="mutual"'))
    assert dict(graph.nodes(data="size")) == {"a": 4, "b": 7}
    assert (graph.nodes["a"]["x"], graph.nodes["a"]["y"]) == (1, 2)
    assert list(graph.edges) == [("a", "b"), ("b", "a")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.graphml", GRAPHML.replace('target="b"', 'target="z"'), "touches node 'z'"),
        (
            "g.graphml",
            GRAPHML.replace("<edge ", '<edge source="a" target="a" directed="false"/><edge '),
            "mixes",
        ),
        ("g.graphml", GRAPHML.replace("1.5", "heavy"), "heavy"),
        ("g.graphml", GRAPHML[:-5], "line 8.*not valid XML"),
        ("g.gexf", GEXF.replace('node id="b"', 'node id="a"'), "listed twice"),
        ("g.gml", GML.replace("target 2", "target 9"), "undefined target 9"),
    ],
    ids=range(6),
)
def test_mistakes_are_named(collect, name, text, cause):
    with pytest.raises(InputError, match=cause):
        collect(name, text)


TU = {"deep/D/raw/D_A.txt": "1, 2\n2, 1\n4,4\n", "deep/D/raw/D_graph_indicator.txt": "1\n1\n1\n2\n3\n"}


def test_tu_nested_without_optional_files_and_with_isolated_nodes(write, tmp_path):
    write(TU)
    graphs = read_graphs(tmp_path)
    assert [(len(graph), list(graph.edges)) for graph in graphs] == [(3, [(1, 2)]), (1, [(4, 4)]), (1, [])]
    assert not any(graph.is_directed() or "class" in graph.graph for graph in graphs)


def test_tu_classes_and_attributes(write):
    extra = {"deep/D/raw/D_graph_labels.txt": "1\n-1\n1", "deep/D/raw/D_edge_attributes.txt": "2,3\n2,3\n0,1"}
    graphs = read_graphs(write(extra | TU))
    assert [graph.graph["class"] for graph in graphs] == ["1", "-1", "1"]
    assert graphs[0].edges[1, 2] == {"attribute_1": 2, "attribute_2": 3}


@pytest.mark.parametrize(
    ("part", "text", "cause"),
    [
        ("A", "0, 1\n", "numbered from 1 to 5"),
        ("A", "1, 4\n", "two graphs"),
        ("A", "1, 2\n1, x\n", "line 2.*whole numbers"),
        ("node_labels", "1\n", "one for each of the 5 nodes"),
    ],
)
def test_tu_mistakes_name_their_file(write, part, text, cause):
    with pytest.raises(InputError, match=f"D_{part}.txt.*{cause}"):
        read_graphs(write(TU | {f"deep/D/raw/D_{part}.txt": text}))


def test_tu_without_its_indicator(collect):
    with pytest.raises(InputError, match=r"needs D_graph_indicator\.txt"):
        collect("D_A.txt", "1, 2\n")
