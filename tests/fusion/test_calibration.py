import json
from dataclasses import replace

import numpy as np
import pytest

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import OTHER_SIDE, Joint
from appliance.fusion import Fusion
from appliance.fusion.geometry import Pose
from benchmarks._two_kinects import load_scenes, verdicts
from tests.support.stick import CAMERAS, everywhere, figure, film

WALK = figure(8, walk=0.7)


def misplacement(fusion, truth=CAMERAS):
    """The furthest that a camera is from where it stands, as seen from the front one."""
    learned = fusion.poses()["cameras"]
    assert learned.keys() == truth.keys()
    front = Pose(np.array(learned["front"]["rotation"]), np.array(learned["front"]["position"]))
    return max(
        np.linalg.norm(
            front.to_camera(np.array(learned[name]["position"]))
            - truth["front"].to_camera(pose.position)
        )
        for name, pose in truth.items()
    )


@pytest.fixture
def fusion():
    fusion = Fusion()
    fusion.push(film(everywhere(WALK)))
    return fusion


def test_a_walk_places_the_cameras_in_a_level_room(fusion):
    assert misplacement(fusion) < 0.1
    heights = [pose["position"][1] for pose in fusion.poses()["cameras"].values()]
    assert heights == pytest.approx([0, 1.3, 0.3], abs=0.05)
    assert fusion.people()[0].position == pytest.approx(WALK.joints[-1, 2, ::2], abs=0.1)


def test_cameras_that_share_no_view_are_placed_through_a_third():
    fusion = Fusion()
    fusion.push(film({"front": [WALK], "left": [WALK]}))
    later = figure(8, walk=0.7, start=20)
    fusion.push(film({"left": [later], "right": [later]}))
    assert misplacement(fusion) < 0.15


def test_standing_or_two_different_walkers_place_nothing():
    other = figure(16, walk=0.7)[::2]
    for views in (
        everywhere(figure(8, lifts=[2])),
        {"front": [WALK], "left": [replace(other, t=WALK.t)]},
    ):
        fusion = Fusion()
        fusion.push(film(views))
        assert list(fusion.poses()["cameras"]) == ["front"]


def test_positions_survive_a_restart_and_stay_put(fusion):
    stored = json.loads(json.dumps(fusion.poses()))
    restarted = Fusion(stored)
    restarted.push(film(everywhere(WALK)))
    assert restarted.poses() == stored


@pytest.mark.parametrize("camera", ["front", "left"])
@pytest.mark.parametrize("shift", [0.2, 1.0])
@pytest.mark.parametrize("restart", [False, True])
def test_a_moved_camera_is_learned_again(fusion, camera, shift, restart):
    fusion = Fusion(fusion.poses()) if restart else fusion
    was = CAMERAS[camera]
    moved = CAMERAS | {camera: Pose(was.rotation, was.position + np.array([shift, 0, 0]))}
    tracks = fusion.push(film(everywhere(figure(15, walk=0.7, start=8)), moved))
    assert misplacement(fusion, moved) < 0.1
    assert len(fusion.people()) == 1
    assert sum(len(track) > 75 for track in tracks) == 1


def test_a_gesture_before_the_moved_camera_is_learned_is_still_one(fusion):
    moved = CAMERAS | {"left": Pose.looking(CAMERAS["left"].position, np.array([1.2, 0, 3]))}
    tracks = Fusion(fusion.poses()).push(film(everywhere(figure(4, lifts=[2])), moved))
    assert sum(track.t[-1] > 2.5 for track in tracks) == 1


def test_a_mirrored_camera_is_placed_and_then_put_right_even_alone():
    def change(camera, _t, body):
        mirrored = body.joints[OTHER_SIDE] * np.array([-1, 1, 1], np.float32)
        return replace(body, joints=mirrored) if camera == "right" else body

    fusion = Fusion()
    fusion.push(film(everywhere(WALK), change=change))
    assert misplacement(fusion) < 0.1
    (track,) = Fusion(fusion.poses()).push(film({"right": [figure(2, lifts=[0])]}, change=change))
    left, right = np.ptp(track.joints[:, [Joint.HAND_LEFT, Joint.HAND_RIGHT], 1], axis=0)
    assert left < 0.01 < 0.5 < right


def test_renamed_cameras_are_placed_afresh(fusion):
    fusion = Fusion(fusion.poses())
    cameras = {"door": CAMERAS["front"], "desk": CAMERAS["left"]}
    fusion.push(film(dict.fromkeys(cameras, (WALK,)), cameras))
    assert fusion.poses()["cameras"].keys() == cameras.keys()


@pytest.mark.parametrize(
    "stored",
    [
        [],
        {"poses": 2, "cameras": {}},
        {"poses": 1, "cameras": {"front": {"position": [0, 0], "rotation": np.eye(3).tolist()}}},
        {"poses": 1, "cameras": {"front": {"position": [0, 0, 0], "rotation": [[0, 0, 0]] * 3}}},
    ],
)
def test_damaged_positions_are_refused(stored):
    with pytest.raises(ApplianceError, match="damaged"):
        Fusion(stored)


def test_two_real_people_are_matched_across_two_real_cameras(data):
    scenes = [scene for scene in load_scenes(data) if scene.activity == "two_people"]
    assert np.mean([right for scene in scenes for right in verdicts(scene, Fusion())]) >= 0.98
