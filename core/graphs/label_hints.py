"""Grammars see only the attribute named ``label``. Files from other programs often mean something else."""

from collections import Counter
from collections.abc import Iterator, Sequence

import networkx as nx

LOOKED_AT = 50
"""The first so many graphs are enough to tell."""
_FEWEST_NAMES = 6


def label_hints(graphs: Sequence[nx.Graph]) -> Iterator[str]:
    """Say so if the labels seem to be under another name, or to be the nodes' own names."""
    graphs = graphs[:LOOKED_AT]
    nodes = [data for graph in graphs for _, data in graph.nodes(data=True)]
    edges = [data for graph in graphs for *_, data in graph.edges(data=True)]
    for owner, records in (("node", nodes), ("edge", edges)):
        if not any("label" in data for data in records) and (name := _likely_label(records)):
            yield (
                f"Grammars see only labels, and no {owner} has one. To use the attribute {name!r}, "
                f"choose it on the Data page, or convert with --{owner}-label."
            )
    if len(nodes) >= _FEWEST_NAMES * len(graphs) > 0 and all(map(_has_names_for_labels, graphs)):
        yield (
            "Every node has a label of its own. If those are only names, which a grammar should not see, "
            'choose (none) on the Data page, or convert with --node-label "".'
        )


def _likely_label(records: list[dict]) -> str | None:
    """The commonest attribute whose values are text and recur."""
    texts = [(name, value) for data in records for name, value in data.items() if isinstance(value, str)]
    kinds = Counter(name for name, _ in set(texts))
    uses = Counter(name for name, _ in texts).most_common()
    return next((name for name, count in uses if kinds[name] < count), None)


def _has_names_for_labels(graph: nx.Graph) -> bool:
    return len({str(label) for _, label in graph.nodes(data="label") if label is not None}) == len(graph)
