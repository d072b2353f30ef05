"""The commands of ``graftwork``: the headless ones, and ``serve``."""

from pathlib import Path
from typing import Any

import click

from core.cli.group import CommandGroup
from core.cli.options import INPUT
from core.errors import InputError

_CLASS_JOB_SECONDS, _CLASS_JOB_MEGABYTES = 600, 2000


@click.group(
    cls=CommandGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="graftwork")
@click.pass_context
def main(context: click.Context) -> None:
    """Draw, sample, score and learn probabilistic models of graphs. With no command, open the workbench."""
    if context.invoked_subcommand is None:
        serve.main([], "graftwork serve", standalone_mode=False)


@main.command()
@click.argument("model", type=INPUT, required=False)
@click.argument("graphs", type=INPUT, required=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), help="By default 5006, or any free port if that is taken."
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--host", default="127.0.0.1", help="The address to listen on; 0.0.0.0 for a class.")
@click.option(
    "--password",
    envvar="GRAFTWORK_PASSWORD",
    show_envvar=True,
    help="One password for all, or a JSON file of names and passwords.",
)
@click.option("--origin", "origins", multiple=True, metavar="HOST[:PORT]", help="A proxy's public name.")
@click.option("--prefix", default="", metavar="PATH", help="Serve under this path, for a proxy.")
@click.option(
    "--job-seconds",
    type=click.IntRange(min=1),
    help=f"Time limit of a job.  [default: {_CLASS_JOB_SECONDS} with a password]",
)
@click.option(
    "--job-megabytes",
    type=click.IntRange(min=1),
    help=f"Memory limit of a job.  [default: {_CLASS_JOB_MEGABYTES} with a password]",
)
@click.option(
    "--grace-seconds",
    type=click.IntRange(min=1),
    default=60,
    show_default=True,
    help="How long jobs wait for a disconnected visitor.",
)
@click.option(
    "--autosave-folder", type=click.Path(file_okay=False, path_type=Path), help="Where work is kept."
)
def serve(
    model: Path | None,
    graphs: Path | None,
    no_browser: bool,
    job_seconds: int | None,
    job_megabytes: int | None,
    autosave_folder: Path | None,
    **door: Any,
) -> None:
    """Open the workbench on an example, or on your own MODEL (or workspace) and GRAPHS."""
    import platformdirs

    from workbench.app.addresses import LOOPBACK
    from workbench.app.start import store_maker

    door["host"] = door["host"].strip("[]").lower()
    if door["host"] not in LOOPBACK and not door["password"]:
        raise InputError("other machines could reach this server, so it needs a --password")
    if door["password"]:
        job_seconds, job_megabytes = job_seconds or _CLASS_JOB_SECONDS, job_megabytes or _CLASS_JOB_MEGABYTES
    new_store = store_maker(model, graphs)  # Bad files are refused before Panel's slow import.

    from workbench.app import server
    from workbench.app.session import Site
    from workbench.jobs.scheduler import JobLimits, Scheduler

    site = Site(
        new_store,
        resume=model is None,
        autosave_folder=autosave_folder or platformdirs.user_data_path("graftwork") / "autosave",
        scheduler=Scheduler(JobLimits(seconds=job_seconds, megabytes=job_megabytes)),
    )
    server.serve(site, server.Door(**door), open_browser=not no_browser)
