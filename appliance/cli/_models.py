"""Saving a model without losing the one that was there."""

import itertools
from pathlib import Path

import click

from appliance.core.storage import replacing
from appliance.recognition.model import Model, save_model


def save_keeping_old(model: Model, path: Path) -> None:
    if path.exists():
        names = (path.with_name(f"{path.stem}.old{n}{path.suffix}") for n in itertools.count(1))
        kept = next(name for name in names if not name.exists())
        with replacing(kept) as file:
            file.write(path.read_bytes())
        click.echo(f"The model that was there is now {kept}.")
    save_model(model, path)
    click.echo(f"Saved {path}, with: {', '.join(model.gestures)}.")
