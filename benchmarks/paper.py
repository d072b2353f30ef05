"""The three experiments of Oates, Doshi and Huang (2003), with Graftwork's figures beside the paper's."""

import argparse
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.stats import entropy

from core import Derivation, EMOptions, Sampler, example_path, fit, read_grammar, score

GRAMMAR = read_grammar(example_path("series_parallel.grammar"))
EDGE, SERIES, PARALLEL = range(3)

PAPER_TABLE_1 = {5: "0.6206, 0.2168, 0.1626", 10: "0.6486, 0.2973, 0.0541"}
PAPER_ESTIMATE = 0.7368, 0.1579, 0.1053

# The paper gives this sample's rule frequencies, but not its graphs. These ten have those frequencies.
TABLE_2_SAMPLE = [
    *[[EDGE]] * 6,
    *[[SERIES, EDGE, EDGE]] * 2,
    [PARALLEL, EDGE, EDGE],
    [PARALLEL, SERIES, EDGE, EDGE, EDGE],
]


@dataclass(frozen=True)
class Trial:
    """``counted`` comes from the derivations, which EM never sees."""

    fitted: Sequence[float]
    counted: Sequence[float]
    fitted_log_likelihood: float
    true_log_likelihood: float

    @property
    def error(self) -> float:
        return max(abs(a - b) for a, b in zip(self.fitted, GRAMMAR.weights, strict=True))


def run_trial(derivations: Sequence[Derivation]) -> Trial:
    graphs = [derivation.to_networkx() for derivation in derivations]
    result = fit(GRAMMAR, graphs, EMOptions(start="uniform"))
    uses = Counter(rule for derivation in derivations for rule in derivation.rules)
    return Trial(
        result.grammar.weights,
        [uses[rule] / uses.total() for rule in range(len(GRAMMAR.rules))],
        result.best.log_likelihood,
        sum(each.log_probability for each in score(GRAMMAR, graphs)),
    )


def sampled_trials(graphs: int, repeats: int, seed: int) -> list[Trial]:
    sampler = Sampler(GRAMMAR, seed=seed + graphs)
    return [run_trial([sampler.draw() for _ in range(graphs)]) for _ in range(repeats)]


def table_2_trial() -> Trial:
    return run_trial([Derivation.from_rules(GRAMMAR, rules) for rules in TABLE_2_SAMPLE])


def _listed(weights: Sequence[float]) -> str:
    return ", ".join(f"{weight:.4f}" for weight in weights)


def _table(title: str, *rows: Sequence[object]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in rows]
    return "\n".join([f"## {title}", "", lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def _table_1(trials: dict[int, list[Trial]], repeats: int) -> str:
    rows = [
        (
            size,
            PAPER_TABLE_1.get(size, ""),
            _listed(own[0].fitted),
            f"{statistics.median(t.error for t in own):.3f}",
        )
        for size, own in trials.items()
    ]
    header = "Graphs", "The paper", "Graftwork", f"Largest error, median of {repeats} samples"
    return _table("Table 1: weights fitted to small samples", header, *rows)


def _table_2() -> str:
    trial = table_2_trial()
    return _table(
        "Table 2: EM against counting the rules",
        ("", "The paper", "Graftwork"),
        ("Counted weights", "0.75, 0.15, 0.10", _listed(trial.counted)),
        ("Fitted weights", _listed(PAPER_ESTIMATE), _listed(trial.fitted)),
        ("KL(true ‖ counted), bits", "0.8985", f"{entropy(GRAMMAR.weights, trial.counted, base=2):.5f}"),
        ("KL(fitted ‖ counted), bits", "0.007", f"{entropy(trial.fitted, trial.counted, base=2):z.5f}"),
    )


def _likelihoods(trials: list[Trial]) -> str:
    at_least = sum(trial.fitted_log_likelihood >= trial.true_log_likelihood - 1e-9 for trial in trials)
    return _table(
        "Fitted against true log-likelihood, on five graphs",
        ("", "The paper", "Graftwork"),
        ("True weights", "-9.38092", f"{trials[0].true_log_likelihood:.5f}"),
        ("Fitted weights", "-9.40647", f"{trials[0].fitted_log_likelihood:.5f}"),
        ("Samples where fitted ≥ true", "0 of 1", f"{at_least} of {len(trials)}"),
    )


def report(repeats: int, seed: int) -> str:
    trials = {size: sampled_trials(size, repeats, seed) for size in (5, 10, 100)}
    return "\n\n".join([_table_1(trials, repeats), _table_2(), _likelihoods(trials[5])])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=100, help="how many samples of each size to fit")
    parser.add_argument("--seed", type=int, default=0)
    print(report(**vars(parser.parse_args())))
