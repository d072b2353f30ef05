"""Files, folders, zips and uploads, whatever the format."""

import gzip
import io
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from core import InputError, limits, read_graphs
from core.formats import sources
from core.formats.collection import read_collection
from core.graphs.hypergraph import Edge, Hypergraph
from tests.formats.specimens import GML, GRAPHML, GXL, JSONL, ONE_EDGE

EXPECTED = Hypergraph(2, (Edge("C", (0,)), Edge("O", (1,)), Edge("x", (0, 1))), directed=True)


def structure(graph):
    return replace(Hypergraph.from_networkx(graph), attributes=())


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ONE_EDGE)
@pytest.mark.parametrize("form", ["file", "upper case", "windows", "folder", "zip", "upload"])
def test_every_format_in_every_form(write, kind, form):
    files = ONE_EDGE[kind]
    nested = {f"set/inner/{name}": text for name, text in files.items()} | {"set/README.txt": "Hello."}
    source = {
        "file": lambda: write(files),
        "upper case": lambda: write({name.upper(): text for name, text in files.items()}),
        "windows": lambda: write(
            {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()}
        ),
        "folder": lambda: write(nested).parent.parent,
        "zip": lambda: write({"all.ZIP": zipped(nested | {"__MACOSX/set/._g.gml": "junk"})}),
        "upload": lambda: {name: text.encode() for name, text in files.items()},
    }[form]()
    collection = read_collection(source)
    assert collection.problems == []
    assert list(map(structure, collection.graphs)) == [EXPECTED]


@pytest.mark.parametrize("kind", ["jsonl", "json", "graphml", "gexf", "gxl", "gml", "penman", "conllu"])
def test_a_file_without_a_telling_ending_is_known_by_its_content(one, kind):
    (text,) = ONE_EDGE[kind].values()
    assert structure(one("data.txt", text)) == EXPECTED


def test_gzip(one):
    assert structure(one("g.gml.gz", gzip.compress(GML.encode()))) == EXPECTED


