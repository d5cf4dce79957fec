import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from appliance.cli._options import EXISTING, model_option, sensitivity_option

if TYPE_CHECKING:
    from appliance.rules.outcomes import Decision


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING)
@model_option
@sensitivity_option
@click.option(
    "-c",
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Also rehearse this config's zones and rules, with its model and sensitivities.",
)
@click.option(
    "--start",
    type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"]),
    help="The local time at which each recording starts, for rules' hours and days. Default: now.",
)
@click.option("--timers", is_flag=True, help="Also print what presence, vacancy and undo_after do.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a gesture.")
def command(
    files: tuple[Path, ...],
    model_path: Path,
    sensitivity: float,
    config_path: Path | None,
    start: datetime | None,
    timers: bool,
    as_json: bool,
) -> None:
    """Print the gestures in recordings, at full speed. Touches no device, broker or state."""
    from appliance.config.file import Config, load
    from appliance.config.models import open_model
    from appliance.fusion import Fusion
    from appliance.recognition.pipeline import Pipeline
    from appliance.recognition.recognizer import Recognizer
    from appliance.recordings.file import find_recordings, read_frames
    from appliance.rules.rehearsal import rehearse

    config = load(config_path).config if config_path else Config(name="replay")
    source = click.get_current_context().get_parameter_source
    options = {"model_path": ("model", model_path), "sensitivity": ("sensitivity", sensitivity)}
    given = (it for name, it in options.items() if source(name) is not ParameterSource.DEFAULT)
    config = config.model_copy(update=dict(given))
    model = open_model(config.model)
    found = False
    for path in find_recordings(files):
        pipeline = Pipeline(Fusion(), Recognizer(model))
        config.tune(pipeline)
        rooms = (room for step in pipeline.steps(read_frames(path)) for room in step.rooms)
        for decision in rehearse(config, rooms, start or datetime.now()):
            if decision.gesture or timers:
                found = True
                click.echo(_line(path, decision, bool(config_path), as_json))
    if not found:
        click.echo("No gestures found.", err=True)


def _line(path: Path, decision: "Decision", with_rules: bool, as_json: bool) -> str:
    from appliance.rules.words import all_in_words, message

    event = decision.gesture
    if as_json:
        told = event.message() if event and not with_rules else message(decision)
        return json.dumps({"file": str(path), **told})
    parts = [str(path), f"{decision.t:8.2f} s"]
    if event:
        parts += [
            f"{event.gesture:<14} confidence {event.confidence:.2f}",
            f"person {event.person}",
        ]
    else:
        parts.append(decision.cause)
    if decision.zone:
        parts.append(f"in {decision.zone}")
    if with_rules:
        parts.append(f"-> {', '.join(all_in_words(decision))}")
    return "  ".join(parts)
