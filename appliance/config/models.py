"""A model file, ready to recognise with."""

from pathlib import Path

from appliance.recognition.model import Model, load_model


def open_model(path: Path) -> Model:
    model = load_model(path)
    if not model.needs_namer:
        return model
    # Brings scikit-learn with it, which the default method does without.
    from appliance.training.methods.naming import with_namer

    return with_namer(model)
