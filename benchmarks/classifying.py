"""Ten-fold accuracy of grammars, mixtures and the Weisfeiler–Lehman kernel on four sets of molecules.

    python -m benchmarks.classifying DATA [SET…] [--method NAME] [--defaults]

Every method gets the folds of ``evaluate --folds 10``, and sees only the labels of nodes and edges. The two
models learn with quick settings, unless ``--defaults`` asks for those of ``induce`` and ``learn``.
"""

from dataclasses import replace

import networkx as nx
import numpy as np

from benchmarks.yardstick import argument_parser
from core.evaluation.contender import Contender
from core.evaluation.grammars import grammar_decisions
from core.evaluation.kernel import kernel_decisions
from core.evaluation.methods import MODEL_TITLES, format_share, method_title
from core.evaluation.outcomes import Evaluation
from core.evaluation.splits import make_trials
from core.formats.collection import read_graphs
from core.grammar.induction.options import InductionOptions
from core.mixture.learning.options import LearningOptions
from core.progress import silent

SETS = {"MUTAG": "MUTAG", "PTC_MR": "tu/PTC_MR", "BZR": "tu/BZR", "COX2": "tu/COX2"}
FOLDS, SEED = 10, 0
QUICK_MIXTURE = LearningOptions(ensemble="none", samples=8, tolerance=0.02, seed=SEED)
SMALL_MIXTURE = replace(QUICK_MIXTURE, components=2, iterations=4, prune=False)
"""For BZR and COX2, whose molecules are large."""


def with_labels_only(graph: nx.Graph) -> nx.Graph:
    """BZR and COX2 also place their atoms in space, which neither grammars nor the kernel can use."""
    for *_, data in (*graph.nodes(data=True), *graph.edges(data=True)):
        for name in data.keys() - {"label"}:
            del data[name]
    return graph


def cross_validated(name: str, graphs: list[nx.Graph], method: str, defaults: bool, jobs: int) -> Evaluation:
    classes = tuple(dict.fromkeys(graph.graph["class"] for graph in graphs))
    labels = np.array([classes.index(graph.graph["class"]) for graph in graphs])
    trials = make_trials(labels, labels < 0, splits=FOLDS, sizes=1, per_class=None, seed=SEED, folds=True)
    if method == "kernel":
        decisions = kernel_decisions(graphs, labels, trials, SEED, silent)
    elif method == "grammar":
        work = InductionOptions.work if defaults else 0
        decisions = grammar_decisions(
            graphs, labels, trials, work=work, seed=SEED, jobs=jobs, progress=silent
        )
    else:
        quick = SMALL_MIXTURE if name in ("BZR", "COX2") else QUICK_MIXTURE
        options = LearningOptions(seed=SEED) if defaults else quick
        decisions = Contender(classes, options, {}, multigraph=False).decisions(graphs, trials, jobs, silent)
    return Evaluation(classes, labels, tuple(trials), {method: decisions}, (), ())


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"of {', '.join(SETS)}; by default all")
    parser.add_argument("--method", action="append", choices=MODEL_TITLES, help="by default all")
    parser.add_argument("--defaults", action="store_true", help="takes hours")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    for name in arguments.sets or SETS:
        graphs = list(map(with_labels_only, read_graphs(arguments.data / SETS[name])))
        for method in arguments.method or MODEL_TITLES:
            result = cross_validated(name, graphs, method, arguments.defaults, arguments.jobs)
            (figures,) = result.summary()
            accuracy = format_share(figures["accuracy"], figures["accuracy_spread"])
            print(
                f"{name}, {method_title(method)}: {accuracy} (majority {result.majority:.1%})",
                f"  average precision {figures['average_precision']:.1%}, {figures['guessed']} guessed",
                f"  CPU seconds: {figures['seconds']:.1f} a fold, {figures['seconds_per_graph']:.3f} a test",
                f"  by fold: {np.round(figures['accuracies'], 4).tolist()}",
                f"  settings: {'; '.join(figures['settings'])}",
                sep="\n",
                flush=True,
            )


if __name__ == "__main__":
    main()
