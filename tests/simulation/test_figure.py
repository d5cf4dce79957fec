from xml.etree import ElementTree

import numpy as np
import pytest

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Joint, bones, unit
from appliance.simulation.figure import EVERYDAY, FPS, GESTURES, UNTAUGHT, perform, point_towards
from appliance.simulation.figure.picture import svg
from appliance.training.data.datasets import load

HANDS = [Joint.HAND_LEFT, Joint.HAND_RIGHT]
LIMBS = [5, 6, 7, 9, 10, 11, 13, 14, 17, 18]


def takes(name, count=20):
    rng = np.random.default_rng(1)
    return [perform(name), *(perform(name, rng, seated=i % 2 == 0) for i in range(count))]


@pytest.mark.parametrize("name", GESTURES + UNTAUGHT + EVERYDAY)
def test_a_take_is_a_rigid_body_that_moves_from_rest_to_rest(name):
    for track, labels in takes(name, 6):
        lengths = np.linalg.norm(bones(track.joints), axis=2)[:, LIMBS]
        speed = np.linalg.norm(np.diff(track.joints, axis=0), axis=2).max(axis=1) * FPS
        assert np.ptp(lengths, axis=0).max() < 1e-3
        assert max(speed[0], speed[-1]) < 0.4
        assert np.ptp(track.joints, axis=0).max() > 0.05
        assert [label.label for label in labels] == ([] if name in EVERYDAY else [name])
        assert all(0 < label.start < label.end < track.t[-1] for label in labels)


@pytest.mark.parametrize(("name", "sign"), [("swipe_left", -1), ("swipe_right", 1)])
def test_a_swipe_goes_the_way_of_its_name_with_either_hand(name, sign):
    used = set()
    for track, (label,) in takes(name):
        hands = track.between(label.end - 0.6, label.end).joints[:, HANDS, 0]
        travel = hands[-1] - hands[0]
        used.add(hand := np.abs(travel).argmax())
        assert sign * travel[hand] > 0.1
    assert used == {0, 1}


def test_the_same_seed_gives_the_same_take_and_another_seed_another():
    first, again, other = (perform("wave", np.random.default_rng(s))[0] for s in (1, 1, 2))
    assert np.array_equal(first.joints, again.joints)
    assert not np.allclose(first.joints[:30], other.joints[:30], atol=0.01)


def test_an_unknown_move_gets_a_suggestion():
    with pytest.raises(ApplianceError, match='did you mean "wave"'):
        perform("waev")


def test_proportions_are_those_of_real_sdk_skeletons(data):
    real = np.median([bones(take.track.joints[0]) for take in load(data, "utd_mhad")], axis=0)
    ours = bones(perform("wave")[0].joints[0])
    assert np.linalg.norm(ours - real, axis=1).max() < 0.09


def test_a_picture_is_animated_svg():
    frames = ElementTree.fromstring(svg("punch")).find(".//{*}animate").get("values").split(";")
    assert len(set(frames)) > 15


@pytest.mark.parametrize("direction", [(0, 0, -1), (-1, 0.4, -1), (2, -0.5, 0), (-1, 0.2, 2)])
def test_the_figure_holds_a_straight_arm_the_way_it_is_told(direction):
    track, (label,) = point_towards(direction, seconds=1)
    joints = track.between(label.end - 1, label.end).joints
    shoulder = Joint.SHOULDER_LEFT if direction[0] < 0 else Joint.SHOULDER_RIGHT
    arm = joints[:, shoulder + 3] - joints[:, shoulder]
    assert (unit(arm) @ unit(np.array(direction, float))).min() > np.cos(np.radians(2))
    assert np.linalg.norm(arm, axis=1).min() > 0.56
