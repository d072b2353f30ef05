"""The rules that every picture keeps: of rules, of samples, and of each stage of a derivation."""

import random
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from core.drawing import draw_graph, draw_rule, growth
from core.drawing.derivations import draw_form
from core.drawing.rules import draw_thumbnail
from core.drawing.scene import Bezier, Box, Element, Scene, Text
from core.formats.grammar_file import read_grammar
from core.grammar.derivation import Derivation
from core.grammar.notation import grammar_from_text
from core.grammar.sampling import Sampler
from core.graphs.hypergraph import Hypergraph
from core.samples import examples
from tests.drawing.geometry import Measured, graph_ends, rule_ends, stage_ends
from tests.grammar.parsing.plain import random_grammar

MANUAL = (Path(__file__).parents[2] / "docs" / "notation.md").read_text(encoding="utf-8")
GRAMMARS = {example.path.stem: read_grammar(example.path) for example in examples("grammar")}
GRAMMARS["ladders"] = grammar_from_text(re.search(r"```grammar ladders.grammar\n(.*?)```", MANUAL, re.S)[1])
UNCROSSED = {"series_parallel", "shortcuts", "trees", "ladders", "anbncn"}


def samples(grammar, count, seed=0, size_limit=60):
    """The largest of ten times as many draws, since most are tiny."""
    sampler = Sampler(grammar, seed=seed, size_limit=size_limit)
    return sorted((sampler.draw() for _ in range(10 * count)), key=lambda found: -len(found.steps))[:count]


def replayed(whole):
    positions = growth.plan(whole)
    return [(stage, draw_form(stage, growth.at_stage(whole, positions, stage))) for stage in whole.replay()]


def stepped(whole):
    """The stages as they look when each step is chosen without knowing the next."""
    positions = growth.plan(Derivation(whole.grammar))
    for stage in list(whole.replay())[1:]:
        positions = growth.extend(stage, positions)
        yield stage, draw_form(stage, positions)


def require_clear(scene, ends, *, uncrossed=False):
    measured = Measured(scene, ends)
    assert measured.faults() == {}, scene.description
    assert not uncrossed or measured.crossings() == 0, scene.description
    assert all(text.size >= 11 for _, text in measured.texts)


def node_centres(scene):
    return np.array([element.centre for element in scene.elements if element.kind == "node"])


@pytest.mark.parametrize("name", GRAMMARS)
def test_rules(name):
    grammar = GRAMMARS[name]
    for index, rule in enumerate(grammar.rules):
        require_clear(draw_rule(grammar, index), rule_ends(rule), uncrossed=name in UNCROSSED)
        require_clear(draw_thumbnail(grammar, index), rule_ends(rule, thumbnail=True))


@pytest.mark.parametrize("name", GRAMMARS)
def test_samples(name):
    for derivation in samples(GRAMMARS[name], 8):
        graph = derivation.hypergraph
        require_clear(draw_graph(graph), graph_ends(graph), uncrossed=name in UNCROSSED)


@pytest.mark.parametrize("name", GRAMMARS)
@pytest.mark.parametrize("frames", [replayed, stepped])
def test_every_stage_of_a_derivation(name, frames):
    (whole,) = samples(GRAMMARS[name], 1, size_limit=40)
    for stage, scene in frames(whole):
        require_clear(scene, stage_ends(stage), uncrossed=name in UNCROSSED)


@pytest.mark.parametrize(("nodes", "count"), [(4, 6), (12, 2)])
def test_replays_of_samples_of_an_exact_size(nodes, count):
    sampler = Sampler(GRAMMARS["series_parallel"], nodes=nodes, seed=0)
    for _ in range(count):
        for stage, scene in replayed(sampler.draw()):
            require_clear(scene, stage_ends(stage), uncrossed=True)


@pytest.mark.parametrize("seed", range(12))
def test_random_grammars(seed):
    grammar = random_grammar(seed, cyclic=True)
    for index, rule in enumerate(grammar.rules):
        require_clear(draw_rule(grammar, index), rule_ends(rule))
    for stage, scene in replayed(samples(grammar, 1, size_limit=20)[0]):
        require_clear(scene, stage_ends(stage))


