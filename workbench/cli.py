"""The commands of ``graftwork``: the headless ones, ``serve`` and ``library``."""

from pathlib import Path
from typing import Any

import click

from core.cli.console import report
from core.cli.group import CommandGroup
from core.cli.inputs import blaming
from core.cli.options import INPUT, json_option
from core.errors import InputError

_CLASS_JOB_SECONDS, _CLASS_JOB_MEGABYTES, _CLASS_QUOTA_MEGABYTES = 600, 2000, 500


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
    "--quota",
    type=click.IntRange(min=1),
    metavar="MB",
    help=f"The most that one person's library holds.  [default: {_CLASS_QUOTA_MEGABYTES} with a password]",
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
    quota: int | None,
    autosave_folder: Path | None,
    **access: Any,
) -> None:
    """Open the workbench on an example, or on your own MODEL (or workspace) and GRAPHS."""
    from workbench.app.addresses import LOOPBACK
    from workbench.app.start import first_workspace

    access["host"] = access["host"].strip("[]").lower()
    if access["host"] not in LOOPBACK and not access["password"]:
        raise InputError("other machines could reach this server, so it needs a --password")
    if access["password"]:
        job_seconds, job_megabytes = job_seconds or _CLASS_JOB_SECONDS, job_megabytes or _CLASS_JOB_MEGABYTES
        quota = quota or _CLASS_QUOTA_MEGABYTES
    first = first_workspace(model, graphs)  # Bad files are refused before Panel's slow import.

    from workbench.app import server
    from workbench.app.owners import Libraries, default_folder, passwords_of
    from workbench.app.session import Shared
    from workbench.jobs.scheduler import JobLimits, Scheduler

    folder = autosave_folder or default_folder()
    shared = Shared(
        first,
        resume=model is None,
        libraries=Libraries(folder, passwords_of(access["password"]), quota and quota * 2**20),
        scheduler=Scheduler(JobLimits(seconds=job_seconds, megabytes=job_megabytes)),
    )
    server.serve(shared, server.Access(**access), open_browser=not no_browser)


@main.command("library")
@click.argument("path", metavar="FILE", type=INPUT)
@click.option(
    "--save",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write each item there.",
)
@json_option
def list_library(path: Path, save: Path | None, as_json: bool) -> None:
    """List the items of a workspace, or of a .sqlite file in the autosave folder."""
    from workbench.library.files import read_library, save_all
    from workbench.library.provenance import KINDS, action_of

    with blaming(path):
        library = read_library(path)
    files = save_all(library, save) if save else {}
    items, lines = list[dict[str, Any]](), []
    for item in sorted(library.entries(), key=lambda item: item.time):
        inputs = {role: source.id for role, source in item.origin.inputs.items()}
        items.append({"id": item.id, "kind": item.kind, "name": item.name, "time": item.time})
        items[-1] |= {"action": item.origin.action, "inputs": inputs, "file": files.get(item.id)}
        made_from = " and ".join(f"“{source.name}”" for source in item.origin.inputs.values())
        how = action_of(item.origin) + f", from {made_from}" * bool(made_from)
        lines.append(f"{KINDS[item.kind]:<8} {item.name} ({item.summary}): {how}")
    report(as_json, {"items": items}, "\n".join(lines) or "It has no items.")
