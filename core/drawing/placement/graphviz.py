"""Graphviz's layouts, from the library that comes inside pygraphviz. No label's text is passed to it."""

import random
import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from core.drawing.diagram import SMALL_SIZE, Diagram, Points, Wire
from core.drawing.routing import PlacedBody, point_on, simplified

_INCH = 72
_lock = threading.Lock()  # Graphviz keeps its state in globals.


def layered(
    piece: Diagram,
    order: Sequence[str],
    gap: float,
    *,
    downwards: bool,
    ends: Sequence[str] = (),
    seed: int = 0,
) -> Points:
    """Layers, by ``dot``, with every wire running onwards in this order. Two ``ends`` come first and last.

    A caption is a small node on its wire, so that it has room. A ``seed`` other than 0 shuffles the input.
    """
    number = {key: index for index, key in enumerate(piece.sizes)}
    depth = {key: index for index, key in enumerate(order)}
    if len(ends) == 2:
        depth |= {ends[0]: -1, ends[1]: len(order)}
    wires = [wire for wire in piece.all_wires if wire.tail != wire.head]
    pairs = Counter(frozenset((wire.tail, wire.head)) for wire in wires)
    stops = {w.id for w in wires if w.label_width or pairs[frozenset((w.tail, w.head))] > 1}
    loops = {wire.tail: wire.label_width + 30 for wire in piece.all_wires if wire.tail == wire.head}
    nodes = [
        _node(
            number[key], width + loops.get(key, 0) * downwards, height + 60 * (key in loops and not downwards)
        )
        for key, (width, height) in piece.sizes.items()
    ]
    edges, turned = [], set()
    for index, wire in enumerate(wires):
        a, b = number[wire.tail], number[wire.head]
        if depth[wire.tail] > depth[wire.head]:
            a, b = b, a
            turned.add(wire.id)
        if wire.id in stops:
            stop = len(number) + index
            nodes.append(_node(stop, wire.label_width + 2, SMALL_SIZE + 2))
            edges += [f"{a}->{stop}[key=a{index}]", f"{stop}->{b}[key=b{index}]"]
        else:
            edges.append(f"{a}->{b}[key=a{index},minlen={2 if stops else 1}]")
    if seed:
        random.Random(seed).shuffle(nodes)
        random.Random(seed).shuffle(edges)
    settings = [
        f"rankdir={'TB' if downwards else 'LR'};nodesep={16 / _INCH};mclimit=2;nslimit=20;nslimit1=20",
        f"ranksep={(max(16, gap / 2 - 6) if stops else gap) / _INCH};edge[dir=none]",
    ]
    ranks = [f"{{rank={rank};{number[key]}}}" for rank, key in zip(("source", "sink"), ends, strict=False)]
    at, splines = _run("dot", [*settings, *nodes, *edges, *ranks * (len(ends) == 2)])
    points = {key: at[index] for key, index in number.items()}
    for index, wire in enumerate(wires):
        first, last = (wire.head, wire.tail) if wire.id in turned else (wire.tail, wire.head)
        course = _followed(splines[f"a{index}"], points[first])
        if wire.id in stops:
            stop_at = at[len(number) + index]
            course = [*course[:-1], stop_at, *_followed(splines[f"b{index}"], stop_at)[1:]]
        bodies = [PlacedBody(points[key], *piece.sizes[key]) for key in (first, last)]
        inner = [point for point in course if not any(body.covers(point, 8) for body in bodies)]
        bends = simplified([points[first], *inner, points[last]])[1:-1]
        points |= wire.bent(bends[::-1] if wire.id in turned else bends)
    return points


def springs(
    piece: Diagram,
    lengths: Mapping[tuple[str, str], float],
    *,
    program: str = "neato",
    seed: int = 0,
    pinned: Mapping[str, complex] | None = None,
) -> Points:
    """Bodies whose distances follow ``lengths``, by ``neato``, or ``sfdp`` for thousands of them."""
    number = {key: index for index, key in enumerate(piece.sizes)}
    pins = {key: f'[pos="{z.real:.2f},{-z.imag:.2f}!"]' for key, z in (pinned or {}).items()}
    settings = (
        f"mode={'major' if pins or seed % 2 else 'sgd'};start={seed + 1};inputscale={_INCH};notranslate=true"
    )
    nodes = [f"{index}{pins.get(key, '')}" for key, index in number.items()]
    edges = [f"{number[a]}->{number[b]}[len={length / _INCH:.4f}]" for (a, b), length in lengths.items()]
    at, _ = _run(program, [settings, "splines=none;overlap=true", *nodes, *edges])
    return {key: at[index] for key, index in number.items()} | dict(pinned or {})


def wire_length(piece: Diagram, wire: Wire, gap: float) -> float:
    """How far apart a wire's ends should be, whichever way it lies."""
    rims = sum(
        0.35 * width + 0.15 * height for width, height in (piece.sizes[wire.tail], piece.sizes[wire.head])
    )
    return rims + max(gap, wire.label_width + 24)


def _node(number: int, width: float, height: float) -> str:
    return f"{number}[width={max(width, 2) / _INCH:.4f},height={max(height, 2) / _INCH:.4f}]"


def _run(program: str, statements: Iterable[str]) -> tuple[dict[int, complex], dict[str, list[complex]]]:
    """Each node's centre, and the spline of each edge by its key."""
    import pygraphviz

    source = f'digraph{{node[shape=box,fixedsize=true,label=""];{";".join(statements)}}}'
    with _lock:
        graph = pygraphviz.AGraph(string=source)
        try:
            graph.layout(program)
            centres = {int(node): _point(node.attr["pos"]) for node in graph.iternodes()}
            return centres, _splines(graph) if program == "dot" else {}
        finally:
            graph.close()


def _splines(graph: Any) -> dict[str, list[complex]]:
    return {edge.name: [_point(p) for p in (edge.attr["pos"] or "").split()] for edge in graph.iteredges()}


def _point(text: str) -> complex:
    x, y = text.rstrip("!").split(",")
    return complex(float(x), -float(y))


def _followed(spline: Sequence[complex], start: complex) -> list[complex]:
    """Points along a spline, from the end that is nearer to ``start``."""
    steps = 3 * (len(spline) // 3)
    course = [point_on(tuple(spline), step / steps)[0] for step in range(steps + 1)] if steps else [start]
    return course if abs(course[0] - start) <= abs(course[-1] - start) else course[::-1]
