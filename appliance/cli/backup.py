from datetime import date
from pathlib import Path

import click

from appliance.cli._config import config_option

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=_FILE, required=False)
@click.option("-o", "--output", type=_FILE, help="The same as FILE.")
@config_option
def command(file: Path | None, output: Path | None, config_path: Path) -> None:
    """Save the config, the files that it names and the state folder as one zip FILE."""
    from appliance.daemon.backup import back_up

    path = file or output or Path(f"appliance-{date.today()}.zip")
    members = back_up(config_path, path)
    click.echo(f"Saved {path}, with: {', '.join(members)}.")
    click.echo("It holds the room's passwords and keys, so keep it as you would them.")
