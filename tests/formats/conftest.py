import pytest

from core.formats.collection import read_collection


@pytest.fixture
def write(tmp_path):
    """Write {name: text or bytes} into a folder, and return the first file's path."""

    def write_files(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / next(iter(files))

    return write_files


@pytest.fixture
def collect(write):
    return lambda name, content: read_collection(write({name: content}))


@pytest.fixture
def one(collect):
    """The only graph of a file that has no problems."""

    def read_one(name, content):
        collection = collect(name, content)
        assert collection.problems == []
        (graph,) = collection.graphs
        return graph

    return read_one
