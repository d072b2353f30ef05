"""Finds the folders that lie inside a package in a wheel, and beside it in a checkout."""

from importlib.resources import files
from pathlib import Path


def bundled_folder(package: str, name: str) -> Path:
    root = Path(str(files(package)))
    return root / name if (root / name).is_dir() else root.parent / name


SAMPLE_DATA = bundled_folder("core", "sample_data")
