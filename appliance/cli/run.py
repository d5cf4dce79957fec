from pathlib import Path

import click

from appliance.cli._config import config_option


@click.command()
@config_option
@click.option("--check", is_flag=True, help="Only check the config and its model.")
def command(config_path: Path, check: bool) -> None:
    """Run the daemon. SIGHUP reloads the config and the model."""
    if check:
        from appliance.config import load

        config = load(config_path).config
        click.echo(
            f'{config_path} is sound. Room "{config.name}": cameras {len(config.cameras)}, '
            f"devices {len(config.devices)}, rules {len(config.rules)}."
        )
        return

    from appliance.service.logs import logging_to_stderr
    from appliance.serving import serve

    with logging_to_stderr():
        serve(config_path)
