"""A connected part of a diagram, reduced to what a layout needs."""

from dataclasses import dataclass
from functools import cached_property

from core.drawing.diagram import Diagram, Wire


@dataclass(frozen=True)
class Piece:
    """Nodes and boxes with their sizes, and the wires between them, without loops."""

    sizes: dict[str, tuple[float, float]]
    wires: list[Wire]

    @cached_property
    def neighbours(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {key: [] for key in self.sizes}
        for _, tail, head in self.wires:
            found[tail].append(head)
            found[head].append(tail)
        return found

    def distances(self, *starts: str) -> dict[str, int]:
        """The number of wires from the nearest start to all that can be reached, nearest first."""
        distance = dict.fromkeys(starts, 0)
        queue, neighbours = list(starts), self.neighbours
        for key in queue:
            for other in neighbours[key]:
                if other not in distance:
                    distance[other] = distance[key] + 1
                    queue.append(other)
        return distance


def connected_pieces(diagram: Diagram) -> list[Piece]:
    whole = Piece(diagram.sizes, [w for wires in diagram.wires.values() for w in wires if w.tail != w.head])
    pieces: list[Piece] = []
    home: dict[str, Piece] = {}
    for key, size in whole.sizes.items():
        if key not in home:
            pieces.append(Piece({}, []))
            home |= dict.fromkeys(whole.distances(key), pieces[-1])
        home[key].sizes[key] = size
    for wire in whole.wires:
        home[wire.tail].wires.append(wire)
    return pieces
