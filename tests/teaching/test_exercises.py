import csv
import json
import random
from itertools import islice

import pytest

from core import InputError, grammar_from_text, read_grammar
from core.grammar.api import score
from core.grammar.language import TooManyGraphs, graph_size, language
from core.grammar.sampling import Sampler
from core.graphs.canonical import canonical_key
from core.resources import SAMPLE_DATA
from core.teaching.exercise import Answer, check_answer
from core.teaching.exercise_files import (
    answer_from_text,
    answer_to_text,
    assignment_from_text,
    exercise_from_text,
    exercise_to_text,
)

CYCLES_FILE, BYPASS_FILE = (SAMPLE_DATA / "exercises" / name for name in ("cycles.toml", "bypass.toml"))
CYCLES, BYPASS = (assignment_from_text(path.read_text()) for path in (CYCLES_FILE, BYPASS_FILE))
RIGHT = "<C>() -> <P>(a, b) <P>(b, a)\n<P>(a, b) -> edge(a, b)\n<P>(a, b) -> <P>(a, m) <P>(m, b)\n"
ROTE = "\n".join(
    "<C>() -> " + " ".join(f"edge(n{i}, n{(i + 1) % size})" for i in range(size)) for size in range(2, 7)
)


def reference(name):
    return read_grammar(f"tests/reference/small/{name}/model.grammar")


def test_the_numbers_of_trees_are_the_known_ones():
    sizes = [graph.node_count for _, graph in language(reference("trees"), 17)]
    assert [sizes.count(nodes) for nodes in range(1, 10)] == [1, 1, 1, 2, 3, 6, 11, 23, 47]


@pytest.mark.parametrize("name", ["series_parallel", "cyclic_rules", "loose_ends", "rings", "two_trees"])
def test_the_language_holds_every_small_sample_and_nothing_impossible(name):
    grammar, size = reference(name), 6 if name in ("cyclic_rules", "loose_ends") else 10
    listed = dict(language(grammar, size))
    sizes = [graph_size(graph) for graph in listed.values()]
    drawn = [derivation.hypergraph for derivation in islice(Sampler(grammar, seed=0), 400)]
    assert sizes == sorted(sizes)
    assert {canonical_key(graph) for graph in drawn if graph_size(graph) <= size} <= listed.keys()
    assert {s.status for s in score(grammar, [graph.to_networkx() for graph in listed.values()])} == {"exact"}


def test_a_huge_language_stops_at_the_budget():
    with pytest.raises(TooManyGraphs):
        list(language(reference("series_parallel"), 40, budget=500))


@pytest.mark.parametrize(
    ("text", "outcome", "words", "nodes"),
    [
        (RIGHT, "correct", "exactly the 5 graphs up to size 12", None),
        (RIGHT + "<C>() -> edge(a, a)", "wrong", "should not", 1),
        (RIGHT + "<P>(a, b) -> <P>(a, b) <P>(a, b)", "wrong", "should not", 2),
        (RIGHT.replace("<P>(a, m) <P>(m, b)", "edge(a, m) edge(m, n) <P>(n, b)"), "wrong", "misses", 3),
        ("undirected\n" + RIGHT, "wrong", "remove the line", None),
        ("<C>() -> <P>(a)", "wrong", "has no rules", None),
        ("<C>( ->", "wrong", "line 1", None),
    ],
)
def test_a_written_grammar_gets_its_smallest_counterexample(text, outcome, words, nodes):
    verdict = check_answer(CYCLES.handout, Answer("cycles", "", text))
    assert (verdict.outcome, verdict.graph and verdict.graph.node_count) == (outcome, nodes)
    assert words in verdict.feedback


@pytest.mark.parametrize(
    ("rules", "outcome"),
    [
        ((1, 2, 0, 1, 0, 0, 0), "correct"),
        ((1, 0, 2, 0, 1, 0, 0), "wrong"),
        ((1, 0), "wrong"),
        ((0, 0), "wrong"),
    ],
)
def test_any_derivation_of_the_graph_is_right(rules, outcome):
    assert check_answer(BYPASS.handout, Answer("bypass", "", rules=rules)).outcome == outcome


def test_the_students_file_does_not_depend_on_the_solution():
    solution = CYCLES_FILE.read_text().split('"""')[1]
    other = assignment_from_text(CYCLES_FILE.read_text().replace(solution, RIGHT))
    assert exercise_to_text(other.handout) == exercise_to_text(CYCLES.handout)
    other = assignment_from_text(BYPASS_FILE.read_text().replace("3, 2, 1, 1, 1", "3, 1, 2, 1, 1"))
    assert exercise_to_text(other.handout) == exercise_to_text(BYPASS.handout)


def test_from_the_teachers_file_to_the_marks(command_json, tmp_path):
    assert command_json("hand-out", CYCLES_FILE, "-o", tmp_path / "cycles.exercise") == {"graphs": 5}
    exercise = exercise_from_text((tmp_path / "cycles.exercise").read_text())
    assert check_answer(exercise, Answer("cycles", "", ROTE)).outcome == "correct"

    (folder := tmp_path / "answers" / "late").mkdir(parents=True)
    files = {
        "a.answer": answer_to_text(Answer("cycles", "Zoë", RIGHT)),
        "b.answer": answer_to_text(Answer("cycles", "=1+1", ROTE)),
        "c.answer": answer_to_text(Answer("bypass", "c")),
        "d.grammar": RIGHT,
        "e.pdf": "%PDF",
        ".DS_Store": "",
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    command_json("mark", CYCLES_FILE, folder.parent, "-o", tmp_path / "marks.csv")
    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["student"], row["mark"]) for row in rows] == [
        ("Zoë", "1"),
        ("'=1+1", "0"),
        ("c", ""),
        ("d", "1"),
        ("", ""),
    ]
    assert len(grammar_from_text(f"<G>() -> {rows[1]['counterexample']}").rules[0].nodes) == 7


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 2", "upgrade Graftwork"),
        ("marking_size", "marking-size", 'Did you mean "marking_size"'),
        ("size = 12", 'size = "12"', "whole number"),
        ("size = 12", "size = 1", "no graph"),
        ("<Path>(b, a)", "<Path>(b, a", '"solution", line 1, column'),
        ('"write"', "write", "not valid TOML"),
    ],
)
def test_a_teachers_mistake_is_named(old, new, cause):
    with pytest.raises(InputError, match=cause):
        assignment_from_text(CYCLES_FILE.read_text().replace(old, new))


def test_damaged_files_give_a_result_or_our_error():
    generator, refused = random.Random(0), 0
    originals = [
        (exercise_from_text, exercise_to_text(BYPASS.handout)),
        (answer_from_text, answer_to_text(Answer("a", "b", RIGHT, (1, 2)))),
    ]
    for read, text in originals * 100:
        record = json.loads(text)
        record[generator.choice(list(record))] = generator.choice(
            [None, -1, 1.5, "", [], [[]], {}, [{}], True]
        )
        try:
            read(json.dumps(record))
        except InputError:
            refused += 1
    assert 100 < refused < 200
