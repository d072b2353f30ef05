"""The Data page's work on a whole collection: summing up, preparing and exporting."""

import base64
import gzip
from dataclasses import replace
from itertools import chain

from core.errors import InputError
from core.formats.jsonl import record_to_line
from core.formats.writers import Written, file_parts
from core.graphs.recipe import Recipe
from core.graphs.selection import split
from core.graphs.summary import Summary
from workbench.state.dataset import Dataset
from workbench.tasks.data import Data, records_of


def summarise(data: Data) -> Summary:
    summary = Summary()
    for record in chain.from_iterable(records_of(part, "counting") for part in data if part):
        summary.add(record)
    return summary


def prepare(source: Data, recipe: Recipe) -> tuple[Data, Summary]:
    """Held-out graphs that came with the source stay held out, unless the recipe makes a new split."""
    summary = Summary()
    (lines, classes), (held, held_classes) = (_kept(part, recipe, summary) for part in source)
    if recipe.held_out:
        pool = lines + held
        parts = split(classes + held_classes, recipe.held_out / 100, seed=recipe.seed)
        lines, held = ([pool[index] for index in part] for part in parts)
    if not lines:
        raise InputError("No graph passes this filter, so the data is as it was. Loosen it, or press Reset.")
    # Only a random part of a sample is still a sample of its grammar.
    generator = source.dataset.generator if replace(recipe, held_out=0, seed=0) == Recipe() else None
    name = source.dataset.name.removesuffix(", prepared")
    dataset = Dataset(f"{name}, prepared", tuple(lines), generator, source.dataset.notes)
    dataset.fingerprint  # noqa: B018 (Worked out here, and cached, to spare the server.)
    return Data(dataset, Dataset(f"{name}, held out", tuple(held), generator) if held else None), summary


def _kept(dataset: Dataset | None, recipe: Recipe, summary: Summary) -> tuple[list[str], list[str]]:
    """The lines of the graphs that pass, and their classes."""
    lines, classes = [], []
    for record in map(recipe.changed, records_of(dataset, "preparing") if dataset else ()):
        if recipe.accepts(record):
            summary.add(record)
            lines.append(record_to_line(record))
            classes.append(str(record["graph"].get("class")))
    return lines, classes


def export(dataset: Dataset, filename: str) -> str:
    """The file's content, gzipped and in base 64, which is quick to send to the browser."""
    text = "".join(file_parts(records_of(dataset, "writing"), filename, Written()))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=3)).decode()
