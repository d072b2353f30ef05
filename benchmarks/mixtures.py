"""Mixtures: accuracy and speed on IAM, and recovery of planted models.

python -m benchmarks.mixtures DATA [--only iam speed planted]
"""

import json
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.yardstick import Measurement, argument_parser, measure_command, with_ratio, yardstick_seconds
from core.mixture.compilation import warm_up
from core.mixture.examples import planted_mixture
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import plan_learning
from core.mixture.learning.running import run_plan
from core.mixture.learning.selection import title_of
from core.mixture.model import MixtureModel
from core.mixture.sampling import sample_from_mixture

IAM = {"Letter LOW": "Letter/LOW", "Letter HIGH": "Letter/HIGH", "GREC": "GREC/data"}


def learn_and_classify(data: Path, seed: int = 0) -> tuple[Measurement, Measurement]:
    """Run both commands with their defaults, each in a fresh process."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.json")
        learned = measure_command("learn", data / "train.cxl", "--seed", seed, "-o", model)
        return learned, measure_command("classify", model, data / "test.cxl", "--seed", seed)


def iam_accuracy(data: Path) -> None:
    print("| Data | Model | Test accuracy |\n|---|---|---|")
    for name, path in IAM.items():
        learned, tested = (json.loads(run.output) for run in learn_and_classify(data / path))
        print(f"| {name} | {title_of(learned['ensemble'])} | {tested['accuracy']:.1%} |", flush=True)


def letter_high(data: Path) -> tuple[float, float, float]:
    """CPU seconds, peak megabytes and test accuracy of learning and classifying Letter HIGH."""
    warm_up()
    runs = learn_and_classify(data / IAM["Letter HIGH"])
    accuracy = json.loads(runs[1].output)["accuracy"]
    return sum(run.cpu_seconds for run in runs), max(run.peak_megabytes for run in runs), accuracy


def speed(data: Path) -> None:
    """The median of three runs."""
    seconds, peaks, _ = zip(*(letter_high(data) for _ in range(3)), strict=True)
    took = with_ratio(statistics.median(seconds), yardstick_seconds())
    print(f"Letter HIGH, learn and classify: {took}, {max(peaks):.0f} MB")


def planted_recovery() -> None:
    """The last column tells a search that failed from a criterion that prefers another model."""
    print("| Attributes | Graphs | Right number | Right number and sizes | Missed a shorter truth |")
    print("|---|---|---|---|---|")
    for attributes, count in (True, 30), (True, 150), (False, 300):
        outcomes = [_recover(attributes, count, LearningOptions(seed=seed)) for seed in range(10)]
        tallies = " | ".join(f"{sum(column)} of 10" for column in zip(*outcomes, strict=True))
        print(f"| {'x, y' if attributes else 'none'} | {count:,} | {tallies} |", flush=True)


def _recover(attributes: bool, count: int, options: LearningOptions) -> tuple[bool, bool, bool]:
    truth = planted_mixture(attributes=attributes, seed=options.seed)
    graphs = sample_from_mixture(truth, count, seed=options.seed)
    (found,) = run_plan(plan_learning(graphs, options)).figures
    if sorted(found.component_sizes) == [5, 6, 7]:
        return True, True, False
    from_truth = plan_learning(graphs, replace(options, prune=False), resume=MixtureModel((truth,)))
    (refitted,) = run_plan(from_truth).figures
    return len(found.component_sizes) == 3, False, refitted.message_length < found.message_length


def main() -> None:
    parts = ["iam", "speed", "planted"]
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    warm_up()
    runners = {
        "iam": lambda: iam_accuracy(arguments.data),
        "speed": lambda: speed(arguments.data),
        "planted": planted_recovery,
    }
    for part in arguments.only:
        runners[part]()
        print()


if __name__ == "__main__":
    main()
