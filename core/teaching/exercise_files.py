"""The teacher's file, which holds the solution; the student's, which does not; and the answer."""

import json
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, get_args

from core.errors import InputError
from core.files import parse_json
from core.formats.node_link import graph_from_record, graph_to_record
from core.grammar.derivation import Derivation
from core.grammar.language import BUDGET, graph_size, language
from core.grammar.rules import Grammar
from core.grammar.training_record import without_record_lines
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Edge, Hypergraph
from core.teaching.exercise import Answer, Exercise, Kind
from core.teaching.fields import VERSION, Fields, parse_toml

TEACHER_FORMAT, STUDENT_FORMAT, ANSWER_FORMAT = (
    "graftwork-assignment",
    "graftwork-exercise",
    "graftwork-answer",
)
LARGEST_SIZE = 200
_COMMON = ("format", "version", "name", "title", "task", "kind", "solution")
_FIELDS = {"derive": (*_COMMON, "grammar"), "write": (*_COMMON, "starter", "size", "marking_size")}


@dataclass(frozen=True)
class Assignment:
    """The teacher's file: the exercise to hand out and, for "write", the solution to mark by."""

    handout: Exercise
    solution: Grammar | None = None


def assignment_from_text(text: str) -> Assignment:
    record = parse_toml(text)
    Fields(record).require_format(TEACHER_FORMAT, "a teacher's exercise file")
    kind = Fields(record).one_of("kind", get_args(Kind))
    fields = Fields(record, _FIELDS[kind])
    about = [fields.get(key, str).strip() for key in ("name", "title", "task")]
    if kind == "derive":
        target = derived_graph(fields.grammar("grammar"), fields.list_of("solution", int))
        text = without_record_lines(fields.get("grammar", str))
        return Assignment(Exercise(about[0], about[1], about[2], kind, text, (target,)))
    solution, size = fields.grammar("solution"), size_field(fields, "size")
    marking_size = size_field(fields, "marking_size") if "marking_size" in fields else size
    if marking_size < size:
        raise InputError('"marking_size" cannot be below "size"')
    graphs = language_up_to(solution, marking_size)
    shown = tuple(graph for graph in graphs if graph_size(graph) <= size)
    if not shown:
        raise InputError(f'the solution makes no graph of size {size} or less; raise "size"')
    starter = fields.get("starter", str, "" if solution.directed else "undirected\n")
    handout = Exercise(about[0], about[1], about[2], kind, starter, shown, size, marking_size)
    return Assignment(handout, solution)


def derived_graph(grammar: Grammar, rule_numbers: list[int]) -> Hypergraph:
    """The graph of these rules, numbered from 1 and in pre-order."""
    derivation = Derivation.from_rules(grammar, (number - 1 for number in rule_numbers))
    if not derivation.finished:
        raise InputError(f"these rules leave <{derivation.open_slots[0].nonterminal}> unreplaced")
    return _anonymous(canonical_key(derivation.hypergraph), grammar.directed)


def language_up_to(grammar: Grammar, size: int, budget: int = BUDGET) -> tuple[Hypergraph, ...]:
    graphs = (_anonymous(key, grammar.directed) for key, _ in language(grammar, size, budget=budget))
    return tuple(sorted(graphs, key=lambda graph: (graph_size(graph), graph.node_count, graph.edges)))


def _anonymous(key: Hashable, directed: bool) -> Hypergraph:
    """The graph in its canonical order, which says nothing of how it was derived."""
    assert isinstance(key, tuple)
    node_count, _, edges = key
    return Hypergraph(node_count, tuple(Edge(*edge) for edge in edges), directed)


def size_field(fields: Fields, key: str) -> int:
    if not 0 <= (size := fields.get(key, int)) <= LARGEST_SIZE:
        raise InputError(f'"{key}" must be from 0 to {LARGEST_SIZE}')
    return size


def _dump(format_name: str, record: dict[str, Any]) -> str:
    return json.dumps({"format": format_name, "version": VERSION} | record, ensure_ascii=False) + "\n"


def exercise_to_text(exercise: Exercise) -> str:
    record = {
        key: getattr(exercise, key) for key in ("name", "title", "task", "kind", "size", "marking_size")
    }
    graphs = [graph_to_record(graph.to_networkx()) for graph in exercise.graphs]
    return _dump(STUDENT_FORMAT, record | {"grammar": exercise.grammar_text, "graphs": graphs})


def exercise_from_text(text: str) -> Exercise:
    fields = Fields(parse_json(text))
    fields.require_format(STUDENT_FORMAT, "a student's exercise file")
    graphs = [Hypergraph.from_networkx(graph_from_record(record)) for record in fields.get("graphs", list)]
    if not graphs:
        raise InputError("this exercise has no graphs")
    return Exercise(
        name=fields.get("name", str),
        title=fields.get("title", str),
        task=fields.get("task", str),
        kind=fields.one_of("kind", get_args(Kind)),
        grammar_text=fields.get("grammar", str),
        graphs=tuple(sorted(graphs, key=graph_size)),
        size=size_field(fields, "size"),
        marking_size=size_field(fields, "marking_size"),
    )


def answer_to_text(answer: Answer) -> str:
    record = {"exercise": answer.exercise, "student": answer.student}
    return _dump(ANSWER_FORMAT, record | {"grammar": answer.grammar_text, "rules": answer.rules})


def answer_from_text(text: str) -> Answer:
    fields = Fields(parse_json(text))
    fields.require_format(ANSWER_FORMAT, "an answer file")
    names = fields.get("exercise", str), fields.get("student", str)
    return Answer(*names, fields.get("grammar", str, ""), tuple(fields.list_of("rules", int, [])))
