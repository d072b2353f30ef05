import math

import pytest

from core.cli.mixtures import sample_mixture, score_mixture
from core.errors import InputError
from core.formats.collection import read_graphs
from core.resources import SAMPLE_DATA

FOLDER = SAMPLE_DATA / "mixtures"
MODEL, TEST = FOLDER / "drawings.json", FOLDER / "drawings_test.jsonl"


def test_classes_and_accuracy(command_json, run_command):
    result = command_json("classify", MODEL, TEST)
    right = [
        row["class"] == g.graph["class"] for row, g in zip(result["graphs"], read_graphs(TEST), strict=True)
    ]
    assert result["accuracy"] == sum(right) / len(right) > 0.9
    assert sum(result["graphs"][0]["posteriors"].values()) == pytest.approx(1)
    assert run_command("classify", MODEL, TEST).stdout.count("but it is") == right.count(False)


def test_graphs_without_classes_have_no_accuracy(command_json):
    assert "accuracy" not in command_json("classify", MODEL, FOLDER / "planted.jsonl")


def test_a_grammar_without_classes_is_refused(run_command):
    model, cause = SAMPLE_DATA / "trees.grammar", "induce --by-class"
    result = run_command("classify", model, TEST)
    assert result.exit_code == 2 and cause in result.stderr and model.name in result.stderr


def test_scores_and_samples_weight_the_classes_unless_one_is_picked():
    graphs = sample_mixture(MODEL, 60, class_name=None, seed=0)
    names = {graph.graph["class"] for graph in graphs}
    assert len(names) == 6
    assert {g.graph["class"] for g in sample_mixture(MODEL, 10, class_name="kite", seed=0)} == {"kite"}

    def chance(name):
        return math.exp(score_mixture(MODEL, graphs[:1], class_name=name, seed=0, jobs=1)[0].log_probability)

    assert chance(None) == pytest.approx(sum(map(chance, names)) / 6)
    with pytest.raises(
        InputError, match=r"drawings\.json: the model has no class 'cat'; its classes are house"
    ):
        chance("cat")
