import base64
import json
import random
import zlib

import networkx as nx
import pytest

from core import InputError
from workbench.state import autosave
from workbench.state.autosave import Autosave, Shelf
from workbench.state.dataset import Dataset
from workbench.state.link import pack_link, unpack_link
from workbench.state.store import Store
from workbench.state.workspace import workspace_from_text, workspace_to_text

TEXT = "# Zoë\n<S>(a) -> x(a)\n"


def full_store():
    store = Store(grammar_text=TEXT, drawing={"at": [1, 2]}, page="derive", dark=True)
    store.set_data(Dataset.from_graphs("paths", [nx.path_graph(3)], generator=TEXT))
    store.keep("derive.steps", [[0, 0]])
    store.keep("samples.graphs", store.dataset)
    return store


def test_a_workspace_opens_whole():
    text = workspace_to_text(full_store().sections())
    opened = workspace_from_text(text)
    assert workspace_to_text(opened.sections()) == text
    assert opened.grammar.start == "S"
    assert nx.is_isomorphic(opened.kept["samples.graphs"].graph(0), nx.path_graph(3))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "Upgrade Graftwork"),
        ({"format": "other"}, "not a Graftwork workspace"),
        ({"sections": {"page": {"value": 3}}}, "damaged"),
        ({"sections": {"dataset": {"graphs": {}}}}, "damaged"),
        ({"sections": []}, "damaged"),
    ],
)
def test_other_files_are_refused(change, cause):
    document = json.loads(workspace_to_text(full_store().sections())) | change
    with pytest.raises(InputError, match=cause):
        workspace_from_text(json.dumps(document))


def test_unreadable_text_keeps_the_last_grammar_and_no_rules_means_none():
    store = Store(grammar_text=TEXT)
    store.grammar_text = "<T>(a"
    assert store.grammar.start == "S"
    store.grammar_text = "# empty"
    assert store.grammar is None


def test_a_link_carries_the_grammar_and_its_view_but_no_data():
    opened = unpack_link(pack_link(full_store()))
    assert (opened.grammar_text, opened.drawing, opened.page) == (TEXT, {"at": [1, 2]}, "derive")
    assert (opened.kept, opened.dataset) == ({"derive.steps": [[0, 0]]}, None)


def test_links_have_limits():
    with pytest.raises(InputError, match="too large"):
        pack_link(Store(grammar_text="#" + random.Random(0).randbytes(9000).hex()))
    swelling = base64.urlsafe_b64encode(zlib.compress(b" " * 2**21)).decode()
    for link in (pack_link(full_store())[:-20], "%%%é", swelling):
        with pytest.raises(InputError, match="link"):
            unpack_link(link)


class Tab:
    def __init__(self, shelf, work=None):
        self.connected, self.errors = True, []
        self.store = shelf.load(work) if work else full_store()
        self.autosave = Autosave(
            self.store,
            shelf,
            work,
            connected=lambda: self.connected,
            on_move=str,
            on_error=self.errors.append,
        )

    def rename(self, name):
        self.store.grammar_name = name
        self.autosave.flush()
        return self.autosave.work


def names(shelf):
    return sorted(shelf.load(work).grammar_name for work in shelf.works())


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path, "secret")


def test_a_reloaded_tab_goes_on_in_the_same_work(shelf):
    first = Tab(shelf)
    work = first.rename("one")
    first.connected = False
    assert Tab(shelf, work).rename("two") == work
    assert names(shelf) == ["two"]
    assert len(shelf.load(work).dataset) == 1


def test_two_tabs_never_overwrite_each_other(shelf):
    first = Tab(shelf)
    second = Tab(shelf, first.rename("start"))
    second.rename("second")
    first.rename("first")
    assert names(shelf) == ["first", "second"]


def test_a_tab_that_comes_back_does_not_overwrite_its_successor(shelf):
    first = Tab(shelf)
    work = first.rename("start")
    first.connected = False
    second = Tab(shelf, work)
    second.rename("second")
    second.connected, first.connected = False, True
    first.rename("first")
    assert names(shelf) == ["first", "second"]


def test_another_browser_sees_nothing(shelf, tmp_path):
    Tab(shelf).rename("mine")
    assert Shelf(tmp_path, "other").works() == []


def test_a_full_disk_is_reported_once_and_loses_nothing(shelf, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    tab = Tab(shelf)
    tab.rename("before")
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        tab.rename("during")
        tab.rename("after")
    assert (names(shelf), len(tab.errors)) == (["before"], 1)
    tab.autosave.flush()
    assert names(shelf) == ["after"]


def test_only_the_newest_works_are_kept(shelf, monkeypatch):
    monkeypatch.setattr(autosave, "KEPT_WORKS", 2)
    for name in "abc":
        tab = Tab(shelf)
        tab.rename(name)
        tab.autosave.close()
    assert names(shelf) == ["b", "c"]
