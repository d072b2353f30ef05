import inspect
import pickle

import networkx as nx
import numpy as np
import pytest

import core

GRAMMAR = core.read_grammar(core.example_path("series_parallel.grammar"))
GRAPHS = [nx.path_graph(size, nx.DiGraph) for size in (2, 3, 4)]
FUNCTIONS = [name for name in core.__all__ if inspect.isfunction(getattr(core, name))]


@pytest.mark.parametrize("junk", [None, object(), [object()], {"a": 1}])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_public_function_refuses_junk(name, junk):
    function = getattr(core, name)
    parameters = inspect.signature(function).parameters.values()
    required = [junk for p in parameters if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]
    with pytest.raises(core.InputError):
        function(*required)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (
            lambda: core.score("x", GRAPHS),
            "a Grammar or a MixtureModel, not str; to open a file, use core.read_",
        ),
        (lambda: core.score(GRAPHS, GRAMMAR), "model must be a Grammar or a MixtureModel, not list"),
        (lambda: core.score(GRAMMAR, "graphs.jsonl"), "core.read_graphs"),
        (lambda: core.score(GRAMMAR, GRAPHS[0]), "put a single graph in one"),
        (lambda: core.score(GRAMMAR, iter([GRAPHS[0], 3])), r"graphs\[1\] must be a NetworkX graph, not 3"),
        (lambda: core.score(GRAMMAR, GRAPHS, jobs=0), "jobs must be"),
        (lambda: core.score(GRAMMAR, GRAPHS, jobs=1.5), "jobs must be"),
        (lambda: core.score(core.fit(GRAMMAR, GRAPHS), GRAPHS), "use its grammar"),
        (lambda: core.sample(GRAMMAR, -1), "count must be a whole number, 0 or more"),
        (lambda: core.sample(GRAMMAR, 2.5), "count must be a whole number"),
        (lambda: core.sample(GRAMMAR, "3"), "count must be a whole number, not str"),
        (lambda: core.fit(GRAMMAR, GRAPHS, {"iterations": 3}), "options must be an EMOptions, not dict"),
        (lambda: core.fit_steps(GRAMMAR, GRAPHS, core.LearningOptions()), "EMOptions"),
        (lambda: core.explain(GRAMMAR, GRAPHS), "graph must be a NetworkX graph, not list"),
        (lambda: core.write_grammar("g.grammar", GRAMMAR), "grammar must be a Grammar"),
        (lambda: core.read_graphs(3), "path must be a path, not 3"),
    ],
)
def test_a_slip_is_named(call, cause):
    with pytest.raises(core.InputError, match=cause):
        call()


def test_numpys_values_and_any_iterable_will_do():
    wanted = core.score(GRAMMAR, GRAPHS)
    array = np.fromiter(GRAPHS, object)
    for graphs in (tuple(GRAPHS), iter(GRAPHS), array, dict(enumerate(GRAPHS)).values()):
        assert core.score(GRAMMAR, graphs, budget=1e6, seed=None) == wanted

    def sizes(seed):
        return [graph.number_of_edges() for graph in core.sample(GRAMMAR, np.int64(20), seed=seed)]

    assert sizes(np.int32(3)) == sizes(3)
    assert (
        sizes(np.random.RandomState(1)) == sizes(np.random.RandomState(1)) != sizes(np.random.default_rng(1))
    )


def test_public_functions_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(core.score)) is core.score
