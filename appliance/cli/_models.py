"""Saving a model without losing the one that was there."""

import shutil
import tempfile
from pathlib import Path

import click

from appliance.core.outputs import Output, claim_beside
from appliance.recognition.model import Model, save_model


def save_keeping_old(model: Model, output: Output) -> None:
    with tempfile.TemporaryDirectory() as folder, output.writing() as file:
        save_model(model, saved := Path(folder, "model.joblib"))
        file.write(saved.read_bytes())
        file.flush()
        if output.path.is_file() and output.path.stat().st_size:
            kept = claim_beside(output.path, "old")
            try:
                shutil.copy(output.path, kept)
            except OSError:
                kept.unlink()
                raise
            click.echo(f"The model that was there is now {kept}.")
    click.echo(f"Saved {output.path}, with: {', '.join(model.gestures)}.")
