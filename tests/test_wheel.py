import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from core.teaching.course import bundled_units

ROOT = Path(__file__).parent.parent
USE_IT = """
import core, workbench.resources
from core.teaching.course import bundled_units
from workbench.pages import page_classes

grammar = core.read_grammar(core.example_path("trees.grammar"))
core.export(core.Sampler(grammar, seed=1).draw(), "tree.html")
print(core.example_path("trees.grammar"), workbench.resources.ASSETS, *bundled_units(), sep="\\n")
assert len(page_classes()) > 10
"""


def test_the_wheel_brings_its_assets_and_samples(tmp_path):
    site = tmp_path / "site"
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"core", "workbench"}
    environment = os.environ | {"PYTHONPATH": str(site)}
    printed = subprocess.check_output(
        [sys.executable, "-c", USE_IT], cwd=tmp_path, env=environment, text=True
    )
    inside = [Path(line).is_relative_to(site) for line in printed.splitlines()]
    assert inside == [True] * (2 + len(bundled_units()))
