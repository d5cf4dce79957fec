"""From an arm held out to the device that it means."""

from dataclasses import replace

import numpy as np
import pytest

from appliance.core.errors import ApplianceError
from appliance.core.events import Pointing
from appliance.core.skeleton import INFERRED, OTHER_SIDE, Joint, unit
from appliance.fusion import Fusion
from appliance.fusion.geometry import Pose
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.rules.pointing import Aim, aimed_at, place_from
from appliance.training.data import datasets
from benchmarks.pointing import at_the_camera, pointings
from tests.support.stick import CAMERAS, FLOOR, everywhere, figure, film

HIGH = {"high": Pose.looking(np.array([0, 1.5, 0]), np.array([0, 0, 3]))}
LAMP, FAN = (2.5, 1.0, 1.0), (-2.0, 1.5, 2.0)
DOWN = np.array([0, -1, -0.1])


def pointer(*holds, at=(0, 3), arms=(Joint.SHOULDER_RIGHT,), seconds=None, start=0.0):
    """Each hold is (from, until, the place pointed at). The arm takes 0.4 s to get there."""
    track = figure(seconds or holds[-1][1] + 1, at=at, start=start)
    for shoulder in arms:
        origin = track.joints[0, shoulder]
        times, directions = [0], [DOWN]
        for begins, ends, (x, y, height) in holds:
            if begins - times[-1] > 0.8:
                times += [times[-1] + 0.4, begins - 0.4]
                directions += [DOWN, DOWN]
            times += [begins, ends]
            directions += [unit(np.array([x, height + FLOOR, y]) - origin)] * 2
        times, directions = [*times, times[-1] + 0.4], [*directions, DOWN]
        along = unit(
            np.array([np.interp(track.t - start, times, d) for d in np.transpose(directions)]).T
        )
        track.joints[:, shoulder : shoulder + 4] = (
            origin + along[:, None] * np.c_[[0, 0.27, 0.52, 0.6]]
        )
    return track


def found(model, frames, fusion=None):
    rooms = Pipeline(fusion or Fusion(), Recognizer(model)).push(frames).rooms
    return [event for room in rooms for event in room.events if isinstance(event, Pointing)]


def targets(events):
    return [aimed_at(event, {"lamp": LAMP, "fan": FAN}).target for event in events]


@pytest.mark.parametrize(
    ("arm", "hand"), [(Joint.SHOULDER_LEFT, "left"), (Joint.SHOULDER_RIGHT, "right")]
)
def test_a_long_hold_before_a_tilted_camera_is_one_event(shipped, arm, hand):
    (event,) = found(shipped, film({"high": [pointer((1.5, 8, LAMP), arms=[arm])]}, HIGH))
    assert (event.hand, event.t) == (hand, pytest.approx(2.2, abs=0.2))
    aim = aimed_at(event, {"lamp": LAMP, "fan": FAN})
    assert (aim.target, aim.confidence) == ("lamp", pytest.approx(1, abs=0.02))


def test_each_hold_counts_whether_or_not_the_arm_comes_down_between(shipped):
    track = pointer((1, 2.5, LAMP), (4, 5.5, LAMP), (6, 7.5, FAN))
    assert targets(found(shipped, film(everywhere(track)))) == ["lamp", "lamp", "fan"]


def test_any_placed_camera_that_sees_the_arm_will_do(shipped):
    def change(camera, _t, body):
        if camera == "front":
            body.state[Joint.ELBOW_RIGHT : Joint.HIP_LEFT] = INFERRED
        return (
            replace(body, joints=body.joints[OTHER_SIDE], state=body.state[OTHER_SIDE])
            if camera == "left"
            else body
        )

    fusion = Fusion()
    fusion.push(film(everywhere(figure(8, walk=0.7))))
    frames = film(everywhere(pointer((1, 3, FAN), start=10)), CAMERAS, change)
    (event,) = found(shipped, frames, fusion)
    assert (event.hand, targets([event])) == ("right", ["fan"])


@pytest.mark.parametrize(
    "track",
    [
        pointer((1, 1.3, LAMP)),
        pointer((1, 3, LAMP), arms=[Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]),
        pointer((1, 3, (0.2, 2.7, 3))),
        pointer((1, 5, LAMP)).between(1, 5),
    ],
    ids=["too short", "both arms", "a raised hand", "never lifted"],
)
def test_what_is_not_pointing(shipped, track):
    assert found(shipped, film({"front": [track]})) == []


def test_pointing_from_two_spots_gives_the_place(shipped):
    tracks = [pointer((1, 2.5, LAMP)), pointer((1, 2.5, LAMP), at=(0, 1.2), start=6)]
    assert place_from(found(shipped, film({"front": tracks}))) == pytest.approx(LAMP, abs=0.15)


def ray(origin, target):
    return Pointing(0, 1, "right", origin, tuple(unit(np.subtract(target, origin)).tolist()))


def test_devices_in_one_line_from_here_are_told_apart_from_elsewhere():
    places = {"lamp": (0, 2, 1), "blind": (0.3, 4, 1), "fan": (-3, 0, 1)}
    assert aimed_at(ray((0, 0, 1), (0, 2, 1)), places) == Aim(rivals=("lamp", "blind"))
    assert aimed_at(ray((2, 2, 1), (0, 2, 1)), places).target == "lamp"
    assert (
        aimed_at(ray((0, 0, 1), (0, -1, 1)), places) == aimed_at(ray((0, 0, 1), FAN), {}) == Aim()
    )


@pytest.mark.parametrize(
    ("rays", "cause"),
    [
        ([], "same line"),
        ([ray((0, 3, 1.4), LAMP), ray((0.3, 3, 1.4), LAMP)], "same line"),
        ([ray((0, 1, 1), LAMP), ray((5, 1, 1), LAMP)], "same line"),
        ([ray((0, 3, 1.4), LAMP), ray((-1, 3, 1.4), FAN)], "do not meet"),
    ],
    ids=["none", "parallel", "opposite", "apart"],
)
def test_rays_that_fix_no_place_are_refused(rays, cause):
    with pytest.raises(ApplianceError, match=cause):
        place_from(rays)


def test_children_who_point_at_the_camera_choose_it(data):
    takes = datasets.load(data, "kinder_gator")
    verdicts = at_the_camera([it for it in takes if it.labels[0].label == "point_at_the_camera"])
    assert verdicts["right"] >= 9
    assert not verdicts["wrong or twice"]


def test_work_at_a_desk_or_whiteboard_is_not_pointing(data):
    work = {"working_on_computer", "writing_on_whiteboard", "read_book", "use_laptop"}
    takes = [it for name in ("cad60", "msr_daily") for it in datasets.load(data, name)]
    assert not any(pointings(it.track)[0] for it in takes if it.labels[0].label in work)
