import json
import sys
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import core
from core.drawing import draw_graph, draw_rule, to_svg
from core.drawing.figures import figure
from core.drawing.looks import COLOURS, call_in_style, checked_style
from core.drawing.scene import Bezier, Box, Image, Text
from core.formats.mixture_file import mixture_from_text
from core.graphs.hypergraph import Hypergraph
from tests.drawing.geometry import Measured, graph_ends

BANKS = {
    "nodes": {"bank": {"shape": "square", "fill": "#99ddff"}},
    "edges": {"cash": {"lines": 2, "text": "$"}},
}


def molecule(atoms, bonds):
    graph = nx.Graph((a, b, {"label": kind}) for a, b, kind in bonds)
    nx.set_node_attributes(graph, dict(enumerate(atoms.split())), "label")
    return graph


def ring(size, kind="single"):
    return [(at, (at + 1) % size, kind) for at in range(size)]


def shapes(scene, kind, element=None):
    parts = (part for part in scene.elements if element in (None, part.kind))
    return [shape for part in parts for shape in part.shapes if isinstance(shape, kind)]


def words(scene):
    return sorted(text.text for text in shapes(scene, Text))


def lines(scene):
    return sorted(sum(isinstance(s, Bezier) for s in e.shapes) for e in scene.elements if e.kind == "edge")


CYANOACETIC = molecule(
    "N C C C O O", [(0, 1, "triple"), (1, 2, "single"), (2, 3, "single"), (3, 4, "double"), (3, 5, "single")]
)


def test_bonds_are_lines_and_atoms_have_their_colours():
    scene = draw_graph(CYANOACETIC)
    assert lines(scene) == [1, 1, 1, 2, 3]
    assert words(scene) == ["H", "N", "O", "O"]
    assert {text.text: text.fill for text in shapes(scene, Text)} == {
        "N": COLOURS["blue"],
        "O": COLOURS["red"],
        "H": COLOURS["red"],
    }


@pytest.mark.parametrize("rdkit", [True, False])
@pytest.mark.parametrize("size", [3, 5, 6, 7])
def test_rings_are_regular_with_or_without_rdkit(size, rdkit, monkeypatch):
    if not rdkit:
        monkeypatch.setitem(sys.modules, "rdkit", None)
    graph = molecule("C " * size + "C O", [*ring(size), (0, size, "single"), (size, size + 1, "double")])
    scene = draw_graph(graph)
    corners = np.array([element.centre for element in scene.elements if element.kind == "node"][:size])
    for lengths in np.abs(corners - corners.mean()), np.abs(corners - np.roll(corners, 1)):
        assert lengths == pytest.approx(lengths.mean(), rel=0.03)
    assert Measured(scene, graph_ends(Hypergraph.from_networkx(graph))).faults() == {}


def test_a_nitro_group_without_charges_gets_no_hydrogen():
    nitro = molecule("C N O O", [(0, 1, "single"), (1, 2, "double"), (1, 3, "single")])
    assert words(draw_graph(nitro)) == ["N", "O", "O"]


def test_an_aromatic_ring_has_a_circle():
    scene = draw_graph(molecule("C C C C C N", ring(6, "aromatic")))
    assert (len(shapes(scene, Box, "note")), lines(scene), words(scene)) == (1, [1] * 6, ["N"])


def test_rules_derivations_and_mixtures_of_molecules_have_no_words_for_bonds():
    grammar = core.read_grammar(core.example_path("molecules.grammar"))
    model = core.learn_mixtures([CYANOACETIC] * 4)
    for value in grammar, core.Sampler(grammar, nodes=5, seed=0).draw(), model:
        scene = figure(value)
        assert not {"single", "double", "triple"} & set(words(scene))
        assert max(lines(scene)) > 1


def test_an_unknown_atom_or_bond_is_a_question_mark():
    scene = draw_graph(molecule("C ? O", [(0, 1, "?"), (1, 2, "double")]))
    assert (words(scene), lines(scene)) == (["?", "?", "O"], [1, 2])


def test_other_labels_are_not_taken_for_a_molecule():
    assert words(draw_graph(molecule("C O", [(0, 1, "likes")]))) == ["C", "O", "likes"]
    with core.using_style("plain"):
        assert words(draw_graph(CYANOACETIC)).count("single") == 3
    assert "single" not in words(draw_graph(CYANOACETIC))


def test_numbered_labels_can_borrow_the_looks_of_atoms_and_bonds():
    with core.using_style({"nodes": {"0": "C", "2": "O"}, "edges": {"1": "double"}}):
        scene = draw_graph(molecule("0 2", [(0, 1, "1")]))
    assert (words(scene), lines(scene)) == (["O"], [2])


