from pathlib import Path

import click

from appliance.cli._models import save_keeping_old
from appliance.cli._options import model_option, output_option
from appliance.config.models import open_model
from appliance.core.outputs import MODEL, Output


@click.command()
@click.argument("names", nargs=-1, required=True)
@model_option
@output_option
def command(names: tuple[str, ...], model_path: Path, output: Path) -> None:
    """Remove gestures from a model."""
    target = Output(output, MODEL)
    model = open_model(model_path)
    for name in names:
        model = model.without(name)
    save_keeping_old(model, target)
