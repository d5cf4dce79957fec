"""A model file, ready to recognise with."""

import hashlib
from pathlib import Path

from appliance.recognition.array_file import MAX_BYTES
from appliance.recognition.model import Model, load_model

_latest: dict[bytes, Model] = {}


def open_model(path: Path) -> Model:
    """The very same object as last time, if the contents are."""
    with path.open("rb") as file:
        digest = hashlib.sha256(file.read(MAX_BYTES)).digest()
    if model := _latest.get(digest):
        return model
    model = load_model(path)
    if model.needs_namer:
        # Brings scikit-learn with it, which the default method does without.
        from appliance.training.methods.naming import with_namer

        model = with_namer(model)
    _latest.clear()
    _latest[digest] = model
    return model
