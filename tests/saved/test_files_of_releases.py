"""Each folder here was written by a release, and is never changed. The pages' side is in tests/browser."""

import csv
import json
import math
import shutil
from pathlib import Path
from urllib.parse import parse_qs

import pytest

import core
from core.teaching.course import open_unit
from workbench.state.autosave import Shelf
from workbench.state.link import unpack_link
from workbench.state.workspace import workspace_from_text, workspace_to_text

SAVED = Path(__file__).parent / "0.1"


def text_of(name):
    return (SAVED / name).read_text(encoding="utf-8")


def test_a_grammar_scores_its_graphs():
    grammar = core.read_grammar(SAVED / "every_feature.grammar")
    scores = core.score(grammar, core.read_graphs(SAVED / "hypergraphs.jsonl"))
    chances = [0.75 * 0.5**steps for steps in (3, 1, 2, 2)]
    assert [math.exp(score.log_probability) for score in scores] == pytest.approx(chances)
    assert "# a lone node" in core.grammar_to_text(grammar)


@pytest.mark.parametrize(
    ("model", "graphs", "log_likelihood"),
    [("attributes.json", "attributes.jsonl", -15.3208136), ("classes.json", "drawings.jsonl", -81.6315826)],
)
def test_a_mixture_gives_the_likelihood_that_it_gave(model, graphs, log_likelihood):
    scores = core.score(core.read_mixture(SAVED / model), core.read_graphs(SAVED / graphs))
    assert sum(score.log_probability for score in scores) == pytest.approx(log_likelihood)


@pytest.mark.parametrize("name", ["grammars.graftwork", "mixtures.graftwork"])
def test_a_workspace_keeps_every_section(name):
    again = workspace_to_text(workspace_from_text(text_of(name)).sections())
    assert json.loads(again)["sections"] == json.loads(text_of(name))["sections"]


def test_autosaved_work_and_a_link_open(tmp_path):
    shelf = Shelf(tmp_path, "secret")
    shutil.copytree(SAVED / "autosave", shelf.folder / "work")
    [packed] = parse_qs(text_of("link.txt").strip("?\n"))["share"]
    drawing = workspace_from_text(text_of("grammars.graftwork")).drawing
    for store in shelf.load(*shelf.works()), unpack_link(packed):
        assert (len(store.grammar.rules), store.page, store.kept["derive.position"]) == (4, "derive", 3)
        assert store.drawing == drawing


@pytest.mark.parametrize(("kind", "graphs"), [("write", 5), ("derive", 1)])
def test_an_exercise_opens_and_its_answer_is_marked(run_command, tmp_path, kind, graphs):
    assert len(open_unit(text_of(f"{kind}.exercise")).exercise.graphs) == graphs
    run_command("mark", SAVED / f"{kind}.toml", SAVED / "answers", "-o", tmp_path / "marks.csv")
    rows = csv.DictReader((tmp_path / "marks.csv").read_text(encoding="utf-8-sig").splitlines())
    correct = [(row["student"], row["file"]) for row in rows if row["outcome"] == "correct"]
    assert correct == [("Zoë", f"{kind}.answer")]


def test_a_lesson_opens():
    steps = open_unit(text_of("lesson.toml")).lesson.steps
    assert [step.check.kind for step in steps] == ["rules", "derivation", "number", "language"]
