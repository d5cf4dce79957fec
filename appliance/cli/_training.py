"""What `train` and `evaluate` share."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click

from appliance.cli._progress import progress
from appliance.recognition.model import METHODS
from appliance.recordings.file import LazyFrames, Recording, find_recordings, open_labelled

_LONG = 5000  # frames, which get a progress bar of their own

method_option = click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default="default",
    show_default=True,
    help="What names a movement: our SVM, or one of the two papers' methods.",
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    help="The same recordings and seed give the same model.",
)


def labelled_recordings(paths: Iterable[Path], description: str) -> Iterable[Recording]:
    return map(_opened, progress(find_recordings(paths), description))


def _opened(path: Path) -> Recording:
    recording = open_labelled(path)
    if not isinstance(frames := recording.frames, LazyFrames) or len(frames) < _LONG:
        return recording
    return replace(
        recording, frames=replace(frames, make=lambda: iter(progress(frames, path.name)))
    )
