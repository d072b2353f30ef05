"""The mixture halves of the commands that take either kind of model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import networkx as nx

from core.cli.console import notice, progress_bar
from core.cli.inputs import blaming
from core.errors import InputError
from core.formats.mixture_file import read_mixture
from core.mixture.compilation import COMPILING, warm_up
from core.mixture.model import MixtureModel
from core.mixture.sampling import sample_from_mixture
from core.mixture.scoring import score_with_mixture
from core.parallel import Jobs
from core.progress import Progress
from core.scores import Score


def load_mixture(path: Path) -> MixtureModel:
    if path.suffix.lower() == ".grammar":
        raise InputError("this command needs a mixture (.json), not a grammar", source=str(path))
    return read_mixture(path)


@contextmanager
def compiled_work(description: str, unit: str, jobs: Jobs) -> Iterator[Progress]:
    """A progress bar for the work, after one for compiling the kernels if they are not cached yet."""
    if isinstance(jobs, int):  # A cluster's workers compile for themselves.
        with progress_bar("Compiling", "kernels") as compiling:
            warm_up(compiling, announce=lambda: notice(COMPILING))
    with progress_bar(description, unit) as progress:
        yield progress


def score_mixture(
    model_path: Path, graphs: Sequence[nx.Graph], *, class_name: str | None, seed: int | None, jobs: Jobs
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
