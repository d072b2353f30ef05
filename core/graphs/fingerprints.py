"""Five characters by which a model file remembers a graph that it was learned from.

A fingerprint covers the graph's name, labels, degrees and numbers, and not the order or the names of its
nodes. So it survives a change of format. It is a hash of 30 bits, and the graph cannot be read back from it.
"""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence

from core.graphs.canonical import edge_ends
from core.graphs.hypergraph import Hypergraph

LENGTH = 5


def digest(*parts: object) -> str:
    """A short hash of values whose ``repr`` is the same in every run."""
    hashed = hashlib.blake2s(ascii(parts).encode(), digest_size=6).digest()
    return base64.urlsafe_b64encode(hashed).decode()[:LENGTH]


def fingerprint(graph: Hypergraph, name: str) -> str:
    degrees = [0] * graph.node_count
    for _, nodes in graph.edges:
        for node in nodes:
            degrees[node] += 1
    edges = [(label, edge_ends([degrees[n] for n in nodes], graph.directed)) for label, nodes in graph.edges]
    return digest(name, graph.node_count, sorted(edges), sorted(numbers_of(graph)))


def numbers_of(graph: Hypergraph) -> list[str]:
    """As text, in which 10 and 10.0 are the same."""
    return [
        f"{name}={value}".removesuffix(".0")
        for _, name, value in graph.attributes
        if not isinstance(value, str)
    ]


def recognised(recorded: Sequence[str], fingerprints: Sequence[str], telling: Sequence[bool]) -> list[bool]:
    """Which of some graphs are among the ``recorded`` training graphs. Each of those is found once at most.

    A fingerprint is ``telling`` if its graph has a name or numbers. Without either, a new graph can be the
    twin of a training graph. Such a match counts only if the graphs include all the training graphs, or are
    all among them.

    >>> recognised(["a", "b"], ["a", "b", "b", "c"], [False] * 4)
    [True, True, False, False]
    >>> recognised(["a", "b", "c"], ["a", "b", "d"], [True, False, False])
    [True, False, False]
    """
    left, found = Counter(recorded), []
    for own in fingerprints:
        found.append(left[own] > 0)
        left[own] -= found[-1]
    nested = all(found) or not left.total()
    return [match and (nested or sure) for match, sure in zip(found, telling, strict=True)]