@pytest.mark.parametrize("name", GRAMMARS)
def test_a_replay_ends_on_the_picture_of_its_sample(name):
    def outline(scene):
        """A file may list the edges in another order."""
        lines = Counter(e.centre for e in scene.elements if e.kind in ("edge", "hyperedge"))
        return list(node_centres(scene)), lines

    for sample in samples(GRAMMARS[name], 3):
        whole = Derivation.from_rules(sample.grammar, sample.rules)
        last = draw_form(whole, growth.at_stage(whole, growth.plan(whole), whole))
        assert outline(last) == outline(draw_graph(sample.to_networkx()))


def shuffled(graph, seed):
    rng, mixed = random.Random(seed), type(graph)()
    mixed.add_nodes_from(rng.sample(list(graph), len(graph)))
    mixed.add_edges_from(rng.sample(list(graph.edges), len(graph.edges)))
    return mixed


@pytest.mark.parametrize("size", [8, 30, 90, 300])
@pytest.mark.parametrize("kind", ["undirected", "rooted", "pointing anywhere"])
def test_trees_have_no_crossings(size, kind):
    tree = nx.random_labeled_tree(size, seed=size)
    tree = {"undirected": tree, "rooted": nx.bfs_tree(tree, 0), "pointing anywhere": nx.DiGraph(tree.edges)}
    graph = Hypergraph.from_networkx(shuffled(tree[kind], size))
    require_clear(draw_graph(graph), graph_ends(graph), uncrossed=True)


@pytest.mark.parametrize("size", [4, 5, 8, 13, 40, 120])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_ring_is_not_twisted(size, kind):
    ring = shuffled(nx.cycle_graph(size, kind), size)
    at = dict(zip(ring, node_centres(draw_graph(ring)), strict=True))
    corners = np.array([at[node] for node in range(size)])
    corners -= corners.mean()
    turns = np.angle(np.roll(corners, -1) / corners)
    assert np.abs(turns) == pytest.approx(2 * np.pi / size, rel=0.3)
    assert abs(turns.sum()) == pytest.approx(2 * np.pi)


@pytest.mark.parametrize("rungs", [2, 3, 6, 15, 40])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_ladder_is_no_sliver(rungs, kind):
    ladder = shuffled(kind(list(nx.ladder_graph(rungs).edges)), rungs)
    scene = draw_graph(ladder)
    require_clear(scene, graph_ends(Hypergraph.from_networkx(ladder)), uncrossed=True)
    at = dict(zip(ladder, node_centres(scene), strict=True))
    for a, b in pairwise(range(rungs)):
        cell = np.array([at[a], at[b], at[b + rungs], at[a + rungs]])
        area, rim = (
            abs((cell.conj() * np.roll(cell, 1)).imag.sum()) / 2,
            np.abs(cell - np.roll(cell, 1)).sum(),
        )
        assert area > 0.4 * (rim / 4) ** 2


def test_the_measure_sees_each_fault():
    def line(key, *stops, caption=None):
        points = (stops[0], *(point for a, b in pairwise(stops) for point in (a, b, b)))
        texts = [] if caption is None else [Text(caption, "label", 11, halo=True)]
        return Element(key, "edge", 0j, (Bezier(points), *texts))

    places = {"a": 0j, "b": 200 + 0j, "c": 100 - 80j, "d": 100 + 80j}
    nodes = [Element(key, "node", at, (Box(at, 16, 16, 8, ""),)) for key, at in places.items()]

    def measured(*lines):
        return Measured(Scene((*nodes, *lines)), {"ab": "ab", "cd": "cd"})

    assert measured(line("ab", 8, 192, caption=50)).faults() == {}
    assert measured(line("ab", 8, 150)).faults() == {"loose end": 1}
    assert measured(line("ab", 8, 150, 50, 192)).faults() == {"doubles back": 1}
    assert measured(line("ab", 8, 100 + 80j, 192)).faults() == {"through a node": 1}
    assert measured(line("ab", 8, 192, caption=10)).faults() == {"label on a node": 1}
    crossed = measured(line("ab", 8, 192, caption=100), line("cd", 100 - 72j, 100 + 72j, caption=100 + 4j))
    assert (crossed.faults(), crossed.crossings()) == ({"labels overlap": 1, "label on an edge": 2}, 1)
