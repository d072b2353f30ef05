import csv
import re

from playwright.sync_api import expect

from core.formats.mixture_file import mixture_from_text
from core.formats.writers import write_graphs
from core.mixture.classification import classify_graphs
from tests.browser.harness import choose, chosen, downloaded, upload
from tests.mixture.datasets import flows, rings

LEARNING_MS = 600_000


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def learn(page, path, graphs):
    write_graphs(graphs, path)
    upload(page, "Upload", path)
    expect(chosen(page, "Data")).to_have_text(path.name)
    button(page, "Run").click()
    expect(page.get_by_text(", converged")).to_be_visible(timeout=LEARNING_MS)


def test_an_ensemble_is_shown_six_at_a_time_beside_its_pruning(visit, tmp_path):
    page = visit("mixture")
    learn(page, tmp_path / "rings.jsonl", rings())
    expect(page.get_by_text(re.compile(r"Took the \w+ ensemble"))).to_be_visible()
    titles = page.get_by_text("· weight")
    expect(page.get_by_text("1 to 6 of")).to_be_visible()
    expect(titles).to_have_count(6)
    button(page, "Next").first.click()
    expect(page.get_by_text("7 to 12 of")).to_be_visible()
    seventh = mixture_from_text(downloaded(page, "Download")).mixtures[0].components[6]
    titles.first.click()
    expect(chosen(page, "Component")).to_have_text(str(seventh.id + 1))

    button(page, "Show the pruned model").click()
    expect(page.get_by_text("along: 1 component")).to_be_visible()
    expect(titles).to_have_count(1)
    button(page, "Show the ensemble").click()
    expect(titles).to_have_count(6)


def test_directed_graphs_without_classes_are_clustered(visit, tmp_path):
    graphs = flows(["in", "parallel"], 16)
    for graph in graphs:
        del graph.graph["class"]
    page = visit("mixture")
    learn(page, tmp_path / "flows.jsonl", graphs)
    expect(page.get_by_role("button", name=re.compile(r"edge \d+→\d+")).first).to_be_attached()
    page.get_by_text("Clusters", exact=True).click()
    expect(chosen(page, "Cluster")).to_have_text("all: 2 clusters")
    model = mixture_from_text(downloaded(page, "Download"))
    ids = [model.mixture().components[c].id + 1 for c in classify_graphs(model, graphs).components]
    assert [int(row["component"]) for row in csv.DictReader(downloaded(page, "CSV").splitlines())] == ids

    choose(page, "Cluster", f"component {ids[0]}: 16 graphs")
    cards = page.get_by_role("listbox", name="Clustered graphs").get_by_role("option")
    expect(cards.filter(has_text="in ")).to_have_count(16)
    cards.first.click()
    expect(page.get_by_text("log P =")).to_be_visible()
