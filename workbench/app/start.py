"""What a new visitor finds on the bench."""

from collections.abc import Callable
from pathlib import Path

from core.cli.inputs import load_graphs
from core.formats.grammar_file import read_grammar
from core.grammar.notation import grammar_to_text
from core.samples import example_path
from workbench.state.dataset import Dataset
from workbench.state.store import Store

FIRST_EXAMPLE = "series_parallel.grammar"


def store_maker(model: Path | None = None, graphs: Path | None = None) -> Callable[[], Store]:
    """Read the files once, and return a function that makes a store holding them."""
    model = model or example_path(FIRST_EXAMPLE)
    values: dict[str, object] = {
        "grammar_name": model.stem,
        "grammar_text": grammar_to_text(read_grammar(model)),
    }
    if graphs:
        values["dataset"] = Dataset.from_graphs(graphs.name, load_graphs(graphs))
    return lambda: Store(**values)
