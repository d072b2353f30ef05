import pytest
from click.testing import CliRunner

from core.samples import example_path
from workbench.cli import main

GRAMMAR = str(example_path("trees.grammar"))


@pytest.mark.parametrize(("error", "words"), [(KeyError("x"), "inside Graftwork"), (MemoryError(), "memory")])
def test_a_fault_of_ours_is_one_line(monkeypatch, error, words):
    def fail(_):
        raise error

    monkeypatch.setattr("core.cli.commands.check.analyse", fail)
    result = CliRunner().invoke(main, ["check", GRAMMAR], catch_exceptions=False)
    assert (result.exit_code, result.stderr.count("\n"), words in result.stderr) == (1, 1, True)


def test_a_list_of_files_gets_a_hint(run_command):
    result = run_command("score", GRAMMAR, "a.graphml", "b.graphml")
    assert (result.exit_code, "name their folder" in result.stderr) == (2, True)
