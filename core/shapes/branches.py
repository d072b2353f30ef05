"""A solid's skeleton as a tree of branches, in two dimensions or three."""

from dataclasses import dataclass
from itertools import product

import networkx as nx
import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial.distance import cdist

MOST_TIPS = 24
_STRIDE = 8
_SHORT = 0.8
"""A branch between two forks is no part of its own if it is shorter than this many of its radii."""


@dataclass(frozen=True)
class Skeleton:
    """Cells of a grid as a tree. Cell 0 is the root, and a parent comes before its children.

    ``radii`` holds each cell's distance to the outside.
    """

    points: np.ndarray
    radii: np.ndarray
    parents: np.ndarray


def largest_part(mask: np.ndarray) -> np.ndarray:
    parts, _ = ndimage.label(mask, np.ones((3,) * mask.ndim))
    return parts == 1 + np.bincount(parts.ravel())[1:].argmax()


def trace_skeleton(cells: np.ndarray, depth: np.ndarray, least_reach: float, bulge: float) -> Skeleton:
    """Join tips to the deepest of ``cells`` along the deepest paths, the most prominent tip first.

    A tip counts if its ball reaches past the ball where it would join by ``least_reach``, and by ``bulge``
    times that ball's radius more. This follows TEASAR (Sato et al., 2000). It must also be an extremity,
    or a flat part such as a wing would sprout tips all along its edge.
    """
    points, radii = np.argwhere(cells), depth[cells]
    first, second, lengths = _neighbours(points, cells.shape)
    steps = csr_array((lengths, (first, second)), shape=(len(points),) * 2)
    shallowness = (radii.max() / np.minimum(radii[first], radii[second])) ** 3
    tolls = csr_array((lengths * shallowness, (first, second)), shape=steps.shape)
    # Of several cells that are about the deepest, the most central is the steadiest root.
    root = int((radii - 0.1 * np.linalg.norm(points - np.argwhere(depth).mean(0), axis=1)).argmax())
    _, towards_root = dijkstra(tolls, directed=False, indices=root, return_predecessors=True)
    extreme = _extremities(dijkstra(steps, directed=False, indices=root), first, second, least_reach / 4)
    position, parents = {root: 0}, [0]
    for _ in range(MOST_TIPS):
        away, _, nearest = dijkstra(steps, False, list(position), return_predecessors=True, min_only=True)
        reach = np.where(extreme, away + radii - (1 + bulge) * radii[nearest.clip(0)], 0)
        if reach.max() <= least_reach:
            break
        path = [int(reach.argmax())]
        while path[-1] not in position:
            path.append(int(towards_root[path[-1]]))
        for cell in reversed(path[:-1]):
            position[cell] = len(parents)
            parents.append(position[towards_root[cell]])
    return Skeleton(points[list(position)].astype(float), radii[list(position)], np.array(parents))


def _extremities(away: np.ndarray, first: np.ndarray, second: np.ndarray, dip: float) -> np.ndarray:
    """Mark the cells from which none ``away`` farther can be reached without first coming ``dip`` nearer."""
    extreme = np.isfinite(away)
    extreme[np.where(away[first] < away[second], first, second)] = False
    lower = np.minimum(away[first], away[second])
    for cell in np.flatnonzero(extreme):
        kept = lower >= away[cell] - dip
        links = csr_array((np.ones(kept.sum()), (first[kept], second[kept])), shape=(len(away),) * 2)
        _, parts = connected_components(links, directed=False)
        extreme[cell] = away[cell] >= away[parts == parts[cell]].max()
    return extreme


def _neighbours(points: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    """Each pair of touching cells once, and how far apart they are. No cell is on the grid's rim."""
    number = np.full(shape, -1, np.int32)
    number[tuple(points.T)] = np.arange(len(points))
    offsets = np.array([step for step in product((-1, 0, 1), repeat=len(shape)) if step > (0,) * len(shape)])
    found = np.array([number[tuple((points + offset).T)] for offset in offsets])
    direction, first = np.nonzero(found >= 0)
    return first.astype(np.int32), found[direction, first], np.linalg.norm(offsets, axis=1)[direction]


def branch_graph(skeleton: Skeleton, solid: np.ndarray, size: float) -> tuple[nx.Graph, np.ndarray]:
    """A node for the root and for each branch, and the points where they end. Lengths are in ``size``s."""
    points, radii = skeleton.points, skeleton.radii
    owner, ends, links = _branches(skeleton)
    boundary = np.argwhere(solid & ~ndimage.binary_erosion(solid))
    shares = np.bincount(owner[_generators(boundary, skeleton)], minlength=len(ends)) / len(boundary)
    centre = np.argwhere(solid).mean(0)
    graph = nx.Graph()
    for node, end in enumerate(ends):
        graph.add_node(
            node,
            weight=round(float(shares[node]), 5),
            radius=round(float(radii[owner == node].mean() / size), 5),
            distance=round(float(np.linalg.norm(points[end] - centre) / size), 5),
        )
    for parent, child in links:
        graph.add_edge(parent, child, length=round(_length(skeleton, ends[child], ends[parent]) / size, 5))
    return graph, points[ends]


def _length(skeleton: Skeleton, cell: int, ancestor: int) -> float:
    """Along the skeleton, so that a limb is as long bent as straight. Strides smooth the grid's steps."""
    path = [cell]
    while path[-1] != ancestor:
        path.append(skeleton.parents[path[-1]])
    corners = skeleton.points[[*path[:-1:_STRIDE], ancestor]]
    return float(np.linalg.norm(np.diff(corners, axis=0), axis=1).sum())


def _branches(skeleton: Skeleton) -> tuple[np.ndarray, list[int], list[tuple[int, int]]]:
    """Each cell's branch, each branch's last cell, and the (parent, child) pairs of branches."""
    points, radii, parents = skeleton.points, skeleton.radii, skeleton.parents
    children = np.bincount(parents[1:], minlength=len(parents))
    owner, ends, links = np.zeros(len(parents), int), [0], []
    for end in np.flatnonzero(children[1:] != 1) + 1:
        cells = [end]
        while parents[cells[-1]] and children[parents[cells[-1]]] == 1:
            cells.append(parents[cells[-1]])
        parent = int(owner[parents[cells[-1]]])
        away = np.linalg.norm(points[cells] - points[ends[parent]], axis=1)
        if children[end] and away[0] < _SHORT * radii[ends[parent]] + 1:
            owner[cells] = parent
            continue
        # The root keeps the cells around it, so that it has a share of the boundary too.
        owner[cells] = np.where((parent == 0) & (away < radii[0] / 2), 0, len(ends))
        owner[end] = len(ends)
        links.append((parent, len(ends)))
        ends.append(int(end))
    return owner, ends, links


def _generators(boundary: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """For each boundary cell, the skeleton cell whose ball comes closest to it."""
    blocks = np.array_split(boundary, len(boundary) // 2000 + 1)
    return np.concatenate([(cdist(block, skeleton.points) - skeleton.radii).argmin(1) for block in blocks])
