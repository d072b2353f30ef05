"""Timing in yardsticks: CPU seconds over those of a fixed plain-Python parser in the same run."""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("materials", type=Path, help="the folder that holds bench/, data/ and reference/")
    return parser


def compile_sources() -> None:
    """Give a checkout the bytecode that an installed package has, even if Python is told to write none."""
    for package in "core", "workbench":
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


def yardstick_seconds(materials: Path) -> float:
    bench = materials / "bench"
    command = [sys.executable, bench / "yardstick.py", bench / "series_parallel_100.jsonl"]
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


@dataclass(frozen=True)
class Measurement:
    output: str
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


def measure_python(*arguments: object) -> Measurement:
    """Run Python in a fresh process, with numerical libraries held to one thread."""
    command = [sys.executable, *map(str, arguments)]
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=os.environ | ONE_CORE)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{errors.read()}")
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        cpu = usage.ru_utime + usage.ru_stime
        return Measurement(output.read(), cpu, time.perf_counter() - started, peak)


def measure_command(*arguments: object) -> Measurement:
    """Run ``graftwork ... --json``, start-up included."""
    return measure_python("-m", "workbench", *arguments, "--json")
