"""Lessons: steps that set a page up, give a task, and say how to check it."""

from dataclasses import dataclass
from typing import Any

from core.errors import InputError
from core.grammar.derivation import Derivation
from core.grammar.notation import grammar_from_text
from core.graphs.hypergraph import Hypergraph
from core.samples import Kind, examples
from core.teaching.checks import TaskCheck, read_check
from core.teaching.fields import Fields, parse_toml

FORMAT = "graftwork-lesson"
PAGES = ("grammar", "derive", "samples", "parse", "learn", "check", "mixture", "correspondences", "debug")
_SETUP = ("grammar", "graph", "graphs", "data", "mixture")
_STEP = ("page", "task", "hint", "explanation", "check", *_SETUP)


@dataclass(frozen=True)
class StepSetup:
    """A fresh sandbox. ``graph`` is for the Parse page. ``data`` and ``mixture`` name bundled files."""

    grammar_text: str = ""
    graph: Hypergraph | None = None
    graphs: tuple[Hypergraph, ...] = ()
    data: str | None = None
    mixture: str | None = None


@dataclass(frozen=True)
class LessonStep:
    """Without a ``setup``, a step goes on with the sandbox as the step before left it."""

    page: str
    task: str
    check: TaskCheck
    hint: str = ""
    explanation: str = ""
    setup: StepSetup | None = None


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    steps: tuple[LessonStep, ...]


def lesson_from_text(text: str) -> Lesson:
    record = parse_toml(text)
    Fields(record).require_format(FORMAT, "a lesson")
    fields = Fields(record, ("format", "version", "title", "summary", "step"))
    steps: list[LessonStep] = []
    grammar_text = ""
    for number, table in enumerate(fields.list_of("step", dict), 1):
        try:
            steps.append(step := _step(Fields(table, _STEP), grammar_text))
        except InputError as error:
            error.place = ", ".join(filter(None, (f"step {number}", error.place)))
            raise
        grammar_text = step.setup.grammar_text if step.setup else grammar_text
    if not steps:
        raise InputError("a lesson needs at least one [[step]]")
    return Lesson(fields.get("title", str), fields.get("summary", str, ""), tuple(steps))


def _step(fields: Fields, grammar_text: str) -> LessonStep:
    if "grammar" in fields:
        fields.grammar("grammar")
        grammar_text = fields.get("grammar", str)
    directed = bool(grammar_text) and grammar_from_text(grammar_text).directed

    def graph(text: str) -> Hypergraph:
        """A graph is written as a rule's right side, and has the grammar's direction."""
        rule = grammar_from_text("undirected\n" * (not directed) + f"<Graph>() -> {text}")
        if len(rule.rules) > 1 or rule.rules[0].children:
            raise InputError(f"a graph is one line of terminals, such as edge(a, b) edge(b, c), not {text!r}")
        return Derivation.from_rules(rule, [0]).hypergraph

    setup = StepSetup(
        grammar_text,
        graph(fields.get("graph", str)) if "graph" in fields else None,
        tuple(map(graph, fields.list_of("graphs", str, []))),
        _bundled(fields, "data", "graphs"),
        _bundled(fields, "mixture", "mixture"),
    )
    task, hint, explanation = (
        " ".join(text.split())
        for text in (fields.get("task", str), fields.get("hint", str, ""), fields.get("explanation", str, ""))
    )
    check = read_check(fields.get("check", dict), graph)
    fresh = any(key in fields for key in _SETUP)
    return LessonStep(fields.one_of("page", PAGES), task, check, hint, explanation, setup if fresh else None)


def _bundled(fields: Fields, key: str, kind: Kind) -> Any:
    return fields.one_of(key, [example.file for example in examples(kind)], None)
