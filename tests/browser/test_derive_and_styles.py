import json

from playwright.sync_api import expect

from tests.browser.harness import choose, downloaded, go_to, upload, wait_until_loaded

PLACES = "nodes => nodes.map(node => node.dataset.at)"
IDS = "groups => groups.map(group => group.dataset.id)"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def replay(page, nodes):
    """Returns the sample's card, and the graph of its finished replay."""
    page.get_by_text("Exact size").click()
    for label, value in ("How many", 1), ("Nodes", nodes):
        page.get_by_label(label, exact=True).fill(str(value))
        page.get_by_label(label, exact=True).press("Enter")
    card = page.get_by_role("listbox", name="Samples", exact=True).get_by_role("option")
    expect(card).to_have_count(1)
    expect(card).to_contain_text(f"{nodes} nodes")
    expect(card.locator("svg")).to_be_visible()
    places = card.locator(".gw-node").evaluate_all(PLACES)
    card.click()
    press(page, "Pause")
    press(page, "Finish")
    graph = page.locator(".gw-page-derive .gw-picture .gw-stage").first
    expect(graph.locator(".gw-box")).to_have_count(0)
    expect(graph.locator(".gw-node")).to_have_count(nodes)
    return places, graph


def test_a_replay_ends_on_the_picture_of_the_sample_that_was_clicked(visit):
    places, graph = replay(visit("samples"), 12)
    assert graph.locator(".gw-node").evaluate_all(PLACES) == places


def test_a_step_in_a_large_derivation_changes_only_what_it_must(visit):
    page = visit("samples")
    _, graph = replay(page, 150)
    finished = graph.locator("[data-id]").evaluate_all(IDS)
    first = graph.locator(".gw-node").first.element_handle()
    press(page, "Back")
    expect(graph.locator(".gw-box")).to_have_count(1)
    expect(graph.locator(".gw-edge, .gw-node")).to_have_count(len(finished) - 1)
    press(page, "Step")
    expect(graph.locator(".gw-box")).to_have_count(0)
    assert graph.locator("[data-id]").evaluate_all(IDS) == finished
    assert first.evaluate("node => node.isConnected")

    page.locator(".gw-page-derive .gw-picture").nth(1).locator(".gw-box").first.hover()
    expect(graph.locator(".gw-edge.gw-lit").nth(9)).to_be_attached()


def test_a_style_reaches_every_picture_and_outlasts_a_reload(visit, tmp_path):
    page = visit("derive")
    rules = page.get_by_role("listbox", name="Rules to apply")
    rules.get_by_role("option").nth(1).click()
    expect(page.get_by_text("step 1 of 1")).to_be_visible()
    press(page, "Style")
    page.get_by_label("Written as").press_sequentially("<i>")
    choose(page, "Colour", "green")
    expect(page.locator('text[fill="#1fa03c"]')).to_have_text("<i>")
    saved = downloaded(page, "Save the style")
    assert json.loads(saved)["edges"] == {"edge": {"text": "<i>", "colour": "green"}}
    press(page, "Apply to all pictures")
    green = 'path[stroke="#1fa03c"]'
    expect(rules.locator(green)).to_have_count(1)
    expect(page.get_by_text("step 1 of 1")).to_be_visible()
    expect(go_to(page, "Samples").locator(green).first).to_be_attached()

    page.reload()
    wait_until_loaded(page)
    expect(go_to(page, "Derive").locator(green)).to_have_count(1)
    press(page, "Style")
    (tmp_path / "plain.json").write_text('"plain"')
    upload(page, "Open a style", tmp_path / "plain.json")
    expect(page.get_by_text("not applied yet")).to_be_visible()
    press(page, "Apply to all pictures")
    expect(page.locator(green)).to_have_count(0)
    expect(rules.get_by_role("option")).to_have_count(3)
