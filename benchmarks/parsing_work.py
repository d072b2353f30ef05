"""The timed pieces of benchmarks.speed. Each runs in a process of its own and prints its CPU seconds.

python -m benchmarks.parsing_work MATERIALS NAME GRAPHS DISGUISE

The last two are seeds, for other graphs and for renaming and reordering. With 0, that is not done.
"""

import ast
import json
import math
import random
import sys
import sysconfig
import tarfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.block_grammar import block_grammar
from core.formats.collection import read_collection, read_graphs
from core.formats.grammar_file import read_grammar
from core.grammar.api import hypergraphs
from core.grammar.em import EMOptions
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.forest.native import expect_work
from core.grammar.forest.shards import ShardedForest
from core.grammar.notation import grammar_from_text
from core.grammar.rules import Atom, Grammar, Rule
from core.grammar.sampling import Sampler
from core.grammar.training import Training
from core.graphs.hypergraph import Edge, Hypergraph

Work = tuple[Grammar, list[Hypergraph]]

_ITERATIONS = 50
_MODULES = (
    "abc base64 bisect calendar cmd colorsys copy csv fnmatch fractions functools gettext glob heapq "
    "json/decoder queue random shlex statistics textwrap"
)
_LADDERS = """undirected
<S>() -> edge(a, b) <L>(a, b)
<L>(a, b) -> edge(a, c) edge(b, d) edge(c, d) <L>(c, d) [0.9]
<L>(a, b) -> [0.1]
"""


def small_grammar(materials: Path, name: str) -> Path:
    return materials / "reference" / "small" / name / "model.grammar"


def induction_split(materials: Path, data_set: str, split: str) -> bytes:
    with tarfile.open(materials / "data" / "induction.tar.xz") as archive:
        return archive.extractfile(f"induction/{data_set}/{split}.jsonl").read()


def samples(
    grammar: Grammar, count: int, seed: int, wanted: Callable[[Hypergraph], bool]
) -> list[Hypergraph]:
    graphs = (derivation.hypergraph for derivation in Sampler(grammar, seed=seed, size_limit=600))
    return list(islice(filter(wanted, graphs), count))


def series_parallel(materials: Path, seed: int) -> Work:
    """Other graphs have the same range of sizes. Critical weights make large ones common."""
    grammar = read_grammar(small_grammar(materials, "series_parallel"))
    if not seed:
        return grammar, hypergraphs(read_graphs(materials / "bench" / "series_parallel_100.jsonl"))
    critical = grammar.with_weights([0.5, 0.25, 0.25])
    return grammar, samples(critical, 100, seed, lambda graph: 24 <= len(graph.edges) <= 106)


def undirected(materials: Path, seed: int) -> Work:
    grammar, graphs = series_parallel(materials, seed)
    return replace(grammar, directed=False), [replace(graph, directed=False) for graph in graphs]


def two_trees(materials: Path, seed: int) -> Work:
    """Scaling the branching rule makes 30 nodes common, and leaves the chances among such graphs alone."""
    grammar = read_grammar(small_grammar(materials, "two_trees"))
    scaled = grammar.with_weights([1, 0.5 / 1.4, 0.2 / 1.4, 0.5])
    return grammar, samples(scaled, 10, seed + 1, lambda graph: graph.node_count == 30)


def molecules(materials: Path, seed: int) -> Work:
    folder = materials / "reference" / "real" / "acyclic_molecules"
    graphs = read_graphs(folder / "graphs.jsonl")
    if seed:
        splits = {
            f"{name}.jsonl": induction_split(materials, folder.name, name) for name in ("train", "test")
        }
        graphs = random.Random(seed).sample(read_collection(splits).graphs, len(graphs))
    return read_grammar(folder / "model.grammar"), hypergraphs(graphs)


def many_rules(count: int, materials: Path, seed: int) -> Work:
    """The first 50 rules of the molecules' grammar, and others like them for atoms that never occur."""
    grammar, graphs = molecules(materials, seed)
    lines = (
        f"<{'CNOS'[number % 4]}>(a) -> single(a, b) X{number}(b) <C>(b) <{'CNOS'[number % 4]}>(a)"
        for number in range(count - 50)
    )
    unused = grammar_from_text("\n".join(lines)).rules if count > 50 else ()
    return Grammar(grammar.rules[:50] + unused, directed=False), graphs


