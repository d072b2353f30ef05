"""What the Grammar page says about a grammar as a whole."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from core.drawing import draw_graph, to_svg
from core.errors import InputError
from core.grammar.analysis import Analysis, analyse
from core.grammar.derivation import Derivation
from core.grammar.rules import Grammar
from core.grammar.sampling import Sampler

# Size limits, with the draws and pictures that each gets. Their products bound the work on any grammar.
_BUDGETS = ((150, 100, 7), (600, 12, 2))


class Sample(NamedTuple):
    svg: str
    size: str
    rules: list[int]


@dataclass(frozen=True)
class Health:
    """Without any samples, ``no_samples`` says why."""

    analysis: Analysis
    samples: tuple[Sample, ...]
    redrawn: int = 0
    no_samples: str = ""


def examine(grammar: Grammar, seed: int) -> Health:
    analysis = analyse(grammar)
    if any(problem.kind == "sizes" for problem in analysis.problems):
        return Health(analysis, (), no_samples="No samples, because the sizes line cannot be followed.")
    if analysis.termination_probability == 0:
        return Health(analysis, (), no_samples=f"No samples, because <{grammar.start}> can never finish.")
    for size_limit, draws, wanted in _BUDGETS:
        sampler = Sampler(grammar, seed=seed, size_limit=size_limit)
        if found := _different_draws(sampler, draws, wanted):
            return Health(analysis, tuple(_sample(grammar, rules) for rules in found), sampler.redrawn)
    return Health(analysis, (), no_samples="These graphs grow too large for a preview. Try the Samples page.")


def _different_draws(sampler: Sampler, draws: int, wanted: int) -> list[list[int]]:
    found: list[list[int]] = []
    for _ in range(draws):
        with suppress(InputError):  # The draw passed the size limit, and the sampler has counted it.
            if (rules := sampler.draw_rules(attempts=1)) not in found:
                found.append(rules)
        if len(found) == wanted:
            break
    return found


def _sample(grammar: Grammar, rules: list[int]) -> Sample:
    scene = draw_graph(Derivation.from_rules(grammar, rules).hypergraph)
    return Sample(to_svg(scene), scene.description, rules)
