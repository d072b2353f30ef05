import os
import subprocess
import sys

import networkx as nx
import pytest

from core.mixture.classification import classify_graphs
from core.mixture.compilation import warm_up
from core.mixture.correspondences import correspond
from core.mixture.examples import line_drawings
from core.mixture.kernels import beam, exact, orbits, screening, slides, weights
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.running import learn_mixtures
from core.mixture.matching.stepping import sampler_steps
from core.mixture.scoring import score_with_mixture

KERNELS = [beam.search, slides.draw, weights.weigh, weights.accumulate, weights.removal_ratios]
KERNELS += [exact.add_up, orbits.identify, screening.price_nodes]
SCRIPT = """
from core.mixture import compilation
from core.compiling import kernel

def double(x):
    return 2 * x

compilation.__package__ = "__main__"
compilation._use_every_kernel = lambda: print(kernel(double)(21))
compilation.warm_up(lambda done, total: print("step", done), announce=lambda: print("compiling"))
"""
COMPILED, LOADED = ["compiling", "step 0", "42"], ["42"]


def test_nothing_is_compiled_after_warming_up():
    warm_up()
    assert [len(kernel.signatures) for kernel in KERNELS] == [1] * len(KERNELS)
    graphs = [*line_drawings(3), nx.Graph()]
    for options in (LearningOptions(), LearningOptions(best_match=True, nodes=1)):
        model = learn_mixtures(graphs, options)
        classify_graphs(model, graphs)
        score_with_mixture(model.mixture(), graphs)
        for method in ("exact", "beam", "slides", "best"):
            correspond(model.mixtures[0], 0, graphs[0], method=method, pinned=[(0, 0)])
        for method in ("beam", "slides"):
            list(sampler_steps(model.mixtures[0], 0, graphs[0], method=method))
    assert [len(kernel.signatures) for kernel in KERNELS] == [1] * len(KERNELS)


@pytest.mark.parametrize(("home_is_writable", "expected"), [(True, [COMPILED, LOADED]), (False, [COMPILED])])
def test_a_read_only_install_compiles_once_into_the_users_cache(tmp_path, home_is_writable, expected):
    script, home = tmp_path / "trial.py", tmp_path / "home"
    script.write_text(SCRIPT)
    (tmp_path / "__pycache__").touch()  # A file in a folder's place stops even root.
    home.mkdir() if home_is_writable else home.touch()
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
    outputs = [
        subprocess.check_output([sys.executable, script], env=environment, text=True) for _ in expected
    ]
    assert [output.splitlines() for output in outputs] == expected


def test_a_kernel_is_compiled_again_when_another_file_of_its_folder_changes(tmp_path):
    (folder := tmp_path / "kernels").mkdir()
    (folder / "main.py").write_text(
        "from core.compiling import kernel\nfrom factor import FACTOR\nprint(kernel(lambda x: FACTOR * x)(1))"
    )
    for factor in ("2", "30"):
        (folder / "factor.py").write_text(f"FACTOR = {factor}")
        assert subprocess.check_output([sys.executable, folder / "main.py"], text=True).strip() == factor
