"""The ``graftwork`` command group, which imports a command only to run or list it."""

import importlib
import io
import os
import pkgutil
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from traceback import walk_tb
from typing import Any

import click

from core.cli import commands
from core.cli.console import INTERRUPTED, show_notice
from core.errors import InputError
from core.notices import listening
from core.workers import STOP_SIGNALS

_TRACEBACK = "GRAFTWORK_TRACEBACK"


class _BadInput(click.ClickException):
    exit_code = 2


class CommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))
        return sorted({*self.commands, *modules})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands or cmd_name not in self.list_commands(ctx):
            return self.commands.get(cmd_name)
        return importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command

    def main(self, *arguments: Any, **options: Any) -> Any:
        """What the system refuses, such as room for a result or a page of help, is no fault of ours."""
        if isinstance(sys.stdout, io.TextIOWrapper):  # Results hold signs that older encodings lack.
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().main(*arguments, **options)
        except OSError as error:
            if os.environ.get(_TRACEBACK):
                raise
            name = error.filename
            if any(frame.f_code is click.echo.__code__ for frame, _ in walk_tb(error.__traceback__)):
                name = "standard output"
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again.
            _BadInput(f"{name}: {error.strerror}" if name else str(error)).show()
            sys.exit(_BadInput.exit_code)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with listening(show_notice), _stopping_as_for_ctrl_c():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            raise click.exceptions.Exit(INTERRUPTED) from None
        except InputError as error:
            raise _BadInput(str(error)) from None
        except click.UsageError as error:
            if error.ctx and "GRAPHS" in error.ctx.get_usage() and "unexpected extra" in error.message:
                hint = "GRAPHS is one file, folder or zip: for several files, name their folder."
                raise click.UsageError(f"{error.message}\n{hint}", error.ctx) from None
            raise
        except (click.ClickException, click.exceptions.Exit, click.Abort, OSError):
            raise
        except MemoryError:
            raise click.ClickException("the work ran out of memory; try fewer or smaller graphs") from None
        except Exception as error:
            if os.environ.get(_TRACEBACK):
                raise
            raise click.ClickException(
                f"something went wrong inside Graftwork ({type(error).__name__}: {error}). "
                f"For a bug report, run it again with {_TRACEBACK}=1."
            ) from None


@contextmanager
def _stopping_as_for_ctrl_c() -> Iterator[None]:
    """SIGTERM, and the closing of the terminal, raise ``KeyboardInterrupt``. What nohup ignores stays so."""
    with ExitStack() as stack:
        for number in STOP_SIGNALS:
            with suppress(ValueError):  # Only the main thread may change a handler.
                if signal.getsignal(number) == signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        yield
