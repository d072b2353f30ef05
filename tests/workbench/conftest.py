import queue
import time

import pytest

from workbench.app.start import store_maker
from workbench.jobs.scheduler import Scheduler
from workbench.state.visitor import Visitor


@pytest.fixture(scope="session")
def scheduler():
    return Scheduler()


@pytest.fixture
def callbacks():
    return queue.Queue()


@pytest.fixture
def visitor(scheduler, callbacks):
    """A visitor with real worker processes and no browser. ``pump`` runs the callbacks."""
    made = Visitor(store_maker()(), scheduler, callbacks.put)
    yield made
    made.close()


@pytest.fixture
def pump(callbacks):
    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "the condition never held"
            try:
                callbacks.get(timeout=0.02)()
            except queue.Empty:
                continue

    return until
