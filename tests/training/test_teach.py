from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from appliance.core.errors import ApplianceError
from appliance.core.names import NOT_COMMANDS
from appliance.recognition.model import load_model, save_model
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.recordings.file import Recording
from appliance.simulation.figure import EVERYDAY, GESTURES
from appliance.training.teach.repetitions import find_repetitions
from appliance.training.teach.teaching import teach
from tests.support.movement import one_after_another, recording_of
from tests.support.room import in_a_row


def seen(model, names, seed=None):
    events, _ = Recognizer(model).push([one_after_another(names, seed)[0]])
    return [event.gesture for event in gestures_in(events)]


@pytest.fixture(scope="module")
def lesson(shipped):
    return teach(shipped, "flap", [recording_of(["flap"] * 5, seed=1, labelled=False)])


def test_repetitions_are_found_among_other_movement():
    track, labels = one_after_another(["drink", *["time_out"] * 5, "reach_shelf"], seed=2)
    spans = find_repetitions(track)
    assert len(spans) == 5
    for (start, end), label in zip(spans, labels, strict=True):
        assert start < (label.start + label.end) / 2 < end


def test_a_taught_gesture_is_recognised_and_the_others_still_are(lesson, shipped, tmp_path):
    assert (len(lesson.repetitions), lesson.warnings) == (5, [])
    save_model(lesson.model, tmp_path / "mine.joblib")
    model = load_model(tmp_path / "mine.joblib")
    assert seen(model, ["flap"] * 4, seed=9) == ["flap"] * 4
    assert seen(model, GESTURES) == list(GESTURES)


def test_everyday_movement_gives_no_command_after_a_lesson(lesson):
    assert set(seen(lesson.model, EVERYDAY)) <= NOT_COMMANDS


def test_removing_a_taught_gesture_gives_the_old_model_back(lesson, shipped):
    model = lesson.model.without("flap")
    assert (model.gestures, model.vetoes, model.taught) == (shipped.gestures, (), {})
    np.testing.assert_array_equal(model.svm.weights, shipped.svm.weights)
    np.testing.assert_array_equal(model.clusters.centres, shipped.clusters.centres)


def test_a_shipped_gesture_can_be_removed(shipped):
    assert seen(shipped.without("punch"), ["wave", "punch", "clap"]) == ["wave", "clap"]


@pytest.mark.parametrize(("movement", "warning"), [("wave", 'like "wave"'), ("drink", "everyday")])
def test_a_poor_choice_of_movement_gets_a_warning(shipped, movement, warning):
    lesson = teach(shipped, "mine", [recording_of([movement] * 5, seed=1, labelled=False)])
    assert any(warning in text for text in lesson.warnings)


@pytest.mark.parametrize(
    ("name", "movements", "message"),
    [
        ("flap", ["flap"] * 2, "repetitions found: 2"),
        ("Wave", ["flap"] * 5, "already has"),
        ("a/b", ["flap"] * 5, "cannot be a gesture.s name"),
    ],
)
def test_mistakes_are_explained(shipped, name, movements, message):
    with pytest.raises(ApplianceError, match=message):
        teach(shipped, name, [recording_of(movements)])


def test_an_empty_room_teaches_nothing(shipped):
    empty = Recording("", [replace(f, bodies=()) for f in recording_of(["wave"]).frames], [])
    with pytest.raises(ApplianceError, match="repetitions found: 0"):
        teach(shipped, "flap", [empty])


def test_repetitions_may_be_in_several_files_or_parted_by_gaps(shipped):
    singles = [recording_of(["flap"], seed) for seed in range(4)]
    frames = [replace(f, t=f.t + 10 * n) for n, each in enumerate(singles) for f in each.frames]
    for recordings in (singles, [Recording("", frames, [])]):
        assert len(teach(shipped, "flap", recordings).repetitions) == 4


def test_a_gesture_with_a_long_hold_fires_once_and_before_it_is_lowered(shipped):
    def held(seed):
        track, labels = one_after_another(["time_out"], seed)
        top = int(np.searchsorted(track.t, labels[0].end))
        rows = np.r_[:top, np.full(60, top), top : len(track)]
        return replace(track[rows], t=np.arange(len(rows)) / 30), top / 30

    tries = in_a_row([held(seed)[0] for seed in range(5)])
    model = teach(shipped, "hold", [Recording("", tries.frames("front"), [])]).model
    track, arrives = held(9)
    (event,) = gestures_in(Recognizer(model).push([track])[0])
    assert event.gesture == "hold"
    assert event.t < arrives + 2


def test_a_lesson_keeps_what_a_released_model_was_taught():
    old = load_model(Path(__file__).parents[1] / "recognition" / "format-1" / "model.joblib")
    model = teach(old, "time_out", [recording_of(["time_out"] * 5, seed=1)]).model
    assert model.taught["flap"] is old.taught["flap"]
    assert model.vetoes[: len(old.vetoes)] == old.vetoes
    assert seen(model, ["time_out", "punch"], seed=9) == ["time_out", "punch"]
