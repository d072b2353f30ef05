"""Measures a finished scene from its shapes alone, by other means than the layouts use."""

from collections import Counter
from itertools import combinations

import numpy as np

from core.drawing.scene import Bezier, Box, Text, text_width

DIRECTIONS = np.exp(2j * np.pi * np.arange(180) / 180)


def trace(curve):
    """Points about 1.5 px apart."""
    parts = []
    for at in range(0, len(curve.points) - 1, 3):
        a, b, c, d = curve.points[at : at + 4]
        t = np.linspace(0, 1, 3 + int((abs(b - a) + abs(c - b) + abs(d - c)) / 1.5))
        parts.append((1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d)
    return np.concatenate(parts)


def outside(box, points):
    """How far each point is from a rounded rectangle, negative inside it."""
    offsets = np.asarray(points) - box.centre
    x = np.abs(offsets.real) - box.width / 2 + box.radius
    y = np.abs(offsets.imag) - box.height / 2 + box.radius
    return np.hypot(np.maximum(x, 0), np.maximum(y, 0)) + np.minimum(np.maximum(x, y), 0) - box.radius


def ink(text):
    return Box(text.centre, text_width(text.text, text.size), 0.8 * text.size, 0, "")


def rim_points(box):
    t = np.linspace(-0.5, 0.5, 3 + int(box.width / 2))
    square = box.centre + np.concatenate(
        [t * box.width + 1j * y * box.height for y in (-0.5, -0.25, 0, 0.25, 0.5)]
    )
    return square[outside(box, square) <= 0.01]


def overlap(first, second):
    apart = first.centre - second.centre
    if (
        2 * abs(apart.real) >= first.width + second.width
        or 2 * abs(apart.imag) >= first.height + second.height
    ):
        return False
    return min(outside(first, rim_points(second)).min(), outside(second, rim_points(first)).min()) < -0.3


def doubles_back(points):
    """Whether a line advances in no one direction, or runs towards its end, back, and towards it again."""
    progress = (points[::2, None] * DIRECTIONS).real
    if (np.maximum.accumulate(progress) - progress).max(axis=0).min() > 3:
        return True
    along = (points * np.exp(-1j * np.angle(points[-1] - points[0]))).real
    along = along[along.argmin() : along.argmax() + 1]
    return bool((np.maximum.accumulate(along) - along).max() > 6)


class Measured:
    """``ends`` gives the nodes of each edge and box by its id, as the graph has them."""

    def __init__(self, scene, ends):
        self.bodies, self.lines, self.texts = {}, [], []
        for element in scene.elements:
            if element.kind in ("node", "box", "hyperedge"):
                self.bodies[element.id] = next(shape for shape in element.shapes if isinstance(shape, Box))
        for element in scene.elements:
            curves = [shape for shape in element.shapes if isinstance(shape, Bezier)]
            if element.kind == "edge":
                self.lines.append((element.id, trace(curves[0]), ends[element.id]))
            elif element.kind in ("box", "hyperedge"):
                for curve, node in zip(curves, ends[element.id], strict=True):
                    self.lines.append((element.id, trace(curve), (element.id, node)))
            self.texts += [(element, shape) for shape in element.shapes if isinstance(shape, Text)]

    def faults(self):
        found = Counter()
        for _, points, (a, b) in self.lines:
            # An arrowhead or the other line of a double bond may stand between a line and its node.
            gaps = [
                max(outside(self.bodies[x], points[0]), outside(self.bodies[y], points[-1]))
                for x, y in ((a, b), (b, a))
            ]
            found["loose end"] += bool(min(gaps) > 13)
            found["doubles back"] += a != b and doubles_back(points)
            found["through a node"] += sum(
                outside(box, points).min() < (-3 if box.stroke == "none" and box.height < 11 else 0)
                for key, box in self._near(points)
                if key not in (a, b)
            )
        found["nodes overlap"] = sum(overlap(*pair) for pair in combinations(self.bodies.values(), 2))
        found["labels overlap"] = sum(
            overlap(ink(a), ink(b)) for (_, a), (_, b) in combinations(self.texts, 2)
        )
        for element, text in self.texts:
            if not text.halo:  # It belongs to a node or a box, whose outline keeps the lines off.
                continue
            box = ink(text)
            found["label on a node"] += any(overlap(box, body) for body in self.bodies.values())
            found["label on an edge"] += any(
                key != element.id and outside(box, points).min() < 0 for key, points, _ in self.lines
            )
        return {name: int(count) for name, count in found.items() if count}

    def _near(self, points):
        left, right, top, bottom = points.real.min(), points.real.max(), points.imag.min(), points.imag.max()
        for key, box in self.bodies.items():
            x, y = box.centre.real, box.centre.imag
            if left - box.width < x < right + box.width and top - box.height < y < bottom + box.height:
                yield key, box

    def crossings(self):
        """Places where two lines cross, other than on the rim of a node that they share."""
        coarse = [np.append(points[:-1:3], points[-1]) for _, points, _ in self.lines]
        frames = [(p.real.min(), p.real.max(), p.imag.min(), p.imag.max()) for p in coarse]
        total = 0
        for i, j in combinations(range(len(coarse)), 2):
            f, g = frames[i], frames[j]
            if f[0] > g[1] or g[0] > f[1] or f[2] > g[3] or g[2] > f[3]:
                continue
            a, along = coarse[i][:-1, None], np.diff(coarse[i])[:, None]
            c, across = coarse[j][:-1], np.diff(coarse[j])
            with np.errstate(all="ignore"):
                area = (along.conj() * across).imag
                s, t = ((c - a).conj() * across).imag / area, ((c - a).conj() * along).imag / area
                at = (a + s * along)[(np.abs(area) > 1e-6) & (s >= 0) & (s < 1) & (t >= 0) & (t < 1)]
            for key in set(self.lines[i][2]) & set(self.lines[j][2]):
                at = at[outside(self.bodies[key], at) > 3]
            total += len(at)
        return total


def graph_ends(graph):
    return {f"e{index}": tuple(f"n{node}" for node in edge.nodes) for index, edge in enumerate(graph.edges)}


def stage_ends(stage):
    boxes = {f"b{slot.id}": tuple(f"n{node}" for node in slot.nodes) for slot in stage.open_slots}
    return graph_ends(stage.hypergraph) | boxes


def rule_ends(rule, thumbnail=False):
    left = () if thumbnail else tuple(f"left:{number + 1}" for number in range(len(rule.external)))
    atoms = {f"a{index}": tuple(f"n:{name}" for name in atom.nodes) for index, atom in enumerate(rule.atoms)}
    return atoms | {"left:box": left}
