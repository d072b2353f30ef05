import json
import multiprocessing
import os
import signal
import subprocess
import sys

import pytest

from core.errors import InputError
from core.formats.collection import read_graphs
from core.formats.grammar_file import read_grammar
from core.grammar.api import hypergraphs, parse_graphs
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.forest.shards import ShardedForest
from core.holding import hold
from core.parallel import ordered_map


@pytest.mark.parametrize("budget", [DEFAULT_BUDGET, 100])
@pytest.mark.parametrize("name", ["shortcuts", "cyclic_rules"])
def test_shards_agree_with_one_forest(shortcuts, everything_is_long, name, budget):
    folder = shortcuts[0].parents[1] / name
    grammar, graphs = read_grammar(folder / "model.grammar"), read_graphs(folder / "graphs.jsonl")
    graphs += graphs[::-5]
    shown = []
    sharded = ShardedForest(grammar, hypergraphs(graphs), budget, 1, lambda *now: shown.append(now))
    whole = parse_graphs(grammar, graphs, budget=budget)
    for found, wanted in zip(sharded.scores(), whole.scores(), strict=True):
        assert (found.status, found.log_probability) == (wanted.status, pytest.approx(wanted.log_probability))
    found, wanted = sharded.e_step()(grammar.weights), whole.expect()
    assert [found.log_likelihood, *found.counts] == pytest.approx([wanted.log_likelihood, *wanted.counts])
    assert shown == sorted(shown)
    assert shown[-1] == (len(graphs), len(graphs))


def test_every_digit_is_the_same_for_any_number_of_jobs(
    command_json, shortcuts, everything_is_long, tmp_path
):
    settings = "--iterations", 5, "--restarts", 1, "--seed", 1, "-o", tmp_path / "fitted.grammar"
    fits = [command_json("fit", *shortcuts, *settings, "--jobs", jobs) | {"seconds": 0} for jobs in (1, 3)]
    assert fits[0] == fits[1]
    (saved := tmp_path / "windows.jsonl").write_text(shortcuts[1].read_text(), "utf-8-sig", newline="\r\n")
    assert command_json("score", *shortcuts) == command_json("score", shortcuts[0], saved, "--jobs", 2)


def test_a_bad_line_in_a_late_chunk_is_named(run_command, shortcuts, everything_is_long, tmp_path):
    lines = shortcuts[1].read_text().splitlines()
    (path := tmp_path / "graphs.jsonl").write_text("\n".join([*lines[:40], "{", *lines[40:]]))
    result = run_command("score", shortcuts[0], path, "--jobs", 2)
    assert result.exit_code == 2
    assert "graphs.jsonl, line 41" in result.stderr


def test_held_values_answer_in_order_and_their_processes_end_with_them():
    before = set(multiprocessing.active_children())
    held = hold(str, range(7), 2)
    assert len(set(multiprocessing.active_children()) - before) == 2
    assert held.ask(float) == list(range(7))
    del held
    assert set(multiprocessing.active_children()) <= before


def test_errors_and_lost_processes_are_reported():
    with pytest.raises(ValueError, match="seven"):
        hold(int, ["7", "seven"], 2)
    with pytest.raises(InputError, match="a process ended early"):
        hold(os._exit, [1], 2)
    with pytest.raises(InputError, match="a process ended early"):
        list(ordered_map(os._exit, [1], 2))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_real_signal_keeps_the_weights_of_a_fit_in_two_processes(command_json, shortcuts, tmp_path, stop):
    output = tmp_path / "fitted.grammar"
    script = (
        "from core.grammar.forest import shards; from workbench.cli import main; import signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        "import sys; sys.stderr.isatty = lambda: True\n"
        "shards._TRIAL_WORK = shards._SHORT_WORK = 0; main()"
    )
    settings = "--iterations", 10**9, "--tolerance", 0, "--jobs", 2, "--json", "-o", output
    command = [sys.executable, "-c", script, "fit", *map(str, (*shortcuts, *settings))]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, process_group=0
    ) as process:
        shown = b""
        while b"Fitting" not in shown and (more := process.stderr.read1()):
            shown += more
        os.killpg(process.pid, stop)
        printed, notices = process.communicate(timeout=60)
    assert process.returncode == 130
    assert b"Traceback" not in notices
    stopped = json.loads(printed)
    assert stopped["interrupted"]
    resumed = command_json("fit", output, shortcuts[1], "--iterations", 1, "-o", output)
    assert resumed["log_likelihood"][0] == pytest.approx(stopped["log_likelihood"][-1])
    assert resumed["log_likelihood"][0] > stopped["log_likelihood"][0]
