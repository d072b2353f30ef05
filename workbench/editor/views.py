"""What each part of the page shows of the document, as JSON values."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any

from core.drawing import rule_colour
from core.drawing.palette import text_colour
from core.grammar.analysis import Problem
from core.grammar.notation import label_to_text
from core.grammar.rules import Grammar
from core.numbers import format_probability
from workbench.canvas import Card
from workbench.editor import pictures
from workbench.editor.actions import Action
from workbench.editor.document import Document
from workbench.editor.draft import Draft, Sketch
from workbench.editor.drawing import AREA_WIDTH
from workbench.widgets.rule_pictures import rule_thumbnail

View = dict[str, Any]

_LISTED_NONTERMINALS = 30
_BRIEFLY = {"undefined": "<{}> has no rules", "unreachable": "never used", "unproductive": "can never finish"}


def _concerning(sketch: Sketch, problems: Sequence[Problem]) -> list[Problem]:
    """Problems are matched by name, because rule numbers may have changed since the analysis."""
    used = {name for name, _ in sketch.arities[1:]}
    return [
        problem
        for problem in problems
        if problem.kind in _BRIEFLY
        and (
            problem.nonterminal in used
            if problem.kind == "undefined"
            else problem.nonterminal == sketch.rule.left
        )
    ]


def _probability(draft: Draft, place: int) -> float | None:
    index = draft.indices[place]
    return None if index is None or draft.grammar is None else draft.grammar.weights[index]


def rule_card(draft: Draft, place: int, problems: Sequence[Problem]) -> Card:
    sketch, index = draft.sketches[place], draft.indices[place]
    svg, caption = rule_thumbnail(sketch.rule, draft.colours, draft.directed), f"<{sketch.rule.left}>"
    if index is None:
        return Card(svg, caption, "…", note="unfinished", tone="danger", tooltip=sketch.body)
    notes = (_BRIEFLY[problem.kind].format(problem.nonterminal) for problem in _concerning(sketch, problems))
    return Card(
        svg,
        caption,
        str(index + 1),
        rule_colour(index),
        detail=format_probability(_probability(draft, place) or 0),
        note="; ".join(islice(notes, 2)),
        tone="warning",
        tooltip=sketch.body,
    )


def editor_view(
    document: Document, sketch: Sketch, problems: Sequence[Problem], graph_for: Grammar | None
) -> View:
    """``sketch`` is the current one with all its positions. ``graph_for`` is as in ``RuleEditor``."""
    draft, graph_only = document.draft, graph_for is not None
    return {
        "svg": pictures.canvas_svg(draft, sketch, graph_only),
        "graph_only": graph_only,
        "items": pictures.canvas_items(draft, sketch),
        "atoms": len(sketch.rule.atoms),
        "area_width": AREA_WIDTH,
        "rule": _rule_view(draft, document.place),
        "nonterminals": [list(entry) for entry in draft.ranks.items()],
        "suggestions": pictures.label_suggestions(
            graph_for.rules if graph_for else (other.rule for other in draft.sketches)
        ),
        "directed": draft.directed,
        "problems": _problem_rows(document, problems)[:3],
        "paused": document.error is not None,
        "can_undo": document.can_undo,
        "can_redo": document.can_redo,
    }


def _rule_view(draft: Draft, place: int) -> View:
    rule, index = draft.sketches[place].rule, draft.indices[place]
    probability = _probability(draft, place)
    differs = probability is not None and (rule.weight is None or abs(rule.weight - probability) > 1e-9)
    colour = "" if index is None else rule_colour(index)
    return {
        "place": place,
        "first": place == 0,
        "last": place == len(draft.sketches) - 1,
        "title": "Unfinished rule" if index is None else f"Rule {index + 1}",
        "colour": colour,
        "ink": text_colour(colour),
        "left": rule.left,
        "marked": len(rule.external),
        "weight": "" if rule.weight is None else f"{rule.weight:.6g}",
        "probability": probability or 0,
        "chance": f"→ {format_probability(probability or 0)}" if differs else "",
        "scaled": differs and rule.weight is not None,
    }


def _row(text: str, tone: str, cure: str = "", action: Action | None = None) -> View:
    return {"text": text, "tone": tone, "cure": {"text": cure, "action": action} if cure else None}


def _problem_rows(document: Document, problems: Sequence[Problem]) -> list[View]:
    if document.error:
        text = "Drawing is paused, because the text has a mistake."
        return [_row(text, "danger", "Go back to the last readable text", {"do": "discard_mistake"})]
    if reasons := document.draft.what_is_missing(document.place):
        return [_row(reason, "danger") for reason in reasons]
    return [
        _row(problem.message, "warning", "Add a rule for it", {"do": "add_rule", "name": problem.nonterminal})
        if problem.kind == "undefined"
        else _row(problem.message, "warning")
        for problem in _concerning(document.sketch, problems)
    ]


def _listed(document: Document) -> list[str]:
    """The first nonterminals, and always those of the current rule."""
    ranks = document.draft.ranks
    own = [name for name, _ in document.sketch.arities]
    names = [*own, *ranks] if len(ranks) > _LISTED_NONTERMINALS else ranks
    return list(dict.fromkeys(names))[:_LISTED_NONTERMINALS]


def nonterminals_view(document: Document) -> View:
    draft = document.draft
    rules = Counter(sketch.rule.left for sketch in draft.sketches)
    rows = [
        {
            "name": name,
            "rank": draft.ranks[name],
            "colour": draft.colours[name],
            "rules": rules[name],
            "start": name == draft.start,
        }
        for name in _listed(document)
    ]
    hidden = len(draft.ranks) - len(rows)
    return {"rows": rows, "more": f"{hidden:,} more. Choose a rule to list its own." if hidden else ""}


def text_view(document: Document) -> View:
    draft, error = document.draft, document.error
    view: View = {
        "line": draft.line_of(document.place),
        "colours": [[f"<{label_to_text(name)}>", colour] for name, colour in draft.colours.items()],
        "error": None,
    }
    if error:
        message, _, excerpt = str(error).partition("\n")
        view["error"] = {
            "message": message[:1].upper() + message[1:],
            "excerpt": _around_caret(excerpt),
            "line": error.line,
            "column": error.column,
        }
    return view


def _around_caret(excerpt: str) -> str:
    """The text pane is narrow."""
    lines = excerpt.split("\n")
    start = max(2, len(lines[-1]) - 28)
    return "\n".join(line[start : start + 40] for line in lines)
