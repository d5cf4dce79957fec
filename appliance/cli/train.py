from pathlib import Path

import click

from appliance.cli._models import save_keeping_old
from appliance.cli._options import EXISTING, output_option
from appliance.core.outputs import MODEL, Output
from appliance.recognition.model import METHODS


@click.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING)
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default="default",
    show_default=True,
    help="What names a movement: our SVM, or one of the two papers' methods.",
)
@output_option
def command(paths: tuple[Path, ...], method: str, output: Path) -> None:
    """Make a model from labelled recordings, in files or folders."""
    from appliance.cli._progress import progress
    from appliance.recordings.file import find_recordings, read_recording
    from appliance.training.fit.train import train

    target = Output(output, MODEL)
    recordings = map(read_recording, progress(find_recordings(paths), "Reading"))
    save_keeping_old(train(recordings, method, progress), target)
