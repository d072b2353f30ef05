"""Compiles the kernels ahead of their first use. numba caches them, so this is slow once an install."""

from collections.abc import Callable

import networkx as nx

from core.mixture.attributes import AttributeModel, Schema
from core.mixture.correspondences import solve
from core.mixture.data.batch import encode, stream
from core.mixture.learning.em import Trainer
from core.mixture.learning.pruning import node_savings
from core.mixture.learning.start import start
from core.mixture.matching.estimation import estimate
from core.mixture.matching.pairing import pairing_of
from core.mixture.model import Mixture
from core.progress import Progress, silent

COMPILING = "Compiling the mixture samplers. This happens once, and takes some seconds."
_FUNCTIONS = 22


def warm_up(progress: Progress = silent, *, announce: Callable[[], None] = lambda: None) -> None:
    """Compile or load every kernel. Only if any has to be compiled are the callbacks called."""
    from numba.core import event

    class Listener(event.Listener):
        begun = 0

        def on_start(self, happening: event.Event) -> None:
            if happening.data["dispatcher"].py_func.__module__.startswith(__package__):
                if not self.begun:
                    announce()
                progress(min(self.begun, _FUNCTIONS - 1), _FUNCTIONS)
                self.begun += 1

        def on_end(self, happening: event.Event) -> None:
            """Only starts are reported."""

    with event.install_listener("numba:compile", Listener()):
        _use_every_kernel()


def _use_every_kernel() -> None:
    graph = nx.Graph()
    graph.add_node(0, x=0.0)
    schema = Schema((AttributeModel("node", "x", "gaussian", (), (0.0,), (1.0,)),))
    batch, rng = encode([graph], schema), stream(0)
    state = start(Trainer(batch, batch.uniforms(0), 1), Mixture(schema, ()), rng, 1, 1)
    node_savings(state, 0)
    for method in "slides", "beam":
        solve(pairing_of(batch, state.matchings[0].factors), method, 2, 1, 0)
    for goal in "score", "classify":
        estimate([state.mixture], [graph], goal)
