"""The `appliance` command. Each subcommand is the `command` of a module here."""

import errno
import importlib
import keyword
import os
import pkgutil

import click

from appliance.core.errors import ApplianceError
from appliance.core.threads import ONE_THREAD


class _LazyCommands(click.Group):
    """Imports only the subcommand that runs, so that each starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.rstrip("_") for name in modules if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = cmd_name + "_" * keyword.iskeyword(cmd_name)
        command: click.Command = importlib.import_module(f"{__name__}.{module}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ApplianceError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EFBIG):
                raise click.ClickException(f"{error.strerror}; make room and try again") from None
            if error.filename is None:
                raise
            raise click.ClickException(
                f"{error.filename}: {error.strerror}; check the path and its permissions"
            ) from None


@click.group(cls=_LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gesture-appliance")
def cli() -> None:
    """Lights and servos driven by gestures."""


def main() -> None:
    os.environ.update(ONE_THREAD | os.environ)
    cli(prog_name="appliance")
