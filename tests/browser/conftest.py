import pytest

from tests.browser.harness import Server, chromium, new_context, open_tab


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, which other modules' tests must not meet."""
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture
def context(browser):
    """A new visitor's browser. The test fails on a script error or an outside request."""
    faults = []
    profile = new_context(browser, faults)
    yield profile
    profile.close()
    assert faults == []


@pytest.fixture
def visit(context, server):
    """``visit("learn")`` opens that page. The test fails if the server logs a traceback."""
    logged = len(server.log)
    yield lambda key=None, **options: open_tab(context, server.url, key, **options)
    assert "Traceback" not in server.log[logged:], server.log[logged:]
