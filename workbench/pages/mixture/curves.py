"""The four live plots of one class's learning."""

from collections.abc import Callable, Sequence
from typing import Any

from core.drawing import rule_colour
from workbench.tasks.mixture_learning import KEPT_BEST, RunStep
from workbench.widgets.layout import card, column, row
from workbench.widgets.plot import TRAINING, VALIDATION, Curve, LivePlot


class MixtureCurves:
    """A curve's key is the link key of its node or component in the picture."""

    def __init__(self, on_hover: Callable[[str], None], on_seek: Callable[[int], None]) -> None:
        self.presences = LivePlot("step", "chance", on_hover=on_hover, on_seek=on_seek, from_zero=True)
        self.weights = LivePlot("step", "weight", on_hover=on_hover, on_seek=on_seek, from_zero=True)
        self.likelihood = LivePlot("step", "nats per graph", on_seek=on_seek)
        self.message = LivePlot("step", "nats", on_seek=on_seek)
        self._plots = {
            "Node presences": self.presences,
            "Mixing weights": self.weights,
            "Log-likelihood": self.likelihood,
            "Message length, ◆ pruned": self.message,
        }
        cards = [
            card(
                title,
                plot,
                actions=(plot.csv_button(f"{title.split(',')[0].lower().replace(' ', '_')}.csv"),),
            )
            for title, plot in self._plots.items()
        ]
        self.view = column(row(*cards[:2]), row(*cards[2:]))
        self._xs: list[int] = []

    def show(self, steps: Sequence[RunStep], k: int) -> None:
        """Plot class k, at the steps in which EM, pruning or an edit moved it."""
        moved = {x: step for x, step in enumerate(steps) if k < len(step["classes"]) and step["classes"][k]}
        moved = {x: step for x, step in moved.items() if "choice" not in step}
        self._xs = xs = list(moved)
        entries = [step["classes"][k] for step in moved.values()]

        def family(field: str, kind: str) -> list[Curve]:
            keys = dict.fromkeys(key for entry in entries for key in entry[field])
            return [
                Curve(
                    _name(key),
                    [entry[field].get(key) for entry in entries],
                    _colour(key),
                    xs,
                    f"{kind}:{key}",
                )
                for key in keys
            ]

        def figure(name: str) -> list[Any]:
            return [entry["figures"].get(name) for entry in entries]

        self.presences.show(family("presences", "node"))
        self.weights.show(family("weights", "component"))
        likelihoods = [Curve("training", figure("log_likelihood"), TRAINING, xs, legend=True)]
        if any(value is not None for value in figure("validation_log_likelihood")):
            likelihoods.append(
                Curve("validation", figure("validation_log_likelihood"), VALIDATION, xs, legend=True)
            )
        self.likelihood.show(likelihoods)
        events = zip(xs, figure("message_length"), figure("move"), strict=True)
        marks = [
            (x, length, move)
            for x, length, move in events
            if move not in (None, KEPT_BEST) and length is not None
        ]
        self.message.show([Curve("message length", figure("message_length"), TRAINING, xs)], marks)

    def point_at(self, position: int) -> None:
        x = max((x for x in self._xs if x <= position), default=None)
        for plot in self._plots.values():
            plot.point_at(x)

    def light(self, key: str) -> None:
        self.presences.light(key if key.startswith("node:") else "")
        self.weights.light(key if key.startswith("component:") else "")


def _name(key: str) -> str:
    return ", ".join(
        f"{noun} {int(number) + 1}"
        for noun, number in zip(("component", "node"), key.split("."), strict=False)
    )


def _colour(key: str) -> str:
    return rule_colour(int(key.split(".")[0]))
