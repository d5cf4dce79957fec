from pathlib import Path

import click

from appliance.cli._config import config_option
from appliance.cli._models import save_keeping_old
from appliance.cli._options import EXISTING, model_option, output_option
from appliance.core.names import NO_GESTURE, check_gesture_name
from appliance.core.outputs import MODEL, Output
from appliance.recordings.file import Recording, find_recordings, open_recording

_LIVE_SECONDS = 25


@click.command()
@click.argument("name")
@click.argument("files", nargs=-1, type=EXISTING)
@model_option
@output_option
@config_option
def command(
    name: str, files: tuple[Path, ...], model_path: Path, output: Path, config_path: Path
) -> None:
    """Add the gesture NAME from a recording of about five repetitions.

    With no file, records them now from the cameras in --config. With the name "none", the
    recording shows a false trigger, and is learned as not a gesture.
    """
    from appliance.config.models import open_model
    from appliance.training.teach.teaching import teach, teach_not_a_gesture

    target = Output(output, MODEL)
    model = open_model(model_path)
    is_gesture = name.casefold() != NO_GESTURE
    if is_gesture:
        check_gesture_name(name)
    recordings = [*map(open_recording, find_recordings(files))] or [_record(config_path)]
    if is_gesture:
        lesson = teach(model, name, recordings)
        spans = ", ".join(f"{it.start:.1f}-{it.end:.1f} s" for it in lesson.repetitions)
        click.echo(f"Found {len(lesson.repetitions)} repetitions: {spans}.")
    else:
        lesson = teach_not_a_gesture(model, recordings)
        points = ", ".join(f"{it.label} at {it.start:.1f} s" for it in lesson.repetitions)
        click.echo(f"Learned as not a gesture: {points}.")
    for warning in lesson.warnings:
        click.echo(f"Warning: {warning}.", err=True)
    save_keeping_old(lesson.model, target)


def _record(config_path: Path) -> Recording:
    import logging

    from appliance.config.file import load_without_model
    from appliance.daemon.capture import capture
    from appliance.daemon.logs import logging_to_stderr

    prompt = f"Recording for {_LIVE_SECONDS} s. Make the movement five times, resting after each."
    with logging_to_stderr(logging.WARNING):
        config = load_without_model(config_path)
        frames = capture(config, _LIVE_SECONDS, started=lambda: click.echo(prompt, err=True))
        return Recording("live", list(frames), [])
