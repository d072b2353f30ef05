import csv
from functools import partial
from itertools import pairwise

import pytest

from core.grammar.language import language
from core.notices import collected
from core.teaching import checks, exercise, scheme
from core.teaching.exercise import Answer
from core.teaching.exercise_files import assignment_from_text
from core.teaching.scheme import marking_scheme

PATHS = "<P>(a, b) -> edge(a, b)\n<P>(a, b) -> edge(a, m) <P>(m, b)\n"
AMBIGUOUS = "<P>(a, b) -> edge(a, b)\n<P>(a, b) -> <P>(a, m) <P>(m, b)\n"
TREES = "<T>(a) ->\n<T>(a) -> edge(a, b) <T>(b) <T>(a)\n"


def path(edges, end="b"):
    nodes = ["a", *(f"n{number}" for number in range(1, edges)), end]
    return "<P>(a, b) -> " + " ".join(f"edge({u}, {v})" for u, v in pairwise(nodes)) + "\n"


def assignment(solution, size, more=""):
    head = 'format = "graftwork-assignment"\nversion = 1\nname = "n"\ntitle = "t"\ntask = ""\nkind = "write"'
    return f'{head}\nsize = {size}\n{more}\nsolution = """\n{solution}"""\n'


def judge(text, answer):
    verdict, reached = marking_scheme(assignment_from_text(text)).judge(Answer("n", "", answer))
    return verdict.outcome, reached


@pytest.mark.parametrize("more", ["", "marking_size = 7", "marking_size = 8"])
def test_listing_the_examples_never_gets_the_mark(more):
    text, listed = assignment(PATHS, 7, more), path(1) + path(2) + path(3)
    assert judge(text, listed) == judge(text, listed + path(4)) == ("wrong", None)
    assert judge(text, AMBIGUOUS) == ("correct", 18)


def test_marking_reaches_the_next_graph_however_far_off_it_is():
    sparse = path(1) + path(30, "m").replace("\n", " <P>(m, b)\n")
    assert judge(assignment(sparse, 3), path(1)) == ("wrong", None)
    assert judge(assignment(sparse, 3), sparse) == ("correct", 126)


def test_a_finite_solution_may_be_listed_but_not_exceeded():
    text = assignment(path(1) + path(2), 5)
    assert judge(text, path(2) + path(1)) == ("correct", 12)
    assert judge(text, PATHS) == ("wrong", None)


def test_a_solution_with_too_many_graphs_cuts_marking_short_and_says_where(monkeypatch):
    monkeypatch.setattr(scheme, "_OPTIONAL_BUDGET", 200)
    with collected() as notices:
        outcome, reached = judge(assignment(TREES, 7), TREES)
    assert outcome == "correct" and 9 <= reached < 18
    assert f"cut short at size {reached}, not 18" in notices[0]


@pytest.mark.parametrize(("more", "mark"), [("", "1"), ("marking_size = 30", "")])
def test_an_answer_with_too_many_graphs_says_where_it_was_cut_short(
    run_command, tmp_path, monkeypatch, more, mark
):
    monkeypatch.setattr(exercise, "language", partial(language, budget=25))
    (teachers := tmp_path / "paths.toml").write_text(assignment(PATHS, 7, more))
    (answers := tmp_path / "answers").mkdir()
    (answers / "ann.grammar").write_text(AMBIGUOUS)
    for _ in range(2):  # The table of the first run is not taken for an answer.
        result = run_command("mark", teachers, answers, "-o", answers / "marks.csv")
    [row] = csv.DictReader((answers / "marks.csv").read_text("utf-8-sig").splitlines())
    assert row["mark"] == mark and 9 <= int(row["checked_to"]) < 18
    assert f"up to size {row['checked_to']}. The check was cut short" in row["feedback"]
    assert "1 answer was cut short" in result.stderr


def test_a_lessons_check_goes_beyond_the_examples_too():
    check = checks.read_check({"kind": "language", "solution": PATHS, "size": 5}, graph=None)
    outcomes = [checks.judge(check, checks.Evidence(text)).outcome for text in (path(1) + path(2), AMBIGUOUS)]
    assert outcomes == ["wrong", "correct"]
