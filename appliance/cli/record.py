import itertools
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

    from appliance.config.file import load_without_model
    from appliance.core.skeleton import Frame
    from appliance.daemon.capture import capture
    from appliance.daemon.logs import logging_to_stderr
    from appliance.daemon.signals import STOP, Signal
    from appliance.recordings.file import SUFFIXES, Header, write_lines

    if not file.name.lower().endswith(SUFFIXES):
        raise ApplianceError(f"{file} is no name for a recording; end it in .jsonl or .jsonl.gz")
    if file.exists():
        raise ApplianceError(f"{file} exists; name a new file, or remove that one")
    occupied: Counter[bool] = Counter()

    def counted(frame: Frame) -> Frame:
        occupied[bool(frame.bodies)] += 1
        return frame

    frames = capture(
        load_without_model(config_path),
        seconds or math.inf,
        cameras,
        Signal(*STOP, "SIGHUP").came,
        lambda: click.echo("Recording. Ctrl-C stops and saves.", err=True),
    )
    with logging_to_stderr(logging.WARNING):
        write_lines(file, itertools.chain([Header(subject)], map(counted, frames)))
    click.echo(f"Saved {occupied.total()} frames in {file}; someone is in {occupied[True]}.")
