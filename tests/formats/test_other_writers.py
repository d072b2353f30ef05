"""Graph files as Gephi, yEd, Cytoscape and others write them, where a plain reading would go wrong."""

import json

import networkx as nx
import pytest

from core import InputError, read_graphs


def gexf(nodes='<node id="a"/><node id="b"/>', edges="", declared="", creator=""):
    return f"""<gexf xmlns="http://gexf.net/1.3" xmlns:v="http://gexf.net/1.3/viz">
    <meta><creator>{creator}</creator></meta>
    <graph>{declared}<nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"""


def declared(owner, **types):
    lines = (f'<attribute id="{name}" title="{name}" type="{kind}"/>' for name, kind in types.items())
    return f'<attributes class="{owner}">{"".join(lines)}</attributes>'


def values(**given):
    lines = (f'<attvalue for="{name}" value="{value}"/>' for name, value in given.items())
    return f"<attvalues>{''.join(lines)}</attvalues>"


def edge_data(graph):
    return [data for *_, data in graph.edges(data=True)]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        (["", ""], [{}, {}]),
        (["", 'weight="5"', 'weight="0"'], [{"weight": 1}, {"weight": 5}, {"weight": 0}]),
        (['kind="road"', 'kind="rail" label="x"'], [{"kind": "road"}, {"kind": "rail", "label": "x"}]),
        (['type="friend"'], [{"type": "friend"}]),
    ],
)
def test_gexf_edges(one, attributes, expected):
    graph = one("g.gexf", gexf(edges="".join(f'<edge source="a" target="b" {each}/>' for each in attributes)))
    assert (edge_data(graph), graph.is_directed()) == (expected, False)


def test_gexf_declared_labels_and_weights(one):
    nodes = f'<node id="a" label="Ann">{values(Label="a")}</node><node id="b" label="b"/>'
    edges = f'<edge source="a" target="b">{values(Weight=3)}</edge><edge source="b" target="b"/>'
    text = gexf(nodes, edges, declared("node", Label="string") + declared("edge", Weight="float"))
    graph = one("g.gexf", text)
    assert dict(graph.nodes) == {"a": {"label": "a", "name": "Ann"}, "b": {}}
    assert edge_data(graph) == [{"weight": 3}, {"weight": 1}]


def test_gexf_types_nulls_colours_and_the_position_that_gephi_leaves_out(one):
    types = declared("node", n="short", w="bigdecimal", v="listdouble", ok="boolean", s="string")
    first = values(n=2, w="1e-3", v="[1.0, 2.5]", ok="true", s="x") + '<v:position x="1" y="2"/>'
    second = values(n="null", w="INF", v="null", ok="null", s="null") + '<v:color hex="#336699"/>'
    graph = one(
        "g.gexf", gexf(f'<node id="a">{first}</node><node id="b">{second}</node>', "", types, "Gephi 0.10")
    )
    assert graph.nodes["a"] == {"n": 2, "w": 0.001, "v": [1, 2.5], "ok": True, "s": "x", "x": 1, "y": 2}
    assert graph.nodes["b"] == {"x": 0, "y": 0}


def test_gexf_nesting(collect):
    inner = '<nodes><node id="a"/><node id="b"/></nodes><edges><edge source="a" target="b"/></edges>'
    collection = collect("g.gexf", gexf(f'<node id="g">{inner}</node>', '<edge source="g" target="a"/>'))
    (graph,) = collection.graphs
    assert (dict(graph.nodes(data="pid")), graph.size()) == ({"g": None, "a": "g", "b": "g"}, 2)
    assert "flattened" in collection.notices[0]


def drawn(node="", edge=""):
    return f"""<graphml><key id="n" for="node" yfiles.type="nodegraphics"/>
    <key id="e" for="edge" yfiles.type="edgegraphics"/><key id="k" for="node" attr.name="label"/>
    <graph edgedefault="directed"><node id="a">{node}</node><edge source="a" target="a">{edge}</edge></graph>
    </graphml>"""


GROUP = """<y:ProxyAutoBoundsNode><y:Realizers active="{}">
<y:GroupNode><y:NodeLabel>{}</y:NodeLabel></y:GroupNode>
<y:GroupNode><y:NodeLabel>{}</y:NodeLabel></y:GroupNode>
</y:Realizers></y:ProxyAutoBoundsNode>"""


