import io
import sys

import networkx as nx
import numpy as np
import pytest
import trimesh
from PIL import Image, ImageDraw

from core import read_graphs
from core.errors import InputError
from core.shapes.corners import delaunay_edges
from core.shapes.extraction import extract_folder, extract_graph, extract_graphs, picture_of


def star(arms, *, side=160, turn=0.0, mode="L", ink=0, paper=255):
    image = Image.new(mode, (side * 3 // 2, side), paper)
    angles = turn + np.arange(2 * arms) * np.pi / arms
    points = side * (0.6 + 0.5j + np.tile([0.45, 0.13], arms) * np.exp(1j * angles))
    ImageDraw.Draw(image).polygon([(z.real, z.imag) for z in points], fill=ink)
    return image


def jack(directions):
    """A ball with a rod in each direction."""
    rods = [trimesh.creation.cylinder(0.12, segment=[[0, 0, 0], end], sections=12) for end in directions]
    return trimesh.util.concatenate([trimesh.creation.icosphere(2, 0.35), *rods])


TRIPOD = [[2, 0, 0], [-1, 1.2, 0], [-0.5, -0.9, 0.4]]


def saved(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path


def values(graph, name):
    return sorted(value for _, value in graph.nodes(data=name))


def shades_under_nodes(path, kind):
    picture = Image.open(io.BytesIO(picture_of(path, kind, side=300))).convert("L")
    assert picture.size == (300, 300)
    pixels, places = np.asarray(picture), np.array(extract_graph(path, kind).graph["places"]) * 300
    return [pixels[y - 2 : y + 3, x - 2 : x + 3].min() for x, y in places.astype(int)]


@pytest.mark.parametrize("arms", [3, 4, 5])
def test_a_star_has_a_branch_for_each_arm_and_they_share_the_boundary(tmp_path, arms):
    graph = extract_graph(saved(star(arms), tmp_path / "a.png"), "shock")
    assert nx.is_isomorphic(graph, nx.star_graph(arms))
    assert sum(values(graph, "weight")) == pytest.approx(1, abs=1e-3)
    assert values(graph, "weight")[1:] == pytest.approx([1 / arms] * arms, abs=0.05)
    assert set(graph.nodes[0]) == {"weight", "radius", "distance"}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("white on black.PNG", {"ink": 255, "paper": 0}),
        ("faint.bmp", {"ink": 1, "paper": 0}),
        ("grey.JPG", {"ink": 90, "paper": 200}),
        ("same brightness.png", {"mode": "RGB", "ink": (255, 0, 0), "paper": (0, 130, 0)}),
        ("transparent.png", {"mode": "RGBA", "ink": (0, 0, 0, 255), "paper": (0, 0, 0, 0)}),
        ("white on nothing.png", {"mode": "LA", "ink": (255, 255), "paper": (255, 0)}),
        ("deep.tif", {"mode": "I;16", "ink": 1000, "paper": 60000}),
        ("one bit.gif", {"mode": "1"}),
        ("large and turned.png", {"side": 900, "turn": 0.4}),
    ],
)
def test_a_silhouette_gives_the_same_graph_however_it_is_saved(tmp_path, name, options):
    plain = extract_graph(saved(star(5), tmp_path / "plain.png"), "shock")
    other = extract_graph(saved(star(5, **options), tmp_path / name), "shock")
    assert nx.is_isomorphic(plain, other)
    for attribute in ("weight", "radius", "distance"):
        assert values(other, attribute) == pytest.approx(values(plain, attribute), abs=0.07)


def test_nodes_lie_on_the_shape_in_its_picture(tmp_path):
    assert max(shades_under_nodes(saved(star(5), tmp_path / "a.png"), "shock")) < 128
    jack(TRIPOD).export(tmp_path / "a.off")
    assert max(shades_under_nodes(tmp_path / "a.off", "skeleton")) < 255


def test_a_disc_is_a_single_node(tmp_path):
    image = Image.new("L", (80, 80))
    ImageDraw.Draw(image).ellipse((10, 10, 70, 70), fill=255)
    graph = extract_graph(saved(image, tmp_path / "a.png"), "shock")
    assert values(graph, "weight") == [1]
    assert values(graph, "radius") == pytest.approx([np.pi**-0.5], abs=0.02)


@pytest.mark.parametrize("ending", ["OFF", "obj", "ply", "STL"])
def test_a_mesh_gives_the_same_skeleton_in_any_format_pose_and_unit(tmp_path, ending):
    jack(TRIPOD).export(tmp_path / "plain.off")
    moved = jack(TRIPOD).apply_transform(trimesh.transformations.euler_matrix(0.3, 1.1, 2.0))
    moved.apply_scale(250).apply_translation([900, 0, -40]).export(tmp_path / f"a.{ending}", ending.lower())
    plain, other = (extract_graph(tmp_path / name, "skeleton") for name in ("plain.off", f"a.{ending}"))
    assert nx.is_isomorphic(plain, nx.star_graph(3))
    assert nx.is_isomorphic(other, plain)
    assert values(other, "distance") == pytest.approx(values(plain, "distance"), abs=0.1)


def test_a_rectangle_has_its_four_corners(tmp_path):
    image = Image.new("L", (200, 200), 30)
    ImageDraw.Draw(image).rectangle((40, 60, 159, 139), fill=220)
    path = saved(image, tmp_path / "a.png")
    graph = extract_graph(path, "corners")
    expected = [[0.2, 0.3], [0.2, 0.7], [0.8, 0.3], [0.8, 0.7]]
    assert np.array(sorted(graph.graph["places"])) == pytest.approx(np.array(expected), abs=0.025)
    lengths = sorted(length for *_, length in graph.edges(data="length"))
    assert lengths == pytest.approx([0.4, 0.4, 0.6, 0.6, np.hypot(0.4, 0.6)], abs=0.06)
    assert len(extract_graph(path, "corners", corners=2)) == 2


def test_corners_on_one_line_are_joined_in_order():
    assert delaunay_edges(np.array([[0, 0], [4, 4], [2, 2]])) == [(0, 2), (2, 1)]
    assert delaunay_edges(np.array([[3, 3]])) == []


@pytest.mark.parametrize(
    ("kind", "name", "content", "cause"),
    [
        ("shock", "a.png", b"hello", "not a PNG"),
        ("corners", "a.pgm", b"P5 20 20 255\n" + bytes(400), "one brightness"),
        ("shock", "a.pgm", b"P5 20 20 255\n" + bytes(400), "one colour"),
        ("shock", "a.pgm", b"P5 20 20 255\n" + bytes(10), "damaged"),
        ("shock", "a.pgm", b"P5 9000 9000 255\n", "limit of 64 million"),
        ("skeleton", "a.off", b"hello", "not a readable OFF"),
        ("skeleton", "a.obj", b"v 0 0 0\nv 1 0 0\n", "no faces"),
        ("skeleton", "a.obj", b"v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "no area"),
        ("skeleton", "a.obj", b"v 0 0 0\nv 1 0 0\nv nan 1 0\nf 1 2 3\n", "finite"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, kind, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause) as caught:
        extract_graph(tmp_path / name, kind)
    assert caught.value.source.endswith(name)


def test_a_folder_keeps_its_good_files_and_lists_the_rest(tmp_path):
    for name, arms in [("three/10.png", 3), ("three/2.PNG", 3), ("Zoë/train/a.png", 4), ("loose.png", 5)]:
        saved(star(arms), tmp_path / name)
    for name in ("three/broken.png", "three/._2.PNG", "notes.txt"):
        (tmp_path / name).write_text("hello")
    found = extract_folder(tmp_path, "shock")
    assert [(graph.name, graph.graph.get("class")) for graph in found.graphs] == [
        ("Zoë/train/a.png", "Zoë"),
        ("loose.png", None),
        ("three/2.PNG", "three"),
        ("three/10.png", "three"),
    ]
    assert [problem.source for problem in found.problems] == [str(tmp_path / "three/broken.png")]
    assert "notes.txt" in found.notices[0]
    assert "loose.png" in found.notices[1]
    with pytest.raises(InputError, match="none of the files"):
        extract_folder(tmp_path, "shock", classes="^obj")
    with pytest.raises(InputError, match=r"no files that end in \.off"):
        extract_folder(tmp_path, "skeleton")


def test_a_missing_library_is_named_with_its_install_command(tmp_path, monkeypatch):
    jack(TRIPOD).export(tmp_path / "a.off")
    monkeypatch.delitem(sys.modules, "core.shapes.meshes", raising=False)
    monkeypatch.setitem(sys.modules, "trimesh", None)
    with pytest.raises(InputError, match=r"pip install ..\[shapes\]"):
        extract_folder(tmp_path, "skeleton")


def test_the_command_writes_the_good_files_and_names_the_bad(run_command, command_json, tmp_path):
    for arms in (3, 4):
        saved(star(arms), tmp_path / f"star{arms}_a.png")
    (tmp_path / "star5_a.png").write_text("hello")
    output = tmp_path / "out.jsonl"
    result = command_json("extract", "shock", tmp_path, "--classes", r"star(\d)", "--jobs", 2, "-o", output)
    assert (result["written"], result["classes"]) == (2, {"3": 1, "4": 1})
    assert "not a PNG" in result["problems"][0]["cause"]
    assert [len(graph) for graph in read_graphs(output)] == [4, 5]
    assert run_command("extract", "shock", tmp_path / "star5_a.png", "-o", output).exit_code == 2
    assert len(read_graphs(output)) == 2


def test_a_flat_wing_has_one_tip_and_no_spurs_along_its_edge(tmp_path):
    wing = trimesh.creation.icosphere(3).apply_scale([2, 0.6, 0.06])
    trimesh.util.concatenate([wing, trimesh.creation.icosphere(2, 0.3)]).export(tmp_path / "a.off")
    (graph,) = extract_graphs(tmp_path, "skeleton")
    assert nx.is_isomorphic(graph, nx.star_graph(2))


def test_a_limb_is_as_long_bent_as_straight(tmp_path):
    for name, hand in (("bent", (230, 40)), ("straight", (350, 160))):
        image = Image.new("L", (400, 260), 255)
        ImageDraw.Draw(image).ellipse((20, 110, 120, 210), fill=0)
        ImageDraw.Draw(image).line([(70, 160), (230, 160), hand], fill=0, width=20, joint="curve")
        saved(image, tmp_path / f"{name}.png")
    bent, straight = (graph.size("length") for graph in extract_graphs(tmp_path, "shock"))
    assert bent == pytest.approx(straight, rel=0.05)
