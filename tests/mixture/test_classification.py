import networkx as nx
import numpy as np
import pytest

from core.formats.collection import read_graphs
from core.formats.mixture_file import read_mixture
from core.mixture import edits
from core.mixture.classification import classify_graphs, compare
from core.mixture.scoring import score_with_mixture
from core.resources import SAMPLE_DATA
from tests.mixture.bundle import write_bundle

BUNDLED = SAMPLE_DATA / "mixtures"
MODEL, GRAPHS = read_mixture(BUNDLED / "drawings.json"), read_graphs(BUNDLED / "drawings_test.jsonl")


@pytest.fixture(scope="module")
def result():
    return classify_graphs(MODEL, GRAPHS)


def test_posteriors_follow_bayes_rule(result):
    def exact(name):
        return np.array(
            [score.log_probability for score in score_with_mixture(MODEL.mixture(name), GRAPHS[:30])]
        )

    expected = np.exp([np.log(m.prior) + exact(m.class_name) - exact(None) for m in MODEL.mixtures]).T
    assert expected.sum(1) == pytest.approx(1)
    assert result.posteriors[:30] == pytest.approx(expected, abs=0.01)
    assert result.responsibilities(MODEL.find("arrow")).sum(1) == pytest.approx(1)


def test_a_graphs_component_is_the_likeliest_of_its_predicted_class(result):
    arrows = [g for g, name in enumerate(result.predicted) if name == "arrow"]
    assert [result.components[g] for g in arrows] == result.joint[MODEL.find("arrow")][arrows].argmax(
        1
    ).tolist()
    assert {result.components[g] for g in arrows} == {0, 1}


def test_a_few_bundled_drawings_are_confused(result):
    confusion = result.confusion
    assert 0.9 < result.accuracy < 0.99
    assert np.trace(confusion.counts) == round(result.accuracy * len(GRAPHS))
    for actual, row in zip(confusion.actual, confusion.members, strict=True):
        for predicted, members in zip(confusion.predicted, row, strict=True):
            assert all(
                (GRAPHS[g].graph["class"], result.predicted[g]) == (actual, predicted) for g in members
            )


def test_a_stranger_fits_worst_and_gets_its_own_row():
    stranger = nx.complete_graph(4)
    stranger.graph["class"] = "blob"
    nx.set_node_attributes(stranger, 9.0, "x")
    result = classify_graphs(MODEL, [*GRAPHS[:10], stranger])
    assert result.worst_first[0] == 10
    assert result.confusion.actual[-1] == "blob"
    assert result.accuracy <= 10 / 11


def test_comparing_models_shows_what_an_edit_broke(result):
    edited = MODEL.with_mixture(edits.delete_component(MODEL.mixture("arrow"), 0))
    change = compare(result, classify_graphs(edited, GRAPHS))
    assert change.broken and {GRAPHS[g].graph["class"] for g in change.broken} == {"arrow"}
    assert {GRAPHS[g].graph["class"] for g in np.flatnonzero(change.gains)} == {"arrow"}


def test_jobs_do_not_change_the_result(result):
    assert np.array_equal(classify_graphs(MODEL, GRAPHS, jobs=2).log_likelihoods, result.log_likelihoods)


def test_the_bundled_files_come_from_their_generators(tmp_path):
    write_bundle(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in BUNDLED.iterdir()}
    for path in tmp_path.glob("*.jsonl"):
        pairs = zip(read_graphs(path), read_graphs(BUNDLED / path.name), strict=True)
        assert all(a.edges == b.edges and a.graph == b.graph for a, b in pairs)
