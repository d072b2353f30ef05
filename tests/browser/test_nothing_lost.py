"""Whatever replaces a piece of work, that work is still there."""

import json
import sqlite3
from contextlib import closing

import networkx as nx
import pytest
from playwright.sync_api import expect

from core.grammar.notation import grammar_from_text
from core.samples import example_path
from tests.browser.drawing import Canvas, grammar_text
from tests.browser.harness import (
    Server,
    choose,
    chosen,
    downloaded,
    go_to,
    open_tab,
    upload,
    wait_until_saved,
)
from tests.browser.steps import (
    cards,
    enter,
    mark,
    open_workspace_menu,
    pick_item,
    press,
    reload,
    saved_graphs,
    shows,
    type_grammar,
)

MINE = "<S>(a) -> mine(a)\n"


def paths(*sizes):
    return [nx.path_graph(size, nx.DiGraph) for size in sizes]


def test_many_workspaces_and_a_damaged_section_cost_nothing_else(context):
    with Server() as server:
        page = open_tab(context, server.url)
        type_grammar(page, MINE, 1)
        go_to(page, "Samples")
        enter(page, "How many", "7")
        wait_until_saved(page, server, "mine(a)")
        shows(page, "7 samples of")
        address = page.url
        [path] = server.folder.glob("*.sqlite")
        with closing(sqlite3.connect(path)) as database, database:
            database.executemany("insert into workspaces values (?, 'later', 2e9, '')", zip(range(30)))
        open_workspace_menu(page)
        press(page, "Start afresh")
        expect(grammar_text(page)).not_to_have_value(MINE)
        wait_until_saved(page, server, "Oates")
        with closing(sqlite3.connect(path)) as database, database:
            assert database.execute(
                "update sections set value = '{\"cou' where name = 'page.samples'"
            ).rowcount
        page.goto(address)
        shows(page, "damaged: the state of the Samples page")
        go_to(page, "Grammar")
        expect(grammar_text(page)).to_have_value(MINE)


def test_replaced_models_stay_in_the_menu(visit, tmp_path):
    page, model = visit("mixture"), json.loads(example_path("mixtures/bias.json").read_text())
    menu = page.get_by_role("combobox", name="Model", exact=True)
    for number in range(6):
        model["components"][0]["nodes"][0]["presence"] = (number + 1) / 10
        (path := tmp_path / f"model{number}.json").write_text(json.dumps(model))
        upload(page, "Open model", path)
        expect(menu).to_have_value(path.name)
    reload(page)
    menu.select_option("model0.json")
    page.get_by_role("button", name="node 1: presence 0.1").wait_for()


def test_uploaded_data_outlast_samples_and_examples(visit, tmp_path):
    page = visit("learn")
    upload(page, "Upload", saved_graphs(tmp_path / "mine.jsonl", paths(2, 3, 4)))
    shows(page, "over 3 graphs")
    go_to(page, "Samples")
    shows(page, "200 samples of")
    press(page, "Send to Learn")
    shows(page, "over 200 graphs")
    go_to(page, "Mixture")
    press(page, "Open the line drawings")
    expect(chosen(page, "Data")).to_have_text("Line drawings (training)")
    reload(page)
    go_to(page, "Learn")
    choose(page, "Data", "mine.jsonl")
    shows(page, "over 3 graphs")


def test_reset_brings_back_filtered_graphs_after_a_conversion_elsewhere(visit, tmp_path):
    page = visit("grammar")
    type_grammar(page, "undirected\n<S>(a) -> edge(a, b) <S>(b)\n<S>(a) ->\n", 2)
    go_to(page, "Data")
    upload(page, "Drop files", saved_graphs(tmp_path / "mine.jsonl", paths(2, 3, 4, 5)))
    shows(page, "4 directed graphs")
    enter(page, "Most nodes", "3")
    shows(page, "Graphs (2)")
    go_to(page, "Learn")
    press(page, "Make the data undirected")
    shows(page, "over 2 graphs")
    go_to(page, "Data")
    expect(page.get_by_role("checkbox", name="Forget directions")).to_be_checked()
    press(page, "Reset")
    shows(page, "Graphs (4)")


def test_holding_out_twice_and_then_none_leaves_every_graph(visit):
    page = visit("learn")
    shows(page, "over 200 graphs")
    press(page, "Advanced")
    for _ in range(2):
        choose(page, "Validation", "Hold out a fifth")
        expect(chosen(page, "Validation")).to_contain_text("held out")
        shows(page, "over 160 graphs")
    choose(page, "Validation", "none")
    shows(page, "over 200 graphs")
    expect(chosen(page, "Validation")).to_have_text("none")


