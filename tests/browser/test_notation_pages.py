"""``?``, ``sizes`` and ``number`` on the Grammar, Samples and Learn pages."""

import json
import math
import re

import pytest
from playwright.sync_api import expect

import core
from tests.browser.drawing import grammar_text, start_empty
from tests.browser.harness import choose, downloaded, downloaded_as, go_to, upload

WIRES = "<S>(a, b) -> wire(a, b) [0.5]\n<S>(a, b) -> wire(a, m) <S>(m, b) [0.5]\n"
TRUE = core.grammar_from_text(WIRES + "sizes 3:0.25 5:0.75\nnumber wire.amount lognormal(10, 1)")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, text):
    expect(page.get_by_text(text).locator("visible=true").first).to_be_visible()


def type_in(page, label, text):
    page.get_by_role("textbox", name=label, exact=True).click()
    page.keyboard.press("Control+A")
    page.keyboard.press("Delete")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def expect_text(page, pattern):
    expect(grammar_text(page)).to_have_value(re.compile(pattern))


@pytest.fixture
def with_data(visit, tmp_path):
    def start(graphs):
        page = visit("grammar")
        grammar_text(page).fill(WIRES)
        shows(page, "Expected size: 3.0 nodes, 2.0 edges.")
        core.write_graphs(graphs, tmp_path / "payments.jsonl")
        go_to(page, "Learn")
        shows(page, "iteration 0")
        upload(page, "Upload", tmp_path / "payments.jsonl")
        return page

    return start


def test_lines_are_taken_from_the_data_then_fitted_adopted_and_sampled(with_data):
    graphs = core.sample(TRUE, 40, seed=1)
    page = with_data(graphs)
    shows(page, "over 40 graphs")
    go_to(page, "Grammar")
    press(page, "Sizes and numbers")
    type_in(page, "Shares", "3:0,5")
    shows(page, "a point and not a comma")
    press(page, "Take from the data")
    expect(page.get_by_role("textbox", name="Shares")).to_have_value(re.compile(r"3:.* 5:.* any:0.05"))
    press(page, "Find in the data")
    page.get_by_role("button", name="Add wire.amount lognormal(").click()
    shows(page, "Half are below")
    type_in(page, "Number 1", "wire.amount lognormal(8, 2)")
    shows(page, "Half are below 2,980, and 95% lie between 59.1 and 150,000.")
    type_in(page, "New number", "wire.fee normal(0, 1)")
    expect(page.get_by_role("textbox", name="Number 2")).to_be_visible()
    type_in(page, "Number 2", "")
    expect(page.get_by_role("textbox", name="Number 2")).to_have_count(0)
    press(page, "Done")
    edited = core.grammar_from_text(downloaded(page, "Download"))
    assert edited.numbers == (core.Number("wire", "amount", "lognormal", 8, 2),)
    fit = core.fit(edited, graphs)
    shows(page, f"log-likelihood −{-fit.log_likelihoods[0]:.2f}")

    go_to(page, "Learn")
    shows(page, "number wire.amount lognormal(8, 2)")
    press(page, "Run")
    shows(page, "converged")
    shows(page, f"Log-likelihood −{-fit.log_likelihoods[-1]:.2f}")
    press(page, "Adopt weights")
    shows(page, "now has these weights")
    go_to(page, "Grammar")
    [adopted], [best] = core.grammar_from_text(downloaded(page, "Download")).numbers, fit.grammar.numbers
    assert (adopted.mean, adopted.deviation) == pytest.approx((best.mean, best.deviation))

    go_to(page, "Samples")
    shows(page, "distinct structures")
    choose(page, "Count", "wire.amount")
    shows(page, "Values: bars seen")
    drawn = [json.loads(line) for line in downloaded_as(page, "JSON lines").splitlines()]
    logs = [math.log(edge["amount"]) for graph in drawn for edge in graph["edges"]]
    assert {len(graph["nodes"]) for graph in drawn} == {3, 5}
    assert sum(logs) / len(logs) == pytest.approx(best.mean, abs=0.2)


def test_mostly_unusable_data_is_fitted_only_on_request(with_data):
    other = core.grammar_from_text(WIRES.replace("wire", "cash"))
    page = with_data(core.sample(TRUE, 2, seed=1) + core.sample(other, 3, seed=1))
    shows(page, "3 of the 5 graphs have no probability")
    press(page, "Skip them")
    shows(page, "over 2 of 5 graphs")


def test_a_typed_question_mark_is_unknown_and_samples_are_those_that_end(visit):
    page = visit("grammar")
    canvas = start_empty(page)
    canvas.stage.focus()
    canvas.press("n", "Enter", "l")
    page.keyboard.type("?")
    canvas.press("Enter")
    expect_text(page, r"-> \?\(a\)")

    grammar_text(page).fill("<S>(a, b) -> <S>(a, m) <S>(m, b) [0.7]\n<S>(a, b) -> edge(a, b) [0.3]")
    shows(page, "ends only with probability 0.429")
    go_to(page, "Samples")
    shows(page, "A derivation ends with chance 0.429")
    first = page.get_by_role("listbox", name="Distinct graphs").get_by_role("option").first
    expect(first).to_contain_text("exact 0.7")
