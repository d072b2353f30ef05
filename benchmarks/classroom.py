"""A class on one server, on loopback: 30 visitors derive and sample while two run EM.

    python -m benchmarks.classroom [--seconds 90]

Visitors arrive one a second, and then act about every two seconds. A response is timed from the message
that a click sends until the reply that completes it; for a new sample, that is when the pictures have come.
Responses are listed by action, and by whether the last visitor had arrived when the click was sent.
"""

import asyncio
import json
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Awaitable

import click
import numpy as np
import psutil

from benchmarks.remote import RemoteVisitor
from tests.browser.harness import Server

_GRACE_SECONDS, _SETTLING_SECONDS = 4, 30
_STEPS_A_ROUND, _SAMPLES_A_ROUND = 8, 2
_ARRIVAL = "open the workbench"


class Classroom:
    def __init__(self, url: str, seconds: float) -> None:
        self._url, self._end = url, time.monotonic() + seconds
        self.times: dict[str, list[float]] = defaultdict(list)
        self.by_phase: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self._students = 0
        self.iterations = 0

    @property
    def _going(self) -> bool:
        return time.monotonic() < self._end

    async def _timed(self, name: str, action: Awaitable[None]) -> None:
        complete = len(self.times[_ARRIVAL]) == self._students
        started = time.monotonic()
        await action
        self.times[name].append(milliseconds := 1000 * (time.monotonic() - started))
        self.by_phase["all, once everyone is in" if complete else "all, while they arrive"].append(
            milliseconds
        )

    async def student(self, number: int) -> None:
        rng, visitor = random.Random(number), RemoteVisitor(self._url)

        async def act(name: str, action: Awaitable[None]) -> None:
            await asyncio.sleep(rng.uniform(1, 3))
            await self._timed(name, action)

        await asyncio.sleep(number)
        await self._timed(_ARRIVAL, visitor.arrive())
        while self._going:
            await act("change page", visitor.open("derive", "Transport"))
            for _ in range(_STEPS_A_ROUND):
                await act("derivation step", _step(visitor))
            await act("change page", visitor.open("samples", "Samples"))
            await visitor.until(lambda: _pictures(visitor))
            for _ in range(_SAMPLES_A_ROUND):
                await act("200 new samples", _sample(visitor, rng.randrange(10**6)))
        self.errors += visitor.errors
        visitor.leave()

    async def learner(self) -> None:
        """Fit the 851 molecules, and start over whenever EM ends."""
        visitor = RemoteVisitor(self._url)
        await visitor.arrive()
        await visitor.open("learn", "Data")
        visitor.tell("Data", text="851 NCI molecules")
        await visitor.until(lambda: "molecules" in str(visitor.read("Header", "model_name")))
        while self._going:
            await visitor.until(lambda: visitor.read("Transport", "count") == 1)
            visitor.tell("Transport", action="run")
            await visitor.until(lambda: visitor.read("Transport", "running"))
            await visitor.until(lambda: not visitor.read("Transport", "running"))
            self.iterations += visitor.read("Transport", "position")
            visitor.tell("Transport", action="reset")
        self.errors += visitor.errors
        visitor.leave()

    async def hold(self, students: int, learners: int) -> None:
        self._students = students
        await asyncio.gather(*map(self.student, range(students)), *(self.learner() for _ in range(learners)))


async def _step(visitor: RemoteVisitor) -> None:
    before = visitor.read("Transport", "position")
    visitor.tell(
        "Transport", action="step" if visitor.read("Transport", "can_step") is not False else "reset"
    )
    await visitor.until(lambda: visitor.read("Transport", "position") != before)


def _pictures(visitor: RemoteVisitor) -> list[str]:
    cards = json.loads(visitor.read("Samples", "shown") or "{}").get("cards", ())
    return [card["svg"] for card in cards if card["svg"]]


async def _sample(visitor: RemoteVisitor, seed: int) -> None:
    before = _pictures(visitor)
    visitor.tell("Seed", text=str(seed))
    await visitor.until(lambda: _pictures(visitor) not in ([], before))


def _megabytes(server: psutil.Process) -> str:
    """The server's own memory, and its workers'. Shared pages count once."""
    own, *workers = (p.memory_full_info().pss / 2**20 for p in [server, *server.children(recursive=True)])
    return f"{own:.0f} + {sum(workers):.0f}"


@click.command()
@click.option("--seconds", default=90.0, help="How long the class lasts.")
@click.option("--students", default=30)
def main(seconds: float, students: int) -> None:
    with Server("--grace-seconds", _GRACE_SECONDS) as server:
        process = psutil.Process(server.process.pid)
        asyncio.run(Classroom(server.url, 1).hold(1, 1))  # The teacher's visit, which loads the libraries.
        time.sleep(2 * _GRACE_SECONDS)
        before, classroom = _megabytes(process), Classroom(server.url, seconds)

        async def watch() -> str:
            lesson = asyncio.create_task(classroom.hold(students, 2))
            await asyncio.sleep(seconds)
            during = _megabytes(process)
            await lesson
            return during

        started, worked = time.monotonic(), sum(process.cpu_times()[:2])
        during = asyncio.run(watch())
        busy = (sum(process.cpu_times()[:2]) - worked) / (time.monotonic() - started)
        time.sleep(_SETTLING_SECONDS)
        after, errors = _megabytes(process), classroom.errors + server.log.splitlines()
    times = (
        classroom.times
        | classroom.by_phase
        | {"all": [each for own in classroom.times.values() for each in own]}
    )
    click.echo("| Action | Count | Median, ms | 95th percentile, ms |\n|---|---|---|---|")
    for name, own in times.items():
        click.echo(f"| {name} | {len(own)} | {statistics.median(own):.0f} | {np.percentile(own, 95):.0f} |")
    click.echo(
        f"\nEM iterations: {classroom.iterations}. Server busy: {busy:.0%}. Errors: {errors or 'none'}."
    )
    click.echo(f"Memory in MB, server + workers: {before} before, {during} during, {after} after.")


if __name__ == "__main__":
    main()
