"""Each folder here was written by a release, and is never changed. The pages' side is in tests/browser."""

import csv
import hashlib
import json
import math
import shutil
from collections import Counter
from pathlib import Path
from urllib.parse import parse_qs

import pytest

import core
from core.files import read_text
from core.teaching.course import open_unit
from workbench.app.owners import Libraries
from workbench.state.autosave import load
from workbench.state.database import Database
from workbench.state.library import Library
from workbench.state.link import unpack_link
from workbench.state.pages import DeriveState
from workbench.state.workspace import workspace_from_text, workspace_of
from workbench.tasks.mixture_models import document_of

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


def test_a_mixture_of_directed_multigraphs_gives_the_likelihood_that_it_gave():
    model = core.read_mixture(SAVED.with_name("0.2") / "directed.json")
    scores = core.score(model, core.read_graphs(SAVED.with_name("0.2") / "directed.jsonl"))
    assert model.schema.directed and model.schema.multigraph
    assert sum(score.log_probability for score in scores) == pytest.approx(-62.8316598)


@pytest.mark.parametrize("name", ["grammars.graftwork", "mixtures.graftwork"])
def test_a_workspace_keeps_all_its_grammars_data_models_and_steps(name):
    old = json.loads(text_of(name))["sections"]
    store, damaged = workspace_from_text(text_of(name)).open()
    assert damaged == []
    store, damaged = workspace_from_text(workspace_of(store).to_text()).open()
    values = [store.library.value(item.id) for item in store.library.entries()]
    texts = {value.text for value in values if hasattr(value, "text")}
    assert (damaged, store.grammar_text) == ([], old["grammar_text"]["value"])
    assert {step[0] for step in old["drawing"]["value"].get("undo", ())} <= texts
    for key, section in old.items():
        if "graphs" in section and key != "kept.evaluate.graphs":
            assert "".join(section["graphs"]["lines"]) in texts
        elif key.endswith(".run") and section["value"]["steps"]:
            log = store.found(store.states[key.split(".")[1]].run)
            assert json.loads(json.dumps(log.steps)) == section["value"]["steps"]
    models = [document_of(value.parts) for value in values if hasattr(value, "parts")]
    shelved = old.get("kept.mixture.shelf", {}).get("value", {}).values()
    assert all(model in models for model in [*shelved, *filter(None, [old["mixture"]["value"]])])


def test_autosaved_work_and_a_link_open(tmp_path):
    folder = tmp_path / hashlib.sha256(b"secret").hexdigest()[:32]
    shutil.copytree(SAVED / "autosave", folder / "work")
    libraries = Libraries(tmp_path)
    library = libraries.library(libraries.owner("secret", ""))
    assert libraries.claim("secret", library) == []
    [packed] = parse_qs(text_of("link.txt").strip("?\n"))["share"]
    drawing = json.loads(text_of("grammars.graftwork"))["sections"]["drawing"]["value"]
    for store, damaged in load(library, "work"), unpack_link(packed).open():
        assert (len(store.grammar.rules), store.page, store.state(DeriveState).position) == (4, "derive", 3)
        assert (damaged, store.version.positions) == ([], drawing["positions"])
        assert len(store.undo_steps) == len(drawing["undo"])
    assert (folder / "work" / "grammar_text.json").exists()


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


def test_a_library_of_format_2_opens_from_its_workspace_and_its_database(tmp_path):
    folder = SAVED.with_name("0.2")
    library = Library(Database(Path(shutil.copy(folder / "library.sqlite", tmp_path))))
    assert library.read_entries() == 0
    [saved] = library.database.workspaces()
    for store, damaged in (
        load(library, saved.id),
        workspace_from_text(read_text(folder / "library.graftwork")).open(),
    ):
        kinds = Counter(item.kind for item in store.library.entries() if store.library.value(item.id))
        assert (damaged, kinds) == ([], {"grammar": 2, "graphs": 5, "mixture": 4, "run": 5})
        assert (len(store.dataset), len(store.validation), store.mixture_origin.action) == (6, 2, "edited")
        assert store.found(store.undo_steps[-1]).grammar.weights == (0.6, 0.2, 0.2)
    [packed] = parse_qs(read_text(folder / "link.txt").strip("?\n"))["share"]
    shared, damaged = unpack_link(packed).open()
    assert (damaged, shared.grammar_text, len(shared.state(DeriveState).steps)) == ([], store.grammar_text, 3)
