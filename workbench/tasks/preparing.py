"""The Data page's work on a whole collection: summing up, preparing and exporting."""

import base64
import gzip
from dataclasses import replace

from core.errors import InputError
from core.formats.parts import TRAIN, VALIDATION
from core.formats.preparation import selected
from core.formats.writers import WriteReport, file_parts
from core.graphs.catalogue import Catalogue
from core.graphs.recipe import Changer, Changes, Recipe
from core.graphs.summary import Summary, summary_of
from core.notices import notice
from core.numbers import plural
from workbench.state.dataset import Dataset
from workbench.tasks.data import Data, in_roles, parts_of, records_of


def summarise(data: Data) -> Summary:
    """Of the graphs to learn from and those held out."""
    return summary_of(*(part.catalogue for part in (data.dataset, data.validation) if part))


def survey(source: Data) -> tuple[Summary, list[Catalogue]]:
    """The summary, and each part's catalogue, with which the next task need open no graph."""
    return summarise(source), [part.catalogue for part in source.parts]


def prepare(source: Data, recipe: Recipe) -> tuple[Data, Summary]:
    """A new split takes only training graphs. What was held out before then joins the other parts."""
    changed = source if recipe.changes == Changes() else change(source, recipe.changes)
    name, whole = source.dataset.name.removesuffix(", prepared"), changed.dataset
    members = selected(whole.catalogue, recipe)
    if not members.get(TRAIN):
        raise InputError("no graph passes this filter, so the data is as it was. Loosen it, or press Reset")
    # Only a random part of a sample is still a sample of its grammar.
    generator = source.dataset.generator if replace(recipe, held_out=0, seed=0) == Recipe() else None
    dataset = whole.part(f"{name}, prepared", members[TRAIN]).described(
        generator=generator, notes=whole.notes
    )
    others = [
        part.part(part.name, recipe.passing(part.catalogue)).described(generator=generator and part.generator)
        for part in changed.parts[1:]
    ]
    validation: Dataset | None
    if held := members.get(VALIDATION):
        validation = whole.part(f"{name}, held out", held).described(generator=generator)
    else:
        validation = others.pop(0) if changed.validation else None
    data = Data(dataset, validation or None, tuple(filter(None, others)))
    return data.fingerprinted(), summarise(data)


def change(source: Data, changes: Changes) -> Data:
    """The slow half of a recipe, which opens every graph."""
    changer = Changer(changes)
    dataset, *others = (
        Dataset.from_records(part.name, changer.changed(records_of(part, "preparing"))).described(
            notes=part.notes
        )
        for part in source.parts
    )
    changer.finish()
    if changes.graph and not others:  # The same table may have a column of parts.
        return in_roles(parts_of(dataset))
    return Data(dataset, others.pop(0) if source.validation else None, tuple(others))


def export(dataset: Dataset, filename: str) -> str:
    """The file's content, gzipped and in base 64, which is quick to send to the browser."""
    written = WriteReport()
    text = "".join(file_parts(records_of(dataset, "writing"), filename, written, skip_invalid=True))
    if written.invalid and not written.count:
        raise InputError(f"SMILES is for molecules, and none of these graphs is one. In {written.invalid[0]}")
    if written.invalid:
        count = plural(len(written.invalid), "invalid molecule")
        notice(f"{filename} leaves out {count}, such as {written.invalid[0]}.")
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=3)).decode()
