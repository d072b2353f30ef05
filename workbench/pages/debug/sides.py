"""Which two things a graph is explained under: classes, components or models."""

from dataclasses import dataclass

import numpy as np

from core.numbers import format_probability
from workbench.pages.debug.matrices import has_classes
from workbench.tasks.mixture_debugging import Side, Verdicts
from workbench.tasks.mixture_models import class_title


@dataclass(frozen=True)
class Offer:
    """Sides to choose from, and the ``pair`` to start with. From ``foreign`` on, they are a rival's."""

    sides: list[Side]
    pair: tuple[int, int]
    foreign: int


def heading(verdicts: Verdicts, g: int) -> str:
    found, title = verdicts.found, verdicts.titles[g]
    if not has_classes(verdicts):
        return title
    k = int(found.posteriors[g].argmax())
    taken = f"taken for {found.predicted[g]} with probability {format_probability(found.posteriors[g, k])}"
    taken += " (uncertain)" * bool(found.uncertain[g])
    if found.actual[g] is None or found.actual_columns[g] == k:
        return f"{title} is {'rightly ' * (found.actual[g] is not None)}{taken}"
    return f"{title} is of class {found.actual[g]}, but is {taken}"


def _own_class(verdicts: Verdicts, g: int) -> int:
    found = verdicts.found
    return int(found.actual_columns[g] if found.actual_columns[g] >= 0 else found.posteriors[g].argmax())


def _against_the_best(first: int, scores: np.ndarray) -> tuple[int, int]:
    return first, next((at for at in np.argsort(-scores, kind="stable").tolist() if at != first), first)


def classes(verdicts: Verdicts, g: int) -> Offer:
    """The true class, and the predicted one or else the runner-up."""
    found, sides = verdicts.found, []
    for k, (name, part) in enumerate(zip(found.classes, verdicts.parts, strict=True)):
        roles = ["true"] * (k == int(found.actual_columns[g])) + ["predicted"] * (
            name is not None and name == found.predicted[g]
        )
        sides.append(Side(class_title(name) + f" ({', '.join(roles)})" * bool(roles), part))
    return Offer(sides, _against_the_best(_own_class(verdicts, g), found.log_posteriors[g]), len(sides))


def components(verdicts: Verdicts, k: int, g: int, first: int | None) -> Offer:
    """The given or likeliest component of class k, and the likeliest other."""
    joint, ids = verdicts.found.joint[k][g], verdicts.component_ids[k]
    sides = [Side(f"component {c + 1}", verdicts.parts[k], at) for at, c in enumerate(ids)]
    return Offer(sides, _against_the_best(int(joint.argmax()) if first is None else first, joint), len(sides))


def models(current: Verdicts, rival: Verdicts, g: int) -> Offer:
    """The graph's own class in each model."""
    sides = [
        Side(owner if name is None else f"{name}, {owner}", part)
        for owner, verdicts in (("current model", current), ("other model", rival))
        for name, part in zip(verdicts.found.classes, verdicts.parts, strict=True)
    ]
    return Offer(
        sides, (_own_class(current, g), len(current.parts) + _own_class(rival, g)), len(current.parts)
    )
