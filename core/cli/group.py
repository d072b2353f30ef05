"""The ``graftwork`` command group, which imports a command only to run or list it."""

import importlib
import pkgutil
from typing import Any

import click

from core.cli import commands
from core.errors import InputError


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

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _BadInput(str(error)) from None
        except click.UsageError as error:
            if error.ctx and "GRAPHS" in error.ctx.get_usage() and "unexpected extra" in error.message:
                hint = "GRAPHS is one file, folder or zip: for several files, name their folder."
                raise click.UsageError(f"{error.message}\n{hint}", error.ctx) from None
            raise
