"""What a new visitor finds on the bench."""

import json
from collections.abc import Callable
from pathlib import Path

from core.cli.inputs import blaming, is_mixture_file, load_graphs
from core.files import read_text
from core.formats.grammar_import import import_grammar
from core.formats.mixture_file import mixture_to_text, read_mixture
from core.grammar.notation import grammar_to_text
from core.samples import example_path
from workbench.state.dataset import Dataset
from workbench.state.store import Store
from workbench.state.workspace import SUFFIX, workspace_from_text

FIRST_EXAMPLE = "series_parallel.grammar"


def store_maker(model: Path | None = None, graphs: Path | None = None) -> Callable[[], Store]:
    """Read the files once, and return a function that makes a store holding them."""
    first = _grammar_store(example_path(FIRST_EXAMPLE)) if model is None else _open_model(model)
    if graphs:
        first.set_data(Dataset.from_graphs(graphs.name, load_graphs(graphs)))
    return first.copy


def _open_model(path: Path) -> Store:
    with blaming(path):
        if path.suffix.lower() == SUFFIX:
            return workspace_from_text(read_text(path))
        if is_mixture_file(path):
            store = _grammar_store(example_path(FIRST_EXAMPLE))
            mixture = json.loads(mixture_to_text(read_mixture(path)))
            store.param.update(mixture=mixture, mixture_name=path.stem, page="mixture")
            return store
        return _grammar_store(path)


def _grammar_store(path: Path) -> Store:
    return Store(grammar_name=path.stem, grammar_text=grammar_to_text(import_grammar(path)[0]))
