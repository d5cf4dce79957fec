from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from appliance.core.events import Release
from appliance.core.skeleton import INFERRED, NOT_TRACKED, OTHER_SIDE, Joint, Track, resampled
from appliance.recognition.pose import mirrored
from appliance.recognition.recognizer import Recognizer, gestures_in, sensitivity_against
from appliance.simulation.figure import GESTURES, perform, point_towards
from tests.support.movement import one_after_another

RIGHT_ARM = [Joint.ELBOW_RIGHT, Joint.WRIST_RIGHT, Joint.HAND_RIGHT]
LEFT_ARM = [Joint.ELBOW_LEFT, Joint.WRIST_LEFT, Joint.HAND_LEFT]


def names(model, *tracks, **options):
    return [event.gesture for event in gestures_in(Recognizer(model, **options).push(tracks)[0])]


def held(track, row, seconds):
    """The track with a pause at one row."""
    rows = np.sort(np.r_[np.arange(len(track)), [row] * round(seconds * 30)])
    return replace(track[rows], t=np.arange(len(rows)) / 30)


def test_each_gesture_of_a_stream_is_one_event_in_its_time(shipped):
    track, labels = one_after_another(GESTURES)
    events = gestures_in(Recognizer(shipped).push([track])[0])
    assert [event.gesture for event in events] == list(GESTURES)
    for event, label in zip(events, labels, strict=True):
        assert label.start < event.t <= label.end + 0.5
        assert Recognizer(shipped).threshold <= event.confidence <= 1


@settings(max_examples=15)
@given(st.lists(st.integers(1, 700), max_size=40) | st.just(range(1, 700)))
def test_chunks_of_any_length_give_the_same_events(shipped, cuts):
    track, _ = one_after_another(["wave", "type", "punch", "kick", "circle"], seed=1)
    track = track[np.abs(track.t - 6) > 0.5]
    whole = Recognizer(shipped).push([track])[0]
    live = Recognizer(shipped)
    edges = sorted({0, len(track), *(cut for cut in cuts if cut < len(track))})
    pieces = [event for a, b in pairwise(edges) for event in live.push([track[a:b]])[0]]
    assert [event.gesture for event in gestures_in(whole)] == ["wave", "punch", "kick", "circle"]
    assert [(e.t, e.gesture) for e in pieces] == [(e.t, e.gesture) for e in whole]
    assert [e.confidence for e in pieces] == pytest.approx([e.confidence for e in whole], abs=1e-3)


@settings(max_examples=15)
@given(st.floats(-180, 180), st.floats(-30, 30), st.floats(0.55, 1.2))
def test_place_facing_tilt_and_size_change_nothing(shipped, turn, tilt, size):
    track, _ = one_after_another(["swipe_left", "punch", "side_kick"])
    matrix = Rotation.from_euler("yx", [turn, tilt], degrees=True).as_matrix().astype(np.float32)
    moved = replace(track, joints=size * track.joints @ matrix + np.float32([1, -0.5, 2]))
    assert names(shipped, moved) == ["swipe_left", "punch", "side_kick"]


def test_either_hand_counts_and_a_swipe_is_named_for_where_it_goes(shipped):
    track, _ = one_after_another(["wave", "swipe_left", "kick"])
    other = replace(track, joints=mirrored(track.joints))
    assert names(shipped, other) == ["wave", "swipe_right", "kick"]


def test_arm_gestures_need_no_hips_or_legs(shipped):
    track, _ = one_after_another(["wave", "punch", "clap"])
    lower = [Joint.HIP_CENTER, Joint.SPINE, *range(Joint.HIP_LEFT, 20)]
    track.joints[:, lower], track.state[:, lower] = 0, NOT_TRACKED
    assert names(shipped, track) == ["wave", "punch", "clap"]


