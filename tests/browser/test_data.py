import base64
import io
import json

import networkx as nx
from playwright.sync_api import expect

from tests.browser.harness import choose, chosen, upload, wait_until_loaded
from tests.formats.test_collections import zipped
from tests.shapes.test_extraction import star

DROP = """(zone, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) {
    dataTransfer.items.add(new File([Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0))], name));
  }
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def cards(page):
    return page.get_by_role("listbox", name="Graphs").get_by_role("option")


def pick(page, menu, entry):
    button(page, menu).click()
    page.get_by_role("menuitem", name=entry).click()


def drop(page, files):
    encoded = [[name, base64.b64encode(content).decode()] for name, content in files.items()]
    page.get_by_role("button", name="Drop files").evaluate(DROP, encoded)


def test_own_files_are_relabelled_filtered_split_saved_and_kept(visit, tmp_path):
    for size in range(2, 12):
        graph = nx.path_graph(size)
        graph.graph["family"] = "odd" if size % 2 else "<b>x</b>"
        nx.set_node_attributes(graph, "=1+1", "element")
        nx.write_graphml(graph, tmp_path / f"Zoë {size}.GRAPHML")
    (tmp_path / "cut short.graphml").write_text("<graphml>\n<graph>")

    page = visit("data")
    expect(page.get_by_text("An example:")).to_be_visible()
    upload(page, "Drop files", *sorted(tmp_path.iterdir()))
    expect(page.get_by_text("10 undirected graphs")).to_be_visible()
    button(page, "Not read (1)").click()
    expect(page.get_by_text("cut short.graphml, line 2")).to_be_visible()
    expect(page.get_by_text("To use the attribute 'element'")).to_be_visible()

    choose(page, "Node label", "element")
    expect(cards(page).first).to_contain_text("=1+1")
    choose(page, "Graph class", "family")
    expect(cards(page).first).to_contain_text("<b>x</b>")
    cards(page).first.click()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("class: odd")).to_be_visible()

    for label, value, outcome in (("Most nodes", "9", "Graphs (8)"), ("Hold out (%)", "25", "Held out (2)")):
        page.get_by_role("textbox", name=label).fill(value)
        page.keyboard.press("Enter")
        expect(button(page, outcome)).to_be_visible()
    with page.expect_download() as download:
        pick(page, "Download", "JSON lines")
    saved = [nx.node_link_graph(json.loads(line)) for line in download.value.path().read_text().splitlines()]
    assert sorted(graph.graph["class"] for graph in saved) == ["<b>x</b>"] * 3 + ["odd"] * 3

    page.reload()
    wait_until_loaded(page)
    expect(chosen(page, "Graph class")).to_have_text("family")
    expect(page.get_by_role("textbox", name="Most nodes")).to_have_value("9")
    button(page, "Reset").click()
    expect(button(page, "Graphs (10)")).to_be_visible()


def test_a_dropped_edge_list_is_fitted_after_the_mismatch_is_cured(visit):
    page = visit("data")
    drop(page, {"report.xlsx": b"PK"})
    expect(page.get_by_text("save the sheet as CSV")).to_be_visible()
    drop(page, {"roads.CSV": b"Graph;From;To;Directed\nshort;a;b;no\nlong;a;b;no\nlong;b;c;no\n"})
    expect(page.get_by_text("2 undirected graphs")).to_be_visible()
    pick(page, "Send to", "Learn:")
    button(page, "Make the grammar undirected").click()
    expect(page.get_by_role("row").filter(has_text="long")).to_be_visible()


def test_a_zip_of_silhouettes_becomes_graphs_over_their_pictures(visit, tmp_path):
    files = {"shapes/three/empty.png": b""}
    for name, arms in (("three", 3), ("five", 5)):
        star(arms).save(content := io.BytesIO(), "PNG")
        files[f"shapes/{name}/star.png"] = content.getvalue()

    page = visit("data")
    drop(page, {"shapes.zip": zipped(files)})
    expect(page.get_by_text("3 images: shapes.zip")).to_be_visible()
    button(page, "Extract").press("Enter")
    expect(page.get_by_text("2 undirected graphs in 2 classes")).to_be_visible()
    expect(cards(page).locator("svg image")).to_have_count(2)
    expect(page.get_by_text("6 nodes, 5 edges class: five")).to_be_visible()
    button(page, "Not read (1)").click()
    expect(page.get_by_text("three/empty.png", exact=True)).to_be_visible()

    (tmp_path / "kinds.csv").write_text("File;Class\nstar.png;pointed\n")
    upload(page, "Class table", tmp_path / "kinds.csv")
    expect(chosen(page, "Classes from")).to_have_text("kinds.csv")
    button(page, "Extract").click()
    expect(page.get_by_text("2 undirected graphs in 1 class")).to_be_visible()


def test_any_column_of_an_edge_list_takes_a_role(visit):
    page = visit("data")
    rows = "n1,Ann,Bob,river,0.5\nn1,Bob,Cy,river,2\nn2,Ann,Cy,road,1\n"
    drop(page, {"ways.csv": f"Network,From,To,Category,km\n{rows}".encode()})
    expect(page.get_by_text("1 directed graph", exact=False).first).to_be_visible()
    expect(page.locator("svg text").filter(has_text="Ann")).to_have_count(1)

    choose(page, "Graph class", "category")
    expect(page.get_by_text("'category' cannot be the class")).to_be_visible()
    choose(page, "A graph for each", "network")
    expect(page.get_by_text("2 directed graphs in 2 classes")).to_be_visible()
    expect(page.get_by_text("cannot be the class")).to_be_hidden()
    choose(page, "Node label", "(node names)")
    expect(cards(page).first).to_contain_text("Bob")

    with page.expect_download() as download:
        pick(page, "Download", "JSON lines")
    first, second = map(json.loads, download.value.path().read_text().splitlines())
    assert (first["graph"]["class"], second["graph"]["class"]) == ("river", "road")
    assert second["nodes"] == [{"id": "Ann", "label": "Ann"}, {"id": "Cy", "label": "Cy"}]
    assert second["edges"] == [{"source": "Ann", "target": "Cy", "km": 1}]


def test_molecules_keep_their_parts_and_are_saved_as_smiles(visit):
    page = visit("data")
    parts = {"train": "CCO a\nCC[O-] b\nc1cc[nH]c1 c\nCN d\n", "valid": "CF e\n", "test": "CCl f\nCBr g\n"}
    drop(page, {"set.zip": zipped({f"{name}.smi": text.encode() for name, text in parts.items()})})
    expect(page.get_by_text("6 undirected graphs")).to_be_visible()
    with page.expect_download() as download:
        pick(page, "Download", "SMILES")
    assert download.value.path().read_text() == parts["train"].replace(" ", "\t")

    page.get_by_role("textbox", name="Hold out (%)").fill("25")
    page.keyboard.press("Enter")
    for title in ("Graphs (3)", "Held out (1)", "Validation (1)"):
        expect(button(page, title)).to_be_visible()
    button(page, "Test (2)").click()
    expect(cards(page).first).to_contain_text("Cl")

    choose(page, "Edge label", "(none)")
    expect(cards(page)).to_have_count(3)
    pick(page, "Download", "SMILES")
    expect(page.get_by_text("none of these graphs is one")).to_be_visible()
