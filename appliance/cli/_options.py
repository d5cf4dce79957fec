"""Options that several commands share."""

from pathlib import Path

import click

from appliance.core.resources import SHIPPED_MODEL
from appliance.recognition.detector import DEFAULT_SENSITIVITY

EXISTING = click.Path(exists=True, path_type=Path)
_FILE = click.Path(dir_okay=False, path_type=Path)

model_option = click.option(
    "--model",
    "model_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    default=SHIPPED_MODEL,
    help="A model file. Default: the shipped one.",
)
output_option = click.option(
    "-o", "--output", type=_FILE, required=True, help="The model file to write."
)
sensitivity_option = click.option(
    "--sensitivity",
    type=click.FloatRange(0, 1),
    default=DEFAULT_SENSITIVITY,
    show_default=True,
    help="Higher misses fewer gestures and fires falsely more often.",
)
