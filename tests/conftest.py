import gc
import json
import signal

import pytest
from click.testing import CliRunner

from workbench.cli import main


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail each test that would be skipped.")


def _without_skip(report, config):
    if report.skipped and config.getoption("--no-skips") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _without_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _without_skip((yield), collector.config)


def pytest_collection_finish():
    """Spare the garbage collector the libraries that the tests have imported."""
    gc.freeze()


@pytest.fixture
def run_command():
    """Run ``graftwork`` in this process and return click's result."""
    runner = CliRunner(env={"GRAFTWORK_TRACEBACK": "1"})
    return lambda *arguments: runner.invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def command_json(run_command):
    """Run a command with ``--json``, require success, and return the object."""

    def run(*arguments):
        result = run_command(*arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run


@pytest.fixture(scope="session", autouse=True)
def hearing_ctrl_c():
    """A shell starts background jobs with SIGINT ignored, and some tests send it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
