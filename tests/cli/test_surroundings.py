"""Commands as batch systems run them: with signals, redirected streams and read-only folders."""

import signal
import subprocess
import sys
from functools import partial

import pytest

import core
from core.cli import console
from core.grammar.sampling import Sampler

GRAMMAR = core.example_path("series_parallel.grammar")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_in_mid_write_leaves_the_earlier_file_and_no_other(run_command, tmp_path, monkeypatch, stop):
    (output := tmp_path / "s.jsonl").write_text("earlier")
    monkeypatch.setattr(Sampler, "draw", lambda self: signal.raise_signal(stop))
    usual = signal.signal(stop, signal.SIG_DFL)
    try:
        assert run_command("sample", GRAMMAR, "-o", output).exit_code == 130
        assert signal.getsignal(stop) == signal.SIG_DFL
    finally:
        signal.signal(stop, usual)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("terminal", [False, True])
def test_bars_appear_only_on_a_terminal(capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(console, "_QUIET_SECONDS", 0)
    with console.progress_bar("Working", "things") as progress:
        progress(1, 2)
    assert bool(capsys.readouterr().err) == terminal


@pytest.mark.parametrize("arguments", [["check", GRAMMAR], ["--version"]])
def test_a_full_standard_output_is_named(arguments):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        run = partial(subprocess.run, stdout=full, stderr=subprocess.PIPE, text=True)
        result = run([sys.executable, "-m", "workbench", *arguments])
    assert result.returncode == 2
    assert result.stderr == "Error: standard output: No space left on device\n"


def test_kernels_need_no_writable_cache_folder():
    script = (
        "import importlib, pkgutil, numba.core.caching as caching, core.grammar, core.mixture\n"
        "def refuse(self): raise PermissionError\n"
        "caching._CacheLocator.ensure_cache_path = refuse\n"
        "for package in (core.grammar, core.mixture):\n"
        "    for module in pkgutil.walk_packages(package.__path__, package.__name__ + '.'):\n"
        "        importlib.import_module(module.name)\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
