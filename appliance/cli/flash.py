"""`appliance flash`."""

import tempfile
from pathlib import Path

import click

from appliance.cli._config import config_option


@click.command()
@click.argument("boards", nargs=-1, metavar="[BOARD]...")
@config_option
@click.option("--port", help="A serial port to use, instead of the config's boards.")
def command(boards: tuple[str, ...], config_path: Path, port: str | None) -> None:
    """Put the firmware on an Uno or Nano, in place of its sketch.

    With no BOARD, every board in the config gets it.
    """
    from appliance.devices.arduino.firmware import compile_sketch, upload
    from appliance.devices.arduino.ports import PortFinder, check_firmware, open_port

    if port and boards:
        raise click.UsageError("give --port, or a config's boards, but not both")
    devices = [
        PortFinder(pattern).find() for pattern in ([port] if port else _ports(boards, config_path))
    ]
    with tempfile.TemporaryDirectory() as folder:
        click.echo("Compiling the firmware")
        image = compile_sketch(Path(folder))
        for device in devices:
            with open_port(device):  # for its lock, which keeps the daemon away
                click.echo(f"Loading it onto {device}")
                upload(image, device)
            with open_port(device) as link:
                check_firmware(link)
            click.echo("Done: the board answers")


def _ports(names: tuple[str, ...], path: Path) -> list[str]:
    from appliance.config import file as config
    from appliance.core.errors import ApplianceError
    from appliance.core.names import suggestion

    boards = config.load_without_model(path).boards
    if not boards:
        raise ApplianceError("the config has no board; add one, or give --port")
    for name in names:
        if name not in boards:
            raise ApplianceError(f'there is no board "{name}"; {suggestion(name, boards)}')
    return [boards[name].port for name in names or boards]