@pytest.mark.parametrize(
    "drawing",
    [
        "<y:UMLClassNode><y:NodeLabel>A<y:LabelModel/>\n</y:NodeLabel><y:UML>no</y:UML></y:UMLClassNode>",
        "<y:ShapeNode><y:NodeLabel>\n<y:LabelModel/></y:NodeLabel><y:NodeLabel>A</y:NodeLabel></y:ShapeNode>",
        "<y:TableNode><y:NodeLabel><y:LabelModel/>A</y:NodeLabel></y:TableNode>",
        GROUP.format(0, "A", "Folder 1"),
        GROUP.format(1, "Group 1", "A"),
        "<x:List><y:Label><y:Label.Text><![CDATA[A]]></y:Label.Text></y:Label></x:List>",
        '<x:List><y:Label Text="A"/></x:List>',
    ],
    ids=range(7),
)
def test_yed_labels_in_any_style(one, drawing):
    edge = """<data key="e"><y:GenericEdge>
    <y:EdgeLabel>x</y:EdgeLabel><y:EdgeLabel>1</y:EdgeLabel></y:GenericEdge></data>"""
    graph = one("g.graphml", drawn(f'<data key="k"/><data key="n">{drawing}</data>', edge))
    assert (graph.nodes["a"], edge_data(graph)) == ({"label": "A"}, [{"label": "x", "label_2": "1"}])


def test_a_declared_label_counts_for_more_than_a_drawn_one(one):
    node = (
        '<data key="k">C</data><data key="n"><y:ShapeNode><y:NodeLabel>C1</y:NodeLabel></y:ShapeNode></data>'
    )
    assert one("g.graphml", drawn(node)).nodes["a"] == {"label": "C", "name": "C1"}


def test_gephis_graphml(one):
    text = """<graphml><key id="edgelabel" for="edge" attr.name="Edge Label" attr.type="string"/>
    <key id="w" for="edge" attr.name="length" attr.type="double"/>
    <graph><key id="w" for="node" attr.name="word" attr.type="string"/>
    <node id="a"><data key="w">1</data></node>
    <edge source="a" target="a"><data key="edgelabel">next</data><data key="w">1</data></edge>
    </graph></graphml>"""
    graph = one("g.graphml", text)
    assert (graph.nodes["a"], edge_data(graph)) == ({"word": "1"}, [{"label": "next", "length": 1}])


@pytest.mark.parametrize(
    ("whole", "each", "directed"),
    [
        ("", "", False),
        ("", "directed 1", True),
        ("directed 1", "directed 0", False),
        ("directed 1", "", True),
    ],
)
def test_gml_edges_may_state_their_direction(one, whole, each, directed):
    graph = one(
        "g.gml", f"graph [ node [ id 1a ] node [ id b-2 ] edge [ source b-2 target 1a {each} ] {whole} ]"
    )
    assert (graph.is_directed(), graph.get_edge_data("b-2", "1a")) == (directed, {})


def test_gml_that_mixes_directions_is_refused(one):
    with pytest.raises(InputError, match="mixes directed and undirected"):
        one(
            "g.gml",
            "graph [ node [ id 1 ] edge [ source 1 target 1 ] edge [ source 1 target 1 directed 1 ] ]",
        )


NODES = [{"data": {"id": "1"}, "position": {"x": 1, "y": 2}}, {"data": {"id": "2"}}]
EDGES = [{"data": {"id": "3", "source": 2, "target": "1", "interaction": "binds"}}]


@pytest.mark.parametrize(
    "value",
    [
        {"elements": {"nodes": NODES, "edges": EDGES}},
        {"elements": EDGES + NODES},
        {"nodes": NODES, "edges": EDGES},
        NODES + EDGES,
        [node | {"group": "nodes"} for node in NODES] + [EDGES[0] | {"group": "edges"}],
        {"elements": EDGES + [n | {"data": n["data"] | {"SUID": 7, "selected": False}} for n in NODES]},
    ],
    ids=range(6),
)
def test_cytoscape(one, value):
    graph = one("g.cyjs", json.dumps(value))
    assert (graph.is_directed(), list(graph.edges(data=True))) == (
        True,
        [("2", "1", {"interaction": "binds"})],
    )
    assert dict(graph.nodes) == {"1": {"x": 1, "y": -2}, "2": {}}


def test_gephis_json(one):
    nodes = [{"key": "1", "attributes": {"label": "C"}}, {"key": "0"}]
    edges = [{"key": "e", "source": "0", "target": "1", "attributes": {"weight": 2}}]
    graph = one("g.json", json.dumps({"options": {"type": "directed"}, "nodes": nodes, "edges": edges}))
    assert (graph.nodes["1"], list(graph.edges(data="weight"))) == ({"label": "C"}, [("0", "1", 2)])


@pytest.mark.parametrize(("labels", "expected"), [("0\n0\n", ["0"]), ("0\n1\n", ["0", "1"])])
def test_tu_rows_that_differ_by_direction(write, labels, expected):
    files = {"T_A.txt": "1, 2\n2, 1\n", "T_graph_indicator.txt": "1\n1\n", "T_edge_labels.txt": labels}
    (graph,) = read_graphs(write(files))
    assert (graph.is_directed(), [d["label"] for d in edge_data(graph)]) == (len(expected) == 2, expected)


def test_tu_labels_of_uneven_length(write):
    files = {"T_A.txt": "", "T_graph_indicator.txt": "1\n1\n", "T_node_labels.txt": "0, 0, 7, 1\n0, 1\n"}
    assert nx.get_node_attributes(read_graphs(write(files))[0], "label") == {1: "0,0,7,1", 2: "0,1"}
