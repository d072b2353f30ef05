import csv
import re

from playwright.sync_api import expect

from core.resources import SAMPLE_DATA
from core.samples import example_path
from tests.browser.drawing import grammar_text
from tests.browser.harness import downloaded, go_to, upload, wait_until_loaded


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def cards(page):
    return page.get_by_role("listbox", name="Lessons and exercises").get_by_role("option")


def begin(page, title):
    cards(page).filter(has_text=title).click()
    expect(page.get_by_role("button", name="Check", exact=True)).to_be_visible()


def check(page, feedback):
    press(page, "Check")
    shows(page, feedback)


def answer(page, text):
    field = page.get_by_label("Answer", exact=True)
    field.click()
    field.press("Control+a")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def advance(page, step):
    shows(page, "✓ ")
    press(page, "Next step")
    shows(page, f": step {step} of")


def finish(page):
    shows(page, "✓ ")
    press(page, "Finish lesson")


def derive(page, *rules):
    for step, rule in enumerate(rules, 1):
        page.get_by_role("listbox", name="Rules to apply").get_by_role("option").nth(rule - 1).click()
        shows(page, f"step {step} of {step}")


def type_grammar(page, text, rules):
    grammar_text(page).click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)
    expect(page.get_by_role("listbox", name="Rules", exact=True).get_by_role("option")).to_have_count(rules)


def gluing(page):
    begin(page, "Gluing")
    check(page, "✗ So far: 0 steps")
    derive(page, 2)
    check(page, "Only the middle node is new")
    advance(page, 2)
    expect(page.get_by_role("listbox", name="The task's graphs").locator("svg")).to_be_in_viewport(ratio=0.9)
    press(page, "Reset")
    shows(page, "1 nonterminal to replace")
    derive(page, 3, 2, 1, 1, 1)
    page.reload()
    wait_until_loaded(page)
    shows(page, "Finished graph")
    press(page, "Check")
    advance(page, 3)
    answer(page, "0.1")
    shows(page, "✗ It is not 0.1. Multiply")
    answer(page, "0,00864")
    advance(page, 4)
    check(page, "The grammar m")
    shows(page, "counterexample")
    type_grammar(
        page, "<P>(a, b) -> edge(a, m) <P>(m, b)\n<P>(a, b) -> edge(a, b)\n<P>(a, b) -> edge(a, b)", 3
    )
    press(page, "Check")
    finish(page)


def ambiguity(page):
    begin(page, "Ambiguity")
    for step, (result, reply) in enumerate(
        [("5 derivations", "5"), ("0.00518", "0.00518"), ("1 derivation", "1")], 2
    ):
        expect(page.get_by_text(re.compile(r"^P\(graph\) = "))).to_contain_text(result)
        answer(page, reply)
        advance(page, step)
    shows(page, "from 2 derivations")
    answer(page, "2")
    finish(page)


def inside_and_outside(page):
    begin(page, "Inside and outside")
    check(page, "No part is chosen yet")
    page.get_by_role("button", name="<S> derives 2 edges and 1 node").locator("rect").first.click()
    expect(page.locator("[data-value=inside]")).to_contain_text("= 0.072")
    press(page, "Check")
    advance(page, 2)
    answer(page, "0.072")
    advance(page, 3)
    answer(page, "1/2")
    advance(page, 4)
    page.get_by_role("slider", name="Weight of rule 1").press("PageDown")
    expect(page.locator("[data-value=inside]")).to_contain_text("= 0.0625")
    expect(page.locator("[data-value=posterior]")).to_have_text("0.5")
    press(page, "Check")
    finish(page)


def em_and_local_optima(page):
    begin(page, "EM and local optima")
    shows(page, "Log-likelihood")
    check(page, "EM has not converged yet")
    press(page, "Run")
    shows(page, re.compile(r"iteration \d+, converged"))
    press(page, "Check")
    advance(page, 2)
    check(page, "there is a better answer")
    weight = page.get_by_label("Weight of rule 3", exact=True)
    weight.fill("0.99")
    weight.press("Enter")
    expect(page.get_by_text(re.compile(r"iteration \d+, converged"))).to_have_count(0)
    press(page, "Run")
    shows(page, re.compile(r"iteration \d+, converged"))
    press(page, "Check")
    advance(page, 3)
    page.get_by_text("Weights that it cannot improve").click()
    press(page, "Check")
    finish(page)


def summing_over_correspondences(page):
    begin(page, "Why correspondences")
    shows(page, "−0.821")
    answer(page, "73%")
    advance(page, 2)
    press(page, "best match")
    shows(page, "−1.139")
    press(page, "Check")
    advance(page, 3)
    page.get_by_text("They move apart").click()
    press(page, "Check")
    finish(page)


def likely_but_odd(page):
    begin(page, "Why a likely graph")
    answer(page, "0.01")
    advance(page, 2)
    page.get_by_role("radio", name="The ferry").click()
    press(page, "Check")
    advance(page, 3)
    answer(page, "4%")
    advance(page, 4)
    press(page, "Outliers")
    shows(page, "Rule 2 for <Trip> makes the edge “ferry”")
    answer(page, "2")
    advance(page, 5)
    row = page.get_by_role("table", name="Outliers").get_by_role("row").filter(has_text="graph 1")
    answer(page, row.get_by_role("cell").nth(3).inner_text())
    finish(page)


def test_the_lessons_are_taken_in_turn_and_leave_the_visitors_grammar_alone(visit):
    page = visit("lessons")
    lessons = gluing, ambiguity, inside_and_outside, em_and_local_optima, summing_over_correspondences
    for done, take in enumerate((*lessons, likely_but_odd), 1):
        take(page)
        expect(cards(page).filter(has_text="✓ done")).to_have_count(done)
    go_to(page, "Grammar")
    expect(grammar_text(page)).to_have_value(example_path("series_parallel.grammar").read_text())


def test_an_exercise_goes_from_the_teacher_to_the_marks(visit, run_command, tmp_path):
    teachers, students = SAMPLE_DATA / "exercises/cycles.toml", tmp_path / "cycles.exercise"
    run_command("hand-out", teachers, "-o", students)
    page = visit("lessons")
    upload(page, "Open a lesson or exercise", students)
    shows(page, "Write a grammar for cycles")
    first = "<C>() -> edge(a, b) <P>(b, a)\n<P>(a, b) -> edge(a, b)\n"
    type_grammar(page, first, 2)
    check(page, "misses a graph that it should make (3 nodes and 3 edges)")
    type_grammar(page, first + "<P>(a, b) -> <P>(a, m) <P>(m, b)\n", 3)
    check(page, "✓ The grammar makes exactly the 5 graphs")
    press(page, "Hand in")
    page.get_by_label("Your name").fill("Zoë")
    page.get_by_label("Your name").press("Enter")
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers" / "one.answer").write_text(
        downloaded(page, "Download the answer"), encoding="utf-8"
    )
    run_command("mark", teachers, tmp_path / "answers", "-o", tmp_path / "marks.csv")
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as marks:
        assert [(row["student"], row["outcome"]) for row in csv.DictReader(marks)] == [("Zoë", "correct")]