def test_a_users_style_reaches_graphs_and_rules_and_ends_with_its_block():
    grammar = core.grammar_from_text("<S>() -> bank(a) cash(a, b)")
    before = draw_rule(grammar, 0)
    with core.using_style(BANKS):
        for scene in draw_rule(grammar, 0), draw_graph(core.Sampler(grammar).draw().to_networkx()):
            assert "$" in words(scene) and lines(scene) == [2]
            assert [box.radius for box in shapes(scene, Box, "node") if box.fill == "#99ddff"] == [3]
    assert draw_rule(grammar, 0) == before and "cash" in words(before)


def test_each_step_of_a_task_runs_in_its_style_and_nothing_between_them():
    steps = call_in_style("plain", lambda: (words(draw_graph(CYANOACETIC)) for _ in range(2)))
    for step in steps:
        assert "single" in step and "single" not in words(draw_graph(CYANOACETIC))


@pytest.mark.parametrize(
    ("style", "cause"),
    [
        ("fancy", "'fancy' is no style"),
        ([1], "is no style"),
        ({"node": {}}, "but no 'node'"),
        ({"nodes": []}, "must map labels"),
        ({"nodes": {"a": 3}}, "the look of 'a' must be"),
        ({"nodes": {"a": {"lines": 2}}}, "it may have text, colour, fill, shape"),
        ({"edges": {"a": {"lines": 9}}}, "1, 2 or 3"),
        ({"edges": {"a": {"width": float("nan")}}}, "from 0.2 to 5"),
        ({"edges": {"a": {"colour": '"><script>'}}}, "like #0072b2"),
    ],
)
def test_a_bad_style_is_refused_with_its_cause(style, cause):
    with pytest.raises(core.InputError, match=cause):
        checked_style(style)


def test_the_command_takes_a_style_by_name_or_file(run_command, tmp_path):
    graphs, style, out = tmp_path / "m.jsonl", tmp_path / "style.json", tmp_path / "out.svg"
    core.write_graphs([CYANOACETIC], graphs)
    run_command("export", graphs, "--style", "plain", "-o", out)
    assert ">triple<" in out.read_text()
    style.write_text(json.dumps({"nodes": {"N": {"text": "<azote>"}}}), encoding="utf-8-sig")
    run_command("export", graphs, "--style", style, "-o", out)
    assert ">&lt;azote&gt;<" in out.read_text() and ">triple<" not in out.read_text()
    style.write_text('{"nodes": {"N": {"size": 3}}}')
    for given, cause in (style, "style.json"), ("fancy", "auto, molecules, plain"), ("no.json", "no.json"):
        result = run_command("export", graphs, "--style", given, "-o", out)
        assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr


def test_numbers_show_when_their_edge_is_pointed_at():
    grammar = core.grammar_from_text("number wire.amount normal(500, 0.001)\n<S>(a, b) -> wire(a, b)")
    derivation = core.Sampler(grammar, seed=0).draw()
    assert "amount = 500" in to_svg(draw_graph(derivation.hypergraph))
    assert "made by rule 1\namount = 500" in to_svg(figure(replace(derivation, seed=1)))


def test_a_directed_mixture_has_arrowheads():
    component = {
        "weight": 1,
        "nodes": [{"presence": 0.9}] * 2,
        "edges": [{"source": 0, "target": 1, "presence": 0.8}, {"source": 1, "target": 0, "presence": 0.5}],
        "external": {"node": 0.1, "edge": 0.1},
    }
    record = {"format": "graftwork-mixture", "version": 2, "directed": True, "components": [component]}
    scene = figure(mixture_from_text(json.dumps(record)))
    assert to_svg(scene).count("<polygon") == 2
    assert len({element.centre for element in scene.elements if element.kind == "edge"}) == 2


def test_an_extracted_graph_lies_over_its_image():
    graph = nx.path_graph(2)
    graph.graph["places"] = [[0.25, 0.5], [1, 0]]
    scene = draw_graph(graph, image="AAAA")
    (image,) = shapes(scene, Image)
    centres = [element.centre / image.width for element in scene.elements if element.kind == "node"]
    assert scene.elements[0].shapes == (image,) and centres == [0.25 + 0.5j, 1]
    graph.graph["places"] = "Paris"
    assert not shapes(draw_graph(graph, image="AAAA"), Image)


@pytest.mark.parametrize("in_data", ["caf\u00e9", "cafe\u0301"])
@pytest.mark.parametrize("in_style", ["caf\u00e9", "cafe\u0301"])
def test_a_style_finds_a_label_however_its_accent_is_encoded(in_style, in_data):
    with core.using_style({"edges": {in_style: {"text": "styled"}}}):
        assert ">styled<" in to_svg(draw_graph(nx.DiGraph([(0, 1, {"label": in_data})])))
