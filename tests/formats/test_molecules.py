import pytest
from rdkit import Chem

from core import InputError, read_graphs, write_graphs

CX = "C[C@H](N)O |&1:1,r|"


@pytest.mark.parametrize(
    ("name", "text", "more"),
    [
        ("m.smi", f"CCO\tfirst one\n{CX} second\n", {}),
        ("m.smi", f"# my molecules\nCCO first one\n\n{CX}\tsecond\n", {}),
        ("m.txt", f"CCO first one\n{CX} second\n", {}),
        ("m.smi", f"SMILES Name \nCCO first one\n{CX} second\n", {}),
        ("m.smi", f"id smiles\nfirst one\tCCO\nsecond {CX}\n", {"id": "second"}),
        ("m.smi", f"first one\tCCO\nsecond\t{CX}\n", {}),
        ("m.smi", f"#SMILES Name logP\nCCO first one 1\n{CX} second 0.5\n", {"logp": 0.5}),
        ("m.smi", f"CCO\tfirst one\t1\n{CX}\tsecond\t0.5\n", {"column_3": 0.5}),
        ("m.smi", f"CCO first one\t1\n{CX} second\t0.5\n", {"column_3": 0.5}),
        (
            "m.smi",
            f"smiles\tname\tclass\nCCO\tfirst one\nsmiles\tname\tclass\n{CX}\tsecond\tB\n",
            {"class": "B"},
        ),
        ("m.smi", f'Name,SMILES\n"first one",CCO\nsecond,"{CX}"\n', {}),
        ("m.smi", f'Screen of May\n"smiles"\t"name"\n"CCO"\t"first one"\n"{CX}"\t"second"\n', {}),
        ("m.smi", f"CCO,first one\n{CX},second\n", {}),
        (
            "m.csv",
            f'name,source,target,smiles\nfirst one,,,CCO\nsecond,a,b,"{CX}"\n',
            {"source": "a", "target": "b"},
        ),
    ],
    ids=range(14),
)
def test_files_of_smiles(collect, name, text, more):
    collection = collect(name, text)
    assert collection.problems == []
    first, second = collection.graphs
    assert (first.name, len(first), len(second)) == ("first one", 3, 4)
    assert second.graph == {"name": "second", "smiles": CX} | more


def test_spaces_separate_columns_only_where_that_is_plain(collect):
    assert [g.graph["column_3"] for g in collect("m.smi", "C methane 1.5\nO water 2\n").graphs] == [1.5, 2]
    assert [g.name for g in collect("m.smi", "C NCI 1\nO NCI 2\n").graphs] == ["NCI 1", "NCI 2"]


def test_what_rdkit_writes_with_a_value_missing(tmp_path):
    molecule = Chem.MolFromSmiles("CCO")
    molecule.SetProp("_Name", "ethanol")
    molecule.SetProp("mass", "46")
    with Chem.SmilesWriter(str(tmp_path / "m.smi")) as writer:
        writer.SetProps(["logp", "mass"])
        writer.write(molecule)
    assert read_graphs(tmp_path / "m.smi")[0].graph == {"smiles": "CCO", "name": "ethanol", "mass": 46}


MOLECULES = [
    "c1cc[nH]c1",
    "CC(=O)[O-].[Na+]",
    "C[N+](=O)[O-]",
    "c1cc[nH+]cc1",
    "[CH3]",
    "O=S(=O)(O)O",
    "[Fe+2]",
]


def test_labels_and_structure_alone_rebuild_a_molecule(write, tmp_path):
    graphs = read_graphs(write({"m.smi": "\n".join(MOLECULES)}))
    for graph in graphs:
        graph.graph.clear()
        for _, data in graph.nodes(data=True):
            data.pop("charge", None)
    write_graphs(graphs, tmp_path / "out.smi")
    assert (tmp_path / "out.smi").read_text().split() == list(map(Chem.CanonSmiles, MOLECULES))
    assert sorted(label for _, label in graphs[0].nodes(data="label")) == ["C", "C", "C", "C", "NH"]


def test_names_classes_parts_and_stereochemistry_survive_writing(write, tmp_path):
    table = f'smiles,name,class,part\n"{CX}",,A,train\nO,a b,,test\n'
    graphs = read_graphs(write({"m.csv": table}), part="all")
    write_graphs(graphs, tmp_path / "out.smi")
    assert [g.graph for g in read_graphs(tmp_path / "out.smi", part="all")] == [g.graph for g in graphs]


def test_a_graph_that_is_no_molecule_is_refused_or_left_out(write, tmp_path):
    graphs = read_graphs(write({"m.smi": "CO\nC=C"}))
    graphs[1].nodes[0]["label"] = "F"
    with pytest.raises(InputError, match=r"graph 2.*valence"):
        write_graphs(graphs, tmp_path / "out.smi")
    assert not (tmp_path / "out.smi").exists()
    written = write_graphs(graphs, tmp_path / "out.smi", skip_invalid=True)
    assert (written.count, len(written.invalid), (tmp_path / "out.smi").read_text()) == (1, 1, "CO\n")
