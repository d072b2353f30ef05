import multiprocessing
import os
import subprocess
import sys
from functools import partial

import joblib
import psutil
import pytest

import core
from core.notices import collected, notice
from core.parallel import collect_rarely, ordered_map, processes_kept, resolve_jobs
from core.workers import Worker


def test_jobs_follow_scikit_learn(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    assert [resolve_jobs(jobs) for jobs in (None, 1, 3, -1, -2, -20)] == [1, 1, 3, 8, 7, 1]


@pytest.mark.parametrize("jobs", [-1, None])
def test_any_jobs_give_the_same_scores(monkeypatch, jobs):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    monkeypatch.setattr("core.grammar.forest.shards._TRIAL_WORK", 0)
    monkeypatch.setattr("core.grammar.forest.shards._SHORT_WORK", 0)
    grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
    graphs = core.sample(grammar, 10, seed=1)
    assert core.score(grammar, graphs, jobs=jobs) == core.score(grammar, graphs)
    fitted = core.fit(grammar, graphs, jobs=jobs)
    assert fitted.grammar.weights == core.fit(grammar, graphs).grammar.weights


@pytest.mark.parametrize("jobs", [-1, None])
def test_any_jobs_give_the_same_classes(monkeypatch, jobs):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    model = core.read_mixture(core.example_path("mixtures/drawings.json"))
    graphs = core.sample(model, 4, seed=1)
    together, alone = (core.classify_graphs(model, graphs, jobs=count) for count in (jobs, 1))
    assert list(together.predicted) == list(alone.predicted)
    assert len(alone.predicted) == 4


def test_results_notices_and_errors_come_in_order_from_processes_that_are_kept():
    before = set(multiprocessing.active_children())
    with processes_kept(2):
        with collected() as notices:
            list(ordered_map(notice, "abcde", 2))
        started = set(multiprocessing.active_children()) - before
        assert list(ordered_map(abs, range(0, -9, -1), 2)) == list(range(9))
        assert set(multiprocessing.active_children()) - before == started
        results = ordered_map(int, ["1", "two", "three"], 2)
        assert next(results) == 1
        with pytest.raises(ValueError, match="two"):
            next(results)
        assert list(ordered_map(str, range(3), 2)) == ["0", "1", "2"]
    assert notices == list("abcde")
    assert set(multiprocessing.active_children()) <= before


def test_a_worker_sends_notices_before_its_result():
    worker = Worker(collect_rarely)
    worker.connection.send(partial(notice, "Once.", "Once."))
    assert [worker.connection.recv() for _ in range(2)] == [("notice", "Once."), ("done", None)]


def test_a_busy_worker_ends_when_its_parent_is_killed():
    script = (
        "import functools, os, time; from core.workers import Worker\n"
        "worker = Worker(os.getpid); worker.connection.send(functools.partial(time.sleep, 600))\n"
        "print(worker.process.pid, flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        assert worker.ppid() == parent.pid != os.getpid()
        parent.kill()
        assert parent.communicate(timeout=60)[0] == b""  # The worker shares the pipe, until it ends.
