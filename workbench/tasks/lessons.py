"""Opening lessons and exercises, and setting their sandboxes up."""

import json
from functools import cache
from typing import Any, NamedTuple

from core.drawing import draw_graph, draw_note, draw_rule, to_svg
from core.drawing.mixture import draw_components
from core.files import read_text
from core.formats.mixture_file import read_mixture
from core.formats.node_link import graph_to_record
from core.grammar.notation import grammar_from_text
from core.samples import example_path, examples
from core.teaching.course import Unit, bundled_units, open_unit
from core.teaching.lesson import StepSetup
from workbench.state.dataset import Dataset
from workbench.tasks.data import read_example
from workbench.tasks.mixture_models import Parts, parts_of

_EMPTY_RULE = "<S>() ->\n"


class LessonOffer(NamedTuple):
    unit: Unit
    picture: str


@cache
def bundled_offers() -> list[LessonOffer]:
    units = (open_unit(read_text(path)) for path in bundled_units())
    return [LessonOffer(unit, _cover(unit)) for unit in units]


def _cover(unit: Unit) -> str:
    step = unit.lesson.steps[0]
    setup = step.setup or StepSetup()
    if setup.mixture:
        return to_svg(draw_components(read_mixture(example_path(setup.mixture)).mixtures[0]))
    graphs = [*step.check.graphs[-1:], *filter(None, [setup.graph]), *setup.graphs]
    if graphs:
        return to_svg(draw_graph(graphs[0]))
    return to_svg(
        draw_rule(grammar_from_text(setup.grammar_text), -1) if setup.grammar_text else draw_note("")
    )


class Start(NamedTuple):
    """What a lesson's step starts with. The ``graph`` is for the Parse page."""

    grammar_text: str
    dataset: Dataset | None
    mixture: Parts
    graph: dict[str, Any] | None


def start_of(setup: StepSetup) -> Start:
    dataset = None
    if setup.graphs:
        dataset = Dataset.from_graphs("the lesson's graphs", (g.to_networkx() for g in setup.graphs))
    elif setup.data:
        dataset = read_example(next(e for e in examples("graphs") if e.file == setup.data))
    return Start(
        setup.grammar_text if "->" in setup.grammar_text else setup.grammar_text + _EMPTY_RULE,
        dataset,
        parts_of(json.loads(read_text(example_path(setup.mixture)))) if setup.mixture else (),
        graph_to_record(setup.graph.to_networkx()) if setup.graph else None,
    )
