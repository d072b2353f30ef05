"""Runs the examples of the README and the manual, page by page, in a folder that holds sample_data.

A ``python`` block is executed. In a ``console`` block, each ``$ graftwork`` line is run and the lines below
it must be in its output, where … stands for anything. A block whose language is followed by a file name is
written to that file, and a ``grammar`` block must be readable.
"""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

import core
import workbench
from workbench.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def run_console(run_command, block):
    for example in block.replace("\\\n", " ").split("$ graftwork ")[1:]:
        command, *shown = example.splitlines()
        result = run_command(*shlex.split(command, comments=True))
        assert result.exit_code == 2 * any(line.startswith("Error") for line in shown), result.output
        for line in shown:
            assert re.search(".*".join(map(re.escape, line.strip().split("…"))), result.output), result.output


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(text_of(p))], ids=lambda page: page.name)
def test_the_examples_run(page, run_command, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for language, filename, block in BLOCK.findall(text_of(page)):
        if filename:
            Path(filename).parent.mkdir(exist_ok=True)
            Path(filename).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)
        elif language == "console":
            run_console(run_command, block)
        if language == "grammar":
            assert core.grammar_from_text(block).rules


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text_of(page))):
        path = page.parent / target if target else page
        assert path.exists() and (not anchor or anchor in anchors(path)), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text_of(PAGES[0])] == []


def test_the_manual_lists_exactly_the_public_names():
    names = text_of(ROOT / "docs/python.md").split("## What comes back")[0]
    listed = re.findall(r"`(\w+)[(`]", " ".join(re.findall(r"^\| (`.*?) \|", names, re.MULTILINE)))
    assert sorted(listed) == sorted(core.__all__ + workbench.__all__)


def test_the_manual_lists_every_command_and_option():
    text = text_of(ROOT / "docs/commands.md")
    sections = dict(re.findall(r"^### (\S+)\n(.*?)(?=^##|\Z)", text, re.MULTILINE | re.DOTALL))
    common = text.split("\n### ")[0]
    context = click.Context(main)
    assert sorted(sections) == main.list_commands(context)
    for name, section in sections.items():
        options = [p.opts for p in main.get_command(context, name).params if isinstance(p, click.Option)]
        missing = [names for names in options if not any(f"`{n}" in section + common for n in names)]
        assert missing == [], name
