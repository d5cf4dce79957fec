import math
from pathlib import Path

import click

from appliance.cli._config import config_option
from appliance.core.errors import ApplianceError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@config_option
@click.option("--seconds", type=click.FloatRange(0, min_open=True), help="Default: until Ctrl-C.")
@click.option("--camera", "cameras", multiple=True, help="Only this camera. May be repeated.")
@click.option("--subject", help="Who is being recorded, for the file's first line.")
def command(
    file: Path,
    config_path: Path,
    seconds: float | None,
    cameras: tuple[str, ...],
    subject: str | None,
) -> None:
    """Save the cameras' skeletons in FILE (.jsonl or .jsonl.gz). Touches no device."""
    import logging
    from collections import Counter
    from contextlib import closing

    from appliance.config.file import load_without_model
    from appliance.core.outputs import RECORDING, Output
    from appliance.daemon.capture import capture
    from appliance.daemon.logs import logging_to_stderr
    from appliance.daemon.signals import STOP, Signal
    from appliance.recordings.file import SUFFIXES, Header
    from appliance.recordings.live import LiveRecording

    if not file.name.lower().endswith(SUFFIXES):
        raise ApplianceError(f"{file} is no name for a recording; end it in .jsonl or .jsonl.gz")
    take = LiveRecording(Output(file, RECORDING, may_replace=False).path, Header(subject))
    occupied: Counter[bool] = Counter()
    frames = capture(
        load_without_model(config_path),
        seconds or math.inf,
        cameras,
        Signal(*STOP, "SIGHUP").came,
        lambda: click.echo("Recording. Ctrl-C stops and saves.", err=True),
    )
    try:
        with logging_to_stderr(logging.WARNING), closing(take), closing(frames):
            for frame in frames:
                take.add(frame)
                occupied[bool(frame.bodies)] += 1
    finally:
        if take.path != file:
            click.echo(f"{file} was made or changed meanwhile, and is left as it is.", err=True)
        if count := occupied.total():
            click.echo(f"Saved {count} frames in {take.path}; someone is in {occupied[True]}.")
