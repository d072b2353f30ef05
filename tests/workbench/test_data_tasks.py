import pickle

import networkx as nx
import pytest

import core
from core.errors import InputError
from core.graphs.recipe import Recipe
from tests.formats.specimens import GXL, JSONL
from workbench.state.dataset import Dataset
from workbench.state.sources import adopt_data, adopt_prepared
from workbench.state.store import Store
from workbench.tasks.data import read_files
from workbench.tasks.importing import imported_text
from workbench.tasks.preparing import prepare
from workbench.widgets.data_picker import DataPicker


def listing(*names):
    entries = "".join(f'<print file="{name}.gxl" class="A"/>' for name in names)
    return f"<list>{entries}</list>".encode()


IAM = {f"HIGH/{name}.gxl": GXL.encode() for name in "abcde"} | {
    "HIGH/train.cxl": listing("a", "b"),
    "HIGH/validation.cxl": listing("c"),
    "HIGH/test.cxl": listing("d"),
}


def names(dataset):
    return [graph.name for graph in dataset.graphs()]


def test_a_set_in_parts_is_kept_apart_and_says_so():
    data = read_files(IAM)
    assert list(map(names, data.parts)) == [["a", "b"], ["d"], ["c"]]
    assert data.dataset.notes == (
        "Passed over 1 GXL file that no CXL list names.",
        "It came in parts: the train part as the data, and the test part held out. "
        "The validation part is kept apart.",
    )


@pytest.mark.parametrize(
    ("files", "apart"),
    [
        (["en-ud-train.jsonl", "en-ud-dev.jsonl"], True),
        (["Train/cat/1.jsonl", "Test/cat/1.jsonl"], True),
        (["train.jsonl", "test.jsonl", "bus.jsonl"], True),
        (["train/1.jsonl", "bus/1.jsonl"], False),
        (["strain.jsonl", "latest.jsonl"], False),
    ],
)
def test_parts_are_known_by_whole_words(files, apart):
    assert bool(read_files(dict.fromkeys(files, JSONL.encode())).validation) == apart


def test_each_picker_takes_its_own_part(visitor, pump):
    store = visitor.store
    DataPicker(visitor, "validation")._uploaded(IAM)
    pump(lambda: store.validation)
    assert names(store.validation) == ["d"]
    DataPicker(visitor)._uploaded(IAM)
    pump(lambda: store.dataset and store.dataset.name == "HIGH, train")
    assert (names(store.dataset), names(store.validation)) == (["a", "b"], ["d"])


def test_a_filter_keeps_the_parts_apart_and_never_empties_the_data():
    data, summary = prepare(read_files(IAM), Recipe(undirected=True))
    assert (list(map(names, data.parts)), summary.directed) == ([["a", "b"], ["d"], ["c"]], 0)
    with pytest.raises(InputError, match="no graph passes"):
        prepare(data, Recipe(least_nodes=3))


def test_holding_out_never_trains_on_another_part():
    data, _ = prepare(read_files(IAM), Recipe(held_out=50))
    training, held, *others = map(names, data.parts)
    assert (sorted(training + held), len(training), others) == (["a", "b"], 1, [["d"], ["c"]])


def test_a_string_grammar_arrives_as_text_in_our_notation():
    assert imported_text("g.pcfg", b"S -> 'a' [1.0]") == ("<S>(a, b) -> a(a, b) [1.0]\n", [])


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(),
        Recipe(held_out=30, seed=2, least_nodes=3),
        Recipe(node_label="kind", undirected=True, simple=True, classes=("0", "2"), label="k1", name="G"),
        Recipe(graph_class="size", edge_label="", most_nodes=4, held_out=50),
    ],
)
def test_python_and_the_command_prepare_what_the_page_does(recipe, tmp_path, command_json):
    graphs = [nx.path_graph(2 + number % 4, nx.DiGraph) for number in range(60)]
    for number, graph in enumerate(graphs):
        part = "train" if number % 5 else "test"
        graph.graph.update({"name": f"g{number}", "class": number % 3, "size": len(graph), "part": part})
        nx.set_node_attributes(graph, {n: {"kind": f"k{n}", "label": "old"} for n in graph})
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    core.write_graphs(graphs, source)
    page, _ = prepare(read_files({"in.jsonl": source.read_bytes()}), recipe)
    command_json("convert", source, *recipe.arguments(), "-o", output)

    def seen(graphs):
        return sorted((g.name, g.graph["class"], g.is_directed(), str(g.nodes(data=True))) for g in graphs)

    expected = [seen(page.dataset.graphs()), seen(page.validation.graphs())]
    assert list(map(seen, core.prepare_graphs(graphs, **recipe.chosen()))) == expected
    parts = ("train", "validation" if recipe.held_out else "test")
    assert [seen(core.read_graphs(output, part=part)) for part in parts] == expected
    assert sum(map(len, page.parts)) == len(core.read_graphs(output, part="all"))


def test_a_label_column_is_moved_and_leaves_nothing_behind():
    graph = nx.Graph([(0, 1, {"label": "old"})])
    nx.set_node_attributes(graph, {0: {"kind": "a", "label": "old"}, 1: {"label": "old"}})
    (result,), _ = core.prepare_graphs([graph], node_label="kind", edge_label="")
    assert (dict(result.nodes(data=True)), result.edges[0, 1]) == ({0: {"label": "a"}, 1: {}}, {})


def test_pictures_are_saved_but_not_sent_to_workers():
    dataset = Dataset.from_graphs("d", [nx.path_graph(2)]).described(pictures={"g": "AAAA"})
    assert Dataset.from_json(dataset.to_json()).pictures == {"g": "AAAA"}
    sent = pickle.loads(pickle.dumps(dataset))
    assert (sent.lines, sent.pictures) == (dataset.lines, {})


def test_each_other_part_is_prepared_from_its_own_source():
    store, source = Store(), read_files(IAM)
    adopt_data(store, source)
    adopt_prepared(store, source, Recipe(held_out=50), prepare(source, Recipe(held_out=50))[0])
    assert len(store.library.of_kind("graphs")) == 5
    recipe = Recipe(held_out=50, undirected=True)
    adopt_prepared(store, source, recipe, prepare(source, recipe)[0])
    made = {item.name: item.origin for item in store.library.of_kind("graphs")}["HIGH, test (2)"]
    assert (made.inputs["data"].name, made.options) == ("HIGH, test", {"undirected": True})
