"""One of the papers' methods as a model's namer."""

from dataclasses import replace

from appliance.recognition.model import Model
from appliance.training.data.clip import Clip
from appliance.training.methods import restore


def with_namer(model: Model) -> Model:
    if not model.needs_namer:
        return model
    classifier = restore(model.method, dict(model.live_classifier or model.clip_classifier))
    return replace(model, namer=lambda movement: str(classifier.predict([Clip(movement)])[0]))
