"""Making the files of the Export panel."""

import base64
import gzip
import io
from collections.abc import Sequence
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from core.drawing.derivations import draw_derivation_tree, draw_form
from core.drawing.figures import export_text
from core.drawing.sheets import rule_sheet
from core.grammar.derivation import Derivation
from core.grammar.notation import grammar_from_text
from core.grammar.rules import Grammar
from core.grammar.training import Fit
from workbench.tasks.learn import step_from_json


def rule_file(grammar: Grammar, index: int, filename: str) -> str:
    return export_text(rule_sheet(grammar, [index]), filename)


def tree_file(derivation: Derivation, filename: str) -> str:
    return export_text(draw_derivation_tree(derivation), filename)


def stage_file(derivation: Derivation, filename: str) -> str:
    return export_text(draw_form(derivation, mark=False), filename)


def run_file(text: str, stored: Sequence[Any], filename: str) -> str:
    steps = list(map(step_from_json, stored))
    return export_text(Fit.from_steps(grammar_from_text(text), steps, {}), filename)


def zipped(files: dict[str, str]) -> str:
    """A zip of these texts, packed as ``Saver`` wants it."""
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return base64.b64encode(gzip.compress(content.getvalue(), 0)).decode()