def syntax_trees(materials: Path, seed: int) -> Work:
    """A nonterminal for each type of node, which adds children of the types seen below it, one at a time."""
    graphs, pairs = [], set()
    for module in _MODULES.split():
        source = Path(sysconfig.get_path("stdlib"), f"{module}.py").read_bytes()
        nodes, edges = [ast.parse(source)], []
        for number, node in enumerate(nodes):
            edges.append(Edge(type(node).__name__, (number,)))
            for child in ast.iter_child_nodes(node):
                edges.append(Edge("edge", (number, len(nodes))))
                nodes.append(child)
                pairs.add((type(node).__name__, type(child).__name__))
        graphs.append(Hypergraph(len(nodes), tuple(edges), True))
    lines = ["<S>() -> Module(r) <Module>(r)", *(f"<{name}>(r) ->" for name in sorted({*sum(pairs, ())}))]
    lines += (f"<{a}>(r) -> edge(r, c) {b}(c) <{b}>(c) <{a}>(r)" for a, b in sorted(pairs))
    return grammar_from_text("\n".join(lines)), graphs


def ladder(rungs: int, materials: Path, seed: int) -> Work:
    pairs = [(node, node + 1) for node in range(0, 2 * rungs, 2)]
    pairs += [(node, node + 2) for node in range(2 * rungs - 2)]
    edges = tuple(Edge("edge", pair) for pair in pairs)
    return grammar_from_text(_LADDERS), [Hypergraph(2 * rungs, edges, False)]


def whole_blocks(materials: Path, seed: int) -> Work:
    """The rules of MOSES's 5,000 training molecules, and 200 of its test molecules."""
    with tarfile.open(materials / "data" / "moses.tar.xz") as archive:
        train, test = (
            read_collection({"molecules.smi": archive.extractfile(f"moses/{part}.smi").read()}).graphs
            for part in ("train", "test")
        )
    return block_grammar(train), hypergraphs(test[200 * seed : 200 * seed + 200])


def disguised(grammar: Grammar, graphs: list[Hypergraph], seed: int) -> Work:
    """New names, and new orders of rules, right sides, each nonterminal's nodes, and the graphs' parts."""
    choose = random.Random(seed)

    def shuffled(things: Sequence) -> tuple:
        return tuple(choose.sample(things, len(things)))

    def renamed(name: str) -> str:
        return f"x{name[::-1]}"

    orders = {name: shuffled(range(rank)) for name, rank in grammar.ranks.items()}

    def changed(atom: Atom) -> Atom:
        nodes = [atom.nodes[at] for at in orders[atom.label]] if atom.nonterminal else atom.nodes
        return Atom(renamed(atom.label), tuple(map(renamed, nodes)), nonterminal=atom.nonterminal)

    rules = []
    for rule in sorted(shuffled(grammar.rules), key=lambda rule: rule.left != grammar.start):
        left = changed(Atom(rule.left, rule.external, nonterminal=True))
        rules.append(Rule(left.label, left.nodes, shuffled([*map(changed, rule.atoms)]), weight=rule.weight))
    others = []
    for graph in graphs:
        number = shuffled(range(graph.node_count))
        edges = [Edge(renamed(label), tuple(number[node] for node in nodes)) for label, nodes in graph.edges]
        others.append(replace(graph, edges=shuffled(edges)))
    return Grammar(tuple(rules), directed=grammar.directed), others


def _load_machine_code() -> None:
    expect_work(math.inf)
    grammar, graphs = ladder(2, Path(), 0)
    ShardedForest(grammar, graphs, DEFAULT_BUDGET, jobs=1).e_step()(grammar.weights)


def measure(grammar: Grammar, graphs: list[Hypergraph]) -> dict[str, float]:
    """The same two stages that ``fit`` reports in ``seconds``."""
    _load_machine_code()
    options = EMOptions(iterations=_ITERATIONS, tolerance=0)
    started = time.process_time()
    training = Training(ShardedForest(grammar, graphs, DEFAULT_BUDGET, jobs=1), options)
    times = [time.process_time(), *(time.process_time() for _ in training.steps())]
    return {
        "parse": times[0] - started,
        "iteration": (times[-1] - times[0]) / (len(times) - 1),
        "too_hard": sum(score.status == "too_hard" for score in training.skipped.values()),
    }


WORK: dict[str, Callable[[Path, int], Work]] = {
    "series_parallel": series_parallel,
    "undirected": undirected,
    "two_trees": two_trees,
    "molecules": molecules,
    "syntax_trees": syntax_trees,
    "150_rungs": partial(ladder, 150),
    "1500_rungs": partial(ladder, 1500),
    "whole_blocks": whole_blocks,
    "50_rules": partial(many_rules, 50),
    "1000_rules": partial(many_rules, 1000),
}


def main(materials: str, name: str, seed: str, disguise: str) -> None:
    work = WORK[name](Path(materials), int(seed))
    print(json.dumps(measure(*(disguised(*work, int(disguise)) if int(disguise) else work))))


if __name__ == "__main__":
    main(*sys.argv[1:])
