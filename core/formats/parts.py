"""Data sets that come divided into parts for training, validation and testing.

A graph's part is its attribute ``part``. The reader of a folder or a zip sets it from the files' paths.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile
from pathlib import PurePath
from typing import Any, NamedTuple

from core.errors import InputError

TRAIN, VALIDATION, TEST = "train", "validation", "test"
OTHER = "other"
"""The part of whatever lies beside the named parts."""
ALL = "all"
"""In place of a part's name: every graph."""
PARTS = (TRAIN, VALIDATION, TEST, OTHER)

_SPELLINGS = {
    **dict.fromkeys(("train", "training", "trainset", "trainingset"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev", "devel", "development"), VALIDATION),
    **dict.fromkeys(("test", "testing", "testset"), TEST),
}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class PartChoice(NamedTuple):
    """The positions that were chosen, and what to say if others were not."""

    indices: list[int]
    notices: list[str]


def part_name(given: object) -> str:
    """What a user typed, such as ``dev`` or ``Training``, as one of ``PARTS`` or ``ALL``."""
    name = str(given).strip().lower()
    if name not in (*_SPELLINGS, OTHER, ALL):
        raise InputError(f"{given!r} is not a part; choose {TRAIN}, {VALIDATION}, {TEST} or {ALL}")
    return _SPELLINGS.get(name, name)


def part_in(name: str) -> str | None:
    """The part that a word of this name stands for, as in en-ud-dev or TrainSet."""
    return next(filter(None, (_SPELLINGS.get(word.lower()) for word in _WORD.findall(name)[::-1])), None)


def part_of(about: Mapping[str, Any]) -> str | None:
    """A graph's part, given its attributes. Tables often call that column ``split``."""
    given = about.get("part", about.get("split"))
    if not isinstance(given, str):
        return None
    return part_in(given) or (OTHER if "part" in about and given == OTHER else None)


def divided(parts: Sequence[str | None]) -> dict[str, list[int]]:
    """The positions of each part's graphs, given each graph's part. It is empty unless there are several."""
    members: dict[str, list[int]] = {name: [] for name in PARTS}
    for index, name in enumerate(parts):
        members[name or OTHER].append(index)
    members = {name: indices for name, indices in members.items() if indices}
    return members if len(members.keys() - {OTHER}) > 1 or {TEST, OTHER} <= members.keys() else {}


def roles_among(names: Collection[str]) -> tuple[str, str]:
    """Of several parts, the one to learn from and the one to hold out."""
    held = TEST if TEST in names else VALIDATION
    return next(name for name in names if name != held), held


def choose(parts: Sequence[str | None], part: str | None, role: str | None) -> PartChoice:
    """Choose the ``part`` that a user named, or else the one that suits ``role``, given each graph's part.

    A collection in one piece suits any role. Where there is no test part, the validation part stands in.
    With neither ``part`` nor ``role``, a collection in several parts is refused.
    """
    wanted, members = role if part is None else part_name(part), divided(parts)
    if wanted == ALL or (not members and part is None):
        return PartChoice(list(range(len(parts))), [])
    if not members:
        if wanted in parts:
            return PartChoice([index for index, name in enumerate(parts) if name == wanted], [])
        raise InputError(f"it has no {wanted} part, since it is not divided into parts")
    if part is None and wanted == TEST and TEST not in members:
        wanted = VALIDATION
    listed = ", ".join(members)
    if wanted is None:
        raise InputError(f'it has several parts ({listed}); name one with part=, or take part="{ALL}"')
    if wanted not in members:
        raise InputError(f"it has no {wanted} part; its parts are {listed}. Name one of those, or {ALL}")
    others = " and ".join(name for name in members if name != wanted)
    told = f"The {wanted} part is used, and not the {others} part{'s' * (len(members) > 2)}."
    return PartChoice(members[wanted], [told] if part is None else [])


def parts_by_path(paths: Sequence[PurePath]) -> list[tuple[str | None, PurePath]]:
    """Each file's part, and its path without the folder that names the part.

    The outermost name decides, so test/train/1.gml is a test graph of the class train. A folder of classes,
    of which one happens to be train, has no parts.
    """
    levels = zip(*(path.parts[:-1] for path in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    found, plainly_named = [], set()
    for path in paths:
        names = (*path.parts[shared:-1], path.stem)
        level = next((level for level, name in enumerate(names) if part_in(name)), None)
        if level is None:
            found.append((OTHER, path))
            continue
        plainly_named.add(_SPELLINGS.get(names[level].lower()))
        folders = [name for at, name in enumerate(path.parts[:-1]) if at != shared + level]
        found.append((part_in(names[level]) or OTHER, PurePath(*folders, path.name)))
    counts = Counter(part for part, _ in found)
    strays = counts.pop(OTHER, 0)
    sure = not strays or (TRAIN in counts and strays < counts.total()) or {TRAIN, TEST} <= plainly_named
    if len(counts) > 1 and sure:
        return list(found)
    return [
        (None, path if part_in(path.parts[shared]) else rest)
        for path, (_, rest) in zip(paths, found, strict=True)
    ]


def class_folder(path: PurePath) -> str | None:
    """The innermost folder. TU sets are often kept in one named raw."""
    return next((name for name in path.parts[-2::-1] if name.lower() != "raw"), None)
