"""A real scheduler and two worker processes, on the loopback address."""

import os
import signal
import socket
import sys

import networkx as nx
import pytest
from distributed import Client, LocalCluster

from core import cluster
from core.formats.collection import read_graphs
from core.formats.grammar_file import read_grammar
from core.formats.writers import write_graphs
from core.grammar.api import fit, fit_steps
from core.grammar.em import EMOptions

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def both_ways(command_json, client):
    """A command's results here and on the cluster, which must have been given work."""

    def run(*arguments):
        here, before = command_json(*arguments), client.cluster.scheduler.n_tasks
        there = command_json(*arguments, "--scheduler", client.scheduler.address)
        assert client.cluster.scheduler.n_tasks > before
        return without_seconds(here), without_seconds(there)

    return run


def without_seconds(value):
    if isinstance(value, dict):
        return {key: without_seconds(inner) for key, inner in value.items() if "seconds" not in key}
    return list(map(without_seconds, value)) if isinstance(value, list) else value


def test_fit_and_score(both_ways, shortcuts, everything_is_long, tmp_path):
    settings = "--iterations", 3, "--validate", shortcuts[1], "-o", tmp_path / "fitted.grammar"
    for command in ("score", *shortcuts), ("fit", *shortcuts, *settings):
        here, there = both_ways(*command)
        assert here == there


def test_learn_classify_score_and_evaluate_with_mixtures(both_ways, tmp_path):
    data, model = tmp_path / "graphs.jsonl", tmp_path / "model.json"
    graphs = []
    for name, make in ("path", nx.path_graph), ("ring", nx.cycle_graph):
        graphs += [nx.Graph(make(3 + number % 3).edges, **{"class": name}) for number in range(6)]
    write_graphs(graphs, data)
    for command in (
        ("learn", data, "-o", model),
        ("classify", model, data),
        ("score", model, data),
        ("evaluate", data, "--splits", 2, "--matcher", "bipartite", "--no-tune-mixture"),
    ):
        here, there = both_ways(*command, "--seed", 1)
        assert here == there


def test_forests_stay_put_and_a_lost_worker_changes_nothing(client, shortcuts, everything_is_long):
    grammar, graphs = read_grammar(shortcuts[0]), read_graphs(shortcuts[1])
    options = EMOptions(iterations=8, tolerance=0)

    def homes():
        return {key: tuple(workers) for key, workers in client.who_has().items() if "parse" in key}

    earlier = homes()
    steps = fit_steps(grammar, graphs, options, jobs=client)
    parsed = {key: workers for key, workers in homes().items() if key not in earlier}
    seen = [next(steps) for _ in range(4)]
    assert len(parsed) == 12
    assert parsed.items() <= homes().items()
    (victim,) = next(iter(parsed.values()))
    os.kill(client.run(os.getpid, workers=[victim])[victim], signal.SIGKILL)
    seen += steps
    assert victim not in client.nthreads()
    assert tuple(seen) == fit(grammar, graphs, options).steps


def test_a_scheduler_that_cannot_be_used_is_explained(run_command, shortcuts, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 1)

    def refusal(*options):
        result = run_command("score", *shortcuts, *options)
        assert result.exit_code == 2
        return result.stderr

    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        assert "no Dask scheduler answers" in refusal("--scheduler", address)
        assert "is not an address" in refusal("--scheduler", address.replace("tcp", "tpc"))
        assert "security settings" in refusal("--scheduler", address.replace("tcp", "tls"))
        assert "not both" in refusal("--scheduler", address, "--jobs", 2)
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "distributed", None)
            assert 'pip install ".[cluster]"' in refusal("--scheduler", address)
    with LocalCluster(n_workers=0, **LOOPBACK) as empty:
        assert "has no workers" in refusal("--scheduler", empty.scheduler_address)
