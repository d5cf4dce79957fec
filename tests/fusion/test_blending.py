"""What several views of one person add up to."""

from dataclasses import replace

import numpy as np
import pytest

from appliance.core.geometry import body_frame
from appliance.core.skeleton import INFERRED, NOT_TRACKED, OTHER_SIDE, TRACKED, resampled
from appliance.fusion import Fusion
from appliance.fusion.blending import NO_WEIGHTS, Weights
from appliance.fusion.geometry import Pose
from tests.support.stick import CAMERAS, everywhere, figure, film

TRUTH = figure(6, lifts=[1, 4])
RIGHT_ARM = slice(9, 12)


def on_body(joints):
    origin, basis = body_frame(joints)
    return (joints - origin) @ basis.mT


def error(track):
    """The furthest that a joint is from the truth, which it may follow by up to a frame."""
    truths = [resampled(TRUTH.t, TRUTH.joints, track.t - lag) for lag in np.linspace(0, 0.034, 5)]
    apart = [np.linalg.norm(on_body(track.joints) - on_body(true), axis=-1) for true in truths]
    return np.min(apart, axis=0).max()


def spoiling(cameras, joints, state, offset=0.5):
    def change(camera, _t, body):
        if camera in cameras:
            body.joints[joints] += offset
            body.state[joints] = state
        return body

    return change


@pytest.mark.parametrize("count", [2, 5, 8])
def test_any_number_of_cameras_anywhere_give_the_same_pose(count):
    rng = np.random.default_rng(count)
    places = rng.uniform([-3, -0.5, 0], [3, 2, 1.5], (count, 3))
    cameras = {f"c{i}": Pose.looking(place, np.array([0, 0, 3])) for i, place in enumerate(places)}
    views = {name: [replace(TRUTH, t=TRUTH.t + rng.uniform(0, 0.002))] for name in cameras}
    (track,) = Fusion().push(film(views, cameras))
    assert len(track) == len(TRUTH)
    assert error(track) < 0.03


def test_the_view_that_sees_an_arm_decides_it():
    frames = film(everywhere(TRUTH), change=spoiling({"front", "right"}, RIGHT_ARM, INFERRED))
    (track,) = Fusion().push(frames)
    assert error(track[60:]) < 0.03
    assert (track.state[1:] == TRACKED).all()
    (unweighted,) = Fusion(weights=NO_WEIGHTS).push(frames)
    assert error(unweighted[60:]) > 0.4


def test_a_view_that_leaps_away_is_not_followed():
    def change(camera, t, body):
        body.joints[RIGHT_ARM] += 0.3 * (camera == "front" and 3 < t < 3.5)
        return body

    frames = film({"front": [TRUTH], "left": [TRUTH]}, change=change)
    (track,) = Fusion().push(frames)
    assert error(track) < 0.08
    (averaged,) = Fusion(weights=Weights(continuity=False)).push(frames)
    assert error(averaged) > 0.2


def test_two_views_outvote_one_that_is_sure_and_wrong():
    frames = film(everywhere(TRUTH), change=spoiling({"right"}, RIGHT_ARM, TRACKED, offset=0.25))
    (track,) = Fusion().push(frames)
    assert error(track[5:]) < 0.08


def test_a_joint_that_nobody_sees_is_not_called_tracked():
    (track,) = Fusion().push(
        film(everywhere(TRUTH), change=spoiling(CAMERAS, RIGHT_ARM, INFERRED, 0))
    )
    assert (track.state[:, RIGHT_ARM] == INFERRED).all()


@pytest.mark.parametrize("seated", [{"left"}, set(CAMERAS)])
def test_garbage_in_untracked_legs_does_not_reach_the_arms(seated):
    lower = np.r_[0:2, 12:20]
    frames = film(everywhere(TRUTH), change=spoiling(seated, lower, NOT_TRACKED, offset=40))
    (track,) = Fusion().push(frames)
    expected = CAMERAS["front"].to_camera(TRUTH.joints)
    assert np.abs(track.joints - expected)[:, 2:12].max() < 0.1


@pytest.mark.parametrize("wrong", list(CAMERAS))
@pytest.mark.parametrize("x", [1, -1], ids=["labels swapped", "mirrored"])
def test_a_view_with_left_and_right_swapped_is_put_right(wrong, x):
    def change(camera, _t, body):
        swapped = body.joints[OTHER_SIDE] * np.array([x, 1, 1], np.float32)
        return replace(body, joints=swapped) if camera == wrong else body

    fusion = Fusion()
    (track,) = fusion.push(film(everywhere(TRUTH), change=change))
    assert error(track.between(1.4, 6)) < 0.08
    assert [c for c, view in fusion.views().items() if view.bodies[0].swapped] == [wrong]


@pytest.mark.parametrize("first", ["front", "back"])
def test_of_two_cameras_the_one_behind_is_corrected(first):
    cameras = {"front": CAMERAS["front"], "back": Pose.looking(np.array([0, 1, 6]), np.zeros(3))}

    def change(camera, _t, body):
        return replace(body, joints=body.joints[OTHER_SIDE]) if camera == "back" else body

    frames = film(dict.fromkeys(cameras, (TRUTH,)), cameras, change, delays={first: -0.01})
    (track,) = Fusion().push(frames)
    assert error(track.between(1.4, 6)) < 0.08


def test_a_correction_ends_when_no_other_view_bears_it_out():
    def change(camera, t, body):
        return (
            replace(body, joints=body.joints[OTHER_SIDE]) if camera == "left" and t < 2.5 else body
        )

    views = everywhere(TRUTH[:75]) | {"left": [TRUTH]}
    (track,) = Fusion().push(film(views, change=change))
    assert error(track.between(4, 6)) < 0.01


@pytest.mark.parametrize(
    "trouble",
    [{"views": {"front": [TRUTH[::10]]}}, {"views": {"front": [TRUTH[:40]]}}, {"delay": 0.5}],
    ids=["slow", "dead", "late"],
)
def test_one_bad_camera_holds_up_no_sample(trouble):
    views = everywhere(TRUTH) | trouble.get("views", {})
    fusion, times = Fusion(), []
    for frame in film(views, delays={"front": trouble.get("delay", 0)}):
        tracks = fusion.push([frame])
        assert all(track.person == 1 and error(track) < 0.1 for track in tracks)
        times += [frame.t for track in tracks if track.t[-1] == frame.t]
    assert np.diff(times).max() < 0.07
    assert len(times) > 0.97 * len(TRUTH)


def test_up_stays_up_through_many_changes_of_camera():
    rng = np.random.default_rng(0)

    def change(camera, t, body):
        body.joints[:] += rng.normal(0, 0.015, (20, 3))
        return None if list(CAMERAS)[int(t * 2) % 3] == camera else body

    (track,) = Fusion().push(film(everywhere(figure(40)), change=change))
    up = body_frame(track.joints)[1][:, 1]
    assert np.degrees(np.arccos(up[-60:].mean(axis=0) @ up[:15].mean(axis=0))) < 6
