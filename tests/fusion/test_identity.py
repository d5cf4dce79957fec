"""Whose gesture it is, and that it counts once, from frames through to rules."""

import itertools
from collections import defaultdict
from dataclasses import replace
from operator import itemgetter

import numpy as np
import pytest

from appliance.core.events import Gesture
from appliance.core.skeleton import Body
from appliance.fusion import Fusion
from appliance.fusion.clock import SenderClock
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.simulation.figure import perform
from appliance.simulation.views import three_cameras
from benchmarks import fusion_identity as staged
from benchmarks.fusion_identity import acting, armed_and_fired, count, lagging
from tests.support.stick import CAMERAS, everywhere, figure, film

FIGURE = {name: perform(name)[0] for name in ("wave", "swipe_right", "punch", "clap")}
FLAWLESS = [replace(view, errors=0) for view in three_cameras()]


@pytest.fixture(scope="module")
def people(data):
    return staged.performers(data, (2, 4, 6), take=1)


@pytest.mark.parametrize("stage", [staged.in_two_cameras, staged.one_after_another])
def test_one_real_persons_wave_arms_no_other(shipped, people, stage):
    pairs = itertools.permutations(people, 2)
    both, fired = np.sum([armed_and_fired(shipped, stage(*pair)) for pair in pairs], axis=0)
    assert both >= 4
    assert fired == 0


def test_a_real_person_seen_by_three_cameras_arms_and_fires(shipped, people):
    results = [armed_and_fired(shipped, staged.honest(one, one)) for one in people]
    assert sum(fired for _, fired in results) == sum(both for both, _ in results) >= 2


def wave_then_swipe():
    return acting({0: FIGURE["wave"], 4.5: FIGURE["swipe_right"]})


@pytest.mark.parametrize(
    ("gap", "shift", "fires"),
    [(0, 0, True), (0.4, 0, True), (0.9, 0, False), (0, 0.6, False), (0.4, 1.4, False)],
)
def test_arming_outlasts_a_blink_but_no_longer_gap_or_jump(shipped, gap, shift, fires):
    track = wave_then_swipe()
    track.joints[track.t > 3.9, :, 0] += shift
    frames = track[(track.t <= 3.9) | (track.t > 3.9 + gap)].frames("only")
    assert armed_and_fired(shipped, frames) == (True, fires)


@pytest.mark.parametrize(("behind", "fires"), [(0.3, False), (0.9, True)])
def test_arming_lapses_when_another_passes_close_by(shipped, behind, fires):
    track = wave_then_swipe()

    def with_passer(frame):
        offset = np.array([frame.t - 4, 0, behind], np.float32)
        passer = Body(2, track.joints[0] + offset, track.state[0])
        return replace(frame, bodies=(*frame.bodies, passer))

    assert armed_and_fired(shipped, list(map(with_passer, track.frames("only")))) == (True, fires)


def test_arming_passes_from_camera_to_camera(shipped):
    track = wave_then_swipe()
    frames = film({"front": [track.between(0, 4)], "left": [track]})
    assert armed_and_fired(shipped, frames) == (True, True)


@pytest.mark.parametrize("lag", [0.25, 0.5, 0.9, 4])
@pytest.mark.parametrize(("cameras", "late"), [(2, "front"), (2, "left"), (3, "front")])
def test_a_punch_is_one_event_however_a_camera_lags(shipped, lag, cameras, late):
    assert count(shipped, lagging(FIGURE["punch"], FLAWLESS[:cameras], late, lag), "punch") == 1


@pytest.mark.parametrize("lag", [0.5, 0.9, 2])
def test_so_is_each_of_several_when_the_cameras_are_placed(shipped, lag):
    track = acting(dict.fromkeys((12, 15, 18), FIGURE["punch"]), end=24)
    fusion = Fusion()
    fusion.push(film(everywhere(figure(8, walk=0.7))))
    frames = film({"front": [track[270:]], "left": [replace(track, t=track.t + lag)[270:]]})
    gestures = list(Pipeline(fusion, Recognizer(shipped)).run(frames))
    assert [it.gesture for it in gestures] == ["punch"] * 3
    assert len(fusion.people()) == 1


@pytest.mark.parametrize("lag", [0.25, 0.5, 0.9, 1.5])
@pytest.mark.parametrize("late", ["front", "left"])
def test_a_punch_is_one_event_when_a_live_camera_falls_behind(shipped, lag, late):
    """Its timestamps stay true, and its frames begin to arrive late."""
    frames = film(dict.fromkeys(["front", "left"], (acting({4: FIGURE["punch"]}, end=8),)))
    arrivals = [(it.t + lag * (it.camera == late and it.t > 1), it) for it in frames]
    assert count(shipped, live(sorted(arrivals, key=itemgetter(0))), "punch") == 1


def live(arrivals):
    clocks = defaultdict(SenderClock)
    placed = ((clocks[frame.camera].place(frame.t, at), frame) for at, frame in arrivals)
    return [replace(frame, t=t) for t, frame in placed if t is not None]


def test_live_cameras_whose_clocks_are_apart_give_one_event(shipped):
    ahead = {"front": 0, "left": 1.5, "right": -40}
    filmed = film(everywhere(acting({1: FIGURE["punch"]}, end=4)))
    frames = live((it.t, replace(it, t=it.t + ahead[it.camera])) for it in filmed)
    assert count(shipped, frames, "punch") == 1


def positions(model, frames, fusion):
    rooms = Pipeline(fusion, Recognizer(model)).push(frames).rooms
    return [
        (event.gesture, next(it.position for it in room.people if it.person == event.person))
        for room in rooms
        for event in room.events
        if isinstance(event, Gesture)
    ]


@pytest.mark.parametrize(
    ("cameras", "placed"), [(["front"], False), (CAMERAS, False), (CAMERAS, True)]
)
@pytest.mark.parametrize("stagger", [0, 0.4])
@pytest.mark.parametrize("moves", [["punch"] * 4, list(FIGURE)])
def test_four_who_gesture_at_once_each_have_their_own_place(
    shipped, placed, cameras, stagger, moves
):
    fusion, xs = Fusion(), [-1.5, -0.5, 0.5, 1.5]
    if placed:
        fusion.push(film(everywhere(figure(8, walk=0.7))))
    tracks = [
        acting({0.5 + stagger * number: FIGURE[move]}, x, number, end=5.5)
        for number, (move, x) in enumerate(zip(moves, xs, strict=True))
    ]
    views = {camera: tracks[turn:] + tracks[:turn] for turn, camera in enumerate(cameras)}
    found = sorted(positions(shipped, film(views), Fusion(fusion.poses())), key=lambda it: it[1])
    assert [gesture for gesture, _ in found] == moves
    assert np.array([at for _, at in found]) == pytest.approx(np.c_[xs, [3] * 4], abs=0.25)


def test_a_gesture_seen_by_an_unplaced_camera_does_not_get_a_bystanders_place(shipped):
    bystander, puncher = acting({9: FIGURE["wave"]}, end=4), acting({1: FIGURE["punch"]}, end=4)
    frames = film({"front": [bystander], "left": [puncher]})
    assert positions(shipped, frames, Fusion()) == [("punch", None)]
