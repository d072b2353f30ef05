"""How far an answer is checked when it is marked: always beyond the graphs that students saw.

Say that they saw the cycles of size 4 to 12. The smallest unseen one has size 14, so an answer needs to be
right up to 14, and is checked up to 28. Graphs can multiply quickly with size, so the check climbs there in a
few steps, and says where it had to stop.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

from core.grammar.language import BUDGET, TooManyGraphs, graph_size, language
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.notices import notice
from core.teaching.exercise import Answer, Exercise, Verdict, check_answer
from core.teaching.exercise_files import LARGEST_SIZE, Assignment, language_up_to

_STEPS = 6
_OPTIONAL_BUDGET = BUDGET // 10
"""For the solution's graphs past the needed size. It leaves room for answers that take more work to list."""


@dataclass(frozen=True)
class Scheme:
    """``graphs`` are the solution's up to ``size``. A correct answer has been checked up to ``needed``."""

    exercise: Exercise
    graphs: tuple[Hypergraph, ...] = ()
    needed: int = 0
    size: int = 0

    def judge(self, answer: Answer) -> tuple[Verdict, int | None]:
        """The verdict and, for a grammar with no known mistake, the size up to which it is right."""
        passed = check_answer(self.exercise, answer)
        if self.exercise.kind == "derive" or passed.outcome != "correct":
            return passed, 0 if passed.outcome == "unchecked" else None
        reached = self.exercise.size
        for size in _steps(reached, self.needed, self.size):
            wanted = tuple(graph for graph in self.graphs if graph_size(graph) <= size)
            verdict = check_answer(replace(self.exercise, graphs=wanted, size=size), answer)
            if verdict.outcome == "wrong":
                return verdict, None
            if verdict.outcome == "unchecked":
                break
            passed, reached = verdict, size
        if reached < max(self.size, self.needed):
            feedback = f"{passed.feedback} The check was cut short there: larger graphs are too many to list."
            passed = Verdict("correct" if reached >= self.needed else "unchecked", feedback)
        return passed, reached


def marking_scheme(assignment: Assignment) -> Scheme:
    exercise, solution = assignment.handout, assignment.solution
    if solution is None:
        return Scheme(exercise)
    unseen = _smallest_unseen_size(solution, exercise.size)
    needed, goal = (exercise.marking_size,) * 2 if exercise.marking_size >= unseen else (unseen, 2 * unseen)
    graphs, reached = exercise.graphs, exercise.size
    with suppress(TooManyGraphs):
        for size in _steps(reached, needed, goal):
            graphs = language_up_to(solution, size, BUDGET if size <= needed else _OPTIONAL_BUDGET)
            reached = size
    if reached < goal:
        advice = ' No answer can get the mark until you lower "size".' * (reached < needed)
        notice(
            f"Marking is cut short at size {reached}, not {goal}: "
            f"the solution makes too many larger graphs to list.{advice}"
        )
    return Scheme(exercise, graphs, needed, reached)


def _smallest_unseen_size(solution: Grammar, seen: int) -> int:
    """If the solution makes no larger graph, it is the next size, at which an answer must make none."""
    beyond = 1
    while beyond < 4 * LARGEST_SIZE:
        try:
            for _, graph in language(solution, seen + beyond):
                if graph_size(graph) > seen:
                    return graph_size(graph)
        except TooManyGraphs:
            return seen + beyond
        beyond *= 2
    return seen + 1


def _steps(seen: int, needed: int, goal: int) -> list[int]:
    sizes = {needed, *(seen + (goal - seen) * step // _STEPS for step in range(1, _STEPS + 1))}
    return sorted(size for size in sizes if seen < size <= goal)
