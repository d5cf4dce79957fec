from pathlib import Path

import click

from appliance.cli._config import config_option


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@config_option
def command(file: Path, config_path: Path) -> None:
    """Put a backup in place. What was there is kept under another name."""
    from appliance.daemon.backup import restore

    restored = restore(file, config_path)
    for path in restored.set_aside:
        click.echo(f"What was there is now {path}.")
    click.echo(f"Restored {config_path} and {restored.state_folder}.")
    click.echo("Check this machine's ports and cameras with `appliance doctor`, then start it.")
