"""Runs every method on the same splits. The mixture and the matchers see the same attributes."""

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
from core.evaluation.grammars import are_too_wide, grammar_decisions
from core.evaluation.matchers import AIMS, MATCHERS
from core.evaluation.methods import MATCHER_TITLES, MODEL_TITLES, RULE_TITLES
from core.evaluation.outcomes import Decision, Evaluation
from core.evaluation.splits import Trial, make_trials
from core.graphs.hypergraph import PLAIN_EDGE, Hypergraph
from core.mixture.attributes import Label, Schema, label_key
from core.mixture.data.batch import form_of, require_usable
from core.mixture.data.columns import columns_of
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

MOST_PAIRS, MOST_KERNEL_GRAPHS = 3_000_000, 5_000
Stages = Callable[[str], Progress]
"""Called with the title of each stage of the work as it begins."""


def evaluate(
    graphs: Sequence[nx.Graph],
    *,
    test: Sequence[nx.Graph] = (),
    splits: int | None = None,
    folds: int | None = None,
    sizes: int = 1,
    per_class: int | None = None,
    methods: Sequence[str] | None = None,
    matchers: Sequence[str] | None = None,
    attributes: Mapping[str, str] | None = None,
    tune_mixture: bool = True,
    work: float = 0,
    seed: int = 0,
    jobs: Jobs = 1,
    stage: Stages = lambda _: silent,
) -> Evaluation:
    """Compare mixtures and grammars with a graph kernel, nearest neighbour and nearest prototype.

    Parameters
    ----------
    graphs : list of NetworkX graphs
        With two classes or more.
    test : list of NetworkX graphs, optional
        Test on these, and not on a third of each class.
    splits : int, optional
        5 by default, or 1 with ``test``.
    folds : int, optional
        Cross-validate in place of those: each graph is tested once, in one of so many stratified folds.
    sizes : int
        Also train on half the graphs, a quarter and so on, for so many sizes in all.
    per_class : int, optional
        Draw this many graphs of each class first.
    methods : list of str, optional
        Of "mixture", "grammar" and "kernel". The last two see only labels and structure, so by default they
        are left out for graphs that have attributes but no labels. So are grammars, for wide graphs.
    matchers : list of str, optional
        Of "rrwm", "ipfp" and "bipartite". By default, all that are installed and suit the graphs.
    attributes : dict, optional
        Overrides attribute models, for the mixture and the matchers.
    tune_mixture : bool
        If false, test the pruned model, as with ``LearningOptions(ensemble="none")``.
    work : float
        The grammars' search, as in ``InductionOptions``. By default their rules are only counted.
    seed : int
        Draws the splits. Split k, counted from 0, learns and classifies with ``seed + k``.
    jobs : int or Dask client
        How many processes, or -1 for all cores. It does not change the result.
    stage : callable, optional
        It gets the title of each stage, and returns a function to call with (done, total).

    Returns
    -------
    Evaluation
        Its ``summary()`` has each method's figures.

    Examples
    --------
    >>> import networkx as nx
    >>> shapes = [nx.path_graph, nx.star_graph] * 3
    >>> graphs = [nx.Graph(shape(5), **{"class": shape.__name__}) for shape in shapes]
    >>> result = evaluate(graphs, splits=1, methods=["grammar", "kernel"], matchers=["bipartite"])
    >>> [(method["name"], method["accuracy"]) for method in result.summary()]
    [('grammar', 1.0), ('kernel', 1.0), ('nn-bipartite', 1.0), ('np-bipartite', 1.0)]
    """
    everything = [*graphs, *test]
    classes, labels, notices = _classes(graphs, test)
    require_usable(graphs)
    require_usable(test, training=graphs)
    held_out = np.arange(len(everything)) >= len(graphs)
    trials = _trials(labels, held_out, splits, folds, sizes, per_class, seed)
    used = np.unique(np.concatenate([part for trial in trials for part in (trial.training, trial.test)]))
    models = _usable_methods(methods, [everything[g] for g in used], notices)
    names = _usable_matchers(matchers, [everything[g] for g in used], notices)
    if not models and not names:
        raise InputError("there is nothing to evaluate; name a method or a matcher")
    if names:
        _require_few_pairs(trials, len(used))
    schema, modelled = Schema(), tuple[str, ...]()
    if names or "mixture" in models:
        schema, modelled = _shared_attributes(graphs, test, used, attributes, notices)
    notice(*notices)
    told = len(notices)

    decisions: dict[str, Sequence[Decision]] = {}
    if "mixture" in models:
        stage("Compiling the samplers")
        load_kernels()
    with processes_kept(jobs):
        if "mixture" in models:
            options = LearningOptions(ensemble="auto" if tune_mixture else "none", seed=seed)
            contender = Contender(classes, options, attributes or {}, schema.multigraph)
            decisions["mixture"] = contender.decisions(everything, trials, jobs, stage("Learning mixtures"))
        if "grammar" in models:
            try:
                progress = stage("Inducing grammars")
                decisions["grammar"] = grammar_decisions(
                    everything, labels, trials, work=work, seed=seed, jobs=jobs, progress=progress
                )
            except InputError as error:
                if methods is not None:
                    raise
                notices.append(f"Grammars are left out: {error.cause}.")
        if "kernel" in models:
            from core.evaluation.kernel import kernel_decisions

            decisions["kernel"] = kernel_decisions(
                everything, labels, trials, seed, stage("Tuning the kernel")
            )
        if names:
            wanted, unused = set(used.tolist()), encode_graph(nx.Graph(), schema)
            encoded = [encode_graph(g, schema) if at in wanted else unused for at, g in enumerate(everything)]
        for name in names:
            decisions |= _baseline_decisions(name, encoded, labels, trials, jobs, stage)
    if guessed := sum(decision.guessed for decision in decisions.get("grammar", ())):
        tests = sum(len(trial.test) for trial in trials)
        notices.append(
            f"In {guessed:,} of {plural(tests, 'test')}, the grammars had to guess: "
            "they could not parse the graph, or two classes tied."
        )
    notice(*notices[told:])
    return Evaluation(classes, labels, tuple(trials), decisions, modelled, tuple(notices))