def test_each_edit_of_a_mixture_keeps_the_model_before_it(context):
    model, graphs = (example_path(f"mixtures/{name}") for name in ("drawings.json", "drawings_test.jsonl"))
    with Server(model, graphs) as server:
        page = open_tab(context, server.url)
        for value in "0.02", "0.5":
            page.get_by_role("button", name="node 2: presence").click()
            enter(page, "Value", value)
            page.get_by_role("button", name=f"node 2: presence {value}").wait_for()
        go_to(page, "Debug")
        shows(page, "fits better")
        press(page, "Compare")
        expect(chosen(page, "Other model")).to_have_text("drawings, edited")
        shows(page, "“house, current model” fits better")
        choose(page, "Other model", "Learn one with a single")
        page.get_by_role("combobox", name="Other model").select_option(label="drawings")
        shows(page, "“house, other model” fits better")
        assert "Traceback" not in server.log


def test_a_replaced_grammar_outlasts_many_edits(visit):
    page = visit("grammar")
    type_grammar(page, MINE, 1)
    expect(page.locator(".gw-editor .gw-stage")).to_contain_text("mine")
    press(page, "New")
    expect(grammar_text(page)).to_have_value("<S>() ->\n")
    canvas = Canvas(page)
    canvas.use("node")
    canvas.click(*((30 + 45 * (number % 7), 50 * (number // 7 - 1)) for number in range(21)))
    reload(page)
    canvas = Canvas(page)
    for _ in range(22):
        page.get_by_role("button", name="Undo").click()
        canvas.settle()
    expect(grammar_text(page)).to_have_value(MINE)


def test_adopted_weights_outlast_a_reload_and_another_grammar(visit):
    page = visit("learn")
    shows(page, "iteration 0")
    press(page, "Run")
    shows(page, "converged")
    press(page, "Adopt weights")
    shows(page, "now has these weights")
    adopted = [float(page.get_by_label(f"Weight of rule {rule}", exact=True).input_value()) for rule in "123"]
    reload(page)
    go_to(page, "Grammar")
    press(page, "New")
    expect(grammar_text(page)).to_have_value("<S>() ->\n")
    page.get_by_role("button", name="Undo").click()
    expect(cards(page, "Rules")).to_have_count(3)
    assert grammar_from_text(downloaded(page, "Download")).weights == pytest.approx(adopted, abs=1e-4)


def test_a_finished_search_stays_when_a_setting_or_the_data_change(visit, tmp_path):
    page = visit("induce")
    upload(page, "Upload", saved_graphs(tmp_path / "paths.jsonl", paths(2, 3, 4) * 4))
    expect(chosen(page, "Data")).to_have_text("paths.jsonl")
    press(page, "Advanced")
    enter(page, "Work limit", "1")
    press(page, "Done")
    press(page, "Run")
    shows(page, "cut short, work 1")
    steps = page.get_by_role("slider", name="Position in the steps")
    first = int(steps.input_value())

    choose(page, "Aim for", "closer fit")
    expect(mark(page)).to_contain_text("not from the current settings")
    choose(page, "Data", "12 sentences")
    expect(mark(page)).to_contain_text("data and settings")
    reload(page)
    shows(page, "Best grammar: ")
    press(page, "Bring back its inputs")
    expect(mark(page)).to_have_count(0)

    press(page, "Advanced")
    enter(page, "Work limit", "2")
    press(page, "Done")
    press(page, "Carry on")
    shows(page, "cut short, work 2")
    assert int(steps.input_value()) > first
    pick_item(page, "Search in paths.jsonl")


def test_a_lesson_and_an_exercise_wait_where_they_were_left(visit):
    page = visit("lessons")
    units = cards(page, "Lessons and exercises")
    units.filter(has_text="Gluing").click()
    cards(page, "Rules to apply").nth(1).click()
    shows(page, "step 1 of 1")
    press(page, "Check")
    press(page, "Next step")
    shows(page, "Gluing: step 2 of 4")
    press(page, "Leave")

    exercise = units.filter(has_text="exercise").filter(has_text="erive").first
    exercise.click()
    cards(page, "Rules to apply").nth(1).click()
    shows(page, "step 1 of 1")
    press(page, "Leave")
    reload(page)
    units.filter(has_text="at step 2 of 4").click()
    shows(page, "Gluing: step 2 of 4")
    press(page, "Leave")
    units.filter(has_text="begun").click()
    shows(page, "step 1 of 1")
    press(page, "Start again")
    shows(page, "the start symbol")
