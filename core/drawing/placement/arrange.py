"""Chooses a method for each connected piece, and sets the pieces side by side."""

import math
from collections.abc import Sequence

from core.drawing.diagram import EDGE_LABEL_SIZE, Diagram, Positions, Wire
from core.drawing.placement.layered import layered
from core.drawing.placement.piece import Piece, connected_pieces
from core.drawing.placement.settle import settle
from core.drawing.placement.stress import stress
from core.drawing.scene import text_width

_STRESS_LIMIT = 700
_WIDEST_FLOW = 40
_PIECE_GAP = 22
_ROW, _WIDE_ROW = 160, 420

_Points = dict[str, complex]


def layout(
    diagram: Diagram, *, fixed: Positions | None = None, wide: bool = False, least_gap: float = 40
) -> dict[str, tuple[float, float]]:
    """Place every node and box. Those in ``fixed``, such as an earlier result, stay exactly there.

    Flows run left to right, rooted trees downwards, and anything else spreads out evenly. ``wide`` is
    for a low frame, such as a rule's: trees then run left to right too, and separate pieces stand in a row.
    """
    held = {key: complex(*point) for key, point in (fixed or {}).items()}
    external = [node.id for node in sorted(diagram.nodes, key=lambda node: node.external) if node.external]
    captions = {link.id: link.caption for link in diagram.links if not link.boxed}
    placed: _Points = {}
    loose: list[_Points] = []
    for piece in connected_pieces(diagram):
        widest = max((text_width(captions.get(w.id, ""), EDGE_LABEL_SIZE) for w in piece.wires), default=0)
        gap = max(least_gap, widest + 24)
        if any(key in held for key in piece.sizes):
            placed |= _extend(piece, held, gap)
        else:
            ends = [key for key in external if key in piece.sizes]
            loose.append(_arrange(piece, ends, diagram, gap, wide))
    placed |= _pack(loose, placed, diagram, _WIDE_ROW if wide else _ROW)
    return {key: (point.real, point.imag) for key, point in placed.items()}


def _extend(piece: Piece, held: _Points, gap: float) -> _Points:
    points = {key: held[key] for key in piece.sizes if key in held}
    if len(points) < len(piece.sizes):
        points = settle(piece, stress(piece, gap, fixed=points), held, gap)
    for wire in piece.wires:
        number = 0
        while (key := wire.bend_key(number)) in held:
            points[key] = held[key]
            number += 1
    return points


def _arrange(piece: Piece, ends: Sequence[str], diagram: Diagram, gap: float, wide: bool) -> _Points:
    if len(piece.sizes) == 1:
        return dict.fromkeys(piece.sizes, 0j)
    directed = diagram.directed
    heads, tails = {wire.head for wire in piece.wires}, {wire.tail for wire in piece.wires}
    sources = [key for key in piece.sizes if key not in heads]
    sinks = [key for key in piece.sizes if key not in tails]
    if len(ends) == 2 and set(sources) <= {ends[0]} and (directed or sinks == [ends[1]]):
        return layered(piece, ends[:1], gap, last=ends[1])
    flows = 0 < len(sources) + len(sinks) <= _WIDEST_FLOW and len(piece.wires) <= 3 * len(piece.sizes)
    if directed and len(ends) < 2 and (flows or len(sources) == len(sinks) == 1):
        branching = len(piece.wires) < len(piece.sizes) and len(sinks) > len(sources) == 1
        return layered(piece, sources, gap, downwards=branching and not wide)
    if len(piece.sizes) <= _STRESS_LIMIT:
        molecular = not directed and all(
            diagram.labels.get(key) and len(others) <= 4 for key, others in piece.neighbours.items()
        )
        return stress(piece, gap, ends=ends, zigzag=molecular)
    root = next(iter(piece.sizes))
    depth = piece.distances(root)
    outwards = [Wire(w.id, w.tail, w.head) for w in piece.wires if depth[w.tail] + 1 == depth[w.head]]
    outwards += [Wire(w.id, w.head, w.tail) for w in piece.wires if depth[w.head] + 1 == depth[w.tail]]
    return layered(Piece(piece.sizes, outwards), [root], gap)


def _corners(points: _Points, diagram: Diagram) -> tuple[complex, complex]:
    """The top left corner and the size."""
    spans = [(point, *diagram.sizes.get(key, (0, 0))) for key, point in points.items()]
    low = complex(min(p.real - w / 2 for p, w, _ in spans), min(p.imag - h / 2 for p, _, h in spans))
    high = complex(max(p.real + w / 2 for p, w, _ in spans), max(p.imag + h / 2 for p, _, h in spans))
    return low, high - low


def _pack(pieces: list[_Points], placed: _Points, diagram: Diagram, least_width: float) -> _Points:
    """Set pieces in rows, under what is already placed."""
    if len(pieces) == 1 and not placed:
        return pieces[0]
    origin = 0j
    if placed:
        corner, size = _corners(placed, diagram)
        origin = corner + (size.imag + _PIECE_GAP) * 1j
    frames = [_corners(points, diagram) for points in pieces]
    area = sum((size.real + _PIECE_GAP) * (size.imag + _PIECE_GAP) for _, size in frames)
    row_width = max([least_width, 1.4 * math.sqrt(area), *(size.real for _, size in frames)])
    rows: list[list[int]] = []
    x = math.inf
    for index, (_, size) in enumerate(frames):
        if x + size.real > row_width:
            rows.append([])
            x = 0
        rows[-1].append(index)
        x += size.real + _PIECE_GAP
    packed: _Points = {}
    for row in rows:
        height = max(frames[index][1].imag for index in row)
        x = 0
        for index in row:
            corner, size = frames[index]
            shift = origin + complex(x, (height - size.imag) / 2) - corner
            packed |= {key: point + shift for key, point in pieces[index].items()}
            x += size.real + _PIECE_GAP
        origin += (height + _PIECE_GAP) * 1j
    return packed
