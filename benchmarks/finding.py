"""Plants laundering schemes in a noisy network, and counts how many ``find`` lists among its first 30.

The schemes are the first 20 samples of the bundled grammar, whatever they are, laid on nodes of the noise
that have the right labels. An instance counts for a scheme if it has over half of the scheme's edges, and
over half of its own edges are the scheme's.
"""

import argparse
import random
import time
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import networkx as nx

import core
from benchmarks.yardstick import with_ratio, yardstick_seconds

GRAMMAR = core.read_grammar(core.example_path("money_laundering.grammar"))
NODES, EDGES, LISTED = 5_000, 12_000, 30


class Noise(NamedTuple):
    """``alike``: labels are as frequent as in schemes, and each edge joins labels that it joins there.

    Otherwise all labels are equally frequent, and an edge joins any nodes. With ``hubs``, a node's share of
    the edges follows a power law. The logs of amounts vary ``spread`` times as widely as a scheme's.
    """

    alike: bool = False
    hubs: bool = False
    spread: float = 4


def planted_network(
    noise: Noise, seed: int, nodes: int = NODES, edges: int = EDGES, schemes: int = 20
) -> tuple[nx.MultiDiGraph, list[set]]:
    """The network, and each scheme's edges."""
    stream = random.Random(seed)
    examples = core.sample(GRAMMAR, 500, seed=seed + 1000)
    labels = [label for graph in examples for _, label in graph.nodes(data="label")]
    kinds = [
        (label, graph.nodes[source]["label"], graph.nodes[target]["label"])
        for graph in examples
        for source, target, label in graph.edges(data="label")
    ]
    if not noise.alike:
        labels, kinds = sorted(set(labels)), sorted({(label, None, None) for label, _, _ in kinds})
    network, members = nx.MultiDiGraph(), defaultdict(list)
    for node in range(nodes):
        network.add_node(node, label=(label := stream.choice(labels)))
        members[label].append(node)
        members[None].append(node)
    activity = [stream.paretovariate(1.3) if noise.hubs else 1 for _ in network]
    shares = {label: list(accumulate(activity[node] for node in own)) for label, own in members.items()}
    for _ in range(edges):
        label, *ends = stream.choice(kinds)
        source = target = None
        while source == target:
            source, target = (stream.choices(members[end], cum_weights=shares[end])[0] for end in ends)
        amounts = {
            number.attribute: replace(number, deviation=number.deviation * noise.spread).draw(stream)
            for number in GRAMMAR.numbers_by_label.get(label, ())
        }
        network.add_edge(source, target, label=label, **amounts)
    for own in members.values():
        stream.shuffle(own)
    planted = []
    for scheme in core.sample(GRAMMAR, schemes, seed=seed):
        place = {node: members[label].pop() for node, label in scheme.nodes(data="label")}
        laid = [(place[source], place[target], data) for source, target, data in scheme.edges(data=True)]
        planted.append({(u, v, network.add_edge(u, v, **data)) for u, v, data in laid})
    return network, planted


def recovered(found, schemes: list[set]) -> tuple[int, int]:
    """How many schemes were found, and how many of them edge for edge."""
    listed = [{(edge["source"], edge["target"], edge["key"]) for edge in each.edges} for each in found]
    near = sum(
        any(2 * len(own & scheme) > max(len(own), len(scheme)) for own in listed) for scheme in schemes
    )
    return near, sum(scheme in listed for scheme in schemes)


def measure(grammar: core.Grammar, noise: Noise, seed: int, scale: int = 1) -> tuple[int, int, float]:
    """What was ``recovered``, and the CPU seconds of the search."""
    network, schemes = planted_network(noise, seed, NODES * scale, EDGES * scale)
    started = time.process_time()
    found = core.find(grammar, network, top=LISTED)
    return *recovered(found, schemes), time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="how many networks of each kind")
    seeds, yardstick = parser.parse_args().seeds, yardstick_seconds()
    examples = core.sample(GRAMMAR, 100, seed=0)
    induced = core.induce(examples, core.InductionOptions(seed=1, work=4, numbers=("amount",))).grammar
    core.find(GRAMMAR, examples[0])  # Loads the libraries.
    grammars = {"written, no amounts": GRAMMAR.rules_alone, "written": GRAMMAR, "induced": induced}
    noises = {
        "random": Noise(),
        "random, hubs": Noise(hubs=True),
        "alike": Noise(alike=True),
        "alike, hubs": Noise(alike=True, hubs=True),
        "alike, with a scheme's amounts": Noise(alike=True, spread=1),
    }
    print(f"The induced grammar has {len(induced.rules)} rules.")
    print("| Noise | Grammar | Found, of 20 | Edge for edge | Slowest |\n|---|---|---|---|---|")
    for name, noise in noises.items():
        for title, grammar in grammars.items():
            if noise.spread > 1 or grammar is GRAMMAR:
                *counts, seconds = zip(
                    *(measure(grammar, noise, 1 + seed) for seed in range(seeds)), strict=True
                )
                found, exact = (", ".join(map(str, column)) for column in counts)
                print(
                    f"| {name} | {title} | {found} | {exact} | {with_ratio(max(seconds), yardstick)} |",
                    flush=True,
                )
    for name in "random", "alike":
        (*_, small), (found, _, large) = (measure(GRAMMAR, noises[name], 1, scale) for scale in (1, 10))
        print(
            f"Ten times the noise, {name}: {found} found in {large:.1f} s, {large / small:.1f} times as long."
        )


if __name__ == "__main__":
    main()
