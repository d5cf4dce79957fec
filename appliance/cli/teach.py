from collections import Counter
from pathlib import Path

import click
from click.core import ParameterSource

from appliance.cli._config import config_option
from appliance.cli._models import save_keeping_old
from appliance.cli._options import EXISTING, model_option, output_option
from appliance.core.errors import ApplianceError
from appliance.core.names import NO_GESTURE, check_gesture_name
from appliance.core.outputs import MODEL, Output
from appliance.recognition.model import Model
from appliance.recordings.file import Recording, find_recordings, open_recording

_LIVE_SECONDS = 25


@click.command()
@click.argument("name")
@click.argument("files", nargs=-1, type=EXISTING)
@click.option(
    "--trial",
    is_flag=True,
    help='With "none": nobody meant any gesture in the trial of the room in --config.',
)
@model_option
@output_option
@config_option
def command(
    name: str,
    files: tuple[Path, ...],
    trial: bool,
    model_path: Path,
    output: Path,
    config_path: Path,
) -> None:
    """Add the gesture NAME from a recording of about five repetitions.

    With no file, records them now from the cameras in --config. With the name "none", the
    recording shows a false trigger, and is learned as not a gesture.
    """
    from appliance.config.file import load_without_model
    from appliance.config.models import open_model
    from appliance.training.teach.teaching import teach
    from appliance.training.teach.unlearning import unlearn_recordings

    target, is_gesture = Output(output, MODEL), name.casefold() != NO_GESTURE
    if trial:
        if is_gesture or files:
            raise click.UsageError("--trial goes with the name none, and with no file")
        _unlearn_trial(config_path, model_path, target)
        return
    model = open_model(model_path)
    if is_gesture:
        check_gesture_name(name)
    recordings = [*map(open_recording, find_recordings(files))] or [_record(config_path)]
    if is_gesture:
        lesson = teach(model, name, recordings)
        spans = ", ".join(f"{it.start:.1f}-{it.end:.1f} s" for it in lesson.repetitions)
        click.echo(f"Found {len(lesson.repetitions)} repetitions: {spans}.")
    else:
        has_room = _given("config_path") or not files
        sensitivities = load_without_model(config_path).sensitivities(model) if has_room else {}
        lesson = unlearn_recordings(model, recordings, sensitivities)
        points = ", ".join(f"{it.label} at {it.start:.1f} s" for it in lesson.repetitions)
        click.echo(f"Learned as not a gesture: {points}.")
    _save(lesson.model, lesson.warnings, target)


def _unlearn_trial(config_path: Path, model_path: Path, target: Output) -> None:
    from appliance.config.file import Loaded, load_without_model
    from appliance.config.models import open_model
    from appliance.daemon.kept_features import read_kept
    from appliance.training.teach.unlearning import unlearn_trial

    config = load_without_model(config_path)
    model = open_model(model_path if _given("model_path") else config.model)
    kept = read_kept(Loaded(config, model))
    lesson = unlearn_trial(model, kept.traces, config.sensitivities(model))
    counts = Counter(it.label for it in lesson.repetitions).most_common()
    click.echo(f"Learned as not a gesture: {', '.join(f'{n} of {name}' for name, n in counts)}.")
    _save(lesson.model, lesson.warnings, target)
    try:
        kept.discard()
    except OSError as error:
        raise ApplianceError(
            f"the model is saved, but the trial's features cannot be deleted ({error.strerror}); "
            "set keep_features = false and reload, which deletes them"
        ) from None


def _given(parameter: str) -> bool:
    return click.get_current_context().get_parameter_source(parameter) != ParameterSource.DEFAULT


def _save(model: Model, warnings: list[str], target: Output) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}.", err=True)
    save_keeping_old(model, target)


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
