"""Runs the mixture and the baselines on the same splits, with the same attributes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec

import networkx as nx
import numpy as np

from core.errors import InputError
from core.evaluation.baselines import Tuning, apply_rule
from core.evaluation.contender import Contender, load_kernels
from core.evaluation.distances import MatchTable
from core.evaluation.encoding import Encoded, encode_graph
from core.evaluation.matchers import AIMS, MATCHERS
from core.evaluation.methods import MATCHER_TITLES, RULE_TITLES
from core.evaluation.outcomes import Decision, Evaluation
from core.evaluation.splits import Trial, make_trials
from core.mixture.attributes import Label, label_key
from core.mixture.data.batch import form_of, require_usable
from core.mixture.data.strays import without_strays
from core.mixture.data.suitability import require_suitable
from core.mixture.learning.attribute_choice import choose_attributes
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import class_of
from core.mixture.model import Mixture
from core.notices import collected, notice
from core.numbers import plural
from core.parallel import Jobs, processes_kept
from core.progress import Progress, silent

MOST_PAIRS = 3_000_000
Stages = Callable[[str], Progress]
"""Called with the title of each stage of the work as it begins."""


def evaluate(
    graphs: Sequence[nx.Graph],
    *,
    test: Sequence[nx.Graph] = (),
    splits: int | None = None,
    sizes: int = 1,
    per_class: int | None = None,
    matchers: Sequence[str] | None = None,
    attributes: Mapping[str, str] | None = None,
    tune_mixture: bool = True,
    seed: int = 0,
    jobs: Jobs = 1,
    stage: Stages = lambda _: silent,
) -> Evaluation:
    """Compare the model that ``learn_mixtures`` gives with nearest neighbour and nearest prototype.

    Parameters
    ----------
    graphs : list of NetworkX graphs
        With two classes or more.
    test : list of NetworkX graphs, optional
        Test on these, and not on a third of each class.
    splits : int, optional
        5 by default, or 1 with ``test``.
    sizes : int
        Also train on half the graphs, a quarter and so on, for so many sizes in all.
    per_class : int, optional
        Draw this many graphs of each class first.
    matchers : list of str, optional
        Of "rrwm", "ipfp" and "bipartite". By default, all that are installed and suit the graphs.
    attributes : dict, optional
        Overrides attribute models, for every method.
    tune_mixture : bool
        If false, test the pruned model, as with ``LearningOptions(ensemble="none")``.
    seed : int
        Draws the splits. Split k, counted from 0, learns and classifies with ``seed + k``.

    Returns
    -------
    Evaluation
        Its ``summary()`` has each method's figures.

    >>> import networkx as nx
    >>> shapes = [nx.path_graph, nx.star_graph] * 3
    >>> graphs = [nx.Graph(shape(5), **{"class": shape.__name__}) for shape in shapes]
    >>> [(m["name"], m["accuracy"]) for m in evaluate(graphs, splits=1, matchers=["bipartite"]).summary()]
    [('mixture', 1.0), ('nn-bipartite', 1.0), ('np-bipartite', 1.0)]
    """
    splits = (1 if test else 5) if splits is None else splits
    if min(splits, sizes) < 1 or (per_class is not None and per_class < 2):
        raise InputError("splits and sizes must be 1 or more, and graphs for each class 2 or more")
    everything = [*graphs, *test]
    classes, labels, notices = _classes(graphs, test)
    require_usable(graphs)
    require_usable(test, training=graphs)
    held_out = np.arange(len(everything)) >= len(graphs)
    trials = make_trials(labels, held_out, splits=splits, sizes=sizes, per_class=per_class, seed=seed)
    if not len(trials[0].test):
        raise InputError("there is nothing to test on: every class has only one graph")
    used = np.unique(np.concatenate([part for trial in trials for part in (trial.training, trial.test)]))
    names = _usable_matchers(matchers, [everything[g] for g in used], notices)
    if names:
        _require_few_pairs(trials, len(used))
    seen = used[used < len(graphs)].tolist()
    choice = choose_attributes([graphs[g] for g in seen], overrides=attributes, positions=seen)
    schema = replace(choice.schema, **form_of([everything[g] for g in used]))
    with collected() as about_test:
        try:
            require_suitable([test[g - len(graphs)] for g in used[len(seen) :]], Mixture(schema, ()))
            without_strays(test, schema)
        except InputError as error:
            raise error.within("The test graphs") from None
    notices += [*choice.notices, *about_test]
    notice(*notices)

    decisions: dict[str, Sequence[Decision]] = {}
    stage("Compiling the samplers")
    load_kernels()
    options = LearningOptions(ensemble="auto" if tune_mixture else "none", seed=seed)
    contender = Contender(classes, options, attributes or {}, schema.multigraph)
    wanted, unused = set(used.tolist()), encode_graph(nx.Graph(), schema)
    encoded = [encode_graph(graph, schema) if g in wanted else unused for g, graph in enumerate(everything)]
    with processes_kept(jobs):
        learning = stage("Learning mixtures")
        decisions["mixture"] = contender.decisions(everything, trials, jobs, learning)
        for name in names:
            decisions |= _baseline_decisions(name, encoded, labels, trials, jobs, stage)
    modelled = tuple(note.key for note in choice.notes if note.kind != "ignore")
    return Evaluation(classes, labels, tuple(trials), decisions, modelled, tuple(notices))


def _classes(
    graphs: Sequence[nx.Graph], test: Sequence[nx.Graph]
) -> tuple[tuple[Label, ...], np.ndarray, list[str]]:
    found = [class_of(graph) for graph in (*graphs, *test)]
    names = {label_key(name): name for name in found[: len(graphs)] if name is not None}
    if len(names) < 2:
        raise InputError(
            f"evaluation needs graphs of two classes or more, and these have {'one' if names else 'none'}; "
            'give each graph a "class"'
        )
    numbers = {key: number for number, key in enumerate(names)}
    labels = np.array([-1 if name is None else numbers.get(label_key(name), -1) for name in found])
    if test and labels[len(graphs) :].max() < 0:
        raise InputError("no test graph has any of the training graphs' classes")
    notices = []
    if classless := found.count(None):
        notices.append(f"Left out {plural(classless, 'graph')} without a class.")
    if strangers := int((labels < 0).sum()) - classless:
        notices.append(f"Left out {plural(strangers, 'test graph')} of no class in the training graphs.")
    return tuple(names.values()), labels, notices


def _usable_matchers(
    asked: Sequence[str] | None, graphs: Sequence[nx.Graph], notices: list[str]
) -> list[str]:
    nodes, edges = max(map(len, graphs)), max(graph.number_of_edges() for graph in graphs)
    usable, obstacles = [], {}
    for name in dict.fromkeys(MATCHERS if asked is None else asked):
        if name not in MATCHERS:
            raise InputError(f"{name!r} is not a matcher; choose from {', '.join(MATCHERS)}")
        matcher = MATCHERS[name]
        if matcher.library and not find_spec(matcher.library):
            obstacle = f'needs {matcher.library}; in a clone of Graftwork, run: pip install ".[matchers]"'
        elif nodes > matcher.most_nodes or edges > matcher.most_edges:
            obstacle = (
                f"takes graphs of up to {matcher.most_nodes} nodes and {matcher.most_edges:,} edges, "
                f"and these have up to {nodes:,} and {edges:,}"
            )
        else:
            usable.append(name)
            continue
        obstacles[MATCHER_TITLES[name]] = obstacle
    for title, obstacle in obstacles.items():
        if asked is not None and not usable:
            raise InputError(f"the {title} matcher {obstacle}")
        notices.append(f"The {title} matcher is left out: it {obstacle}")
    return usable


def _require_few_pairs(trials: Sequence[Trial], count: int) -> None:
    last = trials[-1]
    pairs = min(count**2 // 2, (last.split + 1) * count * len(last.training))
    if pairs > MOST_PAIRS:
        raise InputError(
            f"the baselines would match up to {pairs:,} pairs of graphs, past the limit of {MOST_PAIRS:,}; "
            "use fewer graphs of each class (--per-class)"
        )


def _baseline_decisions(
    matcher: str,
    graphs: Sequence[Encoded],
    labels: np.ndarray,
    trials: Sequence[Trial],
    jobs: Jobs,
    stage: Stages,
) -> dict[str, Sequence[Decision]]:
    title, tables = MATCHER_TITLES[matcher], [MatchTable(graphs, matcher, aim) for aim in range(len(AIMS))]
    tunings = [Tuning(trial.training, labels[trial.training]) for trial in trials]
    for number, table in enumerate(tables, 1):
        progress = stage(f"Matching training graphs by {title}, {number} of {len(tables)}")
        table.fill([block for tuning in tunings for block in tuning.blocks], jobs, progress)
    progress, chosen = stage(f"Tuning the {title} distance"), []
    for tuning, trial in zip(tunings, trials, strict=True):
        chosen.append((trial, tuning.best_rules(tables)))
        progress(len(chosen), len(trials))
    for aim, table in enumerate(tables):
        needed = [
            (t.test, rule.references)
            for t, rules in chosen
            for rule in rules.values()
            if rule.metric.aim == aim
        ]
        table.fill(needed, jobs, stage(f"Matching test graphs by {title}, {aim + 1} of {len(tables)}"))
    return {
        f"{kind}-{matcher}": [
            apply_rule(rules[kind], tables[rules[kind].metric.aim], trial, labels) for trial, rules in chosen
        ]
        for kind in RULE_TITLES
    }
