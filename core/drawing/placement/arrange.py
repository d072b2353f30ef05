"""Lays out each connected piece, and sets the pieces side by side."""

import math

from core.drawing.diagram import Diagram, Points, Positions, as_points, as_positions
from core.drawing.lettering import Lettering
from core.drawing.placement.graphviz import springs
from core.drawing.placement.methods import arrange, lengths_of
from core.drawing.placement.settle import settle
from core.drawing.wiring import Wiring

GAP = 42
_PIECE_GAP = 22
_ROW, _WIDE_ROW = 160, 420
_MOST_PINNED = 400

_Frame = tuple[complex, complex]


def layout(
    diagram: Diagram, *, fixed: Positions | None = None, wide: bool = False, least_gap: float = GAP
) -> dict[str, tuple[float, float]]:
    """Place every node and box. Those in ``fixed``, such as an earlier result, stay exactly there.

    Flows run left to right, rooted trees downwards, and anything else spreads out evenly. ``wide`` is
    for a low frame, such as a rule's: trees then run left to right too, and separate pieces stand in a row.
    """
    held = as_points(fixed or {})
    placed: Points = {}
    standing: list[_Frame] = []
    loose: list[tuple[Points, _Frame]] = []
    pieces = diagram.pieces()
    for piece in pieces:
        if is_held := any(key in held for key in piece.sizes):
            points = _extend(piece, held, least_gap)
        else:
            points = arrange(piece, least_gap, wide)
        if len(pieces) == 1:
            return as_positions(points)
        if is_held:
            placed |= points
            standing.append(_frame(piece, points))
        else:
            loose.append((points, _frame(piece, points)))
    bottom = max((corner.imag + size.imag + _PIECE_GAP for corner, size in standing), default=0)
    origin = complex(min((corner.real for corner, _ in standing), default=0), bottom)
    return as_positions(placed | _pack(loose, origin, _WIDE_ROW if wide else _ROW))


def _extend(piece: Diagram, held: Points, gap: float) -> Points:
    points = {key: held[key] for key in piece.sizes if key in held}
    new = [key for key in piece.distances(*points) if key not in points]
    if new and len(piece.sizes) <= _MOST_PINNED:
        points = springs(piece, lengths_of(piece, gap), pinned=points)
    for number, key in enumerate(new):
        if key not in points:
            near = [points[other] for other in piece.neighbours[key] if other in points]
            points[key] = sum(near) / len(near) + gap * (-0.737 + 0.675j) ** number
    for wire in piece.all_wires:
        if wire.tail in held and wire.head in held:
            points |= wire.bent(wire.bends(held))
    return settle(piece, points, new)


def _frame(piece: Diagram, points: Points) -> _Frame:
    """The top left corner and the size of all that a piece draws."""
    wiring = Wiring(piece, points, detours=False)
    corners = [*wiring.lines.ends]
    for centres, sizes in (wiring.frames, Lettering(wiring).frames):
        corners += [*(centres - sizes / 2), *(centres + sizes / 2)]
    xs, ys = [float(z.real) for z in corners], [float(z.imag) for z in corners]
    return complex(min(xs), min(ys)), complex(max(xs) - min(xs), max(ys) - min(ys))


def _pack(pieces: list[tuple[Points, _Frame]], origin: complex, least_width: float) -> Points:
    """Set pieces in rows, from this top left corner."""
    frames = [frame for _, frame in pieces]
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
    packed: Points = {}
    for row in rows:
        height = max(frames[index][1].imag for index in row)
        x = 0
        for index in row:
            corner, size = frames[index]
            shift = origin + complex(x, (height - size.imag) / 2) - corner
            packed |= {key: point + shift for key, point in pieces[index][0].items()}
            x += size.real + _PIECE_GAP
        origin += (height + _PIECE_GAP) * 1j
    return packed
