"""Mixture scores: whether planted correspondences are found, and whether the standard errors are honest.

python -m benchmarks.matching DATA [--only planted errors samplers]
"""

import math
import statistics
import time
from pathlib import Path

import networkx as nx
import numpy as np

import core
from benchmarks.yardstick import argument_parser
from core.mixture.compilation import warm_up
from core.mixture.correspondences import correspond
from core.mixture.examples import mixture_like, planted_mixture
from core.mixture.matching.samplers import log_sum
from core.mixture.model import Mixture
from core.mixture.sampling import sample_from_mixture
from core.mixture.scoring import score_with_mixture

FAMILIES = {
    "grids": [nx.grid_2d_graph(5, 6), nx.grid_2d_graph(4, 10), nx.grid_2d_graph(6, 6, periodic=True)],
    "lattices": [nx.hexagonal_lattice_graph(3, 4), nx.triangular_lattice_graph(5, 10), nx.hypercube_graph(5)],
    "trees": [nx.balanced_tree(2, 4), nx.balanced_tree(3, 3), nx.random_labeled_tree(40, seed=0)],
    "cubic graphs": [nx.dodecahedral_graph(), *(nx.random_regular_graph(3, 40, seed=s) for s in (2, 3))],
    "social networks": [
        nx.karate_club_graph(),
        nx.davis_southern_women_graph(),
        nx.florentine_families_graph(),
    ],
}
COPIES = 4


def changed_copy(
    mixture: Mixture, added: int, removed: int, rng: np.random.Generator
) -> tuple[nx.Graph, float]:
    """A renumbered copy of the component's graph, and the log weight of the correspondence that made it."""
    (component,) = mixture.components
    chances, n = component.edge_presence[:-1, :-1], component.size
    joined = np.triu(chances > 0.5)
    for wanted, count in (np.triu(~joined, 1), added), (joined.copy(), removed):
        joined[*rng.permutation(np.argwhere(wanted))[:count].T] ^= True
    pairs = np.log(np.where(joined, chances, 1 - chances)[np.triu_indices(n, 1)]).sum()
    copy = nx.empty_graph(n)
    copy.add_edges_from(rng.permutation(n)[np.argwhere(joined)].tolist())
    return copy, float(pairs + np.log(component.presence[:-1]).sum() + math.log1p(-component.presence[-1]))


def planted() -> None:
    """The planted weight is not divided by |Aut g|, so a score has to count all of its symmetric copies."""
    print("| Graphs | Copies | One edge moved | Two edges moved | Seconds a graph |\n|---|---|---|---|---|")
    rng = np.random.default_rng(0)
    for family, graphs in FAMILIES.items():
        found, started = [0, 0, 0], time.process_time()
        for mixture in map(mixture_like, graphs):
            for moved in range(3):
                for seed in range(COPIES):
                    copy, weight = changed_copy(mixture, moved, moved, rng)
                    (score,) = score_with_mixture(mixture, [copy], seed=seed)
                    found[moved] += score.log_probability is not None and score.log_probability > weight - 1
        trials = COPIES * len(graphs)
        seconds = (time.process_time() - started) / (3 * trials)
        print(
            f"| {family} | {' | '.join(f'{count} of {trials}' for count in found)} | {seconds:.2f} |",
            flush=True,
        )


def reference(mixture: Mixture, graph: nx.Graph) -> float:
    """From 8 beams of 256 for every component, and then 8 of 4,096 for each within 10 nats of the best."""

    def joint(c: int, samples: int) -> float:
        found = correspond(mixture, c, graph, method="beam", samples=samples, seed=100)
        return found.convergence[-1].log_probability + math.log(mixture.components[c].weight)

    rough = [joint(c, 256) for c in range(len(mixture.components))]
    return float(
        log_sum(np.array([joint(c, 4096) if v > max(rough) - 10 else v for c, v in enumerate(rough)]))
    )


def errors(data: Path) -> None:
    """One pruned mixture for all of MUTAG, so that the reference has few components. Half is scored."""
    graphs = core.read_graphs(data / "MUTAG")
    for graph in graphs:
        del graph.graph["class"]
    mixture = core.learn_mixtures(graphs).mixture()
    graphs = graphs[::2]
    truth = np.array([reference(mixture, graph) for graph in graphs])
    print("| Seed | Beyond 3 standard errors | Median error | Largest error | Median claimed | ms a graph |")
    print("|---|---|---|---|---|---|")
    for seed in range(2):
        started = time.process_time()
        scores = score_with_mixture(mixture, graphs, seed=seed)
        milliseconds = 1000 * (time.process_time() - started) / len(graphs)
        off = abs(np.array([score.log_probability for score in scores]) - truth)
        claimed = np.array([score.standard_error for score in scores])
        figures = f"{np.median(off):.3f} | {off.max():.2f} | {np.median(claimed):.3f} | {milliseconds:.0f}"
        print(f"| {seed} | {(off > 3 * claimed).mean():.1%} | {figures} |", flush=True)


def sampler_errors() -> None:
    """Median error of log P with one run of 200 correspondences, and under the defaults of ``score``."""
    print("| Model | slides | beam | best | `score` | `score`, ms a graph |\n|---|---|---|---|---|---|")
    for nodes, attributes in [(7, False), (20, True), (40, True), (20, False), (40, False)]:
        mixture = planted_mixture([nodes], attributes=attributes, seed=0)
        graphs = sample_from_mixture(mixture, 9, seed=0)

        def scores(method, samples, runs=1, seed=0, mixture=mixture, graphs=graphs):
            settings = {"method": method, "samples": samples, "runs": runs, "seed": seed}
            return [correspond(mixture, 0, graph, **settings).score for graph in graphs]

        truth = scores("exact" if nodes <= 7 else "beam", 4096, 8, seed=1)
        found = [scores(method, 200) for method in ("slides", "beam", "best")]
        started = time.process_time()
        found.append(score_with_mixture(mixture, graphs))
        milliseconds = 1000 * (time.process_time() - started) / len(graphs)
        off = [
            statistics.median(
                abs(a.log_probability - b.log_probability) for a, b in zip(own, truth, strict=True)
            )
            for own in found
        ]
        cells = " | ".join(f"{error:.2g}" if error >= 0.001 else "< 0.001" for error in off)
        print(
            f"| {nodes} nodes, {'x, y' if attributes else 'no attributes'} | {cells} | {milliseconds:.1f} |"
        )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=["planted", "errors", "samplers"])
    arguments = parser.parse_args()
    runners = {"planted": planted, "errors": lambda: errors(arguments.data), "samplers": sampler_errors}
    warm_up()
    for part in arguments.only or runners:
        runners[part]()
        print()


if __name__ == "__main__":
    main()
