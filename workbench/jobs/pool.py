"""Worker processes, kept warm for a while between jobs."""

import multiprocessing
import os
import threading
from contextlib import suppress
from typing import Any

import psutil

from workbench.jobs.worker import serve

_SPARE_WORKERS = 2
_SPARE_SECONDS = 120
_SPARE_MEGABYTES = 600


def _process_context() -> Any:
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # Idle threads spin, on cores that jobs share.
        os.environ.setdefault(name, "1")
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["workbench.jobs.worker", "numpy", "networkx", "core.grammar.sampling"])
    return context


class Worker:
    def __init__(self) -> None:
        context = _process_context()
        self.connection, far_end = context.Pipe()
        self._process = context.Process(target=serve, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    @property
    def megabytes(self) -> float:
        with suppress(psutil.Error):
            return psutil.Process(self._process.pid).memory_info().rss / 2**20
        return 0.0

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()


class Pool:
    def __init__(self) -> None:
        self._spare: dict[Worker, threading.Timer] = {}
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Start a worker ahead of the first job."""
        self.give_back(self.take())

    def take(self) -> Worker:
        with self._lock:
            while self._spare:
                worker, retirement = self._spare.popitem()
                retirement.cancel()
                if worker.alive:
                    return worker
                worker.stop()
        return Worker()

    def give_back(self, worker: Worker) -> None:
        with self._lock:
            if len(self._spare) < _SPARE_WORKERS and worker.megabytes < _SPARE_MEGABYTES:
                self._spare[worker] = retirement = threading.Timer(_SPARE_SECONDS, self._retire, [worker])
                retirement.daemon = True
                retirement.start()
                return
        worker.stop()

    def _retire(self, worker: Worker) -> None:
        with self._lock:
            if self._spare.pop(worker, None):
                worker.stop()