def _trials(
    labels: np.ndarray,
    held_out: np.ndarray,
    splits: int | None,
    folds: int | None,
    sizes: int,
    per_class: int | None,
    seed: int,
) -> list[Trial]:
    if folds is not None and (splits is not None or held_out.any()):
        raise InputError("folds take the place of splits and of test graphs, so give only one of them")
    count = next(given for given in (folds, splits, 1 if held_out.any() else 5) if given is not None)
    if min(count, sizes) < 1 or any(given is not None and given < 2 for given in (folds, per_class)):
        raise InputError("splits and sizes must be 1 or more, and folds and graphs for each class 2 or more")
    trials = make_trials(
        labels, held_out, splits=count, sizes=sizes, per_class=per_class, seed=seed, folds=folds is not None
    )
    if not len(trials[0].test):
        raise InputError("there is nothing to test on: every class has only one graph")
    if not len(trials[-1].test):
        raise InputError(f"there are fewer graphs to test on than the {count} folds")
    return trials


def _shared_attributes(
    graphs: Sequence[nx.Graph],
    test: Sequence[nx.Graph],
    used: np.ndarray,
    overrides: Mapping[str, str] | None,
    notices: list[str],
) -> tuple[Schema, tuple[str, ...]]:
    """What the mixture and the matchers see of the graphs, and the attributes' names."""
    seen = used[used < len(graphs)].tolist()
    tested = [test[g - len(graphs)] for g in used[len(seen) :]]
    choice = choose_attributes([graphs[g] for g in seen], overrides=overrides, positions=seen)
    schema = replace(choice.schema, **form_of([*(graphs[g] for g in seen), *tested]))
    with collected() as about_test:
        try:
            require_suitable(tested, Mixture(schema, ()))
            without_strays(test, schema)
        except InputError as error:
            raise error.within("The test graphs") from None
    notices += [*choice.notices, *about_test]
    return schema, tuple(note.key for note in choice.notes if note.kind != "ignore")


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


def _usable_methods(asked: Sequence[str] | None, graphs: Sequence[nx.Graph], notices: list[str]) -> list[str]:
    crowded = f"the kernel takes up to {MOST_KERNEL_GRAPHS:,} graphs; use fewer of each class (--per-class)"
    if asked is not None:
        for name in asked:
            if name not in MODEL_TITLES:
                raise InputError(f"{name!r} is not a method; choose from {', '.join(MODEL_TITLES)}")
        if "kernel" in asked and len(graphs) > MOST_KERNEL_GRAPHS:
            raise InputError(crowded)
        return list(asked)
    labelled = any(edge.label != PLAIN_EDGE for g in graphs for edge in Hypergraph.from_networkx(g).edges)
    if not labelled and columns_of(graphs):
        return ["mixture"]
    usable = list(MODEL_TITLES)
    if are_too_wide(graphs):
        usable.remove("grammar")
        notices.append("Grammars are left out unless you ask for them: these graphs are slow to parse.")
    if len(graphs) > MOST_KERNEL_GRAPHS:
        usable.remove("kernel")
        notices.append(f"One method is left out: {crowded}.")
    return usable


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
