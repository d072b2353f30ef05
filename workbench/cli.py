"""The ``graftwork`` entry point: the headless commands, and ``serve``."""

from pathlib import Path

import click

from core.cli.group import CommandGroup
from core.cli.options import INPUT


@click.group(
    cls=CommandGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="graftwork")
@click.pass_context
def main(context: click.Context) -> None:
    """Draw, sample, score and learn probabilistic models of graphs. With no command, open the workbench."""
    if context.invoked_subcommand is None:
        context.invoke(serve)


@main.command()
@click.argument("model", type=INPUT, required=False)
@click.argument("graphs", type=INPUT, required=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), help="By default 5006, or any free port if that is taken."
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option(
    "--autosave-folder", type=click.Path(file_okay=False, path_type=Path), help="Where work is kept."
)
def serve(
    model: Path | None, graphs: Path | None, port: int | None, no_browser: bool, autosave_folder: Path | None
) -> None:
    """Open the workbench, on an example or on your own files."""
    import platformdirs

    from workbench.app.start import store_maker

    new_store = store_maker(model, graphs)  # Bad files are refused before Panel's slow import.

    from workbench.app import server
    from workbench.app.session import Site
    from workbench.jobs.scheduler import Scheduler

    folder = autosave_folder or platformdirs.user_data_path("graftwork") / "autosave"
    site = Site(new_store, resume=model is None, autosave_folder=folder, scheduler=Scheduler())
    server.serve(site, port=port, open_browser=not no_browser)
