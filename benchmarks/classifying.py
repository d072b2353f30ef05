"""Ten-fold accuracy of grammars, mixtures and the Weisfeiler–Lehman kernel on four sets of molecules.

    python -m benchmarks.classifying DATA [SET…] [--method NAME]

Every method gets the same folds, and sees the labels of nodes and edges and nothing else.
"""

import networkx as nx
import numpy as np

from benchmarks.yardstick import argument_parser
from core.evaluation.comparison import evaluate
from core.evaluation.methods import MODEL_TITLES, format_share, method_title
from core.formats.collection import read_graphs
from core.notices import listening

SETS = {"MUTAG": "MUTAG", "PTC_MR": "tu/PTC_MR", "BZR": "tu/BZR", "COX2": "tu/COX2"}
FOLDS, SEED = 10, 0


def with_labels_only(graph: nx.Graph) -> nx.Graph:
    """BZR and COX2 also place their atoms in space, which neither grammars nor the kernel can use."""
    for *_, data in (*graph.nodes(data=True), *graph.edges(data=True)):
        for name in data.keys() - {"label"}:
            del data[name]
    return graph


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"of {', '.join(SETS)}; by default all")
    parser.add_argument("--method", action="append", choices=MODEL_TITLES, help="by default all")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    for name in arguments.sets or SETS:
        graphs = list(map(with_labels_only, read_graphs(arguments.data / SETS[name])))
        for method in arguments.method or MODEL_TITLES:
            with listening(print):
                result = evaluate(
                    graphs,
                    folds=FOLDS,
                    methods=[method],
                    matchers=[],
                    tune_mixture=False,
                    seed=SEED,
                    jobs=arguments.jobs,
                )
            (figures,) = result.summary()
            accuracy = format_share(figures["accuracy"], figures["accuracy_spread"])
            print(
                f"{name}, {method_title(method)}: {accuracy}"
                f" (majority {result.majority:.1%}), average precision {figures['average_precision']:.1%},"
                f" {figures['seconds']:.1f} CPU s a fold, {figures['seconds_per_graph']:.3f} a test graph",
                f"  by fold: {np.round(figures['accuracies'], 4).tolist()}",
                f"  settings: {'; '.join(figures['settings'])}",
                sep="\n",
                flush=True,
            )


if __name__ == "__main__":
    main()
