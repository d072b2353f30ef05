"""The ``graftwork`` entry point: the headless commands, and ``serve``."""

import click

from core.cli.group import CommandGroup


@click.group(cls=CommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Draw, sample, score and learn probabilistic models of graphs."""
