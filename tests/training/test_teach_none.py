"""False triggers are found afresh for whichever model is shipped."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from appliance.cli import cli
from appliance.core.errors import ApplianceError
from appliance.core.events import Candidate, Gesture, NearMiss
from appliance.core.skeleton import INFERRED, Joint
from appliance.recognition.model import load_model, save_model
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.recordings.file import Recording, read_recording, write_recording
from appliance.simulation.figure import GESTURES, perform
from appliance.training.data.takes import people_in
from appliance.training.teach import vetoes
from appliance.training.teach.unlearning import unlearn_event, unlearn_recordings
from tests.support.command import write_config
from tests.support.mistakes import EAGER, eager, heard, mistakes
from tests.support.room import acting, in_a_row


def marked(model, track, event, sensitivities):
    """As the page does it, with the few seconds that it has."""
    replay = track.between(event.t - 4, event.t + 2)
    return unlearn_event(model, replay, event.gesture, event.t, sensitivities)


def recorded(track):
    return Recording("figure", track.frames("front"), [])


def teach_none(*arguments):
    return CliRunner().invoke(cli, ["teach", "none", *map(str, arguments)])


@pytest.mark.parametrize("kind", [Gesture, NearMiss])
def test_a_marked_movement_counts_for_nothing_and_only_its_gesture_is_held_back(shipped, kind):
    for track, event in mistakes(shipped, kind, 3):
        model = marked(shipped, track, event, eager(shipped)).model
        assert {veto.gesture for veto in model.vetoes} == {event.gesture}
        for replayed in track, track[1:]:
            near = [it for it in heard(model, replayed) if abs(it.t - event.t) < 1]
            assert event.gesture not in {it.gesture for it in near}


def test_it_would_otherwise_have_counted_for_someone_armed(shipped):
    ((track, event),) = mistakes(shipped, NearMiss, 1)
    assert event.gesture in {it.gesture for it in heard(shipped, track) if type(it) is Candidate}


def test_the_gesture_still_works_for_strangers(shipped):
    ((track, event),) = mistakes(shipped, Gesture, 1)
    model, rng = marked(shipped, track, event, eager(shipped)).model, np.random.default_rng(5)
    tries = [in_a_row([perform(event.gesture, rng)[0] for _ in range(50)])]
    before, after = (
        sum(it.gesture == event.gesture for it in gestures_in(Recognizer(each).push(tries)[0]))
        for each in (shipped, model)
    )
    assert before > 25
    assert after >= before - 1


def test_a_real_gesture_just_before_a_near_miss_is_left_alone(shipped):
    ((track, event),) = mistakes(shipped, NearMiss, 1, but="swipe_right")
    both = in_a_row([perform("swipe_right")[0], track], pause=0.3)
    event = replace(event, t=event.t + both.t[-1] - track.t[-1])
    model = unlearn_event(shipped, both, event.gesture, event.t, eager(shipped)).model
    assert [veto.gesture for veto in model.vetoes] == [event.gesture]
    assert gestures_in(heard(model, both))[0].gesture == "swipe_right"


def test_a_near_miss_of_a_hidden_arm_can_be_marked(shipped):
    ((track, _),) = mistakes(shipped, Gesture, 1, among=("wipe_desk", "write_on_board", "stir"))
    state = track.state.copy()
    state[:, Joint.ELBOW_LEFT : Joint.HAND_LEFT + 1] = INFERRED
    state[:, Joint.ELBOW_RIGHT : Joint.HAND_RIGHT + 1] = INFERRED
    track = replace(track, state=state)

    def hidden(model):
        return [it for it in heard(model, track) if "hidden" in getattr(it, "reason", "")]

    event = hidden(shipped)[0]
    model = marked(shipped, track, event, eager(shipped)).model
    assert event.gesture not in [it.gesture for it in hidden(model) if abs(it.t - event.t) < 1]


def test_a_real_gesture_is_refused(shipped):
    track = acting("punch")
    (event,) = gestures_in(Recognizer(shipped).push([track])[0])
    with pytest.raises(ApplianceError, match='too like a real "punch"'):
        marked(shipped, track, event, {})


def test_a_gesture_that_a_released_model_was_taught_is_looked_after_too():
    folder = Path(__file__).parents[1] / "recognition" / "format-1"
    model = load_model(folder / "model.joblib")
    (track,) = people_in(read_recording(folder / "recording.jsonl.gz").frames)
    _, event, _ = gestures_in(Recognizer(model).push([track])[0])
    with pytest.raises(ApplianceError, match='too like a real "flap"'):
        marked(model, track, event, {})


def test_the_veto_goes_on_what_was_detected_whatever_a_papers_method_calls_it(shipped):
    ((track, event),) = mistakes(shipped, Gesture, 1)
    renaming = replace(shipped, method="kuo", namer=lambda _: "jog")
    model = marked(renaming, track, replace(event, gesture="jog"), eager(shipped)).model
    assert ([veto.gesture for veto in model.vetoes], model.method) == ([event.gesture], "kuo")
    assert not gestures_in(heard(model, track))


def test_a_veto_that_costs_a_gesture_too_much_is_refused(shipped, monkeypatch):
    ((track, event),) = mistakes(shipped, Gesture, 1)
    monkeypatch.setattr(vetoes, "_WIDTHS", [(0.5, -1.0)])  # up to the middle of the gesture
    monkeypatch.setattr(vetoes.Keeper, "_works_as_shown", lambda *_: True)
    with pytest.raises(ApplianceError, match="missed too often"):
        marked(shipped, track, event, eager(shipped))


def test_a_lesson_that_would_only_rename_the_mistake_is_refused(shipped):
    ((track, event),) = mistakes(shipped, Gesture, 1)
    column = shipped.gestures.index(event.gesture)
    svm = replace(
        shipped.svm,
        weights=np.hstack([shipped.svm.weights, shipped.svm.weights[:, [column]]]),
        bias=np.append(shipped.svm.bias, shipped.svm.bias[column] - 1e-3),
    )
    twinned = replace(shipped, trained=(*shipped.trained, "twin"), svm=svm)
    with pytest.raises(ApplianceError, match='taken for "twin" instead'):
        marked(twinned, track, event, eager(twinned))


def test_what_is_unlearned_already_or_unknown_is_said(shipped):
    ((track, event),) = mistakes(shipped, Gesture, 1)
    model = marked(shipped, track, event, eager(shipped)).model
    for other in event, replace(event, gesture="point"), replace(event, t=-10):
        with pytest.raises(ApplianceError, match="nothing to unlearn"):
            unlearn_event(model, track, other.gesture, other.t, eager(shipped))
    with pytest.raises(ApplianceError, match="nothing to unlearn"):
        unlearn_recordings(shipped, [Recording("", [], [])], {})


def test_teach_none_silences_a_recording_and_every_gesture_still_works(shipped, tmp_path):
    rng = np.random.default_rng
    awkward = [perform(name, rng(seed))[0] for name, seed in [("wipe_board", 0), ("brush_off", 1)]]
    track = in_a_row([*awkward, perform("stretch", rng(0))[0], mistakes(shipped, Gesture, 1)[0][0]])
    write_recording(tmp_path / "work.jsonl", recorded(track))
    config = write_config(tmp_path, f"sensitivity = {EAGER}")
    result = teach_none(tmp_path / "work.jsonl", "-c", config, "-o", tmp_path / "mine.joblib")
    assert "Learned as not a gesture" in result.output
    model = load_model(tmp_path / "mine.joblib")
    assert {it.gesture for it in gestures_in(heard(model, track))} <= {"bend", "jog", "raise_hand"}
    events = gestures_in(Recognizer(model).push([acting(*GESTURES)])[0])
    assert [event.gesture for event in events] == list(GESTURES)


def test_teach_none_saves_nothing_if_a_command_would_still_fire(shipped, tmp_path):
    track = in_a_row([mistakes(shipped, Gesture, 1)[0][0], perform("punch")[0]])
    write_recording(tmp_path / "work.jsonl", recorded(track))
    save_model(shipped, mine := tmp_path / "mine.joblib")
    before = mine.read_bytes()
    result = teach_none(tmp_path / "work.jsonl", "--model", mine, "-o", mine)
    assert result.exit_code != 0
    assert 'too like a real "punch"' in result.output
    assert mine.read_bytes() == before
