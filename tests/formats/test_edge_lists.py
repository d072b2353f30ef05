import networkx as nx
import numpy as np
import pytest

from core import InputError, prepare_graphs, read_graphs

CLEAN = "graph,source,target,weight\ng1,a,b,0.5\ng1,b,c,1234.25\ng2,a,a,\n"


def described(graphs):
    return [(graph.name, list(graph.edges(data="weight"))) for graph in graphs]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
        CLEAN.replace("1234.25", '"1,234.25"'),
        CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1\u202f234"),
        CLEAN.replace(",", ";").replace("1234", "1'234"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("graph,source,target,weight", "Graph ID,Source,TARGET,Weight"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        "Friends, by source\n\nexported today,,,\n" + CLEAN,
        CLEAN.replace("a,a,", "a,a,NA"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("g2", "graph,source,target,weight\ng2"),
    ],
    ids=range(15),
)
def test_a_table_as_people_save_it(collect, text):
    assert described(collect("e.csv", text).graphs) == [
        ("g1", [("a", "b", 0.5), ("b", "c", 1234.25)]),
        ("g2", [("a", "a", None)]),
    ]


def test_a_node_table_gives_labels_classes_and_isolated_nodes(write):
    edges = "graph,from,to,directed\n1,a,b,false\n1,b,a,false\n"
    nodes = "graph;id;label;x;class\n1;a;007;0,5;A\n1;b;C;1;A\n2;z;Na;2;B\n"
    first, second = read_graphs(write({"edges.csv": edges, "Nodes.csv": nodes}))
    assert dict(first.nodes(data=True)) == {"a": {"label": "007", "x": 0.5}, "b": {"label": "C", "x": 1}}
    assert (first.is_directed(), first.number_of_edges(), first.graph["class"]) == (False, 2, "A")
    assert (list(second.nodes(data="label")), second.graph["class"]) == ([("z", "Na")], "B")


def test_gephi_and_headerless_lists(one):
    assert not one("e.csv", "Source,Target,Type\n1,2,Undirected\n").is_directed()
    assert described([one("e.txt", "# from a crawl\n1 2 0.5\n2 3 2\n")]) == [
        ("", [("1", "2", 0.5), ("2", "3", 2)])
    ]


def test_a_bad_row_costs_its_whole_graph_and_no_other(collect):
    collection = collect("e.csv", CLEAN + "g1,c,,1\n")
    assert [graph.name for graph in collection.graphs] == ["g2"]
    assert "graph g1, line 5: this edge has no target" in str(collection.problems[0])


def test_a_stray_word_among_numbers_is_pointed_out(collect):
    assert "'heavy' on line 2" in " ".join(collect("e.csv", CLEAN.replace("0.5", "heavy")).notices)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("person,friend\na,b\n", "source and target"),
        ("id,age\n1,30\n2,40\n", "source and target"),
        ('source,target,w\na,b,"1,234"\n', "line 2.*decimal comma or a thousands"),
        ("source,target,w\na,b,0,5\n", "line 2.*more cells"),
        ('source,target\na,"b\nc,d\n', "line 2.*never closed"),
        ("graph,source,target,class\ng,a,b,A\ng,b,c,B\n", "line 3.*disagree"),
    ],
)
def test_mistakes_are_named(collect, text, cause):
    with pytest.raises(InputError, match=cause):
        collect("e.csv", text)


def test_odd_labels_stay_text(one):
    labels = ["<b>x</b>", "=1+1", r"$\alpha_1$", "Zoë", "007", "NA"]
    graph = one("e.csv", "source,target,label\n" + "".join(f"a,b,{label}\n" for label in labels))
    assert [label for *_, label in graph.edges(data="label")] == labels


