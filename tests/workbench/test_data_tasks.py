import pytest

from core.errors import InputError
from core.graphs.recipe import Recipe
from tests.formats.specimens import GXL, JSONL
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
    assert list(map(names, data)) == [["a", "b"], ["d"]]
    assert data.dataset.notes == (
        "Passed over 1 GXL file that no CXL list names.",
        "The train part is the data, and the test part is held out. The validation part is not used.",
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
    assert (list(map(names, data)), summary.directed) == ([["a", "b"], ["d"]], 0)
    with pytest.raises(InputError, match="No graph passes"):
        prepare(data, Recipe(least_nodes=3))


def test_a_string_grammar_arrives_as_text_in_our_notation():
    assert imported_text("g.pcfg", b"S -> 'a' [1.0]") == ("<S>(a, b) -> a(a, b) [1.0]\n", [])
