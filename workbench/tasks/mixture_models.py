"""Mixture models on their way between pages and workers.

A model travels as *parts*: for each class, the text of a mixture file that has only that class. Text is quick
to send and to save, and a step of learning need only hold the classes that changed.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from core.errors import InputError
from core.files import decode
from core.formats.mixture_file import mixture_from_text, mixture_to_text
from core.mixture.compilation import warm_up
from core.mixture.model import Mixture, MixtureModel
from core.progress import Progress
from workbench.jobs.worker import COMPILING, stage

Parts = tuple[str, ...]


def parts_of(document: dict[str, Any]) -> Parts:
    """Split a mixture file's JSON by class."""
    if "classes" not in document:
        return (json.dumps(document),)
    return tuple(json.dumps(document | {"classes": [entry]}) for entry in document["classes"])


def document_of(parts: Sequence[str]) -> dict[str, Any]:
    """Join parts into a mixture file's JSON."""
    first, *others = map(json.loads, parts)
    for other in others:
        first["classes"] += other["classes"]
    return first


def file_text(parts: Sequence[str]) -> str:
    return json.dumps(document_of(parts))


def part_of(mixture: Mixture) -> str:
    return mixture_to_text(MixtureModel((mixture,)))


@lru_cache(maxsize=128)
def mixture_of(part: str) -> Mixture:
    mixture = mixture_from_text(part).mixtures[0]
    if mixture.class_name is None:
        return mixture
    return replace(mixture, prior=json.loads(part)["classes"][0].get("prior", 1.0))


def model_of(parts: Sequence[str]) -> MixtureModel:
    return MixtureModel(tuple(map(mixture_of, parts)))


def class_title(name: object) -> str:
    return "all graphs" if name is None else str(name)


def read_model(filename: str, content: bytes) -> Parts:
    try:
        return parts_of(json.loads(mixture_to_text(mixture_from_text(decode(content, filename)))))
    except InputError as error:
        raise error.within(filename) from None


@cache
def load_samplers() -> None:
    compiling: list[Progress] = []
    warm_up(
        lambda done, total: compiling[0](done, total),
        announce=lambda: compiling.append(stage(COMPILING)),
    )
