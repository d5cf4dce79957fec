import logging
from pathlib import Path

import click

from appliance.cli._config import config_option


class _BadConfig(click.ClickException):
    exit_code = 78  # EX_CONFIG, on which the unit does not restart


@click.command()
@config_option
@click.option("--check", is_flag=True, help="Only check the config and its model.")
@click.option("-v", "--verbose", is_flag=True, help="Also log serial lines and MQTT messages.")
def command(config_path: Path, check: bool, verbose: bool) -> None:
    """Run the daemon. SIGHUP reloads the config and the model."""
    from appliance.config.errors import ConfigError
    from appliance.config.file import load
    from appliance.daemon.logs import logging_to_stderr
    from appliance.daemon.serving import serve

    try:
        if check:
            config = load(config_path).config
            click.echo(
                f'{config_path} is sound. Room "{config.name}": cameras {len(config.cameras)}, '
                f"devices {len(config.devices)}, rules {len(config.rules)}."
            )
        else:
            with logging_to_stderr(logging.DEBUG if verbose else logging.INFO):
                serve(config_path)
    except ConfigError as error:
        raise _BadConfig(str(error)) from None