def test_a_wave_that_goes_on_is_one_event(shipped):
    track, (label,) = perform("wave")
    hand = track.joints[:, Joint.HAND_RIGHT]
    start = int(np.searchsorted(track.t, label.end - 0.9))
    end = (
        start
        + 15
        + int(np.linalg.norm(hand[start + 15 : start + 27] - hand[start], axis=1).argmin())
    )
    rows = np.r_[:start, np.tile(np.arange(start, end), 15), end : len(track)]
    assert names(shipped, replace(track[rows], t=np.arange(len(rows)) / 30)) == ["wave"]


@pytest.mark.parametrize("name", ["punch", "raise_arms"])
def test_a_held_gesture_is_one_event(shipped, name):
    track, (label,) = perform(name)
    assert names(shipped, held(track, int(np.searchsorted(track.t, label.end)), 6)) == [name]


@pytest.mark.parametrize("name", GESTURES)
def test_standing_still_in_any_pose_fires_nothing(shipped, name):
    track, (label,) = perform(name)
    frozen = held(track.between(label.end, label.end + 0.04)[:1], 0, 5)
    jitter = np.random.default_rng(0).normal(0, 0.003, frozen.joints.shape).astype(np.float32)
    assert names(shipped, frozen[:1], sensitivity=1) == []
    assert names(shipped, replace(frozen, joints=frozen.joints + jitter)) == []


@pytest.mark.parametrize("name", GESTURES)
@pytest.mark.parametrize("frames", [1, 3, 90])
def test_a_tracker_jump_into_any_pose_fires_nothing(shipped, name, frames, request):
    if (name, frames) == ("raise_hand", 90):
        request.applymarker(pytest.mark.xfail(strict=True, reason="it is taken for a raised hand"))
    track, (label,) = perform(name)
    peak = int(np.searchsorted(track.t, label.end))
    rows = np.array([0] * 60 + [peak] * frames + [0] * 60)
    assert names(shipped, replace(track[rows], t=np.arange(len(rows)) / 30)) == []


def test_frames_from_before_a_gap_do_not_complete_a_gesture(shipped):
    track, (label,) = perform("punch")
    assert names(shipped, replace(track, t=track.t + 5 * (track.t > label.end - 0.08))) == []


def test_a_guessed_arm_fires_nothing_and_is_given_as_the_reason(shipped):
    track, _ = perform("wave")
    track.state[:, RIGHT_ARM] = INFERRED
    gestures, misses = Recognizer(shipped).push([track])
    assert gestures == []
    assert [(miss.gesture, miss.reason) for miss in misses] == [("wave", "right arm hidden")]


def test_a_guessed_arm_that_flails_takes_nothing_from_the_other(shipped):
    track, _ = perform("wave")
    track.state[:, LEFT_ARM] = INFERRED
    track.joints[:, LEFT_ARM] += np.random.default_rng(0).normal(0, 0.2, (len(track), 3, 3))
    assert names(shipped, track) == ["wave"]


def test_two_people_are_two_events(shipped):
    track, _ = perform("clap")
    events = gestures_in(Recognizer(shipped).push([track, replace(track, person=2)])[0])
    assert [(event.gesture, event.person) for event in events] == [("clap", 1), ("clap", 2)]


@pytest.mark.parametrize("rate", [10, 60])
def test_other_frame_rates(shipped, rate):
    track, _ = one_after_another(["wave", "punch", "swipe_right"])
    t = np.arange(0, track.t[-1], 1 / rate)
    other = Track(1, t, resampled(track.t, track.joints, t), track.state[:1].repeat(len(t), 0))
    assert names(shipped, other) == ["wave", "punch", "swipe_right"]


def test_people_who_left_are_forgotten(shipped):
    track, _ = perform("wave")
    recognizer = Recognizer(shipped)
    for person in range(20):
        recognizer.push([replace(track, person=person, t=track.t + 10 * person)])
    assert list(recognizer.scores()) == [19]


