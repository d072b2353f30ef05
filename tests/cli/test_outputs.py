"""No command replaces a file that it should not, or writes one format under another's ending."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import click
import networkx as nx
import pytest

import core
from core.cli.paths import Written
from workbench.cli import main


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(core.example_path("series_parallel.grammar"), "g.grammar")
    Path("folder").mkdir()
    for name in ("d.jsonl", "folder/d.jsonl"):
        core.write_graphs([nx.path_graph(size, nx.DiGraph) for size in (2, 3, 3)], name)
    Path("edges.csv").write_text("source,target\na,b\n")
    Path("one.json").write_text(json.dumps(nx.node_link_data(nx.path_graph(2), edges="edges")))
    Path("link.grammar").symlink_to("d.jsonl")
    Path("g.csv").symlink_to("new.grammar")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fit g.grammar d.jsonl -o d.jsonl", "ends in .grammar"),
        ("fit g.grammar d.jsonl -o link.grammar", "would replace the input GRAPHS"),
        ("fit g.grammar d.jsonl --trace new.grammar -o new.grammar", "ends in .csv"),
        ("fit g.grammar d.jsonl --trace g.csv -o new.grammar", "would replace each other"),
        ("fit g.grammar edges.csv --trace folder/../edges.csv -o new.grammar", "would replace the input"),
        ("fit g.grammar d.jsonl -o missing/new.grammar", "does not exist"),
        ("induce d.jsonl --validate edges.csv --trace edges.csv -o new.grammar", "the input --validate"),
        ("learn one.json -o one.json", "would replace the input GRAPHS"),
        ("learn d.jsonl -o new.grammar", "ends in .json"),
        ("sample g.grammar -o g.grammar", ".jsonl"),
        ("sample g.grammar -o new.txt", ".jsonl"),
        ("convert folder -o folder/d.jsonl", "read as part of folder"),
        ("import-grammar g.grammar -o g.grammar", "would replace the input SOURCE"),
        ("export g.grammar -o g.grammar", ".svg"),
        ("hand-out g.grammar -o g.grammar", "ends in .exercise"),
        ("mark edges.csv folder -o edges.csv", "would replace the input ASSIGNMENT"),
    ],
)
def test_a_harmful_output_is_refused_and_nothing_changes(run_command, command, cause):
    before = contents()
    result = run_command(*command.split())
    assert result.exit_code == 2
    assert cause in result.stderr
    assert contents() == before


def test_every_command_declares_what_it_writes():
    context = click.Context(main)
    for name in main.list_commands(context):
        for parameter in main.get_command(context, name).params:
            if parameter.name in ("output", "trace"):
                assert isinstance(parameter.type, Written), name


def test_a_grammar_is_refitted_in_place(command_json):
    weights = command_json("fit", "g.grammar", "d.jsonl", "-o", "g.grammar")["weights"]
    assert list(core.read_grammar("g.grammar").weights) == weights == pytest.approx([5 / 7, 2 / 7, 0])


def test_the_ending_decides_the_format(command_json):
    command_json("sample", "g.grammar", "-n", 1, "--nodes", 4, "-o", "new.GraphML")
    assert len(nx.read_graphml("new.GraphML")) == 4


def piped(command):
    arguments = [sys.executable, "-m", "workbench", *command.split(), "-o", "/dev/stdout"]
    return subprocess.run(arguments, capture_output=True, text=True, check=True)


def test_a_file_on_standard_output_comes_alone():
    result = piped("sample g.grammar -n 3")
    assert len([json.loads(line) for line in result.stdout.splitlines()]) == 3
    assert "Wrote 3 graphs" in result.stderr


def test_a_pipe_gets_only_the_last_grammar_of_a_search():
    result = piped("induce d.jsonl --seconds 0 --json")
    rules = json.loads(result.stderr.splitlines()[-1])["rules"]
    assert len(core.grammar_from_text(result.stdout).rules) == rules


def test_commands_learn_from_the_training_part_and_score_the_test_part(command_json):
    for part, sizes in (("train", [2, 2, 2]), ("test", [3])):
        Path("parts", part).mkdir(parents=True)
        core.write_graphs([nx.path_graph(size, nx.DiGraph) for size in sizes], f"parts/{part}/g.jsonl")
    assert command_json("fit", "g.grammar", "parts", "-o", "new.grammar")["weights"] == [1, 0, 0]
    assert len(command_json("score", "g.grammar", "parts")["graphs"]) == 1
    assert len(command_json("score", "g.grammar", "parts", "--part", "all")["graphs"]) == 4
