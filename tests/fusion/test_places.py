"""The room's coordinates, and that they stay put."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from appliance.core.skeleton import NOT_TRACKED, Frame
from appliance.fusion import Fusion
from appliance.fusion.geometry import Pose
from benchmarks._two_kinects import load_scenes
from benchmarks.zones import agreement
from tests.support.stick import CAMERAS, FLOOR, figure, film, with_floors

HIGH = {"high": Pose.looking(np.array([0, 1.5, 0]), np.array([0, -0.3, 3]))}
SPOT = 1.0, 3.2


def turned(camera, yaw=0.0, pitch=0.0):
    """The cameras, after that one has been knocked by about so many radians."""
    pose = CAMERAS[camera]
    target = pose.to_room(np.array([yaw, pitch, 1]))
    return CAMERAS | {camera: Pose.looking(pose.position, target)}


def walk(fusion, names, cameras=CAMERAS, start=0, seconds=8, floors=False):
    frames = film(dict.fromkeys(names, (figure(seconds, walk=0.7, start=start),)), cameras)
    fusion.push(with_floors(frames, cameras) if floors else frames)
    return fusion


def where(fusion, names, cameras=CAMERAS, start=100):
    """The position given to somebody who stands at SPOT."""
    fusion.push(
        film(dict.fromkeys(names, (figure(1.5, at=SPOT, lifts=[0], start=start),)), cameras)
    )
    (person,) = fusion.people()
    return person.position


def restarted(fusion, **arguments):
    return Fusion(json.loads(json.dumps(fusion.poses())), **arguments)


@pytest.mark.parametrize("floors", [False, True])
def test_one_high_and_tilted_camera_gives_places_from_the_first_frame(floors):
    frames = film({"high": [figure(1, at=SPOT)]}, HIGH)[:1]
    fusion = Fusion()
    fusion.push(with_floors(frames, HIGH) if floors else frames)
    assert fusion.people()[0].position == pytest.approx(SPOT, abs=0.02)
    place = fusion.cameras()["high"]
    assert (*place.position, place.heading) == pytest.approx((0, 0, 1.5 - FLOOR, 0), abs=0.03)


def test_a_cameras_own_floor_outranks_a_leaning_person():
    leaning = figure(4, at=SPOT)
    leaning.joints[..., 2] += 0.2 * (leaning.joints[..., 1] - 0.48)
    fusion = Fusion()
    fusion.push(with_floors(film({"high": [leaning]}, HIGH), HIGH))
    assert fusion.people()[0].position == pytest.approx(SPOT, abs=0.02)
    assert fusion.cameras()["high"].position[2] == pytest.approx(1.5 - FLOOR, abs=0.01)


def test_somebody_whose_legs_are_hidden_has_a_place():
    def seated(_camera, _t, body):
        body.joints[np.r_[0:2, 12:20]], body.state[np.r_[0:2, 12:20]] = 40, NOT_TRACKED
        return body

    fusion = Fusion()
    fusion.push(film({"high": [figure(1, at=SPOT)]}, HIGH, seated))
    assert fusion.people()[0].position == pytest.approx(SPOT, abs=0.05)


def test_a_map_that_rests_on_a_sitter_does_not_follow_their_posture():
    def sitting(_camera, t, body):
        body.state[12:20] = NOT_TRACKED
        body.joints[3, 2] += 0.03 * np.sin(t / 5)
        return body

    frames = film({"high": [figure(50, at=SPOT)[::5]]}, HIGH, sitting)
    fusion = Fusion()
    fusion.push(frames[:120])
    stored = fusion.poses()
    fusion.push(frames[120:])
    assert fusion.poses() == stored


def test_the_origin_is_under_the_first_camera_whichever_sends_first():
    fusion = walk(Fusion(first_camera="left"), ["front"], seconds=2)
    assert fusion.people()[0].position is None
    assert '"left"' in fusion.unmapped
    walk(fusion, CAMERAS, start=2)
    left = CAMERAS["left"]
    axes = Pose.looking(left.position, np.array([0, left.position[1], 3]))
    expected = axes.to_camera(np.array([SPOT[0], 0, SPOT[1]]))[::2]
    assert where(fusion, ["right"]) == pytest.approx(expected, abs=0.08)
    assert fusion.unmapped is None


def test_places_stay_put_as_cameras_come_and_go():
    fusion = restarted(walk(Fusion(), ["front"]), first_camera="left")
    assert where(fusion, ["front"], start=0) == pytest.approx(SPOT, abs=0.05)
    fusion = restarted(walk(fusion, ["left", "front"], start=5), first_camera="left")
    fusion = restarted(walk(fusion, ["left", "right"]), first_camera="right")
    assert where(fusion, ["right"]) == pytest.approx(SPOT, abs=0.1)


@pytest.mark.parametrize(("camera", "restart"), [("front", False), ("front", True), ("left", True)])
def test_a_knocked_camera_is_outvoted_and_placed_again(camera, restart):
    fusion, knocked = walk(Fusion(), CAMERAS), turned(camera, yaw=0.25)
    fusion = restarted(fusion) if restart else fusion
    assert where(fusion, CAMERAS, knocked, start=12) == pytest.approx(SPOT, abs=0.1)
    walk(fusion, CAMERAS, knocked, start=14, seconds=14)
    assert fusion.unmapped is None
    assert where(fusion, [camera], knocked) == pytest.approx(SPOT, abs=0.1)


def test_of_two_cameras_the_one_whose_floor_has_tilted_is_placed_again():
    two, knocked = ["front", "left"], turned("front", yaw=0.2, pitch=0.12)
    fusion = walk(walk(Fusion(), two, floors=True), two, knocked, 12, 20, floors=True)
    assert where(fusion, ["front"], knocked) == pytest.approx(SPOT, abs=0.1)


@pytest.mark.parametrize(
    ("names", "knock", "floors"),
    [
        (["front", "left"], {"yaw": 0.25}, False),
        (["front"], {"pitch": 0.1}, True),
        (["front"], {"pitch": 0.25}, False),
    ],
)
def test_a_map_that_cannot_be_trusted_gives_no_places_until_it_can(names, knock, floors):
    knocked = turned("front", **knock)
    fusion = walk(walk(Fusion(), names, floors=floors), names, knocked, 12, 20, floors)
    assert fusion.people()[0].position is None
    fusion = restarted(fusion)
    assert where(fusion, names, knocked, start=0) is None
    assert '"front"' in fusion.unmapped
    assert "map the room afresh" in fusion.unmapped

    put_back = walk(restarted(fusion), names, seconds=20, floors=floors)
    assert where(put_back, names) == pytest.approx(SPOT, abs=0.1)
    fusion.map_afresh()
    assert where(fusion, names, knocked) is not None
    assert fusion.unmapped is None


def test_a_renamed_camera_is_not_taken_for_the_old_one():
    fusion = restarted(walk(Fusion(), ["front"]))
    assert where(fusion, ["door"], {"door": CAMERAS["left"]}) is None
    assert 'on the map ("front")' in fusion.unmapped


def test_an_empty_room_that_was_never_mapped_is_no_problem():
    fusion = Fusion()
    fusion.push([Frame(0, "front", ())])
    assert (fusion.unmapped, fusion.cameras()) == (None, {})


@pytest.mark.parametrize("floor", [(0, 0, 0, 0), (np.nan,) * 4, (0, 1, 0, -1), (0, 1, 0, np.inf)])
def test_a_floor_that_is_none_is_ignored(floor):
    fusion = Fusion()
    fusion.push([replace(it, floor=floor) for it in film({"high": [figure(3, at=SPOT)]}, HIGH)])
    assert fusion.people()[0].position == pytest.approx(SPOT, abs=0.02)


def test_the_first_releases_file_places_every_camera_at_once():
    stored = json.loads((Path(__file__).parent / "format-1" / "calibration.json").read_text())
    fusion = Fusion(stored, first_camera="front")
    assert fusion.poses() == stored
    assert where(fusion, ["right"]) == pytest.approx(SPOT, abs=0.05)
    assert fusion.poses()["cameras"] == stored["cameras"]
    for name, place in fusion.cameras().items():
        x, height, y = CAMERAS[name].position
        assert place.position == pytest.approx((x, y, height - FLOOR), abs=0.05)


def test_two_real_cameras_give_the_same_zone(data):
    scenes = [it for it in load_scenes(data) if it.subject == 10 and it.degrees == 90]
    result = agreement(scenes)
    assert result.unplaced == 0
    assert result.same >= 0.98 * result.clear > 1000
