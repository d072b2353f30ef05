"""The subgraphs that recur in the data."""

import pickle
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from core.drawing import draw_graph, to_svg
from core.grammar.api import hypergraphs
from core.grammar.explain.structures import Order, Structure, Structures, parse_for_structures
from core.grammar.notation import grammar_from_text
from core.grammar.sampling import Sampler
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.parse.opening import unpack

SAMPLES = 200
_SAMPLE_SIZE = 200
_SHOWN = 24


@dataclass(frozen=True)
class ParsedCollection:
    """``packed`` is the forest. ``samples`` stand in when there is no data."""

    packed: bytes
    samples: Dataset | None


@dataclass(frozen=True)
class Recurring:
    structures: list[Structure]
    svgs: list[str]
    uses: float
    parsed: int
    graphs: int
    too_hard: int = 0
    omissions: str = ""


def parse_corpus(text: str, dataset: Dataset | None, budget: int) -> ParsedCollection:
    grammar, samples = grammar_from_text(text), None
    if dataset is None:
        grammar.require_defined()
        drawn = islice(Sampler(grammar, seed=0, size_limit=_SAMPLE_SIZE), SAMPLES)
        dataset = samples = Dataset.from_graphs("samples", (derivation.to_networkx() for derivation in drawn))
    graphs = dataset.graphs(stage("reading"))
    return ParsedCollection(
        pickle.dumps(parse_for_structures(grammar, hypergraphs(graphs), budget, stage("parsing"))), samples
    )


def find_recurring(
    packed: bytes, weights: tuple[float, ...], nonterminal: str, order: Order, least: int
) -> Recurring:
    """An empty ``nonterminal`` stands for all of them."""
    forest = unpack(packed)
    structures = Structures(forest, weights)
    top = structures.top(nonterminal or None, _SHOWN, by=order, least=least)
    ranks = forest.grammar.ranks
    svgs = [to_svg(draw_graph(s.graph, external=range(ranks[s.nonterminal]))) for s in top]
    statuses = Counter(score.status for score in forest.scores(weights))
    return Recurring(
        top,
        svgs,
        structures.uses(nonterminal) if nonterminal else 0,
        statuses["exact"],
        len(forest),
        statuses["too_hard"],
        " ".join(structures.omissions),
    )
