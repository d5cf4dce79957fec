import json
from pathlib import Path

import click

from appliance.cli._options import EXISTING, model_option, sensitivity_option


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING)
@model_option
@sensitivity_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a gesture.")
def command(files: tuple[Path, ...], model_path: Path, sensitivity: float, as_json: bool) -> None:
    """Print the gestures in recordings, at full speed. Touches no device."""
    from appliance.config.models import open_model
    from appliance.fusion import Fusion
    from appliance.recognition.pipeline import Pipeline
    from appliance.recognition.recognizer import Recognizer
    from appliance.recordings.file import find_recordings, read_frames

    model = open_model(model_path)
    found = False
    for path in find_recordings(files):
        for event in Pipeline(Fusion(), Recognizer(model, sensitivity)).run(read_frames(path)):
            found = True
            click.echo(
                json.dumps({"file": str(path), **event.message()})
                if as_json
                else f"{path}  {event.t:8.2f} s  {event.gesture:<14} "
                f"confidence {event.confidence:.2f}  person {event.person}"
            )
    if not found:
        click.echo("No gestures found.", err=True)
