from pathlib import Path

import click

from appliance.cli._models import save_keeping_old
from appliance.cli._options import EXISTING, output_option
from appliance.cli._progress import progress
from appliance.cli._training import labelled_recordings, method_option, seed_option
from appliance.core.outputs import MODEL, Output


@click.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING)
@method_option
@seed_option
@output_option
def command(paths: tuple[Path, ...], method: str, seed: int, output: Path) -> None:
    """Make a model from labelled recordings, in files or folders."""
    target = Output(output, MODEL)
    for _ in progress([None], "Training"):  # shows the time passing between the phases' own bars
        from appliance.training.fit.train import train

        model = train(labelled_recordings(paths, "Reading"), method, progress, seed)
    save_keeping_old(model, target)
