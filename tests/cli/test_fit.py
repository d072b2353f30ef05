import csv
from itertools import islice
from pathlib import Path

import pytest

from core.formats.grammar_file import read_grammar
from core.grammar.training import Training

SMALL = Path(__file__).parents[1] / "reference" / "small"


def files(name):
    return SMALL / name / "model.grammar", SMALL / name / "graphs.jsonl"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "fitted.grammar"


def test_the_papers_second_table(command_json, output):
    result = command_json("fit", *files("paper_table_2"), "-o", output)
    assert result["weights"] == pytest.approx([0.75, 0.15, 0.1])
    assert list(read_grammar(output).weights) == result["weights"]
    assert result["converged"]
    assert set(result["seconds"]) == {"parse", "em"}
    assert output.read_text().startswith("# Two-terminal")


def test_skipped_graphs_are_reported(run_command, command_json, output):
    arguments = "fit", *files("anbncn"), "--skip-unusable", "-o", output
    assert command_json(*arguments)["skipped"] == list(range(4, 12))
    result = run_command(*arguments, "--iterations", 1)
    assert "Left out 8 graphs" in result.stderr
    assert "Stopped at the cap of 1 iteration," in result.stdout


def test_the_trace_has_every_iteration_of_every_run(command_json, output, tmp_path):
    grammar, graphs = files("shortcuts")
    settings = "--iterations", 3, "--tolerance", 0, "--restarts", 2, "--seed", 1, "--freeze", "2,4"
    trace = tmp_path / "trace.csv"
    result = command_json(
        "fit", grammar, graphs, *settings, "--validate", graphs, "--trace", trace, "-o", output
    )
    rows = list(csv.DictReader(trace.read_text().splitlines()))
    assert [(int(row["restart"]), int(row["iteration"])) for row in rows] == [divmod(n, 4) for n in range(12)]
    assert {(row["weight_2"], row["weight_4"]) for row in rows} == {("0.15", "0.1")}
    assert result["log_likelihood"][-1] == max(float(row["log_likelihood"]) for row in rows)
    assert result["validation_log_likelihood"] == pytest.approx(result["log_likelihood"])


def test_ctrl_c_keeps_the_weights_and_fitting_resumes(run_command, command_json, output, monkeypatch):
    grammar, graphs = files("shortcuts")
    whole = command_json("fit", grammar, graphs, "--iterations", 5, "-o", output)
    steps = Training.steps

    def interrupted(training):
        yield from islice(steps(training), 3)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Training, "steps", interrupted)
        result = run_command("fit", grammar, graphs, "-o", output)
    assert result.exit_code == 130
    assert "best weights so far" in result.stderr
    resumed = command_json("fit", output, graphs, "--iterations", 3, "-o", output)
    assert resumed["log_likelihood"] == pytest.approx(whole["log_likelihood"][2:], abs=1e-10)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--freeze", "9"], "cannot freeze rule 9"),
        (["--freeze", "two"], "--freeze"),
        (["--prior", "nan"], "not a finite number"),
        (["--budget", "1"], "nothing to fit to"),
        (["--validate", files("anbncn")[1]], "nothing to validate on"),
    ],
)
def test_bad_input_writes_nothing(run_command, output, extra, message):
    result = run_command("fit", *files("series_parallel"), *extra, "-o", output)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not output.exists()
