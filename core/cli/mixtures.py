"""The mixture halves of the commands that take either kind of model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import networkx as nx

from core.cli.console import notice, progress_bar
from core.cli.inputs import blaming
from core.errors import InputError
from core.formats.mixture_file import read_mixture
from core.mixture.compilation import COMPILING, is_cached, on_compilation, warm_up
from core.mixture.model import MixtureModel
from core.mixture.sampling import sample_from_mixture
from core.mixture.scoring import score_with_mixture
from core.progress import Progress
from core.scores import Score


def load_mixture(path: Path) -> MixtureModel:
    if path.suffix.lower() == ".grammar":
        raise InputError("this command needs a mixture (.json), not a grammar", source=str(path))
    return read_mixture(path)


@contextmanager
def compiled_work(description: str, unit: str, jobs: int) -> Iterator[Progress]:
    """A progress bar, and a notice if the kernels have to be compiled first."""

    def announce(begun: int) -> None:
        if begun == 0:
            notice(COMPILING)

    with on_compilation(announce), progress_bar(description, unit) as progress:
        if jobs > 1 and not is_cached():  # Or each worker would compile them, unannounced.
            warm_up()
        yield progress


def score_mixture(
    model_path: Path, graphs: Sequence[nx.Graph], *, class_name: str | None, seed: int | None, jobs: int
) -> list[Score]:
    """An error about a graph names no file, so that the caller can."""
    with blaming(model_path):
        mixture = load_mixture(model_path).mixture(class_name)
    with compiled_work("Scoring", "graphs", jobs) as progress:
        return score_with_mixture(mixture, graphs, seed=seed or 0, jobs=jobs, progress=progress)


def sample_mixture(
    model_path: Path, count: int, *, class_name: str | None, seed: int | None
) -> list[nx.Graph]:
    with blaming(model_path):
        return sample_from_mixture(load_mixture(model_path), count, class_name=class_name, seed=seed)
