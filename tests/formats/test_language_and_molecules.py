import sys

import conllu
import penman
import pytest

from core import InputError, read_graphs
from core.samples import example_path
from tests.formats.specimens import CONLLU

AMR = """# A bank.

# ::id first ::snt The fox (red) does not want to go.
(w / want-01 :polarity -
   :ARG0 (f / fox :name (n / name :op1 "Red (\\"R\\")"))
   :ARG1 (g / go-02 :ARG0 f :ARG1-of (c / cause-01)))
(s / sleep-01)
"""


def triples(graph):
    label = dict(graph.nodes(data="label"))
    return sorted((label[source], role, label[target]) for source, target, role in graph.edges(data="label"))


def test_penman_agrees_with_its_library(collect):
    graphs = collect("bank.txt", AMR).graphs
    assert [(len(graph), graph.number_of_edges()) for graph in graphs] == [
        (len(own.variables()) + len(own.attributes()), len(own.edges()) + len(own.attributes()))
        for own in penman.loads(AMR)
    ]
    assert graphs[0].name == "first"
    assert {("cause-01", "ARG1", "go-02"), ("want-01", "polarity", "-"), ("name", "op1", 'Red ("R")')} < set(
        triples(graphs[0])
    )


def test_penman_variable_declared_twice(collect):
    collection = collect(
        "g.amr", "(a / see :x (b / boy) :y (b / bird))\n\n(a / see :x (b / boy) :y (b / boy))"
    )
    assert "line 1: the variable b is declared twice, as boy and as bird" in str(collection.problems[0])
    assert (len(collection.graphs[0]), collection.graphs[0].number_of_edges()) == (2, 2)
    assert "declared twice" in collection.notices[0]


def test_penman_relation_repeated(collect):
    collection = collect("g.amr", "(a / see :x (b / boy) :x b)")
    assert triples(collection.graphs[0]) == [("see", "x", "boy")] * 2
    assert "parallel" in collection.notices[0]


@pytest.mark.parametrize(
    ("bad", "line", "cause"),
    [
        ("(a / b :x (c / d)", 3, "never closed"),
        ("(a / b)\n  :x (c / d))", 4, "outside"),
        ("(a / b\n  c)", 4, "Expected: ROLE"),
        ("(a / b :x)", 3, "no value"),
    ],
)
def test_a_bad_penman_graph_does_not_swallow_the_next(collect, bad, line, cause):
    collection = collect("g.amr", f"(x / one)\n\n{bad}\n\n# ::id last\n(y / two)\n")
    assert [list(graph) for graph in collection.graphs] == [["x"], ["y"]]
    assert [(problem.line, cause in problem.cause) for problem in collection.problems] == [(line, True)]


def test_conllu_keeps_the_words_of_the_basic_tree(collect):
    text = (
        CONLLU + "\n1-2\tau" + "\t_" * 8 + "\n" + CONLLU.partition("\n")[2] + "2.1\tgone" + "\t_" * 8 + "\n"
    )
    collection = collect("t.conllu", text)
    assert [len(sentence) for sentence in conllu.parse(text)] == [2, 4]
    assert [triples(graph) for graph in collection.graphs] == [[("C", "x", "O")]] * 2
    assert collection.graphs[0].nodes[1] == {"label": "C", "form": "go", "lemma": "go", "Mood": "Imp"}
    assert "Multiword" in collection.notices[0]


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("\t1\tx", "\t7\tx", "head 7"), ("2\thome\t", "2 home ", "tabs")]
)
def test_conllu_mistakes(collect, old, new, cause):
    with pytest.raises(InputError, match=f"line 3.*{cause}"):
        collect("t.conllu", CONLLU.replace(old, new))


def test_molecules_follow_the_bundled_conventions(collect):
    collection = collect(
        "m.smi", "SMILES Name\nCC(=NO)C(C)=NO\tNCI 9\nC1=CC=CC=C1\nC(C)(C)(C)(C)C\nC(\n[NH4+]\n"
    )
    oxime, benzene, ammonium = collection.graphs
    bundled = read_graphs(example_path("molecules.jsonl"))[0]
    assert (oxime.name, dict(oxime.nodes), dict(oxime.edges)) == (
        "NCI 9",
        dict(bundled.nodes),
        dict(bundled.edges),
    )
    assert triples(benzene) == [("C", "aromatic", "C")] * 6
    assert dict(ammonium.nodes) == {0: {"label": "N+", "charge": 1}}
    assert [(problem.line, "valence" in problem.cause) for problem in collection.problems] == [
        (4, True),
        (5, False),
    ]


def test_a_table_of_molecules(one):
    graph = one("m.csv", "Name,SMILES,Class,logP\nethanol,CCO,alcohol,-0.3\n")
    assert graph.graph == {"name": "ethanol", "class": "alcohol", "logp": -0.3, "smiles": "CCO"}


def test_a_missing_library_is_named_with_its_command(collect, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(InputError, match=r"pip install ..\[molecules\]"):
        collect("m.smi", "C")


def test_plain_text_is_read_as_sentences_and_says_so(collect):
    collection = collect("s.txt", "she  saw\n\nZoë\n")
    assert [list(graph.edges(data="label")) for graph in collection.graphs] == [
        [(0, 1, "she"), (1, 2, "saw")],
        [(0, 1, "Zoë")],
    ]
    assert "sentences" in collection.notices[0]
