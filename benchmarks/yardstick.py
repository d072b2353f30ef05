"""What the benchmarks share: the DATA argument, timing in a fresh process, and the yardstick.

    python -m benchmarks.yardstick

prints the CPU seconds of one yardstick, a fixed piece of plain Python that uses nothing of Graftwork. A time
divided by it can be compared between machines. Changing the yardstick outdates every ratio in the manual.
"""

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

_WORDS, _SENTENCES = 122, 10


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """For a benchmark that reads public data. The folder is ``arguments.data``."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", metavar="DATA", type=_folder, help="the public sets: see docs/benchmarks.md")
    return parser


def _folder(name: str) -> Path:
    if not Path(name).is_dir():
        raise argparse.ArgumentTypeError(f"{name} is not a folder. docs/benchmarks.md says how to fill one.")
    return Path(name).resolve()


def compile_sources() -> None:
    """Give a checkout the bytecode that an installed package has, even if Python is told to write none."""
    for package in "core", "workbench":
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


def yardstick_seconds() -> float:
    """Time the yardstick now, in a fresh process."""
    return float(measure_python(__file__).output)


def with_ratio(seconds: float, yardstick: float) -> str:
    """A time as the manual gives it, such as ``3.2 s (2 yardsticks)``."""
    return f"{rounded(seconds)} s ({rounded(seconds / yardstick)} yardsticks)"


def rounded(number: float) -> str:
    """Two significant digits, with no exponent."""
    return f"{float(f'{number:.2g}'):,.9f}".rstrip("0").rstrip(".")


def _sentence_probability(words: int) -> float:
    """The inside algorithm for the string grammar ``S -> S S [0.4] | word [0.6]``."""
    chart = {(start, start + 1): 0.6 for start in range(words)}
    for length in range(2, words + 1):
        for start in range(words - length + 1):
            end = start + length
            chart[start, end] = 0.4 * sum(
                chart[start, cut] * chart[cut, end] for cut in range(start + 1, end)
            )
    return chart[0, words]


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


if __name__ == "__main__":
    started = time.process_time()
    for _ in range(_SENTENCES):
        _sentence_probability(_WORDS)
    print(f"{time.process_time() - started:.3f}")
