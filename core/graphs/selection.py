"""Holding out graphs, fairly to each class."""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence


def split(classes: Sequence[Hashable], held_out: float, *, seed: int = 0) -> tuple[list[int], list[int]]:
    """The indices to learn from and those held out, each in order.

    Every class gives the same share, to within one graph, and keeps at least one graph to learn from.
    """
    members = defaultdict(list)
    for index, name in enumerate(classes):
        members[name].append(index)
    generator = random.Random(seed)
    chosen: set[int] = set()
    seen = 0
    for indices in members.values():
        due = round(held_out * (seen + len(indices))) - round(held_out * seen)
        chosen.update(generator.sample(indices, min(due, len(indices) - 1)))
        seen += len(indices)
    return [index for index in range(len(classes)) if index not in chosen], sorted(chosen)
