"""The workspace that a new visitor finds."""

import json
from pathlib import Path

from core.cli.inputs import blaming, is_mixture_file
from core.files import read_text
from core.formats.grammar_import import import_grammar
from core.formats.mixture_file import mixture_to_text, read_mixture
from core.grammar.notation import grammar_to_text
from core.notices import notice
from core.samples import example_path
from workbench.state.items import OPENED, MixtureFile, Origin
from workbench.state.sources import adopt_data
from workbench.state.store import Store
from workbench.state.workspace import SUFFIX, Workspace, workspace_from_text, workspace_of
from workbench.tasks.data import read_path
from workbench.tasks.mixture_models import parts_of

FIRST_EXAMPLE = "series_parallel.grammar"


def first_workspace(model: Path | None = None, graphs: Path | None = None) -> Workspace:
    """An example, or else these files. ``model`` is a grammar, a mixture or a workspace."""
    store = _example_store() if model is None else _open_model(model)
    if graphs:
        adopt_data(store, read_path(graphs))
    return workspace_of(store)


def _example_store() -> Store:
    return _grammar_store(example_path(FIRST_EXAMPLE), Origin("bundled", options={"file": FIRST_EXAMPLE}))


def _open_model(path: Path) -> Store:
    with blaming(path):
        if path.suffix.lower() == SUFFIX:
            store, damaged = workspace_from_text(read_text(path)).open()
            if damaged:
                notice(f"{path.name} is damaged in part: {', '.join(damaged)}. The rest is opened.")
            return store
        if is_mixture_file(path):
            store = _example_store()
            store.set_mixture(
                MixtureFile(path.stem, parts_of(json.loads(mixture_to_text(read_mixture(path)))))
            )
            store.page = "mixture"
            return store
        return _grammar_store(path, OPENED)


def _grammar_store(path: Path, origin: Origin) -> Store:
    store, (grammar, notices) = Store(), import_grammar(path)
    notice(*notices)
    store.set_grammar(grammar_to_text(grammar), path.stem, origin)
    return store
