import pytest

from core import InputError, read_graphs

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
        ('source,target,w\na,b,"1,234"\n', "line 2.*decimal comma or a thousands"),
        ("source,target,w\na,b,0,5\n", "line 2.*more cells"),
        ('source,target\na,"b\nc,d\n', "line 2.*never closed"),
        ("source,target,class\na,b,A\nb,c,B\n", "line 3.*disagree"),
    ],
)
def test_mistakes_are_named(collect, text, cause):
    with pytest.raises(InputError, match=cause):
        collect("e.csv", text)


def test_odd_labels_stay_text(one):
    labels = ["<b>x</b>", "=1+1", r"$\alpha_1$", "Zoë", "007", "NA"]
    graph = one("e.csv", "source,target,label\n" + "".join(f"a,b,{label}\n" for label in labels))
    assert [label for *_, label in graph.edges(data="label")] == labels
