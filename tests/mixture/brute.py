"""Random models, and the model's definition written out plainly, with no code shared with the product."""

import json
import math
from itertools import combinations, permutations, product

import numpy as np
from scipy.stats import norm

from core.formats.mixture_file import mixture_from_text

LABELS = ["a", "b", "(other)", "(none)"]
DECLARED = {
    "x": {"kind": "gaussian", "centre": 0.5, "scale": 2.0, "missing": 0.2},
    "v": {"kind": "gaussian", "centre": [0, 1], "scale": [1, 3], "missing": 0.1},
    "weight": {"kind": "rectified", "missing": 0.05},
    "label": {"kind": "categorical", "labels": ["a", "b"]},
}


def random_record(seed, sizes=(3,), nodes=(), edges=(), external=0.25):
    """A mixture file's content, with the attributes of ``DECLARED`` named in ``nodes`` and ``edges``."""
    rng = np.random.default_rng(seed)

    def parameters(names):
        made = {}
        for name in names:
            size = 2 if name == "v" else None
            numeric = {"mean": rng.normal(0.5, 1, size), "deviation": rng.uniform(0.5, 1.5, size)}
            chances = dict(zip(LABELS, rng.dirichlet([2] * 4), strict=True))
            made[name] = {
                k: np.asarray(v).tolist() for k, v in (chances if name == "label" else numeric).items()
            }
        return made

    def element(names, **ends):
        return {"presence": rng.uniform(0.2, 0.9), "attributes": parameters(names), **ends}

    components = [
        {
            "weight": weight,
            "nodes": [element(nodes) for _ in range(m)],
            "edges": [
                element(edges, source=i, target=j) for i, j in combinations(range(m), 2) if rng.random() < 0.8
            ],
            "external": {"node": external, "edge": 0.3}
            | {"node_attributes": parameters(nodes), "edge_attributes": parameters(edges)},
        }
        for m, weight in zip(sizes, rng.dirichlet([3] * len(sizes)), strict=True)
    ]
    declared = [{"on": "node", "name": name} | DECLARED[name] for name in nodes]
    declared += [{"on": "edge", "name": name} | DECLARED[name] for name in edges]
    return {"format": "graftwork-mixture", "version": 1, "attributes": declared, "components": components}


def mixture_of(record):
    return mixture_from_text(json.dumps(record)).mixture()


def density(parameters, values):
    total = 1.0
    for name, own in parameters.items():
        value = values.get(name)
        if name == "label":
            total *= own["(none)" if value is None else value if value in own else "(other)"]
        elif value is None:
            total *= DECLARED[name]["missing"]
        else:
            z = (np.array(value) - own["mean"]) / own["deviation"]
            total *= (1 - DECLARED[name]["missing"]) * np.prod(
                np.exp(-z * z / 2) / own["deviation"] / math.sqrt(2 * math.pi)
            )
            if name == "weight":
                total /= norm.cdf(own["mean"] / own["deviation"])
    return total


def presence(node):
    weight = node["attributes"].get("weight")
    return norm.cdf(weight["mean"] / weight["deviation"]) if weight else node["presence"]


def weights(component, graph):
    """k! · w(σ) for every correspondence σ, keyed by the model node (m for external) of each graph node."""
    m, external, nodes = len(component["nodes"]), component["external"], list(graph)
    listed = {frozenset((edge["source"], edge["target"])): edge for edge in component["edges"]}
    outside = {"presence": external["edge"], "attributes": external["edge_attributes"]}
    theta = [*map(presence, component["nodes"]), external["node"]]
    parameters = [*(node["attributes"] for node in component["nodes"]), external["node_attributes"]]
    unary = [
        [p * density(own, graph.nodes[v]) for p, own in zip(theta, parameters, strict=True)] for v in nodes
    ]
    found = {}
    for sigma in product(range(m + 1), repeat=len(nodes)):
        if any(sigma.count(i) > 1 for i in range(m)):
            continue
        w = (1 - external["node"]) * math.factorial(sigma.count(m))
        w *= math.prod(1 - theta[i] for i in range(m) if i not in sigma)
        w *= math.prod(unary[h][i] for h, i in enumerate(sigma))
        for (a, i), (b, j) in combinations(zip(nodes, sigma, strict=True), 2):
            pair = (
                outside if m in (i, j) else listed.get(frozenset((i, j)), {"presence": 0, "attributes": {}})
            )
            joined = graph.has_edge(a, b)
            w *= (
                pair["presence"] * density(pair["attributes"], graph.edges[a, b])
                if joined
                else 1 - pair["presence"]
            )
        found[sigma] = w
    return found


def symmetries(graph):
    def keeps(image):
        return all(graph.nodes[v] == graph.nodes[image[v]] for v in graph) and all(
            graph.get_edge_data(image[a], image[b]) == data for a, b, data in graph.edges(data=True)
        )

    return sum(keeps(dict(zip(graph, order, strict=True))) for order in permutations(graph))


def probability(record, graph):
    total = sum(c["weight"] * sum(weights(c, graph).values()) for c in record["components"])
    return total / symmetries(graph)
