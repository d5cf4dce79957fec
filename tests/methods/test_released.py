"""Models that release 0.1 stored, with the answers that it gave. They were fitted to the figure."""

import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from appliance.config.models import open_model
from appliance.fusion import Fusion
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.recordings.file import read_recording
from appliance.training.data.clip import Clip
from appliance.training.data.datasets import only_track
from appliance.training.methods import METHODS, restore

STORED = Path(__file__).parent / "format-1"
ANSWERS = json.loads((STORED / "answers.json").read_text())
RECORDING = read_recording(STORED.parents[1] / "recognition/format-1/recording.jsonl.gz")


@pytest.mark.parametrize("method", METHODS)
def test_a_stored_classifier_gives_the_same_scores(method):
    track = only_track(RECORDING.frames)
    pieces = [*(track.between(it.start, it.end) for it in RECORDING.labels), track[:1]]
    classifier = restore(method, open_model(STORED / f"{method}.joblib").clip_classifier)
    scores = classifier.decision_function([Clip(piece) for piece in pieces])
    assert_allclose(scores, ANSWERS[method]["scores"], atol=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_a_stored_model_gives_the_same_names_live(method):
    pipeline = Pipeline(Fusion(), Recognizer(open_model(STORED / f"{method}.joblib")))
    assert [event.gesture for event in pipeline.run(RECORDING.frames)] == ANSWERS[method]["live"]
