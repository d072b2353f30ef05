"""Mixtures: accuracy and speed on IAM, recovery of planted models, and the samplers' errors.

python -m benchmarks.mixtures MATERIALS [--only iam speed planted samplers]
"""

import json
import statistics
import tarfile
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.yardstick import Measurement, argument_parser, measure_command, yardstick_seconds
from core.mixture.compilation import warm_up
from core.mixture.correspondences import correspond
from core.mixture.examples import planted_mixture
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import plan_learning
from core.mixture.learning.running import run_plan
from core.mixture.model import MixtureModel
from core.mixture.sampling import sample_from_mixture

IAM = {"Letter LOW": "Letter/LOW", "Letter HIGH": "Letter/HIGH", "GREC": "GREC/data"}


def unpack_iam(materials: Path, folder: Path) -> None:
    with tarfile.open(materials / "data" / "iam.tar.xz") as archive:
        archive.extractall(folder, filter="data")


def learn_and_classify(data: Path, seed: int = 0) -> tuple[Measurement, Measurement]:
    """Run both commands with their defaults, each in a fresh process."""
    model = data / "model.json"
    learned = measure_command("learn", data / "train.cxl", "--seed", seed, "-o", model)
    return learned, measure_command("classify", model, data / "test.cxl", "--seed", seed)


def iam_accuracy(materials: Path) -> None:
    print("| Data | Test accuracy, seed 0 | Seeds 0 to 4 |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        unpack_iam(materials, Path(folder))
        for name, path in IAM.items():
            runs = (learn_and_classify(Path(folder, path), seed)[1] for seed in range(5))
            found = [json.loads(run.output)["accuracy"] for run in runs]
            print(f"| {name} | {found[0]:.1%} | {min(found):.1%} to {max(found):.1%} |")


def letter_high(materials: Path) -> tuple[float, float, float]:
    """CPU seconds, peak megabytes and test accuracy of learning and classifying Letter HIGH."""
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        unpack_iam(materials, Path(folder))
        runs = learn_and_classify(Path(folder, IAM["Letter HIGH"]))
    accuracy = json.loads(runs[1].output)["accuracy"]
    return sum(run.cpu_seconds for run in runs), max(run.peak_megabytes for run in runs), accuracy


def speed(materials: Path) -> None:
    ratios, peaks = [], []
    for _ in range(5):
        seconds, peak, _ = letter_high(materials)
        ratios.append(seconds / yardstick_seconds(materials))
        peaks.append(peak)
    print(
        f"Letter HIGH, learn and classify: {statistics.median(ratios):.1f} yardsticks "
        f"({min(ratios):.1f} to {max(ratios):.1f}), {max(peaks):.0f} MB"
    )


def planted_recovery() -> None:
    """The last column tells a search that failed from a criterion that prefers another model."""
    print("| Attributes | Graphs | Options | Count | Count and sizes | Missed a shorter truth |")
    print("|---|---|---|---|---|---|")
    trials = [(True, 30, {}), (True, 150, {}), (True, 300, {}), (False, 300, {})]
    for attributes, count, settings in [*trials, (False, 2000, {"tolerance": 0.0002})]:
        outcomes = [_recover(attributes, count, LearningOptions(seed=seed, **settings)) for seed in range(10)]
        options = " ".join(f"--{name} {value}" for name, value in settings.items()) or "defaults"
        tallies = " | ".join(f"{sum(column)} of 10" for column in zip(*outcomes, strict=True))
        print(f"| {'x, y' if attributes else 'none'} | {count:,} | {options} | {tallies} |")


def _recover(attributes: bool, count: int, options: LearningOptions) -> tuple[bool, bool, bool]:
    truth = planted_mixture(attributes=attributes, seed=options.seed)
    graphs = sample_from_mixture(truth, count, seed=options.seed)
    (found,) = run_plan(plan_learning(graphs, options)).figures
    if sorted(found.component_sizes) == [5, 6, 7]:
        return True, True, False
    from_truth = plan_learning(graphs, replace(options, prune=False), resume=MixtureModel((truth,)))
    (refitted,) = run_plan(from_truth).figures
    return len(found.component_sizes) == 3, False, refitted.message_length < found.message_length


def sampler_errors() -> None:
    """Median error of log P with 200 correspondences. Above 7 nodes the reference is a far wider beam."""
    print("| Model | slides | beam | best | beam, ms a graph |\n|---|---|---|---|---|")
    for nodes, attributes in [(7, False), (20, True), (40, True), (20, False), (40, False)]:
        mixture = planted_mixture([nodes], attributes=attributes, seed=0)
        graphs = sample_from_mixture(mixture, 25, seed=0)

        def scores(method, samples, runs=1, mixture=mixture, graphs=graphs):
            found = (correspond(mixture, 0, g, method=method, samples=samples, runs=runs) for g in graphs)
            return [item.score.log_probability for item in found]

        reference = scores("exact" if nodes <= 7 else "beam", 5000, 2)
        errors = [
            statistics.median(abs(a - b) for a, b in zip(scores(method, 200), reference, strict=True))
            for method in ("slides", "beam", "best")
        ]
        started = time.process_time()
        scores("beam", 200)
        milliseconds = 1000 * (time.process_time() - started) / len(graphs)
        cells = " | ".join(f"{error:.2g}" if error >= 0.001 else "< 0.001" for error in errors)
        print(
            f"| {nodes} nodes, {'x, y' if attributes else 'no attributes'} | {cells} | {milliseconds:.1f} |"
        )


def main() -> None:
    parts = ["iam", "speed", "planted", "samplers"]
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    warm_up()
    runners = {
        "iam": lambda: iam_accuracy(arguments.materials),
        "speed": lambda: speed(arguments.materials),
        "planted": planted_recovery,
        "samplers": sampler_errors,
    }
    for part in arguments.only:
        runners[part]()
        print()


if __name__ == "__main__":
    main()
