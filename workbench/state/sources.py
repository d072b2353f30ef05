"""Where data come from: examples, samples of the grammar, and recipes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from core.errors import InputError
from core.files import read_text
from core.graphs.recipe import Recipe
from core.samples import Example, examples
from workbench.jobs.worker import Task
from workbench.state.dataset import Dataset
from workbench.state.items import OPENED, Origin, Source, Value
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.tasks.data import Data
from workbench.tasks.preparing import prepare
from workbench.tasks.samples import Request, draw_data

HELD_OUT_PART = "held_out_part"


def bundled_origin(example: Example) -> Origin:
    return Origin("bundled", options={"file": example.file})


def add_example(store: Store, example: Example) -> Dataset:
    """Bundled graphs that are kept as JSON lines need no worker to read them."""
    return store.add(
        Dataset(example.title, tuple(read_text(example.path).splitlines(True))), bundled_origin(example)
    )


def example_of(store: Store, value: Value | None) -> Example | None:
    """The bundled file that an item is, or was prepared from."""
    item = store.library.item(value)
    if item and item.origin.action == "prepared":
        item = store.library.items.get(item.origin.inputs["data"].id)
    file = item and item.origin.action == "bundled" and item.origin.options["file"]
    return next((example for example in examples() if example.file == file), None)


def sampled_origin(grammar: Source, request: Request) -> Origin:
    names = ("count", "seed", "nodes", "size_limit")
    options = {name: value for name in names if (value := getattr(request, name)) is not None}
    return Origin("sampled", {"grammar": grammar}, options)


def sampling(
    store: Store, count: int = 200, *, automatic: bool = False
) -> tuple[Task, Callable[[tuple[Dataset, Dataset]], None]]:
    """A task that draws new samples, and a function that makes them the data.

    ``automatic`` samples were not asked for, and give way to others when the rules change.
    """
    earlier = (store.library.items[key].origin for key in store.used if key in store.library.items)
    seed = 1 + max(
        (origin.options.get("seed", 0) for origin in earlier if origin.action == "sampled"), default=0
    )
    request = Request(store.require_grammar(), store.grammar_name, count, seed)
    origin = sampled_origin(store.source(store.version), request)
    if automatic:
        origin = replace(origin, options=origin.options | {"automatic": True})
    return partial(draw_data, request), lambda data: store.set_data(*data, origin)


def adopt_data(store: Store, data: Data, origin: Origin = OPENED) -> None:
    """Every part goes into the library, and the first two become current."""
    for part in data.others:
        store.add(part, origin)
    store.set_data(data.dataset, data.validation, origin)


def preparation(store: Store) -> tuple[Data, Recipe]:
    """The current data as they came, and the recipe that made them what they are."""
    if store.dataset is None:
        raise InputError("there are no graphs yet. Choose some under Data, or upload your own")
    item = store.library.item(store.dataset)
    if item and item.origin.action == "prepared" and (source := store.found(item.origin.inputs["data"].id)):
        origin, held_out = item.origin, store.validation
        if held_out is store.found(item.held_out):
            held_out = store.found(origin.inputs["validation"].id) if "validation" in origin.inputs else None
        return Data(source, held_out), recipe_of(origin)
    return Data(store.dataset, store.validation), Recipe()


def recipe_of(origin: Origin) -> Recipe:
    return Recipe(**{name: value for name, value in origin.options.items() if name != HELD_OUT_PART})


def is_plain(recipe: Recipe) -> bool:
    return recipe == Recipe(seed=recipe.seed)


def adopt_prepared(store: Store, source: Data, recipe: Recipe, data: Data) -> None:
    inputs = store.sources(data=source.dataset, validation=source.validation)
    if pictures := source.dataset.pictures:
        held_out = data.validation and data.validation.described(pictures=pictures)
        data = Data(data.dataset.described(pictures=pictures), held_out, data.others)
    earlier, unsplit = {part.name: part for part in source.parts[1:]}, replace(recipe, held_out=0, seed=0)
    for part in data.others:  # Each comes from its own part, and is there already if nothing changed it.
        if (before := earlier.get(part.name)) is None:
            store.add(part, OPENED)
        elif before.fingerprint != part.fingerprint:
            store.add(part, Origin("prepared", store.sources(data=before), unsplit.chosen()))
    store.set_data(data.dataset, data.validation, Origin("prepared", inputs, recipe.chosen()))


def change_recipe(visitor: Visitor, then: Callable[[], None] = lambda: None, **changes: Any) -> None:
    """Prepare the current data's source again. Doing the same twice gives the same data."""
    store = visitor.store
    (source, recipe), before = preparation(store), (store.dataset, store.validation)
    recipe = replace(recipe, **changes)

    def prepared(found: tuple[Data, Any]) -> None:
        if before == (store.dataset, store.validation):
            adopt_prepared(store, source, recipe, found[0])
            then()

    if is_plain(recipe):
        store.set_data(source.dataset, source.validation)
        then()
    else:
        visitor.jobs.start("recipe", "Preparing graphs", partial(prepare, source, recipe), on_done=prepared)
