"""Writes sample_data/mixtures from its generators: ``python -m tests.mixture.bundle``."""

from core.formats.mixture_file import write_mixture
from core.formats.writers import write_graphs
from core.mixture.examples import bias_graphs, bias_truth, line_drawings, planted_mixture
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.running import learn_mixtures
from core.mixture.model import MixtureModel
from core.mixture.sampling import sample_from_mixture
from core.resources import SAMPLE_DATA


def write_bundle(folder):
    training, planted = line_drawings(40, seed=1), planted_mixture(seed=1)
    write_graphs(training, folder / "drawings_train.jsonl")
    write_graphs(line_drawings(20, seed=2), folder / "drawings_test.jsonl")
    write_mixture(learn_mixtures(training, LearningOptions(ensemble="none")), folder / "drawings.json")
    write_graphs(bias_graphs(), folder / "bias.jsonl")
    write_mixture(MixtureModel((bias_truth(),)), folder / "bias.json")
    write_graphs(sample_from_mixture(planted, 150, seed=1), folder / "planted.jsonl")
    write_mixture(MixtureModel((planted,)), folder / "planted.json")


if __name__ == "__main__":
    write_bundle(SAMPLE_DATA / "mixtures")
