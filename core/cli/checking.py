"""The half of ``check`` that compares a model with data."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from core.checking.api import check_model
from core.checking.results import NO_DIFFERENCE, Check
from core.checking.specimens import Model, require_comparable
from core.checking.wording import percent
from core.cli.collector import rare_collections
from core.cli.console import progress_bar
from core.cli.inputs import blaming, load_graphs
from core.cli.parsing import aligned
from core.formats.collection import Collection
from core.formats.parts import TEST, roles_among
from core.grammar.rules import Grammar
from core.mixture.compilation import COMPILING, warm_up
from core.notices import notice
from core.numbers import format_amount
from core.progress import Progress, silent

_LISTED, _CAUSES_NAMED = 12, 3


@rare_collections()
def check_against(
    model: Model, path: Path, *, part: str | None = None, held_out: Path | None = None, **options: Any
) -> Check:
    labels_only = isinstance(model, Grammar)
    graphs, unseen = load_graphs(path, part=part, labels_only=labels_only), []
    if part is None and (parts := Collection(graphs).by_part()):
        compared, held = roles_among(parts)
        graphs, unseen = parts[compared], parts[held]
        notice(
            f"The {compared} part is compared" + f", and the {held} part is held out" * (not held_out) + "."
        )
    if held_out:
        unseen = load_graphs(held_out, role=TEST, labels_only=labels_only)
        with blaming(held_out):
            require_comparable(model, unseen)
    with blaming(path):
        require_comparable(model, graphs)
    if not labels_only and options.get("scored") != 0:
        warm_up(silent, announce=lambda: notice(COMPILING))
    with ExitStack() as bar:

        def stage(name: str) -> Progress:
            bar.close()
            return bar.enter_context(progress_bar(name.capitalize(), "graphs"))

        return check_model(model, graphs, held_out=unseen, stage=stage, **options)


def describe_check(check: Check) -> str:
    lines = [f"{check.basis}.", ""]
    lines.append("Differences beyond chance, largest first:" if check.differences else NO_DIFFERENCE)
    for number, difference in enumerate(check.differences[:_LISTED], 1):
        lines.append(f"{number:3}. {difference}")
        if causes := difference.causes[:_CAUSES_NAMED]:
            lines.append(f"     see {'; '.join(cause.name for cause in causes)}")
    if len(check.differences) > _LISTED:
        lines.append(f"     and {len(check.differences) - _LISTED} more, which --json lists")
    means = [(name, *map(format_amount, pair)) for name, pair in check.measures.items()]
    lines += ["", aligned([("mean", "samples", "data"), *means], right=(1, 2)), ""]
    lines.append(f"Distinct and new: {percent(check.distinct_and_new)} of samples; {check.novelty}")
    if check.valid is not None:
        lines.append(f"Valid molecules: {percent(check.valid)} of samples")
    if check.coverage:
        lines.append(f"Coverage: {check.coverage}")
        if not check.coverage.held_out:
            lines.append("If the model learned from those graphs, give others with --held-out.")
    return "\n".join(lines)
