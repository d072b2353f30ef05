"""Flows and trees in layers, after Sugiyama, Tagawa and Toda (1981)."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from core.drawing.placement.piece import Piece

_MOST_BENDS = 5000
_SIDE_GAP = 18
_BEND_ROOM = 4

_Neighbours = dict[str, list[str]]


def layered(
    piece: Piece, roots: Sequence[str], gap: float, *, last: str | None = None, downwards: bool = False
) -> dict[str, complex]:
    """Positions, and bends for the wires that cross layers. ``last`` goes in the final layer."""
    level = _levels(piece, roots, last)
    before, after = _chains(piece, level)
    layers: list[list[str]] = [[] for _ in range(max(level.values()) + 1)]
    for key in _depth_first([key for key in level if not before[key]], after)[0]:
        layers[level[key]].append(key)
    for _ in range(2):
        _untangle(layers[::-1], after)
        _untangle(layers, before)

    along, across = (1, 0) if downwards else (0, 1)
    breadth = {key: piece.sizes[key][across] if key in piece.sizes else _BEND_ROOM for key in level}
    for (tail, head), count in Counter((wire.tail, wire.head) for wire in piece.wires).items():
        if count > 1 and abs(level[tail] - level[head]) == 1:
            narrow = head if len(before[head]) <= len(after[tail]) else tail
            breadth[narrow] = max(breadth[narrow], 14 * min(count, 8))
    side = _spread(layers, before, after, breadth)

    points = {}
    front = 0.0
    for layer in layers:
        depth = max((piece.sizes[key][along] for key in layer if key in piece.sizes), default=0)
        climb = max((abs(side[key] - side[other]) for key in layer for other in before[key]), default=0)
        front += max(gap, min(0.35 * climb, 3 * gap)) + depth / 2
        for key in layer:
            points[key] = complex(side[key], front) if downwards else complex(front, side[key])
        front += depth / 2
    return points


def _depth_first(roots: Sequence[str], after: _Neighbours) -> tuple[list[str], list[str]]:
    """The keys in the order in which they are entered, and in which they are left."""
    entered: dict[str, None] = {}
    left = []
    stack = [("", iter(roots))]
    while stack:
        key = next((other for other in stack[-1][1] if other not in entered), None)
        if key is None:
            left.append(stack.pop()[0])
        else:
            entered[key] = None
            stack.append((key, iter(after[key])))
    return list(entered), left[:-1]


def _levels(piece: Piece, roots: Sequence[str], last: str | None) -> dict[str, int]:
    """The longest path to each key, once the wires that close cycles are turned round."""
    after: _Neighbours = {key: [] for key in piece.sizes}
    for _, tail, head in piece.wires:
        after[tail].append(head)
    order = _depth_first([*roots, *piece.sizes], after)[1][::-1]
    if last is not None:
        order = [roots[0], *(key for key in order if key not in (roots[0], last)), last]
    level: dict[str, int] = {}
    for key in order:
        level[key] = max((level[other] + 1 for other in piece.neighbours[key] if other in level), default=0)
    if last is not None:
        level[last] = max(value for key, value in level.items() if key != last) + 1
    else:
        for key in reversed(order):  # Side branches start as late as they can.
            later = [level[other] for other in piece.neighbours[key] if level[other] > level[key]]
            if 2 * len(later) > len(piece.neighbours[key]):
                level[key] = min(later) - 1
    return level


def _chains(piece: Piece, level: dict[str, int]) -> tuple[_Neighbours, _Neighbours]:
    """Neighbours in the layers before and after. Long wires get a bend in each layer, added to ``level``."""
    before: _Neighbours = {key: [] for key in level}
    after: _Neighbours = {key: [] for key in level}
    bends = 0
    for wire in piece.wires:
        start, end = level[wire.tail], level[wire.head]
        step = 1 if start < end else -1
        crossed = range(start + step, end, step)
        if crossed and bends + len(crossed) > _MOST_BENDS:
            continue
        bends += len(crossed)
        keys = [wire.bend_key(number) for number in range(len(crossed))]
        for key, layer in zip(keys, crossed, strict=True):
            level[key], before[key], after[key] = layer, [], []
        for first, second in pairwise([wire.tail, *keys, wire.head][::step]):
            if first not in before[second]:
                after[first].append(second)
                before[second].append(first)
    return before, after


def _untangle(layers: list[list[str]], towards: _Neighbours) -> None:
    """Sort each layer by the mean place of its neighbours in the one before. Keys without any stay put."""
    for previous, layer in pairwise(layers):
        if len(layer) > 1:
            place = {key: index for index, key in enumerate(previous)}
            mean = {k: sum(place[o] for o in towards[k]) / len(towards[k]) for k in layer if towards[k]}
            ordered = iter(sorted(mean, key=mean.__getitem__))
            layer[:] = [next(ordered) if key in mean else key for key in layer]


def _spread(
    layers: list[list[str]], before: _Neighbours, after: _Neighbours, breadth: dict[str, float]
) -> dict[str, float]:
    """Each key's place within its layer: near its neighbours, in order and apart."""
    side = dict.fromkeys(breadth, 0.0)
    both = {key: before[key] + after[key] for key in breadth}
    is_tree = all(len(keys) <= 1 for keys in before.values())
    sweeps = [(1, before), (-1, after), (1, before), (-1, after)]
    for step, towards in sweeps if is_tree else [*sweeps[:2], (1, both), (-1, both), (1, both)]:
        for layer in layers[::step]:
            wanted = [
                sum([side[other] for other in towards[key]]) / len(towards[key])
                if towards[key]
                else side[key]
                for key in layer
            ]
            side.update(zip(layer, _keep_apart(wanted, [breadth[key] for key in layer]), strict=True))
    return side


def _keep_apart(wanted: list[float], breadths: list[float]) -> list[float]:
    """The nearest places that keep their order and do not overlap, by pooling adjacent violators."""
    if len(wanted) == 1:
        return wanted
    offsets = [0.0]
    for first, second in pairwise(breadths):
        offsets.append(offsets[-1] + (first + second) / 2 + _SIDE_GAP)
    pools: list[tuple[float, int]] = []
    for place, offset in zip(wanted, offsets, strict=True):
        total, count = place - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            more, others = pools.pop()
            total, count = total + more, count + others
        pools.append((total, count))
    shifts = [total / count for total, count in pools for _ in range(count)]
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]
