"""python -m benchmarks.screenshots [NAME ...] [--experiments DATA]"""

import subprocess
import sys
from pathlib import Path

import click

from benchmarks.screenshots.animation import film
from benchmarks.screenshots.scenes import SCENES, photograph
from benchmarks.screenshots.shapes import photograph_shapes
from tests.browser.harness import chromium, new_context

TAKERS = {f"{name}.png": photograph for name in SCENES} | {"shapes.png": photograph_shapes, "tour.gif": film}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(TAKERS)))
@click.option("--folder", type=Path, default=Path(__file__).parents[2] / "docs/images")
@click.option("--dark", is_flag=True, help="Use the dark theme.")
@click.option("--experiments", metavar="DATA", help="Also rerun the four experiments, for their plots.")
def main(names: tuple[str, ...], folder: Path, dark: bool, experiments: str | None) -> None:
    """Retake the pictures with these NAMES, or all."""
    folder.mkdir(parents=True, exist_ok=True)
    with chromium() as browser:
        for name in names or TAKERS:
            faults: list[str] = []
            with new_context(browser, faults) as context:
                TAKERS[name](context, folder / name, dark)
            if faults:
                raise click.ClickException(f"{name}: {faults}")
            click.echo(f"{name}: {(folder / name).stat().st_size // 1000} kB")
    if experiments:
        subprocess.run(
            [sys.executable, "-m", "benchmarks.experiments", experiments, "--plots", folder], check=True
        )


if __name__ == "__main__":
    main()