def test_a_folder_gives_names_classes_natural_order_and_an_account_of_every_file(write, tmp_path):
    write(
        {"A/g10.gml": GML, "A/g2.gml": GML, "B/train/g.graphml": GRAPHML, "B/bad.gml": "graph [", "x.pdf": ""}
    )
    collection = read_collection(tmp_path)
    assert [(graph.name, graph.graph["class"]) for graph in collection.graphs] == [
        ("g2", "A"),
        ("g10", "A"),
        ("g", "B"),
    ]
    assert [problem.source for problem in collection.problems] == [str(tmp_path / "B/bad.gml")]
    assert "x.pdf" in collection.notices[0]
    with pytest.raises(InputError, match=r"bad\.gml, line 1"):
        read_graphs(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.xlsx", "PK", "save the sheet as CSV"),
        ("g.zip", "not a zip", "not a zip file"),
        ("g.gml", "", "no graphs"),
        ("g.csv", "source,target".encode("utf-16"), "save it as UTF-8"),
        ("m.json", '{"format": "graftwork-mixture"}', "a mixture file"),
        ("g.zip", zipped({"inner.zip": zipped({"g.gml": GML})}), "zip inside a zip"),
        ("g.zip", zipped({"g.gml": GML}, zipfile.ZIP_BZIP2), "other than deflate"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_named(collect, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        collect(name, content)


@pytest.mark.parametrize("listed", ["../outside.gxl", "{outside}", "link.gxl", "up/outside.gxl"])
def test_a_list_cannot_reach_outside_its_folder(write, tmp_path, listed):
    outside = write({"outside.gxl": GXL})
    text = f'<list><print file="{listed.format(outside=outside)}"/></list>'
    path = write({"set/all.cxl": text})
    (tmp_path / "set/link.gxl").symlink_to(outside)
    (tmp_path / "set/up").symlink_to(tmp_path)
    for source in (
        path,
        path.parent,
        write({"set.zip": zipped({"all.cxl": text})}),
        {"a.cxl": text.encode()},
    ):
        with pytest.raises(InputError, match="folder"):
            read_collection(source)


def test_links_and_pipes_in_a_folder_are_reported_and_not_read(write, tmp_path):
    folder = write({"set/g.gml": GML, "outside.gml": GML}).parent
    (folder / "inside.gml").symlink_to(folder / "g.gml")
    (folder / "link.gml").symlink_to(tmp_path / "outside.gml")
    os.mkfifo(folder / "pipe.gml")
    collection = read_collection(folder)
    assert len(collection.graphs) == 2
    assert ["outside" in problem.cause for problem in collection.problems] == [True, False]


def test_a_zip_is_never_unpacked_to_the_disk(collect, tmp_path):
    assert len(collect("deep/g.zip", zipped({"../escape.gml": GML})).graphs) == 1
    assert [path.name for path in tmp_path.rglob("*.*")] == ["g.zip"]


@pytest.mark.parametrize("name", ["g.graphml", "g.gexf", "g.gxl", "g.cxl"])
def test_xml_entities_are_refused(write, collect, name):
    private = write({"private.txt": "private"})
    with pytest.raises(InputError, match="entity declarations"):
        collect(name, f'<!DOCTYPE g [<!ENTITY e SYSTEM "{private.as_uri()}">]><g>&e;</g>')


def test_limits_on_unpacked_size_and_files(collect, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 5000)
    monkeypatch.setattr(sources, "MOST_FILES", 3)
    listed_often = {"all.cxl": "<list>" + '<print file="g.gxl"/>' * 50 + "</list>", "g.gxl": GXL}
    for name, content, cause in [
        ("g.zip", zipped({"a.jsonl": JSONL * 20, "b.jsonl": JSONL * 20}), "unpacked"),
        ("g.jsonl.gz", gzip.compress(JSONL.encode() * 50), "unpacked"),
        ("g.zip", zipped(listed_often), "unpacked"),
        ("g.zip", zipped({f"{number}.gml": GML for number in range(4)}), "more files"),
    ]:
        with pytest.raises(InputError, match=cause):
            collect(name, content)


CAPPED = """
import resource, sys
from core import InputError, import_grammar, read_graphs
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20, 400 * 2**20))
for path in sys.argv[1:]:
    try:
        (import_grammar if path.endswith((".grammar", ".hrg", ".pcfg")) else read_graphs)(path)
    except InputError as error:
        print(error.source, error.cause)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(write, tmp_path):
    many = range(limits.GRAPH_NODES + 1)
    declared = bytearray(zipped({"g.jsonl": JSONL}))
    size_at = declared.index(b"PK\x01\x02") + 24
    declared[size_at : size_at + 4] = (2**31).to_bytes(4, "little")
    files = {
        "declared.zip": bytes(declared),
        "swelling.jsonl.gz": gzip.compress(bytes(2**22)) * 130,
        "huge.gml": "",
        "deep.json": "[" * 10**6,
        "deep.graphml": "<a>" * 10**6,
        "deep.gexf": "<a>" * 10**6,
        "deep.gxl": "<a>" * 10**6,
        "deep.gml": "graph [" + "a [" * 10**6,
        "deep.amr": "(a / b :c " * 10**5,
        "deep.graph": "(. :a " * 10**5,
        "long.smi": "C" * 10**6,
        "wide.sentences": "a " * len(many),
        "wide.graphml": "<graphml><graph>" + "<node/>" * 10**6,
        "wide.gml": "graph [" + "node [ ]" * 10**6,
        "wide.gexf": "<gexf><graph><nodes>" + "<node/>" * 10**6,
        "wide.gxl": "<gxl><graph>" + "<edge/>" * 10**6,
        "wide.jsonl": '{"edges": [], "nodes": [' + "{}," * len(many) + "{}]}",
        "wide.amr": "(a / b" + " :c (d)" * len(many) + ")",
        "huge.grammar": "",
        "deep.hrg": "S -> " + "(. :a " * 10**5 + ";",
        "long.pcfg": "S -> " + "'a' " * 10**6,
        "wide.pcfg": "S -> " + "'a' | " * 10**6,
        "swelling.pcfg": "S -> " + "A " * 100 + "[1]\nA -> 'a' [0.5] | [0.5]",
        "wide.conllu": "1\n" * len(many),
        "wide.csv": "source,target\n" + "".join(f"{node},0\n" for node in many),
    }
    write(files)
    os.truncate(tmp_path / "huge.gml", limits.FILE_BYTES + 1)
    os.truncate(tmp_path / "huge.grammar", limits.MODEL_FILE_BYTES + 1)
    paths = [tmp_path / name for name in files]
    run = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    assert run.stderr == ""
    assert [line for line in run.stdout.splitlines() if "the limit of" not in line] == []
    assert len(run.stdout.splitlines()) == len(files)


def test_reading_jsonl_imports_no_other_reader(write):
    code = "import sys, core; core.read_graphs(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code, write(ONE_EDGE["jsonl"])], text=True
    ).split()
    assert not {"penman", "conllu", "rdkit", "numpy", "core.formats.xml_tree"} & set(loaded)