@pytest.mark.parametrize("ending", [".edgelist", ".txt", ".csv"])
@pytest.mark.parametrize("delimiter", [" ", "\t", ","])
@pytest.mark.parametrize("nodes", [(0, 1, 2), ("u", "v", "shop#jam"), ("from", "to", "#jam")])
def test_what_networkx_writes_by_default(tmp_path, ending, delimiter, nodes):
    a, b, c = nodes
    given = {"weight": np.float64(-0.5), "label": "it's, {x} # 1", "at": (1, 2), "gap": float("nan")}
    nx.write_edgelist(
        nx.DiGraph([(a, b), (b, c, given), (c, a)]), tmp_path / f"e{ending}", delimiter=delimiter
    )
    (graph,) = read_graphs(tmp_path / f"e{ending}")
    a, b, c = map(str, nodes)
    expected = {"weight": -0.5, "label": given["label"], "at": [1, 2]}
    assert list(graph.edges(data=True)) == [(a, b, {}), (b, c, expected), (c, a, {})]


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("source target\n1 2\n", [("1", "2", {})]),
        ("Source  Target  Kind\na  b  road\n", [("a", "b", {"kind": "road"})]),
        ("id_1,id_2\n1,2\n", [("1", "2", {})]),
        ("1,2.0,\n2,1.0,\n", [("1", "2", {}), ("2", "1", {})]),
        ("Zo\u00eb Zoe\u0308\n", [("Zoë", "Zoë", {})]),
        ("who whom hours\na b 2\n", [("a", "b", {"hours": 2})]),
        ("a#1 b#2 # a note\n", [("a#1", "b#2", {})]),
        ("u v\nv w\n", [("u", "v", {}), ("v", "w", {})]),
        ("u\tv\nv\tw\n", [("u", "v", {}), ("v", "w", {})]),
        ("a b 0,5\nb c\n", [("a", "b", {"weight": 0.5}), ("b", "c", {})]),
        ("a b road\n", [("a", "b", {"column_3": "road"})]),
        ("New York\tRoom 1\t2\n", [("New York", "Room 1", {"weight": 2})]),
        ("New York,Los Angeles\n", [("New York", "Los Angeles", {})]),
        ('"New York" Boston\n', [("New York", "Boston", {})]),
        ("(0, 0) (0, 1) {}\n", [("(0, 0)", "(0, 1)", {})]),
        ("% asym posweighted\n% 1 2 2\n1\t2 3 99\n", [("1", "2", {"weight": 3, "time": 99})]),
        ("# Directed graph: x\n# FromNodeId\tToNodeId\tSign\n1\t2\t-1\n", [("1", "2", {"sign": -1})]),
    ],
    ids=range(17),
)
def test_lists_with_names_and_spaces(one, text, edges):
    assert list(one("e.edgelist", text).edges(data=True)) == edges


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("New York Boston {}\n", "line 1.*more than two names"),
        ("a b\nNew York a\n", "line 2.*more than two names"),
        ("a b\nc\n", "line 2.*two nodes"),
        ("a b {'x': open('f')}\n", "line 1.*plain numbers"),
        ("%%MatrixMarket matrix coordinate pattern\n2 2 1\n1 2\n", "Matrix Market"),
    ],
)
def test_ambiguous_lists_are_refused(collect, text, cause):
    with pytest.raises(InputError, match=cause):
        collect("e.edges", text)


@pytest.mark.parametrize("name", ["e.edges", "e.txt", "out.e"])
@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("% asym unweighted", (True, 2, 2)),
        ("% sym positive", (False, 2, 2)),
        ("% bip unweighted", (False, 4, 2)),
        ("# Undirected graph: e.txt\n# Nodes: 2 Edges: 1\n# FromNodeId\tToNodeId", (False, 2, 1)),
        ("# Directed graph (each unordered pair of nodes is saved once): e.txt", (True, 2, 2)),
    ],
)
def test_a_header_that_states_the_direction_is_obeyed(one, name, header, expected):
    graph = one(name, f"{header}\n1\t2\n2\t1\n")
    assert (graph.is_directed(), len(graph), graph.size()) == expected


OWN_NAMES = (
    "Network,Source,Target,Class,Road Type,Split\nn1,a,b,A,x,train\nn1,b,c,A,y,train\nn2,a,b,B,x,test\n"
)


@pytest.mark.parametrize(
    "nodes", ["", "id,size\na,1\nb,2\nc,3\n", "Network,id\nn1,a\nn1,b\nn1,c\nn2,a\nn2,b\n"]
)
def test_any_column_can_take_a_role_while_reading_or_afterwards(write, nodes):
    path = write({"edges.csv": OWN_NAMES} | ({"nodes.csv": nodes} if nodes else {}))
    roles = {"graph": "Network", "edge_label": "Road Type", "node_label": "id"}
    at_once = [read_graphs(path, part=part, **roles) for part in ("train", "test")]
    for (first,), (second,) in (at_once, prepare_graphs(read_graphs(path, part="all"), **roles)):
        assert [(graph.name, graph.graph["class"]) for graph in (first, second)] == [("n1", "A"), ("n2", "B")]
        assert list(first.edges(data=True)) == [("a", "b", {"label": "x"}), ("b", "c", {"label": "y"})]
        assert dict(second.nodes(data="label")) == {"a": "a", "b": "b"}


def test_plain_text_is_an_edge_list_if_its_names_recur_at_both_ends(collect):
    assert [len(graph) for graph in collect("e.txt", "ann bob\nbob cy\n").graphs] == [3]
    assert [len(graph) for graph in collect("e.txt", "dogs bark\ndogs run\n").graphs] == [3, 3]
