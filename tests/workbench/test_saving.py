"""Workspace files, links and the autosave."""

import base64
import json
import random
import sqlite3
import zlib

import networkx as nx
import pytest

from core import InputError
from core.grammar.notation import grammar_from_text
from core.grammar.training_record import TrainingRecord, training_record, with_record
from workbench.app.owners import Libraries
from workbench.state.autosave import Autosave, load
from workbench.state.database import Database
from workbench.state.dataset import Dataset
from workbench.state.items import GrammarVersion, MixtureFile
from workbench.state.library import Library
from workbench.state.link import pack_link, unpack_link
from workbench.state.pages import DeriveState, ParseState, SamplesState
from workbench.state.store import Store
from workbench.state.workspace import workspace_from_text, workspace_of

TEXT = "# Zoë\n<S>(a) -> x(a)\n"
POSITIONS = {"<S>(a) -> x(a) #1": {"n:a": [1, 2]}}


def full_store(library=None):
    store = Store(library)
    store.set_grammar(GrammarVersion("mine", TEXT, POSITIONS))
    store.set_data(Dataset.from_graphs("paths", [nx.path_graph(3)], generator=TEXT))
    store.change(DeriveState, steps=((0, 0),), position=1)
    store.change(SamplesState, count=7)
    store.param.update(page="derive", dark=True)
    return store


def test_a_workspace_opens_whole():
    text = workspace_of(full_store()).to_text()
    opened, damaged = workspace_from_text(text).open()
    assert (workspace_of(opened).to_text(), damaged) == (text, [])
    assert (opened.grammar.start, opened.state(SamplesState).count) == ("S", 7)
    assert nx.is_isomorphic(opened.dataset.graph(0), nx.path_graph(3))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "Upgrade Graftwork"),
        ({"format": "other"}, "not a Graftwork workspace"),
        ({"sections": []}, "damaged"),
    ],
)
def test_other_files_are_refused(change, cause):
    document = json.loads(workspace_of(full_store()).to_text()) | change
    with pytest.raises(InputError, match=cause):
        workspace_from_text(json.dumps(document))


def test_a_damaged_part_of_a_file_spoils_no_other():
    document = json.loads(workspace_of(full_store()).to_text())
    document["items"][1]["content"] = {"lines": 3}
    document["sections"]["page.samples"]["seed"] = "one"
    store, damaged = workspace_from_text(json.dumps(document)).open()
    assert damaged == ["item 2", "the state of the Samples page"]
    assert (store.grammar_text, store.dataset, store.state(SamplesState).count) == (TEXT, None, 7)


def test_a_text_with_a_mistake_is_no_grammar():
    store = full_store()
    store.set_grammar("<T>(a")
    assert store.grammar is None
    with pytest.raises(InputError, match="mistake on line 1"):
        store.require_grammar()


def test_a_link_carries_the_grammar_and_its_view_and_nothing_else():
    store = Store()
    store.set_grammar(GrammarVersion("secret", "<S>(a) -> secret(a)", {"<S>(a) -> secret(a) #1": {}}))
    store.edit_grammar(GrammarVersion("mine", TEXT, store.version.positions | POSITIONS, "secret"))
    store.set_data(Dataset.from_graphs("secret", [nx.path_graph(3)]))
    store.set_mixture(MixtureFile("secret", ("secret",)))
    store.change(DeriveState, steps=((0, 0),), position=1)
    store.change(ParseState, graph={"secret": 1}, origin="data", grammar=store.version.fingerprint)
    for store.page in "parse", "derive":
        assert b"secret" not in zlib.decompress(base64.urlsafe_b64decode(pack_link(store) + "=="))
    opened, _ = unpack_link(pack_link(store)).open()
    assert (opened.grammar_text, opened.version.positions, opened.page) == (TEXT, POSITIONS, "derive")
    assert (opened.state(DeriveState).steps, opened.undo_steps) == (((0, 0),), ())


def test_a_link_leaves_out_what_a_grammar_remembers_of_its_training_graphs():
    plain = grammar_from_text("<S>(a) -> edge(a, b) [0.5]\n<S>(a) -> [0.5]\n")
    store = Store()
    store.set_grammar(with_record(plain, TrainingRecord(["abcde"], [3, 3], [])), "fitted")
    assert training_record(store.grammar)
    opened, _ = unpack_link(pack_link(store)).open()
    assert (opened.grammar.rules, training_record(opened.grammar)) == (plain.rules, None)


