"""Worker processes, kept warm for a while between jobs."""

import multiprocessing
import os
import threading
from contextlib import suppress

import psutil

from core import workers
from workbench.jobs.clock import call_later
from workbench.jobs.worker import give_way

_SPARE_SECONDS = (120, 120, 10, 10, 10, 10)
"""How long the first spare worker is kept, the second, and so on. The later ones are for a busy class."""
_SPARE_MEGABYTES = 600
_PRELOADED = ["igraph", *(f"workbench.tasks.{name}" for name in ("health", "previews", "samples"))]
"""What every visitor's first jobs need. Workers share these imports, in time and in memory."""


class JobWorker(workers.Worker):
    def __init__(self) -> None:
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # Idle threads spin, on shared cores.
            os.environ.setdefault(name, "1")
        if forks := "forkserver" in multiprocessing.get_all_start_methods():
            multiprocessing.set_forkserver_preload(_PRELOADED)
        super().__init__(give_way, "forkserver" if forks else "spawn")

    @property
    def megabytes(self) -> float:
        with suppress(psutil.Error):
            return psutil.Process(self.process.pid).memory_info().rss / 2**20
        return 0.0


class Pool:
    def __init__(self) -> None:
        self._spare: dict[JobWorker, object] = {}
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Start a worker ahead of the first job."""
        self.give_back(self.take())

    def take(self) -> JobWorker:
        with self._lock:
            while self._spare:
                worker, _ = self._spare.popitem()
                if worker.process.is_alive():
                    return worker
                worker.stop()
        return JobWorker()

    def give_back(self, worker: JobWorker) -> None:
        with self._lock:
            if (place := len(self._spare)) < len(_SPARE_SECONDS) and worker.megabytes < _SPARE_MEGABYTES:
                self._spare[worker] = rest = object()
                call_later(_SPARE_SECONDS[place], self._retire, worker, rest)
                return
        worker.stop()

    def _retire(self, worker: JobWorker, rest: object) -> None:
        """Stop a worker that has had no job since this rest began."""
        with self._lock:
            if self._spare.get(worker) is not rest:
                return
            del self._spare[worker]
        worker.stop()