def test_a_raised_hand_is_released_and_its_lowering_is_nothing(shipped):
    track, (label,) = perform("raise_hand")
    (raised, released), _ = Recognizer(shipped).push([held(track, len(track) - 1, 2)])
    assert (raised.gesture, raised.hand) == ("raise_hand", "right")
    assert released == Release(released.t, "raise_hand", 1)
    assert raised.t < label.end < released.t


@pytest.mark.parametrize("name", ["wave", "punch", "swipe_left", "swipe_right", "circle"])
def test_a_gesture_may_come_straight_from_a_raised_hand(shipped, name):
    assert names(shipped, perform(name, from_raised_hand=True)[0]) == ["raise_hand", name]


@pytest.mark.parametrize("x", [-3, -1, 0, 0.5, 1, 3])
@pytest.mark.parametrize("rise", [-0.4, 0, 0.5])
def test_pointing_and_lowering_the_arm_fire_nothing(shipped, x, rise):
    assert names(shipped, point_towards((x, rise * np.hypot(x, 1), -1))[0]) == []


@pytest.mark.parametrize(
    "name", ["stretch_sideways", "stir", "wipe_board", "scratch_shoulder", "step_about"]
)
def test_lookalikes_fire_no_command(shipped, name):
    assert set(names(shipped, perform(name)[0])) <= {"raise_hand"}


def test_a_swipe_leaves_no_near_miss_behind(shipped):
    track, _ = one_after_another(["swipe_right", "swipe_left"])
    assert Recognizer(shipped).push([held(track, len(track) - 1, 2)])[1] == []


def test_events_say_which_hand(shipped):
    track, _ = one_after_another(["wave", "punch", "clap", "kick", "raise_hand"])
    for joints, one in ((track.joints, "right"), (mirrored(track.joints), "left")):
        events, _ = Recognizer(shipped).push([replace(track, joints=joints)])
        assert [event.hand for event in gestures_in(events)] == [one, one, "both", None, one]


@pytest.mark.parametrize("joints", [slice(0, 20), slice(4, 12), slice(12, 20)])
@pytest.mark.parametrize("phase", [0, 2, 17, 40])
def test_left_and_right_exchanged_for_a_few_frames_change_nothing(shipped, joints, phase):
    track, _ = one_after_another(["swipe_left", "punch", "kick", "wave"])
    wrong, exchanged = (np.arange(len(track)) + phase) % 35 < 4, track.joints.copy()
    exchanged[wrong, joints] = track.joints[wrong][:, OTHER_SIDE[joints]]
    live = Recognizer(shipped)
    stream = replace(track, joints=exchanged)
    events = [it for row in range(0, len(track), 3) for it in live.push([stream[row : row + 3]])[0]]
    expected = Recognizer(shipped).push([track])[0]
    assert [(it.t, it.gesture, it.hand) for it in events] == [
        (it.t, it.gesture, it.hand) for it in expected
    ]


def test_a_centimetre_of_jitter_changes_no_gesture(shipped):
    track, _ = one_after_another(GESTURES)
    jitter = np.random.default_rng(0).normal(0, 0.01, track.joints.shape).astype(np.float32)
    assert names(shipped, replace(track, joints=track.joints + jitter)) == list(GESTURES)


def test_a_gesture_has_a_sensitivity_of_its_own_and_tuning_keeps_the_past(shipped):
    track, (punch, _) = one_after_another(["punch", "clap"])
    assert names(shipped, track, sensitivities={"punch": -2}) == ["clap"]
    live = Recognizer(shipped, sensitivity=-2)
    cut = int(np.searchsorted(track.t, punch.end))
    live.push([track[:cut]])
    live.tune(0.5, {"clap": -2})
    assert [event.gesture for event in gestures_in(live.push([track[cut:]])[0])] == ["punch"]


def test_the_sensitivity_against_a_confidence_is_the_highest_whose_threshold_is_over_it(shipped):
    confidence = Recognizer(shipped, 0.305).threshold
    assert sensitivity_against(shipped, confidence) == 0.3
    assert sensitivity_against(shipped, 1) is None
