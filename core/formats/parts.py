"""Data sets that come divided into parts for training, validation and testing."""

import re
from pathlib import PurePath

TRAINING, VALIDATION, TEST = "training", "validation", "test"
PART_NAMES = {
    **dict.fromkeys(("train", "training"), TRAINING),
    **dict.fromkeys(("val", "valid", "validation", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing"), TEST),
}


def part_of(path: PurePath) -> str | None:
    """By a word of the file's name, as in en-ud-dev.conllu, or else by a folder's whole name."""
    words = [*re.split(r"[\W_]+", path.stem.lower())[::-1], *map(str.lower, path.parts[-2::-1])]
    return next((PART_NAMES[word] for word in words if word in PART_NAMES), None)


def class_folder(path: PurePath) -> str | None:
    """The innermost folder that names no part. TU sets are often kept in one named raw."""
    return next((name for name in path.parts[-2::-1] if name.lower() not in (*PART_NAMES, "raw")), None)
