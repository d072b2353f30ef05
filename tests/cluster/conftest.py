from pathlib import Path

import pytest

from core.cli import structures
from core.grammar.forest import shards

SMALL = Path(__file__).parents[1] / "reference" / "small"


@pytest.fixture
def shortcuts():
    return SMALL / "shortcuts" / "model.grammar", SMALL / "shortcuts" / "graphs.jsonl"


@pytest.fixture
def everything_is_long(monkeypatch):
    """Small files are then read in chunks and parsed in shards."""
    monkeypatch.setattr(shards, "_TRIAL_WORK", 60)
    monkeypatch.setattr(shards, "_SHORT_WORK", 0)
    monkeypatch.setattr(structures, "_LONG_FILE_BYTES", 0)
    monkeypatch.setattr(structures, "_CHUNK_BYTES", 3000)
