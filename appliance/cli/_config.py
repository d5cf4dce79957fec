"""The --config option."""

from pathlib import Path

import click


def _default() -> Path:
    from appliance.config.file import default_path

    return default_path()


config_option = click.option(
    "-c",
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    default=_default,
    help="Default: the installed service's, else config.toml in this folder.",
)
