import csv
import signal

import networkx as nx
import pytest

from core.formats.collection import read_graphs
from core.formats.mixture_file import read_mixture
from core.formats.writers import write_graphs
from core.mixture.correspondences import correspond
from core.mixture.learning.search import Search
from core.resources import SAMPLE_DATA
from tests.mixture.datasets import rings

TRAIN, TEST, PLANTED = (
    SAMPLE_DATA / "mixtures" / f"{name}.jsonl" for name in ("drawings_train", "drawings_test", "planted")
)


def test_one_mixture_a_class_with_a_trace(command_json, tmp_path):
    model, trace = tmp_path / "model.json", tmp_path / "trace.csv"
    options = ("--validate", TEST, "--trace", trace, "--ensemble", "none")
    mixtures = command_json("learn", TRAIN, *options, "-o", model)["mixtures"]
    assert [(m["class"], m["component_sizes"]) for m in mixtures] == [
        (m.class_name, m.component_sizes) for m in read_mixture(model).mixtures
    ]
    assert [len(m["component_sizes"]) for m in mixtures] == [1, 1, 1, 1, 2, 1]
    rows = list(csv.DictReader(trace.read_text().splitlines()))
    assert sum(row["status"] == "converged" for row in rows) == 6
    assert any(row["move"].startswith("removed component") for row in rows)
    assert mixtures[0]["validation_log_likelihood"] in [
        float(row["validation_log_likelihood"]) for row in rows
    ]


def test_seeds_repeat_and_attributes_can_be_overridden(command_json, tmp_path):
    texts = []
    for seed in (1, 1, 2):
        options = ("--seed", seed, "--iterations", 3, "--attribute", "y=ignore")
        result = command_json("learn", PLANTED, *options, "-o", tmp_path / "m.json")
        texts.append((tmp_path / "m.json").read_text())
    assert texts[0] == texts[1] != texts[2]
    assert [item["name"] for item in result["attributes"]] == ["x"]
    assert [(m["class"], m["converged"]) for m in result["mixtures"]] == [(None, False)]


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_can_be_resumed(run_command, command_json, tmp_path, monkeypatch, interrupt):
    steps, model = Search.steps, tmp_path / "model.json"

    def interrupted(*arguments, **options):
        for step in steps(*arguments, **options):
            if step.figures.iteration == 3:
                signal.raise_signal(interrupt)
            yield step

    with monkeypatch.context() as patch:
        patch.setattr(Search, "steps", interrupted)
        result = run_command("learn", TRAIN, "--restarts", 2, "-o", model)
    assert result.exit_code == 130 and "--resume" in result.stderr
    stopped = read_mixture(model)
    assert len(stopped.classes) == 6
    resumed = command_json("learn", TRAIN, "--resume", model, "-o", model)["mixtures"]
    assert all(m["converged"] for m in resumed)
    assert sum(resumed[0]["component_sizes"]) < sum(stopped.mixtures[0].component_sizes)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--attribute", "x"], "NAME=KIND"),
        (["--attribute", "size=ignore"], "no attribute 'size'"),
        (["--components", 0], "components must be from 1"),
        (["--resume", PLANTED], "not valid JSON"),
    ],
)
def test_bad_options_write_nothing(run_command, tmp_path, options, cause):
    result = run_command("learn", PLANTED, *options, "-o", tmp_path / "model.json")
    assert result.exit_code == 2 and cause in result.stderr
    assert not list(tmp_path.iterdir())


def test_directed_validation_graphs_are_blamed_on_their_file(run_command, tmp_path):
    write_graphs([nx.DiGraph([(0, 1)])], tmp_path / "arcs.jsonl")
    result = run_command("learn", PLANTED, "--validate", tmp_path / "arcs.jsonl", "-o", tmp_path / "m.json")
    assert result.exit_code == 2
    assert "arcs.jsonl, graph 1" in result.stderr and "convert --undirected" in result.stderr


def test_the_choice_of_a_model_is_reported(run_command, command_json, tmp_path):
    data, model = tmp_path / "data.jsonl", tmp_path / "model.json"
    write_graphs(rings(), data)
    result = command_json("learn", data, "-o", model)
    accuracies = result["cross_validation"]["accuracies"]
    assert (
        accuracies[result["ensemble"]] > accuracies["none"] and result["cross_validation"]["held_out"] == 24
    )
    assert [m["component_sizes"] for m in result["mixtures"]] == [
        mixture.component_sizes for mixture in read_mixture(model).mixtures
    ]
    text = run_command("learn", data, "--ensemble", "fine", "-o", model).stdout
    assert "36 components of" in text and "Took the fine ensemble: it was asked for." in text


def test_a_model_without_classes_gives_clusters(run_command, command_json):
    model = PLANTED.with_suffix(".json")
    result = command_json("classify", model, PLANTED)
    mixture, graphs = read_mixture(model).mixture(), read_graphs(PLANTED)
    assert "accuracy" not in result and {row["class"] for row in result["graphs"]} == {None}
    for row, graph in zip(result["graphs"][:10], graphs, strict=False):
        scores = [correspond(mixture, c, graph).score.log_probability for c in range(3)]
        assert row["component"] == scores.index(max(scores))
    count = sum(row["component"] == 0 for row in result["graphs"])
    assert f"Clusters: {count} in component 1, " in run_command("classify", model, PLANTED).stdout
