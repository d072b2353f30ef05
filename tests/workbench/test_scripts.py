"""What is copied as Python or as a command is run here, and must give what the page shows."""

import json
import shlex

import pytest

import core
from core.mixture.examples import line_drawings
from workbench.library.files import file_of, read_library
from workbench.library.measures import measures
from workbench.library.scripts import script_for
from workbench.runs.em import EMRun
from workbench.runs.evaluation import EvaluationRun
from workbench.runs.induction import InductionRun
from workbench.runs.mixture import MixtureRun
from workbench.state.dataset import Dataset
from workbench.state.pages import EvaluateState, InduceState, LearnState, MixtureState
from workbench.state.sources import change_recipe
from workbench.state.workspace import workspace_of
from workbench.tasks.mixture_learning import Edit
from workbench.tasks.mixture_models import document_of

DRAWINGS = line_drawings(6)[:12]


@pytest.fixture
def repeat(visitor, tmp_path, monkeypatch, run_command):
    """``repeat(id)`` gives the script's variables, and what the command prints."""

    def run_both(key):
        library = visitor.store.library
        script = script_for(library, library.items[key])
        monkeypatch.chdir(tmp_path)
        for name, make in script.files.items():
            (tmp_path / name).write_text(make(), encoding="utf-8")
        exec(script.python, variables := {})
        result = run_command(*shlex.split(script.command)[1:], "--json")
        assert result.exit_code == 0, result.stderr
        return variables, json.loads(result.stdout)

    return run_both


@pytest.fixture
def finish(visitor, pump):
    def run_to_the_end(run):
        run.run()
        pump(lambda: run.status in ("finished", "failed") and not visitor.jobs.busy)
        assert run.problem is None
        assert measures(run.origin, run.steps)
        return run

    return run_to_the_end


def test_a_prepared_data_set(visitor, pump, repeat):
    store = visitor.store
    store.set_data(source := Dataset.from_graphs("it's $(mine); -x", line_drawings(5)))
    change_recipe(visitor, classes=("house", "kite"), held_out=20, seed=3)
    pump(lambda: store.dataset is not source)
    variables, printed = repeat(store.library.item(store.dataset).id)
    for part, variable, shown in (
        ("train", "training", store.dataset),
        ("validation", "held_out", store.validation),
    ):
        names = [graph.name for graph in shown.graphs()]
        assert [graph.name for graph in variables[variable]] == names
        assert [graph.name for graph in core.read_graphs("prepared.jsonl", part=part)] == names
    assert printed["written"] == 10


@pytest.mark.parametrize("edited", [False, True])
def test_an_em_run(visitor, pump, finish, repeat, edited):
    visitor.store.set_grammar(core.read_grammar(core.example_path("shortcuts.grammar")))
    visitor.store.change(LearnState, start_from="random", iterations=3, prior=0.5, seed=4)
    run = finish(EMRun(visitor))
    if edited:
        run.set_weight(0, 0.5)
        run.toggle_frozen(0)
        pump(lambda: run.status == "paused")
        finish(run)
    variables, printed = repeat(run.key)
    expected = [step["log_likelihood"] for step in run.steps]
    assert list(variables["fit"].log_likelihoods) == pytest.approx(expected) == printed["log_likelihood"]
    assert printed["weights"] == pytest.approx(run.steps[-1]["weights"])


@pytest.mark.parametrize("edited", [False, True])
def test_a_mixture_run(visitor, pump, finish, repeat, tmp_path, edited):
    store = visitor.store
    store.set_data(Dataset.from_graphs("drawings", DRAWINGS))
    store.change(MixtureState, options={"iterations": 4, "seed": 2})
    run = finish(MixtureRun(visitor))
    if edited:
        run.edit(store.mixture.parts, 0, Edit(0, (0,), ("presence",), (0.3,)), "an edit")
        pump(lambda: run.status == "paused")
        finish(run)
    variables, _ = repeat(run.key)
    (tmp_path / "page.json").write_text(json.dumps(document_of(store.mixture.parts)))
    shown, *others = (
        [score.log_probability for score in core.score(model, DRAWINGS[:3], seed=0)]
        for model in (core.read_mixture("page.json"), variables["model"], core.read_mixture("learned.json"))
    )
    assert others == [pytest.approx(shown)] * 2


def test_a_search_for_rules(visitor, finish, repeat):
    graphs = core.sample(visitor.store.grammar, 40, seed=1)
    visitor.store.set_data(Dataset.from_graphs("samples", graphs))
    visitor.store.change(InduceState, work=1, patience=1)
    run = finish(InductionRun(visitor))
    variables, _ = repeat(run.key)
    shown = core.grammar_from_text(run.best_text)
    for grammar in variables["found"].grammar, core.read_grammar("induced.grammar"):
        assert {pair.change for pair in core.compare_grammars(shown, grammar).rules} == {"same"}


def test_an_evaluation(visitor, finish, repeat):
    visitor.store.set_data(Dataset.from_graphs("drawings", line_drawings(6, noise=0.6)[:12]))
    visitor.store.change(EvaluateState, splits=2, sizes=1, matcher="bipartite", seed=5)
    run = finish(EvaluationRun(visitor))
    variables, printed = repeat(run.key)
    methods = run.current["report"]["sizes"][-1]["methods"]
    shown = {name: pytest.approx(method["figures"]["average_precision"]) for name, method in methods.items()}
    for summary in variables["result"].summary(), printed["methods"]:
        assert {method["name"]: method["average_precision"] for method in summary} == shown


def test_a_downloaded_run_brings_its_inputs_and_the_command_lists_them(
    visitor, finish, tmp_path, run_command
):
    run, library = finish(EMRun(visitor)), visitor.store.library
    (path := tmp_path / "run.graftwork").write_text(file_of(library, library.items[run.key]))
    assert read_library(path).items.keys() == {item.id for item, _ in workspace_of(visitor.store).items}
    (kept := tmp_path / "series_parallel.grammar").write_text("not to be replaced")
    items = json.loads(run_command("library", path, "--save", tmp_path, "--json").stdout)["items"]
    assert [item["kind"] for item in items] == ["grammar", "graphs", "graphs", "run"]
    assert core.read_grammar(items[0]["file"]) == visitor.store.grammar
    assert kept.read_text() == "not to be replaced"
