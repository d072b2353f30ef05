"""Frames: small 3-connected parts, such as a bridge circuit, where series and parallel steps get stuck."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations, permutations

Links = dict[int, dict[int, int]]
"""The link from one node to another."""
Skeleton = tuple[tuple[int, int], ...]
"""The pairs of nodes that have a link. Links lead from node 0, through the inner nodes, to node 1."""

MOST_INNER_NODES = 4


def smallest_frame(links: Links, pinned: Collection[int], most: int) -> tuple[list[int], list[int]] | None:
    """The fewest connected nodes that two others cut off from the pinned ones, and those two."""
    free = {node for node, around in links.items() if node not in pinned and len(around) <= most + 1}
    groups = {frozenset([node]) for node in free}
    for _ in range(most - 1):
        groups = {
            group | {new} for group in groups for node in group for new in links[node] if new in free - group
        }
        for group in groups:
            ends = {end for node in group for end in links[node]} - group
            if len(ends) == 2:
                return list(group), list(ends)
    return None


def fillings(
    links: Links, nodes: Mapping[int, int], ends: Sequence[int], inner: Sequence[int]
) -> tuple[Skeleton, list[tuple[int, ...]]]:
    """The frame's canonical skeleton, and each way to lay it on: its links, then its inner nodes."""
    found: dict[Skeleton, set[tuple[int, ...]]] = {}
    for order in permutations(inner):
        at = (*ends, *order)
        pairs = ((j, 1) if i == 1 else (i, j) for i, j in combinations(range(len(at)), 2) if j > 1)
        skeleton = tuple((i, j) for i, j in pairs if at[j] in links[at[i]])
        filling = (*(links[at[i]][at[j]] for i, j in skeleton), *(nodes[node] for node in order))
        found.setdefault(skeleton, set()).add(filling)
    return min(found), sorted(found[min(found)])
