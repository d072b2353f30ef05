import re

from playwright.sync_api import expect

from core.formats.collection import read_graphs
from core.formats.writers import write_graphs
from core.grammar.notation import grammar_from_text
from core.samples import example_path
from tests.browser.harness import choose, chosen, downloaded, go_to, upload, wait_until_loaded


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def cards(page, name):
    return page.get_by_role("listbox", name=name, exact=True).get_by_role("option")


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def test_a_grammar_is_induced_from_samples_edited_and_used(visit):
    page = visit("induce")
    shows(page, "Choose graphs and press Run")
    choose(page, "Data", "New samples of this grammar")
    expect(chosen(page, "Data")).to_contain_text("500 samples")
    press(page, "Advanced")
    for label, value in (("Work limit", "60"), ("Patience", "2")):
        page.get_by_role("textbox", name=label).fill(value)
        page.get_by_role("textbox", name=label).press("Enter")
    press(page, "Done")

    for text in ("Counted", "Started from", "Split off"):
        press(page, "Step")
        shows(page, text)
    expect(cards(page, "Changed rules").first).to_contain_text("added")
    page.reload()
    wait_until_loaded(page)
    shows(page, "Split off")
    press(page, "Run")
    shows(page, "More tries stopped helping. The best grammar has 3 rules")
    shows(page, "Best grammar: 3 rules")
    expect(cards(page, "Samples")).to_have_count(12)
    shows(page, "500 samples against 500 graphs")
    assert "validation" in downloaded(page, "CSV")

    cards(page, "Induced rules").nth(1).click()
    shows(page, "Uses of rule 2")
    expect(cards(page, "Real graphs").first).to_contain_text("×")

    press(page, "Open in editor")
    expect(page.get_by_role("textbox", name="Grammar text")).to_be_visible()
    grammar = grammar_from_text(downloaded(page, "Download"))
    assert grammar.start == "Link"
    assert [len(rule.children) for rule in grammar.rules] == [0, 2, 2]

    go_to(page, "Derive")
    for step, rule in enumerate((1, 0, 0), 1):
        cards(page, "Rules to apply").nth(rule).click()
        shows(page, f"step {step} of {step}")
    shows(page, "Finished graph")


def test_molecules_are_counted_and_go_on_to_be_checked(visit, tmp_path):
    page, path = visit("induce"), tmp_path / "molecules.jsonl"
    write_graphs(read_graphs(example_path("molecules.jsonl"))[:120], path)
    upload(page, "Upload", path)
    expect(chosen(page, "Data")).to_have_text("molecules.jsonl")
    press(page, "Step")
    shows(page, "This is the grammar to beat")
    expect(page.get_by_text(re.compile(r"against 120 graphs: (9\d|100)[.\d]*% valid"))).to_be_visible()
    expect(cards(page, "Real graphs").first).to_be_visible()
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.get_by_role("tab", name="Check")).to_have_attribute("aria-selected", "true")
