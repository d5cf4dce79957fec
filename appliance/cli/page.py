from pathlib import Path

import click

from appliance.cli._config import config_option


@click.command()
@config_option
def command(config_path: Path) -> None:
    """Print a link that logs in to the web page. Whoever has it can move the devices."""
    from appliance.config.file import load_without_model
    from appliance.web.access import login_link

    click.echo(login_link(load_without_model(config_path)))
