import json
import shlex
from pathlib import Path
from typing import Any

import click

from appliance.cli._config import config_option

_COLUMNS = {
    "present_hours": "hours of presence",
    "events": "seen",
    "fired": "fired",
    "would_have": "would have",
    "per_hour": "an hour",
}


@click.command()
@config_option
@click.option(
    "--days",
    type=click.IntRange(1, 3650),
    default=7,
    show_default=True,
    help="How far to look back.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
def command(config_path: Path, days: int, as_json: bool) -> None:
    """Show what fired or would have, and what to change."""
    from appliance.config.file import load
    from appliance.daemon.report import report

    loaded = load(config_path)
    figures = report(loaded, days)
    if as_json:
        click.echo(json.dumps(figures))
    elif figures["from"]:
        _show(figures, config_path)
    else:
        click.echo(
            f"Nobody was seen in the last {days:g} days, by the log in "
            f'{loaded.config.state_folder}. For a trial day, run with mode = "observe".'
        )


def _show(figures: dict[str, Any], config_path: Path) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)
    click.echo(
        f"From {_when(figures['from'])} to {_when(figures['to'])}, people were present for "
        f"{figures['present_hours']:.1f} h. Of {figures['events']} gesture"
        f"{'s' * (figures['events'] != 1)}, {figures['fired']} gave a command and "
        f"{figures['would_have']} more would have."
    )
    for row in figures["timers"]:
        if row["fired"] or row["would_have"]:
            click.echo(f"By {row['cause']}: {row['fired']} fired, {row['would_have']} would have.")
    for key in "gesture", "zone", "hour":
        if rows := [row for row in figures[f"{key}s"] if row["events"] or row["present_hours"]]:
            table = Table(key, box=box.SIMPLE_HEAD)
            for title in _COLUMNS.values():
                table.add_column(title, justify="right")
            for row in rows:
                table.add_row(*map(_cell, (row[column] for column in (key, *_COLUMNS))))
            console.print(table)
    if not (trial := figures["trial"]):
        click.echo('For proposals, run a trial day with mode = "observe".')
    elif not figures["proposals"] and not trial["kept"]:
        click.echo(f"The trial from {_when(trial['from'])} gives nothing more to propose.")
    else:
        click.echo(f"If nobody meant any of those in the trial from {_when(trial['from'])}:")
    if trial and trial["kept"]:
        click.echo(
            f"\n# Teach the model that {trial['kept']} of them were no gestures:\n"
            f"# appliance teach none --trial -c {shlex.quote(str(config_path))} -o mine.joblib"
        )
    for proposal in figures["proposals"]:
        click.echo(f"\n# {proposal['text']}")
        for change in proposal["changes"]:
            click.echo(_as_toml(change["path"], change["value"]))


def _as_toml(path: list[str | int], value: Any) -> str:
    if path[0] == "rules":
        return f"# In rule {int(path[1]) + 1}, add: {path[2]} = {json.dumps(value)}"
    table, keys = (path, value) if isinstance(value, dict) else (path[:-1], {path[-1]: value})
    lines = (f"{key} = {json.dumps(it)}" for key, it in keys.items())
    return "\n".join([f"[{'.'.join(map(str, table))}]", *lines])


def _cell(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else "" if value is None else str(value)


def _when(moment: str) -> str:
    return moment[:16].replace("T", " ")
