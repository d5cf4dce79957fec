"""Files that a release stored must mean the same to every later one. Never regenerate these."""

from pathlib import Path

import pytest

from appliance.fusion import Fusion
from appliance.recognition.model import load_model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.recordings.file import read_recording
from appliance.training.score.evaluation import score_clips

FORMAT_1 = Path(__file__).parent / "format-1"  # a tiny model and a recording, both of the figure


def test_a_format_1_model_gives_the_events_that_it_always_gave():
    model = load_model(FORMAT_1 / "model.joblib")
    recording = read_recording(FORMAT_1 / "recording.jsonl.gz")
    events = list(Pipeline(Fusion(), Recognizer(model)).run(recording.frames))
    assert [event.gesture for event in events] == ["wave", "flap", "punch"]
    assert [event.confidence for event in events] == pytest.approx([0.843, 0.939, 0.983], abs=0.003)
    confusion, _ = score_clips(model, [recording])
    assert confusion == {(name, name): 1 for name in model.gestures}
