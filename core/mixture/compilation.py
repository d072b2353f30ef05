"""Compiles the kernels ahead of their first use. numba caches them, so this is slow once an install."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import networkx as nx

from core.mixture.correspondences import correspond
from core.mixture.learning import LearningOptions
from core.mixture.training import learn_mixtures
from core.progress import Progress, silent

COMPILING = "Compiling the mixture samplers. This happens once, and takes some seconds."
_KERNELS = 18


@contextmanager
def on_compilation(started: Callable[[int], None]) -> Iterator[None]:
    """Call ``started`` with 0, 1, 2, … as each kernel that is not in the cache begins to compile."""
    from numba.core import event

    class Listener(event.Listener):
        begun = 0

        def on_start(self, happening: event.Event) -> None:
            if happening.data["dispatcher"].py_func.__module__.startswith(__package__):
                started(self.begun)
                self.begun += 1

        def on_end(self, happening: event.Event) -> None:
            """Only starts are reported."""

    with event.install_listener("numba:compile", Listener()):
        yield


def is_cached() -> bool:
    """Whether numba has ever stored the beam. This is a hint: what it stored may be out of date."""
    from core.mixture.kernels.beam import search

    return any(Path(search.stats.cache_path).glob("beam.search-*.nbi"))


def warm_up(progress: Progress = silent) -> None:
    """Compile or load every kernel, by learning from a tiny graph."""
    graph = nx.path_graph(2)
    with on_compilation(lambda begun: progress(min(begun, _KERNELS - 1), _KERNELS)):
        model = learn_mixtures([graph], LearningOptions(tolerance=1.0))
        correspond(model.mixture(), 0, graph, method="slides", samples=2, runs=1)
    progress(_KERNELS, _KERNELS)
