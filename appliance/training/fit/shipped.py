"""Rebuilds the shipped model: `python -m appliance.training.fit.shipped FOLDER`."""

import sys
from pathlib import Path

from appliance.core.errors import ApplianceError
from appliance.core.resources import SHIPPED_MODEL
from appliance.recognition.model import save_model
from appliance.training.data import corpus
from appliance.training.fit.train import train_fourteen, with_clip_classifier

# The end-to-end tests play these people, so that they are strangers to the model.
LEFT_OUT = {("utd_mhad", "8"), ("msraction3d", "10"), ("precog", "12")}


def rebuild(folder: Path) -> None:
    takes = [
        take
        for source in corpus.SOURCES
        for take in corpus.load_corpus(folder, source)
        if (take.source, take.subject) not in LEFT_OUT
    ]
    save_model(with_clip_classifier(train_fourteen(takes), takes), SHIPPED_MODEL)
    print(f"Saved {SHIPPED_MODEL} ({SHIPPED_MODEL.stat().st_size / 1e6:.1f} MB)")


if __name__ == "__main__":
    try:
        rebuild(Path(sys.argv[1]))
    except ApplianceError as error:
        sys.exit(f"Error: {error}")
