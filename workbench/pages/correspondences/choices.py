"""What the Correspondences page is looking at. It is kept, field by field, as "correspondences.choices"."""

from dataclasses import dataclass, replace
from typing import Any

from core.mixture.correspondences import Cell
from core.mixture.samplers import Method
from workbench.pages.mixture.base import TRAINING


@dataclass(frozen=True)
class Choices:
    """``graph`` is an index among the "training" or "validation" ``graphs``.

    ``class_key`` (a class as text), ``component`` (an id) and ``step`` (of the Mixture page's run) are None
    for the graph's own class, its likeliest component and the current model. ``pinned`` and ``forbidden`` are
    cells [row, column] of M. ``position`` counts the sampler's steps on show. Those three hold
    only for the graph and model whose digest is ``about``.
    """

    graph: int = 0
    graphs: str = TRAINING
    class_key: str | None = None
    component: int | None = None
    step: int | None = None
    method: Method = "exact"
    pinned: tuple[Cell, ...] = ()
    forbidden: tuple[Cell, ...] = ()
    position: int = 0
    about: str = ""

    @staticmethod
    def from_json(kept: dict[str, Any]) -> "Choices":
        cells: dict[str, Any] = {
            name: tuple(map(tuple, kept.get(name, ()))) for name in ("pinned", "forbidden")
        }
        return Choices(**kept | cells)

    def toggled(self, cell: Cell, corner: Cell, *, forbid: bool) -> "Choices":
        """Mark or unmark a cell. A pin replaces the same node's last. ``corner`` is (external, absent)."""
        pinned, forbidden = (
            [other for other in cells if other != cell] for cells in (self.pinned, self.forbidden)
        )
        if cell not in (self.forbidden if forbid else (*self.pinned, *self.forbidden)):
            if forbid:
                forbidden.append(cell)
            else:
                pinned = [
                    p for p in pinned if not any(p[axis] == cell[axis] != corner[axis] for axis in (0, 1))
                ]
                pinned.append(cell)
        return replace(self, pinned=tuple(pinned), forbidden=tuple(forbidden), position=0)
