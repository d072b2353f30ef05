"""What holds on all the pages alike."""

import json

import networkx as nx
from playwright.sync_api import expect

import core
from tests.browser.harness import Server, go_to, open_tab
from tests.drawing.test_export import ODD_LABELS

FONT_SIZE = "element => parseFloat(getComputedStyle(element).fontSize)"


def idle(page):
    expect(page.locator("[data-job]")).to_have_count(0)


def test_labels_and_names_stay_text(context, tmp_path):
    """Markup in a label, a name or a class would make a <b> element."""
    markup = ODD_LABELS[0]
    rules = [core.Rule(markup, ("a", "b"), (core.Atom(label, ("a", "b")),)) for label in ODD_LABELS]
    halves = core.Atom(markup, ("a", "m"), True), core.Atom(markup, ("m", "b"), True)
    rules.append(core.Rule(markup, ("a", "b"), halves))
    core.write_grammar(core.Grammar(tuple(rules), directed=False), tmp_path / "<b>x.grammar")
    graphs = [nx.path_graph(2 + number % 3) for number in range(12)]
    for number, graph in enumerate(graphs):
        graph.graph = {"name": f"{markup} {number}", "class": ODD_LABELS[number % 2]}
        nx.set_edge_attributes(graph, ODD_LABELS[number % 4], "label")
    lines = (json.dumps(nx.node_link_data(graph, edges="edges")) + "\n" for graph in graphs)
    (tmp_path / "<b>x.jsonl").write_text("".join(lines))

    with Server(tmp_path / "<b>x.grammar", tmp_path / "<b>x.jsonl") as server:
        page = open_tab(context, server.url)
        for title, action, sight in [
            ("Grammar", None, "A derivation always ends"),
            ("Derive", "Finish", "Finished graph"),
            ("Samples", None, "distinct graphs"),
            ("Parse", None, "P(graph) ="),
            ("Learn", "Run", ", converged"),
            ("Mixture", "Step", "Real graphs"),
            ("Debug", None, "% right"),
            ("Correspondences", None, "log P ="),
            ("Data", None, f"{markup} 11"),
        ]:
            shown = go_to(page, title)
            if action:
                page.get_by_role("button", name=action, exact=True).click()
            shown.get_by_text(sight).first.wait_for(state="attached")
            idle(page)
            expect(page.locator("b", has_text="x").filter(has_not_text=" ")).to_have_count(0)
            expect(page.locator(".toast-error")).to_have_count(0)
        assert "Traceback" not in server.log


def test_numbers_can_be_typed_one_after_another_and_are_kept_in_bounds(visit):
    page = visit("samples")
    field = page.get_by_label("How many")
    for typed, taken, title in ("7", "7", "7 samples of"), ("-3", "1", "1 sample of"):
        field.fill(typed)
        field.press("Enter")
        page.get_by_text(title).wait_for()
        expect(field).to_have_value(taken)


def test_a_lecture_is_given_by_keyboard_in_large_type(visit):
    page = visit("grammar")
    page.get_by_role("tab", name="Grammar").focus()
    for _ in "Learn", "Induce", "Mixture", "Check", "Derive":
        page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    heading = page.get_by_text("Derivation tree")
    usual = heading.evaluate(FONT_SIZE)
    for _ in "Style", "Export", "Workspace":
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Workspace")).to_be_focused()
    page.keyboard.press("Enter")
    page.get_by_role("switch", name="Projector mode").press("Space")
    page.keyboard.press("Escape")
    expect(page.get_by_role("switch", name="Projector mode")).to_be_hidden()
    expect(heading).not_to_have_css("font-size", f"{usual:g}px")
    assert heading.evaluate(FONT_SIZE) > 1.3 * usual

    page.get_by_role("listbox", name="Rules to apply").get_by_role("option").nth(1).click()
    for key, status in [(None, "step 1 of 1"), ("ArrowLeft", "step 0 of 1"), ("PageDown", "step 1 of 1")]:
        if key:
            page.keyboard.press(key)
        expect(page.get_by_text(status)).to_be_visible()
