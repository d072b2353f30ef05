import pytest

from benchmarks import paper


def test_em_finds_the_counted_weights_and_beats_the_true_ones():
    for trial in paper.sampled_trials(5, repeats=10, seed=0):
        assert trial.fitted == pytest.approx(trial.counted)
        assert trial.fitted_log_likelihood >= trial.true_log_likelihood


def test_the_report_has_table_2_exactly():
    assert "| Fitted weights | 0.7368, 0.1579, 0.1053 | 0.7500, 0.1500, 0.1000 |" in paper.report(1, seed=0)
