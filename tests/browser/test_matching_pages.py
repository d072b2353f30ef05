"""Debug and Correspondences, on estimates, directed multigraphs and graphs that came from images."""

import io

import networkx as nx
import numpy as np
from playwright.sync_api import expect

import core
from core.formats.writers import write_graphs
from core.mixture.examples import mixture_like, planted_mixture
from core.mixture.model import Mixture, MixtureModel
from core.numbers import format_number
from tests.browser.harness import choose, go_to, upload
from tests.browser.test_data import drop
from tests.browser.test_mixture_pages import button, see
from tests.formats.test_collections import zipped
from tests.mixture.brute import mixture_of
from tests.mixture.test_directed import record_of
from tests.shapes.test_extraction import star


def open_with(visit, key, folder, graphs, **mixtures):
    """A page with these graphs, and one class for each mixture."""
    parts = (Mixture(m.schema, m.components, name, 1 / len(mixtures)) for name, m in mixtures.items())
    core.write_mixture(MixtureModel(tuple(parts)), folder / "mine.json")
    write_graphs(graphs, folder / "graphs.jsonl")
    page = visit(key)
    upload(page, "Upload", folder / "graphs.jsonl")
    see(page, "is for other data")
    upload(page, "Open model", folder / "mine.json")
    expect(page.get_by_text("is for other data").first).to_be_hidden()
    return page


def test_an_estimate_shows_its_error_and_its_bound(visit, tmp_path):
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(4, 5))
    mixture, copy = mixture_like(grid), nx.empty_graph(20)
    copy.add_edges_from(np.random.default_rng(0).permutation(20)[list(grid.edges)].tolist())
    page = open_with(visit, "correspondences", tmp_path, [copy], grid=mixture)
    score = core.correspond(mixture, 0, copy, runs=16).score
    see(page, f"log P = {format_number(score.log_probability, 3)} ± {format_number(score.standard_error, 3)}")
    see(page, f"certainly at least {format_number(score.at_least, 3)}")
    button(page, "plain sampling").click()
    see(page, "Drawn with no look-ahead")

    go_to(page, "Debug")
    page.get_by_role("row", name="certainly at least").get_by_text(format_number(score.at_least)).wait_for()


def test_a_tie_between_classes_is_listed_as_uncertain(visit, tmp_path):
    mixture = planted_mixture([9], attributes=False)
    graphs = core.sample(MixtureModel((mixture,)), 2, seed=0)
    for graph in graphs:
        graph.graph["class"] = "a"
    page = open_with(visit, "debug", tmp_path, graphs, a=mixture, b=mixture)
    see(page, "2 uncertain")
    choose(page, "Show", "uncertain")
    see(page, "2 graphs, worst fit first")
    see(page, "(uncertain)")
    see(page, "That lead is in doubt")


def test_directed_edges_and_loops_have_their_own_terms(visit, tmp_path):
    mixture = mixture_of(record_of(True, True, m=3))
    graph = nx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", "c"), ("c", "c")])
    page = open_with(visit, "correspondences", tmp_path, [graph], flows=mixture)
    see(page, f"log P = {format_number(core.correspond(mixture, 0, graph).score.log_probability, 3)}")
    terms = page.get_by_role("row")
    expect(terms.filter(has_text="edge a⇄c")).to_contain_text("missing")
    button(page, "Step").click()
    see(page, "drawn with chance")
    shown = go_to(page, "Debug")
    expect(shown.locator('svg [data-link*="pair:0,1"]:visible')).to_have_count(2)
    expect(shown.locator('svg [data-link*="pair:2,2"]:visible')).to_have_count(1)


def test_extracted_graphs_lie_over_their_images(visit):
    files = {}
    for name, arms in ("three", 3), ("five", 5):
        star(arms).save(content := io.BytesIO(), "PNG")
        files[f"shapes/{name}/star.png"] = content.getvalue()
    page = visit("data")
    drop(page, {"shapes.zip": zipped(files)})
    button(page, "Extract").click()
    see(page, "2 undirected graphs in 2 classes")
    go_to(page, "Debug")
    button(page, "Learn from these graphs").click()
    see(page, ", converged")
    shown = go_to(page, "Debug")
    expect(shown.locator("svg image:visible")).to_have_count(4)  # Two cards, and one graph under two classes.
    button(page, "Correspondences").first.click()
    expect(page.locator(".gw-page-correspondences svg image:visible")).to_have_count(1)
