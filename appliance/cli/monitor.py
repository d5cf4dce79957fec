import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from appliance.core.errors import ApplianceError

if TYPE_CHECKING:
    from rich.console import Group

    from appliance.mqtt.overview import RoomRow
    from appliance.mqtt.settings import MqttSettings

REFRESH_SECONDS = 0.25
SETTLE_SECONDS = 1.0  # for the retained messages to arrive
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_COLOURS = {"online": "green", "paused": "yellow", "offline": "red"}


@click.command()
@click.option("--host", help="The broker. Default: localhost.")
@click.option("--port", type=click.IntRange(1, 65535))
@click.option("--username")
@click.option("--password-file", type=_FILE)
@click.option("--tls", is_flag=True)
@click.option("--ca-file", type=_FILE, help="Trust this issuer, instead of the system's.")
@click.option("-c", "--config", type=_FILE, help="Take the broker from this config.toml.")
@click.option("--once", is_flag=True, help="Print the rooms once, and end.")
@click.option("--json", "as_json", is_flag=True, help="Print an object for each room that changes.")
def command(config: Path | None, once: bool, as_json: bool, **given: Any) -> None:
    """Show every room on a broker, live."""
    from rich.console import Console
    from rich.live import Live

    from appliance.daemon.signals import STOP, Signal
    from appliance.mqtt.client import MqttClient
    from appliance.mqtt.connection import check_login
    from appliance.mqtt.overview import COLUMNS, FILTERS, Overview

    settings, overview, console = _settings(config, given), Overview(), Console()
    check_login(settings)
    stop, broker = Signal(*STOP), MqttClient(settings, overview.hear)
    broker.subscribe(FILTERS)

    def watch(show: Callable[[], None]) -> None:
        while not stop.came():
            show()
            time.sleep(REFRESH_SECONDS)

    def table() -> "Group":
        rows = [row.cells for row in overview.rows()]
        return _table(COLUMNS, rows, broker.problem or (None if rows else "No room yet."))

    printed: set[str] = set()
    problem: str | None = None

    def print_changes() -> None:
        nonlocal printed, problem
        lines = [_line(COLUMNS, row, as_json) for row in overview.rows()]
        for line in (line for line in lines if line not in printed):
            click.echo(line)
        if broker.problem not in (None, problem):
            click.echo(broker.problem, err=True)
        printed, problem = set(lines), broker.problem

    with broker:
        time.sleep(SETTLE_SECONDS if once else REFRESH_SECONDS)
        if as_json or not console.is_terminal:
            print_changes() if once else watch(print_changes)
        elif once:
            console.print(table())
        else:
            with Live(console=console, auto_refresh=False) as live:
                watch(lambda: live.update(table(), refresh=True))


def _line(columns: Sequence[str], row: "RoomRow", as_json: bool) -> str:
    cells = dict(zip(columns, row.cells, strict=True))
    if as_json:
        return json.dumps(cells | row.figures)
    return "; ".join(f"{column}: {cell}" for column, cell in cells.items() if cell)


def _settings(config: Path | None, given: dict[str, Any]) -> "MqttSettings":
    from pydantic import ValidationError

    from appliance.mqtt.settings import MqttSettings

    table: dict[str, Any] = {}
    if config:
        from appliance.config.file import load_without_model

        if (mqtt := load_without_model(config).mqtt) is None:
            raise ApplianceError(f"{config} names no broker; add an [mqtt] table, or use --host")
        table = mqtt.model_dump()
    try:
        return MqttSettings(**table | {key: value for key, value in given.items() if value})
    except ValidationError as error:
        raise ApplianceError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def _table(columns: Sequence[str], rows: list[tuple[str, ...]], note: str | None) -> "Group":
    from rich import box
    from rich.console import Group
    from rich.table import Table
    from rich.text import Text

    # The last column, of problems, is too long for a cell.
    table = Table(*columns[:-1], box=box.SIMPLE_HEAD, pad_edge=False)
    for name, status, *rest, _ in rows:
        table.add_row(Text(name), Text(status, _COLOURS[status]), *map(Text, rest))
    notes = [note, *(f"{name}: {problems}" for name, *_, problems in rows if problems)]
    return Group(table, *(Text(line, "yellow") for line in notes if line))
