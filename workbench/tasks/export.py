"""Making the files of the Export panel."""

from typing import Any

from core.drawing.figures import export_text
from core.drawing.sheets import rule_sheet
from core.grammar.notation import grammar_from_text
from core.grammar.rules import Grammar
from core.grammar.training import Fit
from workbench.tasks.learn import step_from_json


def rule_file(grammar: Grammar, index: int, filename: str) -> str:
    return export_text(rule_sheet(grammar, [index]), filename)


def run_file(run: dict[str, Any], filename: str) -> str:
    steps = list(map(step_from_json, run["steps"]))
    return export_text(Fit.from_steps(grammar_from_text(run["about"]["grammar_text"]), steps, {}), filename)
