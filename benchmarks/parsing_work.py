"""The timed pieces of benchmarks.parsing. Each runs in a process of its own and prints its CPU seconds.

python -m benchmarks.parsing_work MATERIALS NAME [ARGUMENT]
"""

import json
import random
import statistics
import sys
import tarfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import networkx as nx

from core.formats.collection import read_graphs
from core.formats.grammar_file import read_grammar
from core.grammar.em import EMOptions, em_steps
from core.grammar.forest import build_forest
from core.grammar.notation import grammar_from_text, label_to_text
from core.grammar.rules import Grammar
from core.grammar.sampling import Sampler
from core.graphs.hypergraph import Hypergraph
from core.samples import example_path

Work = tuple[Grammar, list[Hypergraph]]


def _read(path: Path) -> list[Hypergraph]:
    return [Hypergraph.from_networkx(graph) for graph in read_graphs(path)]


def _small_case(materials: Path, name: str) -> Grammar:
    return read_grammar(materials / "reference" / "small" / name / "model.grammar")


def _samples(grammar: Grammar, count: int, fewest: int, most: int) -> list[Hypergraph]:
    graphs = (derivation.hypergraph for derivation in Sampler(grammar, seed=1, size_limit=20 * most))
    return list(islice((graph for graph in graphs if fewest <= graph.node_count <= most), count))


def series_parallel(materials: Path) -> Work:
    return _small_case(materials, "series_parallel"), _read(materials / "bench" / "series_parallel_100.jsonl")


def undirected(materials: Path) -> Work:
    grammar, graphs = series_parallel(materials)
    return replace(grammar, directed=False), [replace(graph, directed=False) for graph in graphs]


def two_trees(materials: Path) -> Work:
    """Scaling the branching rule makes 30 nodes common, and leaves the chances among such graphs alone."""
    grammar = _small_case(materials, "two_trees")
    return grammar, _samples(grammar.with_weights([1, 0.5 / 1.4, 0.2 / 1.4, 0.5]), 10, 30, 30)


def molecules(materials: Path) -> Work:
    folder = materials / "reference" / "real" / "acyclic_molecules"
    return read_grammar(folder / "model.grammar"), _read(folder / "graphs.jsonl")


def flowcharts(materials: Path) -> Work:
    grammar = read_grammar(example_path("flowcharts.grammar"))
    return grammar, _samples(grammar, 100, 30, 100)


def many_rules(materials: Path, count: str) -> Work:
    """The first 50 rules of the molecules' grammar, and others like them for atoms that never occur."""
    grammar, graphs = molecules(materials)
    lines = (
        f"<{'CNOS'[number % 4]}>(a) -> single(a, b) X{number}(b) <C>(b) <{'CNOS'[number % 4]}>(a)"
        for number in range(int(count) - 50)
    )
    unused = grammar_from_text("\n".join(lines)).rules if int(count) > 50 else ()
    return Grammar(grammar.rules[:50] + unused, directed=False), graphs


def many_graphs(materials: Path, count: str) -> Work:
    grammar = _small_case(materials, "series_parallel")
    return grammar, _samples(grammar, int(count), 2, 30)


def split_symbols(materials: Path, data_set: str) -> Work:
    """A test split, under a grammar of every decomposition of rank 2 or less and 120 split nonterminals."""
    with tarfile.open(materials / "data" / "induction.tar.xz") as archive:
        lines = archive.extractfile(f"induction/{data_set}/test.jsonl") or ()
        graphs = [
            Hypergraph.from_networkx(nx.node_link_graph(json.loads(line), edges="edges")) for line in lines
        ]
    terminals = sorted(
        {(label_to_text(label), len(nodes)) for graph in graphs for label, nodes in graph.edges}
    )
    branching = [
        "<U{}>(a) -> <H{}>(a, m) <U{}>(a)",
        "<H{}>(a, m) -> <P{}>(a, m) <U{}>(m)",
        "<P{}>(a, b) -> <H{}>(a, m) <P{}>(m, b)",
        "<P{}>(a, b) -> <P{}>(a, b) <P{}>(a, b)",
    ]
    leaves = [f"<U{{}}>(a) -> {label}(a)" for label, arity in terminals if arity == 1]
    for ends in ("a, b", "b, a") if graphs[0].directed else ("a, b",):
        leaves += [f"<P{{}}>(a, b) -> {label}({ends})" for label, arity in terminals if arity == 2]
    rules = [f"<S>() -> <U{split}>(a)" for split in range(41)]
    rules += [rule.format(0, 0, 0) for rule in branching + leaves]
    choose = random.Random(1)
    for split in range(1, 41):
        for rule in branching * 3 + choose.sample(leaves, 4):
            rules.append(rule.format(split, choose.randint(1, 40), choose.randint(1, 40)))
    return replace(grammar_from_text("\n".join(rules)), directed=graphs[0].directed), graphs


def inlined_symbols(materials: Path, data_set: str) -> Work:
    """The same, after each split rule has had up to two nonterminals replaced by one of their right sides."""
    grammar, graphs = split_symbols(materials, data_set)
    choose = random.Random(1)
    rules = []
    for rule in grammar.rules:
        for turn in range(0 if rule.left[1:] in ("", "0") else choose.randint(0, 2)):
            if rule.children:
                child = choose.choice(rule.children)
                inner = grammar.rules[choose.choice(grammar.alternatives[child.label])]
                names = {node: f"{node}{turn}" for node in inner.nodes}
                names.update(zip(inner.external, child.nodes, strict=True))
                atoms = [
                    replace(atom, nodes=tuple(names[node] for node in atom.nodes)) for atom in inner.atoms
                ]
                at = rule.atoms.index(child)
                rule = replace(rule, atoms=(*rule.atoms[:at], *atoms, *rule.atoms[at + 1 :]))
        rules.append(rule)
    return replace(grammar, rules=tuple(rules)), graphs


def _seconds(action: Callable[[], object]) -> float:
    started = time.process_time()
    action()
    return time.process_time() - started


def measure(grammar: Grammar, graphs: list[Hypergraph]) -> dict[str, float]:
    started = time.process_time()
    forest = build_forest(grammar, graphs)
    parse = time.process_time() - started
    repeats = 21 if len(forest.step_rules) < 500_000 else 1
    steps = em_steps(grammar, forest.e_step(), EMOptions(iterations=repeats, tolerance=0))
    return {
        "parse": parse,
        "score": statistics.median(_seconds(forest.log_probabilities) for _ in range(repeats)),
        "iteration": statistics.median(_seconds(steps.__next__) for _ in range(repeats)),
        "too_hard": sum(score.status == "too_hard" for score in forest.failures.values()),
        "impossible": sum(score.status == "impossible" for score in forest.failures.values()),
        "steps": len(forest.step_rules),
    }


WORK: dict[str, Callable[..., Work]] = {
    work.__name__: work
    for work in (
        series_parallel,
        undirected,
        two_trees,
        molecules,
        flowcharts,
        many_rules,
        many_graphs,
        split_symbols,
        inlined_symbols,
    )
}

if __name__ == "__main__":
    print(json.dumps(measure(*WORK[sys.argv[2]](Path(sys.argv[1]), *sys.argv[3:]))))