def test_links_have_limits():
    store = Store()
    store.set_grammar("#" + random.Random(0).randbytes(9000).hex())
    with pytest.raises(InputError, match="too large"):
        pack_link(store)
    swelling = base64.urlsafe_b64encode(zlib.compress(b" " * 2**21)).decode()
    for link in (pack_link(full_store())[:-20], "%%%é", swelling):
        with pytest.raises(InputError, match="link"):
            unpack_link(link)


class Tab:
    def __init__(self, library, workspace=None):
        self.connected, self.troubles = True, []
        self.store = load(library, workspace)[0] if workspace else full_store(library)
        self.autosave = Autosave(
            self.store,
            workspace,
            connected=lambda: self.connected,
            on_move=str,
            on_trouble=self.troubles.append,
        )

    def rename(self, name):
        self.store.set_grammar(TEXT, name)
        self.autosave.flush()
        return self.autosave.workspace


def restarted(library):
    again = Library(Database(library.database.path))
    again.read_entries()
    return again


def names(library):
    again = restarted(library)
    return sorted(load(again, saved.id)[0].grammar_name for saved in again.database.workspaces())


@pytest.fixture
def library(tmp_path):
    return Library(Database(tmp_path / "library.sqlite"))


def test_a_reloaded_tab_goes_on_in_the_same_workspace(library):
    first = Tab(library)
    workspace = first.rename("one")
    first.connected = False
    assert Tab(library, workspace).rename("two") == workspace
    assert names(library) == ["two"]
    assert len(load(restarted(library), workspace)[0].dataset) == 1


def test_two_tabs_never_overwrite_each_other(library):
    first = Tab(library)
    second = Tab(library, first.rename("start"))
    second.rename("second")
    first.rename("first")
    assert names(library) == ["first", "second"]


def test_a_tab_that_comes_back_does_not_overwrite_its_successor(library):
    first = Tab(library)
    workspace = first.rename("start")
    first.connected = False
    second = Tab(library, workspace)
    second.rename("second")
    second.connected, first.connected = False, True
    first.rename("first")
    assert names(library) == ["first", "second"]


@pytest.mark.parametrize(
    ("passwords", "same"),
    [("none", {"other name", "retyped"}), ("shared", {"retyped"}), ("personal", {"other browser"})],
)
def test_whose_library_it_is(tmp_path, passwords, same):
    owner = Libraries(tmp_path, passwords).owner
    others = {
        "other name": ("b1", "student 2"),
        "other browser": ("b2", "student 1"),
        "retyped": ("b1", "Student  1"),
    }
    assert {name for name, other in others.items() if owner(*other) == owner("b1", "student 1")} == same


def test_a_full_disk_is_reported_once_and_loses_nothing(library):
    tab = Tab(library)
    tab.rename("before")
    library.database._connection.execute("pragma max_page_count = 1")
    tab.store.set_data(Dataset("large", (random.Random(0).randbytes(50_000).hex(),)))
    tab.rename("during")
    tab.rename("after")
    assert (names(library), ["disk is full" in trouble for trouble in tab.troubles]) == (["before"], [True])
    library.database._connection.execute("pragma max_page_count = 100000")
    tab.autosave.flush()
    assert (names(library), tab.troubles[-1]) == (["after"], None)
    assert "large" in restarted(library).by_name("graphs")


def test_no_workspace_gives_way_to_a_newer_one(library):
    for number in range(35):
        tab = Tab(library)
        tab.rename(f"{number:02}")
        tab.autosave.close()
    assert names(library) == [f"{number:02}" for number in range(35)]


def test_damaged_rows_spoil_no_others(library):
    workspace = Tab(library).rename("kept")
    with sqlite3.connect(library.database.path) as connection:
        connection.execute("update sections set value = '{' where name = 'page.samples'")
        connection.execute("update items set content = 'x' where header like '%paths%'")
    connection.close()
    store, damaged = load(restarted(library), workspace)
    assert sorted(damaged) == ["the current data", "the state of the Samples page"]
    assert (store.grammar_name, store.state(DeriveState).position) == ("kept", 1)


def test_a_quota_refuses_more_and_deletes_nothing():
    store = full_store(Library(quota=2000))
    before = dict(store.library.items)
    with pytest.raises(InputError, match="does not fit in your library"):
        store.set_data(Dataset.from_graphs("large", [nx.path_graph(100)]))
    assert (store.library.items, store.dataset.name) == (before, "paths")
