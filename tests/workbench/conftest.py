import queue
import time

import pytest

from workbench.app.start import first_workspace
from workbench.jobs.scheduler import Scheduler
from workbench.state.visitor import Visitor
from workbench.state.workspace import workspace_from_text, workspace_of


@pytest.fixture(scope="session")
def scheduler():
    return Scheduler()


@pytest.fixture
def callbacks():
    return queue.Queue()


@pytest.fixture
def visitor(scheduler, callbacks):
    """A visitor with real worker processes and no browser. ``pump`` runs the callbacks."""
    made = Visitor(first_workspace().open()[0], scheduler, callbacks.put)
    yield made
    made.close()


@pytest.fixture
def pump(callbacks):
    def until(condition):
        deadline = time.monotonic() + 400
        while not condition():
            assert time.monotonic() < deadline, "the condition never held"
            try:
                callbacks.get(timeout=0.02)()
            except queue.Empty:
                continue

    return until


@pytest.fixture
def reload(scheduler, callbacks):
    """``reload(store)`` is a visitor who opens that store's workspace file."""
    visitors = []

    def returning(store):
        opened, damaged = workspace_from_text(workspace_of(store).to_text()).open()
        assert damaged == []
        visitors.append(Visitor(opened, scheduler, callbacks.put))
        return visitors[-1]

    yield returning
    for each in visitors:
        each.close()
