"""The bundled examples, as listed in ``sample_data/index.toml``."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from core.errors import InputError
from core.resources import SAMPLE_DATA

Kind = Literal["grammar", "graphs", "mixture"]


@dataclass(frozen=True)
class Example:
    """``model`` names the bundled file that a collection is meant for."""

    file: str
    kind: Kind
    title: str
    description: str
    model: str | None = None

    @property
    def path(self) -> Path:
        return SAMPLE_DATA / self.file


@cache
def examples(kind: Kind | None = None) -> tuple[Example, ...]:
    index = tomllib.loads((SAMPLE_DATA / "index.toml").read_text(encoding="utf-8"))
    return tuple(Example(**entry) for entry in index["example"] if kind in (None, entry["kind"]))


def example_path(name: str) -> Path:
    """Find a bundled file.

    Parameters
    ----------
    name : str
        Such as "molecules.grammar". For an unknown name, the error lists them all.

    Returns
    -------
    pathlib.Path

    Examples
    --------
    >>> import core
    >>> core.example_path("molecules.jsonl").is_file()
    True
    """
    for example in examples():
        if example.file == name:
            return example.path
    raise InputError(f"no bundled file is named {name!r}; there are {', '.join(e.file for e in examples())}")
