import io
import zipfile
from pathlib import PurePosixPath

import pytest

from core import InputError, read_graphs
from core.cli.structures import load_structures
from core.formats.collection import read_collection
from core.formats.parts import parts_by_path
from tests.formats.specimens import GML

SET = {"train/a/1.gml": GML, "train/b/2.gml": GML, "dev/a/3.gml": GML, "test/b/4.gml": GML}


def names(graphs):
    return "".join(graph.name for graph in graphs)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture(params=["folder", "zip", "converted"])
def divided(request, write, tmp_path, command_json):
    write({f"set/{name}": text for name, text in SET.items()} | {"set.zip": zipped(SET)})
    if request.param == "converted":
        assert command_json("convert", tmp_path / "set", "-o", tmp_path / "all.jsonl")["written"] == 4
    return tmp_path / {"folder": "set", "zip": "set.zip", "converted": "all.jsonl"}[request.param]


def test_parts_keep_their_roles(divided):
    for role, expected in {"train": "12", "validation": "3", "test": "4"}.items():
        collection = read_collection(divided, role=role)
        assert names(collection.graphs) == "".join(load_structures(divided, 1, role=role).names) == expected
        assert any(f"The {role} part is used" in notice for notice in collection.notices)
        assert names(read_collection(divided).by_part()[role]) == expected


def test_read_graphs_asks_for_a_part(divided):
    with pytest.raises(InputError, match=r"several parts \(train, validation, test\).*part="):
        read_graphs(divided)
    with pytest.raises(InputError, match="'tset' is not a part"):
        read_graphs(divided, part="tset")
    assert [graph.graph["class"] for graph in read_graphs(divided, part="Training")] == ["a", "b"]
    assert sorted(names(read_graphs(divided, part="all"))) == list("1234")


@pytest.mark.parametrize(
    ("paths", "parts"),
    [
        ("train/test_tube.gml test/train/1.gml", "train test"),
        ("test/TrainSet/1.gml test/TestSet/1.gml", "train test"),
        ("cat/train/1.gml cat/val/1.gml", "train validation"),
        ("m_train2.smi m_test.smi extra.smi", "train test other"),
        ("train/1.gml bus/1.gml", ""),
        ("valid/1.gml invalid/1.gml", ""),
        ("train_station.gml test_tube.gml a.gml b.gml c.gml", ""),
    ],
)
def test_parts_by_path(paths, parts):
    found = parts_by_path(list(map(PurePosixPath, paths.split())))
    assert [part for part, _ in found if part] == parts.split()


def test_a_class_may_be_named_train(write):
    graphs = read_graphs(write({"bus/1.gml": GML, "train/2.gml": GML}).parent.parent)
    assert [graph.graph["class"] for graph in graphs] == ["bus", "train"]


def test_zips_may_be_the_parts(write):
    folder = write({"train.zip": zipped({"1.gml": GML}), "test.zip": zipped({"2.gml": GML})}).parent
    (graph,) = read_graphs(folder, part="test")
    assert (graph.name, "class" in graph.graph) == ("2", False)


def test_a_table_may_name_the_parts(write):
    path = write({"m.csv": "SMILES,SPLIT\nC,train\nCC,test\nCCC,train\n"})
    assert list(map(len, read_collection(path, role="train").graphs)) == [1, 3]


def test_a_missing_part(write):
    folder = write({"dev.gml": GML, "test.gml": GML}).parent
    with pytest.raises(InputError, match="no train part; its parts are validation, test"):
        read_collection(folder, role="train")
    assert len(read_collection(folder / "test.gml", role="train").graphs) == 1
    assert len(read_graphs(folder / "test.gml", part="test")) == 1
    with pytest.raises(InputError, match="not divided"):
        read_graphs(folder / "test.gml", part="train")
