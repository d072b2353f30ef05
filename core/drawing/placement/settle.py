"""Finds clear spots for a few bodies in a drawing whose other bodies must not move."""

from collections.abc import Sequence

import numpy as np

from core.drawing.contacts import Lines, Rectangles, crossings, overlaps, touches
from core.drawing.diagram import Diagram, Points
from core.drawing.wiring import Wiring

_MOST_WORK = 20_000
_STEPS = np.append(0, np.outer([14, 28, 44, 62, 85, 115], np.exp(2j * np.pi * np.arange(16) / 16)))
_TENTACLE = 22


def settle(diagram: Diagram, points: Points, loose: Sequence[str]) -> Points:
    """Move each ``loose`` body to the best spot near its point. Its wires must have no bends."""
    points = dict(points)
    if not loose or len(loose) * len(diagram.sizes) > _MOST_WORK:
        return points
    wiring = Wiring(diagram, points, detours=False)
    place = {key: index for index, key in enumerate(diagram.sizes)}
    frames, lines = wiring.frames, wiring.lines
    waiting = set(loose)
    for sweep in range(1 + (len(loose) > 1)):
        for key in loose:
            # At first, those that still wait for their turn are in nobody's way.
            absent = {key} if sweep else waiting
            idle = [i for i, wire in enumerate(wiring.wires) if wire.tail in absent or wire.head in absent]
            present = np.array([other not in absent for other in place])
            anchors = [place[other] for other in diagram.neighbours[key]]
            spots = points[key] + _STEPS
            costs = _costs(
                spots, place[key], anchors, frames, present, lines.where(~np.isin(lines.owners, idle))
            )
            frames.centres[place[key]] = spots[(costs + np.abs(_STEPS) / 60).round(6).argmin()]
            waiting = waiting - {key}
            for index, wire in enumerate(wiring.wires):
                if key in (wire.tail, wire.head):
                    a, b = frames.centres[place[wire.tail]], frames.centres[place[wire.head]]
                    lines = lines.replaced(index, (a, a, b, b))
    return points | {key: complex(frames.centres[place[key]]) for key in loose}


def _costs(
    spots: np.ndarray, body: int, anchors: list[int], frames: Rectangles, present: np.ndarray, lines: Lines
) -> np.ndarray:
    """For each spot: what the body would cover or crowd, and what its wires would cross or pass through."""
    costs = np.zeros(len(spots))
    own = Rectangles(spots, np.full(len(spots), frames.sizes[body]))
    for margin, cost in ((4, 20), (14, 2), (_TENTACLE, 0.5)):
        at, others = overlaps(own.grown(margin), frames)
        np.add.at(costs, at[present[others]], cost)
        costs[touches(lines, own.grown(margin))[1]] += cost / 2
    for anchor in anchors:
        end = frames.centres[anchor]
        wires = Lines(spots, end + 0.02 * (spots - end), np.arange(len(spots)))
        at, others = touches(wires, frames.grown(4))
        np.add.at(costs, at[present[others] & (others != anchor)], 3)
        np.add.at(costs, crossings(wires, lines)[0], 3)
    return costs
