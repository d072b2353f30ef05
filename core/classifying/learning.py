"""Learns a grammar for each class: the rules from all the graphs together, then each class's weights."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import networkx as nx
import numpy as np
from scipy import sparse

from core.classifying.sharing import with_classes
from core.classifying.weights import class_weights
from core.errors import InputError
from core.grammar.api import hypergraphs
from core.grammar.classes import ClassName, class_positions
from core.grammar.forest import build_forest
from core.grammar.graph_counts import counts_by_graph
from core.grammar.induction.api import induce
from core.grammar.induction.options import InductionOptions
from core.grammar.induction.results import Induced
from core.grammar.rules import Grammar
from core.mixture.attributes import label_key
from core.mixture.learning.plan import class_of
from core.notices import notice
from core.numbers import plural
from core.parallel import Jobs
from core.progress import Progress, silent

_BUDGET = 1_000_000


@dataclass(frozen=True, eq=False)
class InducedClasses:
    """What ``induce_by_class`` learns.

    Attributes
    ----------
    grammar : Grammar
        Its start symbol chooses a class, and each class has its own copy of the rules.
    classes : tuple
        In order of first appearance.
    priors : tuple of float
        By class.
    shared : Induced
        The rules with one set of weights for all classes, as ``induce`` gives them.
    weighting : str
        "smoothed counts" or "logistic regression": whichever predicted held-out training graphs better.
    strength : float
        That of the smoothing, or the regression's penalty.
    accuracy : float or None
        On those held-out graphs. The rules were induced from them too, so new graphs often do worse.

    Examples
    --------
    >>> import core, networkx as nx
    >>> graphs = [nx.Graph(nx.path_graph(size), **{"class": size}) for size in (2, 3, 3, 3)]
    >>> found = core.induce_by_class(graphs, core.InductionOptions(work=0))
    >>> found.classes, found.priors
    ((2, 3), (0.25, 0.75))
    """

    grammar: Grammar = field(repr=False)
    classes: tuple[ClassName, ...]
    priors: tuple[float, ...]
    shared: Induced = field(repr=False)
    weighting: str
    strength: float
    accuracy: float | None

    @property
    def summary(self) -> str:
        """How the weights were made, in a sentence."""
        setting = "strength" if self.weighting == "smoothed counts" else "penalty"
        return (
            f"{len(self.classes)} classes share {plural(len(self.shared.grammar.rules), 'rule')}, "
            f"with weights by {self.weighting} ({setting} {self.strength:g})."
        )


def induce_by_class(
    graphs: Iterable[nx.Graph],
    options: InductionOptions | None = None,
    *,
    start: Grammar | None = None,
    validation: Iterable[nx.Graph] = (),
    jobs: Jobs = 1,
) -> InducedClasses:
    """Learn one model with a grammar for each class. The classes share their rules, and differ in weights.

    Parameters
    ----------
    graphs : iterable of NetworkX graphs
        With two classes or more, in ``graph.graph["class"]``. A graph without one only helps to find rules.
    options : InductionOptions, optional
    start : Grammar, optional
    validation : iterable of NetworkX graphs
    jobs : int
        All four as for ``induce``, which finds the shared rules.

    Returns
    -------
    InducedClasses
        Its ``grammar`` is the model, for ``classify_graphs``, ``score``, ``sample`` and ``write_grammar``.

    Examples
    --------
    >>> import core, networkx as nx
    >>> shapes = [nx.path_graph, nx.star_graph] * 3
    >>> graphs = [nx.Graph(shape(4), **{"class": shape.__name__}) for shape in shapes]
    >>> model = core.induce_by_class(graphs, core.InductionOptions(work=0)).grammar
    >>> core.classify_graphs(model, [nx.star_graph(4)]).predicted
    ('star_graph',)
    """
    listed, options = list(graphs), options or InductionOptions()
    learner = ClassLearner(listed, options)
    return learner.weigh(induce(listed, options, start=start, validation=validation, jobs=jobs))


class ClassLearner:
    """Checks the graphs' classes before the long search, and then weighs any grammar that it finds.

    ``names`` take the place of the graphs' own classes.
    """

    def __init__(
        self, graphs: Sequence[nx.Graph], options: InductionOptions, names: Sequence[ClassName | None] = ()
    ) -> None:
        names = names or list(map(class_of, graphs))
        firsts: dict[str, ClassName] = {}
        for name in names:
            if name is not None:
                firsts.setdefault(label_key(name), name)
        if len(firsts) < 2:
            raise InputError(
                f"learning by class needs graphs of two classes or more, and these have "
                f'{"one" if firsts else "none"}; give each graph a "class"'
            )
        self._graphs, self._seed, self._classes = graphs, options.seed or 0, tuple(firsts.values())
        self._labels = class_positions(self._classes, names)
        if classless := names.count(None):
            notice(f"{plural(classless, 'graph')} without a class will help to find the rules, and no more.")
        if options.numbers:
            notice("All classes share the `number` lines, so numbers will not help to tell them apart.")

    def weigh(self, shared: Induced, progress: Progress = silent) -> InducedClasses:
        """``progress`` follows the parsing, which a counted grammar does not need."""
        counts = self._rule_counts(shared, progress)
        used = np.flatnonzero((self._labels >= 0) & (counts.sum(1) > 0))
        for place in np.setdiff1d(range(len(self._classes)), self._labels[used]):
            raise InputError(f"no graph of class “{self._classes[place]}” could be used")
        if unparsed := int((self._labels >= 0).sum()) - len(used):
            notice(f"{plural(unparsed, 'graph')} had no derivation, and so no say in the classes' weights.")
        found = class_weights(shared.grammar, counts[used], self._labels[used], self._seed)
        figures = tuple(found.priors.tolist()), shared, found.method, found.strength, found.accuracy
        summary = InducedClasses(shared.grammar, self._classes, *figures).summary
        above = shared.grammar.rules[0].lines_above
        heading = [line for line in above[: (*above, "").index("")] if line.startswith("#")]
        grammar = with_classes(
            shared.grammar, self._classes, found.priors, found.weights, [*heading, f"# {summary}"]
        )
        return InducedClasses(grammar, self._classes, *figures)

    def _rule_counts(self, shared: Induced, progress: Progress) -> sparse.csr_array:
        """[graph, rule], with zeros for a graph that was left out."""
        grammar = shared.grammar.rules_alone
        if shared.derivations:
            pairs = [(graph, rule) for graph, rules in shared.derivations.items() for rule in rules]
            shape = len(self._graphs), len(grammar.rules)
            return sparse.csr_array((np.ones(len(pairs)), tuple(np.array(pairs, np.int32).T)), shape)
        forest = build_forest(grammar, hypergraphs(self._graphs), budget=_BUDGET, progress=progress)
        return sparse.csr_array(counts_by_graph(forest, grammar.weights, range(len(grammar.rules))))
