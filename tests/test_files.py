import errno
import os

import pytest

from core.errors import InputError
from core.files import atomic_file, write_text


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "model.grammar"
    path.write_text("earlier")
    yield path
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "earlier")]


def test_a_full_disk_leaves_the_earlier_file(earlier, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="cannot write it: No space left"):
        write_text(earlier, "later")


def test_ctrl_c_leaves_the_earlier_file(earlier):
    with pytest.raises(KeyboardInterrupt), atomic_file(earlier) as file:
        file.write("half")
        raise KeyboardInterrupt


def test_bad_input_leaves_the_earlier_file(earlier, run_command):
    assert run_command("fit", earlier, earlier, "-o", earlier).exit_code == 2
