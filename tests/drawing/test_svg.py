import json
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import pytest

from core.drawing import Style, TreeNode, draw_graph, draw_rule, draw_tree, nonterminal_colours, to_svg
from core.drawing.palette import rule_colour
from core.grammar.notation import grammar_from_text

GRAMMAR = grammar_from_text("<S>(a, b) -> C(a) <T>(b, m, a) x(a, m)\n<T>(a, b, c) -> face(a, b, c)\n<E>() ->")


def groups(scene):
    return {group.get("data-id"): group for group in ElementTree.fromstring(to_svg(scene))}


def texts(group):
    return [text.text for text in group.findall("{*}text")]


@pytest.mark.parametrize("text", ["<b>x</b>", '"><script>', "$\\alpha_1$ & Zoë", "=1+1"])
def test_users_text_stays_text(text):
    graph = nx.DiGraph([(0, 1, {"label": text})])
    graph.nodes[0]["label"] = text
    style = Style(fill=text, tooltip=text, link=text, click=text)
    found = groups(draw_graph(graph, node_styles={0: style}))
    assert texts(found["e0"]) == texts(found["e1"]) == [text]
    node = found["n0"]
    assert node.find("{*}title").text == node.get("data-click") == node.find("{*}rect").get("fill") == text
    assert json.loads(node.get("data-link")) == [text]


def test_control_characters_do_not_spoil_the_file():
    assert texts(groups(draw_graph(nx.Graph([(0, 1, {"label": "a\0b"})])))["e0"]) == ["a\ufffdb"]


def test_only_directed_edges_have_arrowheads():
    assert "<polygon" in to_svg(draw_graph(nx.DiGraph([(0, 1)])))
    assert "<polygon" not in to_svg(draw_graph(nx.Graph([(0, 1)])))


def test_edges_are_styled_by_index_or_by_their_nodes():
    styles = {0: Style(stroke="red", size=2), ("c", "b"): Style(opacity=0.5)}
    found = groups(draw_graph(nx.path_graph("abc"), edge_styles=styles))
    assert (found["e0"][0].get("stroke"), float(found["e0"][0].get("stroke-width"))) == ("red", 3)
    assert float(found["e1"].get("opacity")) == 0.5


def test_a_standalone_file_has_plain_colours():
    scene = draw_rule(GRAMMAR, 0)
    assert "var(--gw-ink, #222222)" in to_svg(scene)
    assert "var(" not in to_svg(scene, standalone=True)


def test_a_rule_numbers_its_tentacles_and_external_nodes():
    scene = draw_rule(GRAMMAR, 0)
    found, elements = groups(scene), {element.id: element for element in scene.elements}
    assert [texts(found[key]) for key in ("n:a", "n:b", "n:m")] == [["1"], ["2"], []]
    assert texts(found["a1"]) == ["1", "2", "3", "T"]
    assert found["a1"].find("{*}rect").get("fill") == nonterminal_colours(GRAMMAR)["T"]
    for line, name in zip(elements["a1"].shapes, "bma", strict=False):
        assert min(abs(point - elements[f"n:{name}"].centre) for point in line.points) < 14
    assert elements["left:2"].centre.real < elements["arrow"].centre.real < elements["n:a"].centre.real


def test_an_empty_right_side_says_so():
    assert texts(groups(draw_rule(GRAMMAR, 2))["note"]) == ["nothing"]


def test_a_derivation_tree_keeps_order_and_shows_rule_numbers():
    nodes = [TreeNode(key, (key - 1) // 3 if key else None, "S", 1 if key < 7 else None) for key in range(22)]
    scene = draw_tree(GRAMMAR, nodes)
    at = [element.centre for element in scene.elements if element.kind == "box"]
    for first, second in combinations(at, 2):
        assert first.imag < second.imag or second.real - first.real > 30
    found = groups(scene)
    assert (texts(found["t0"]), texts(found["t21"])) == (["S", "2"], ["S"])
    assert found["t0"].findall("{*}rect")[1].get("fill") == rule_colour(1)
