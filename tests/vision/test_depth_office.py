"""Rendered people, of shapes that the network was not trained on, through the whole product."""

import numpy as np
import pytest

from appliance.core.skeleton import Joint
from appliance.simulation.figure import perform
from appliance.simulation.rendering.bodies import SCORING_SHAPES
from appliance.simulation.rendering.furniture import FLOOR, desk
from appliance.simulation.rendering.meshes import box, placement, transformed
from appliance.simulation.rendering.stage import Performer, Tripod, office
from tests.support.depth_office import commanded, on_the_spot, staffed_office, track


def clip(name, seated=False):
    return on_the_spot(perform(name, seated=seated)[0].joints)


def test_depth_pictures_of_three_cameras_go_in_and_the_right_commands_come_out(shipped):
    parts = [
        [(name, clip(name)) for name in ("swipe_left", "wave")],
        [(name, clip(name, seated=True)) for name in ("wave", "swipe_right")],
    ]
    room = staffed_office(np.random.default_rng(0), parts, SCORING_SHAPES)
    names = ("wave", "swipe_left", "swipe_right", "clap", "punch", "throw", "circle")
    sent = commanded(shipped, room.tracked(step=2), names)
    people = {gesture.person for gesture in sent}
    by_each = sorted([it.gesture for it in sent if it.person == person] for person in people)
    assert by_each == [["swipe_left", "wave"], ["wave", "swipe_right"]]


def test_someone_who_turns_all_the_way_round_keeps_their_id_and_their_sides():
    rng, pose = np.random.default_rng(0), clip("wave")[0]
    joints = np.array([transformed(pose, placement(yaw=yaw)) for yaw in np.linspace(3, 9.3, 45)])
    tripod, performer = (
        Tripod.aimed((0, 2, -3), (0, 1, 0)),
        Performer.cast(joints, rng, SCORING_SHAPES),
    )
    frames = track(tripod.film([FLOOR], [performer], range(45), rng), tripod.lens, fps=15)[3:]
    assert [[body.id for body in frame.bodies] for frame in frames] == [[1]] * 42
    misses = np.array([frame.bodies[0].joints for frame in frames]) - tripod.sees(joints[3:])
    assert np.linalg.norm(misses[:, Joint.SHOULDER_RIGHT], axis=1).max() < 0.15


def test_six_people_are_all_tracked():
    rng, pose = np.random.default_rng(0), clip("wave")[:1]
    stands = [placement((0.55 * (n - 2.5), 0, n % 2), rng.uniform(0, 7)) for n in range(6)]
    people = [Performer.cast(transformed(pose, it), rng, SCORING_SHAPES) for it in stands]
    tripod = Tripod.aimed((0, 2.2, -3.3), (0, 1, 0))
    bodies = track(tripod.film(office(rng)[:5], people, [0] * 8, rng), tripod.lens)[-1].bodies
    found = sorted(body.joints[Joint.HEAD, 0] for body in bodies)
    assert found == pytest.approx([it.joints[0, Joint.HEAD, 0] for it in people], abs=0.1)


@pytest.mark.parametrize(("height", "aim"), [(0.7, 0.9), (1.4, 1), (2.4, 0.3)])
def test_the_floor_is_found_and_a_desk_is_not_taken_for_it(height, aim):
    rng, tripod = np.random.default_rng(0), Tripod.aimed((0, height, -2.5), (0, aim, 0))
    things = [*office(rng, 3)[:5], box((0, 0.7, 0.5), (2, 0.05, 1.4)), desk(rng)]
    (frame,) = track(tripod.film(things, [], [0], rng), tripod.lens)
    assert frame.floor == pytest.approx(tripod.floor, abs=0.03)
