"""Real people's depth pixels, in simulated rooms, through the real network."""

import numpy as np
import pytest

from appliance.core.skeleton import INFERRED, TRACKED, Joint
from appliance.training.data.datasets import load
from appliance.vision.depth.tracker import DepthTracker
from tests.support.depth_room import OFFICE, OPEN_DRAWER, SHELL, Room, chair

STANDING, WAVING, SITTING_DOWN, GETTING_UP = "a1_s2_t1", "a3_s1_t1", "a25_s2_t1", "a24_s1_t1"


class Camera:
    def __init__(self, weights, room):
        self.room, self.tracker, self.t = room, DepthTracker(weights), 0.0

    def show(self, *layers, seconds=0.1, fps=10):
        """The bodies in each image of this scene."""
        seen = []
        for _ in range(round(seconds * fps)):
            self.t += 1 / fps
            seen.append(self.tracker.track(self.t, self.room.raw(*layers)))
        return seen

    def play(self, images, *layers):
        return [self.show(image, *layers)[0] for image in images]


@pytest.fixture
def camera(weights, office):
    """One that has settled on an empty office."""
    camera = Camera(weights, office)
    assert not any(camera.show(seconds=4, fps=3))
    return camera


def ids(seen):
    return [[body.id for body in bodies] for bodies in seen]


def test_joints_are_where_the_sdk_puts_them_and_the_right_hand_is_right(camera, clip, data):
    sdk = next(take.track for take in load(data, "utd_mhad") if take.name == WAVING).joints[::3]
    seen = camera.play(clip(WAVING)[::3])[5:]
    ours = np.array([body.joints for (body,) in seen])
    assert np.median(np.linalg.norm(ours - sdk[5:], axis=2), axis=0).max() < 0.13
    raised = ours[ours[:, Joint.HAND_RIGHT, 1].argmax()]
    assert raised[Joint.HAND_RIGHT, 1] > raised[Joint.SHOULDER_RIGHT, 1]
    assert raised[Joint.SHOULDER_RIGHT, 0] > raised[Joint.SHOULDER_LEFT, 0] + 0.2
    assert ours[:, Joint.HAND_LEFT, 1].max() < raised[Joint.SPINE, 1]


def test_a_newcomer_is_tracked_within_a_second_and_gone_when_they_leave(camera, clip):
    way = [camera.room.person(clip(STANDING)[0], x) for x in np.arange(-1.9, -0.3, 0.12)]
    assert ids(camera.play(way)[9:]) == [[1]] * 5
    camera.play(way[::-1])
    assert not any(camera.show(seconds=2))


@pytest.mark.parametrize(("height", "tilt"), [(1.42, 7), (2.1, 22), (0.9, 0)])
def test_someone_there_from_the_start_is_found_without_moving(weights, clip, height, tilt):
    room = Room(OFFICE, height, tilt)
    camera = Camera(weights, room)
    assert ids(camera.show(room.person(clip(STANDING)[0]), seconds=1.2)[-2:]) == [[1]] * 2
    way = [room.person(clip(STANDING)[0], z=z) for z in np.arange(0, 0.7, 0.1)]
    seen = camera.play(way)
    assert ids(seen) == [[1]] * len(way)
    assert seen[-1][0].joints[Joint.HEAD, 2] > seen[0][0].joints[Joint.HEAD, 2] + 0.4
    assert not any(camera.show(seconds=3, fps=4)[4:])


def test_someone_who_sits_still_does_not_fade(camera, clip):
    camera.play(clip(SITTING_DOWN)[::4])
    seen = camera.show(clip(SITTING_DOWN)[-1], seconds=90, fps=0.5)
    assert ids(seen) == [[1]] * 45
    assert (seen[-1][0].state[: Joint.ELBOW_LEFT] == TRACKED).all()


def test_someone_at_a_desk_from_the_start_has_inferred_legs(weights, clip):
    room = Room([*OFFICE, (-0.7, 0.7, 0, 0.75, 2.1, 2.8)])
    (body,) = Camera(weights, room).show(clip(GETTING_UP)[0], seconds=1.2)[-1]
    assert (body.state[[Joint.HEAD, Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]] == TRACKED).all()
    assert (body.state[[Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]] == INFERRED).all()


@pytest.mark.parametrize("from_the_start", [True, False])
def test_someone_on_a_sofa_by_the_wall_is_found(weights, clip, from_the_start):
    sofa = [(-1, 1, 0, 0.4, 2.8, 3.5), (-1, 1, 0, 0.9, 3.28, 3.5), (-9, 9, 0, 4, 3.5, 4)]
    camera = Camera(weights, Room([*OFFICE, *sofa]))
    camera.show(seconds=0 if from_the_start else 4, fps=2)
    assert len(camera.show(clip(GETTING_UP)[0], seconds=1.5)[-1]) == 1


def test_a_thing_put_down_in_front_of_someone_does_not_stay_their_hand(camera, clip):
    vase = camera.room.things([(0, 0.1, 0.95, 1.2, 2.2, 2.3)])
    camera.show(clip(WAVING)[0], seconds=0.6)
    (body,) = camera.show(clip(WAVING)[0], vase, seconds=7, fps=4)[-1]
    assert body.joints[[Joint.HAND_LEFT, Joint.HAND_RIGHT], 2].min() > 2.5


def test_a_fist_that_points_at_the_camera_is_found(camera, clip):
    seen = camera.play(clip("a13_s2_t1")[[0] * 4 + [*range(8, 26, 2)]])
    (body,) = seen[-1]
    assert body.joints[Joint.HAND_RIGHT, 2] < body.joints[Joint.SHOULDER_RIGHT, 2] - 0.4


def test_someone_taken_for_the_background_is_found_when_they_wave(weights, office, clip):
    camera = Camera(weights, office)
    camera.show(office.things([(-0.6, 0.6, 0, 2, 2.3, 2.4)]), seconds=4, fps=2)  # a screen
    camera.play(clip(WAVING)[[0] * 6])
    assert len(camera.play(clip(WAVING)[::3])[-1]) == 1


@pytest.mark.parametrize("headrest", [False, True])
def test_a_moved_chair_and_an_open_drawer_are_nobody(camera, headrest):
    things = camera.room.things
    assert not any(camera.play([things(chair(x, 2.8, headrest)) for x in np.arange(-1, 0.6, 0.2)]))
    moved = things([*chair(0.6, 2.8, headrest), OPEN_DRAWER])
    assert not any(camera.show(moved, seconds=7, fps=4))


@pytest.mark.parametrize("walks_off", [True, False])
def test_the_chair_that_someone_leaves_is_nobody(camera, clip, walks_off):
    seat = camera.room.things(chair(0, 3.25, headrest=True))
    assert ids(camera.show(clip(GETTING_UP)[0], seat, seconds=1))[-1] == [1]
    if walks_off:
        camera.play(clip(GETTING_UP)[::4], seat)
        camera.play([camera.room.person(clip(STANDING)[0], x) for x in np.arange(0, 2, 0.15)], seat)
    assert not any(camera.show(seat, seconds=4, fps=4)[9:])


def test_someone_of_a_child_s_size_is_tracked_within_two_seconds(weights, clip):
    images = 0.7 * clip(WAVING)[[0] * 8 + [*range(0, 60, 3)]]
    seen = Camera(weights, Room(SHELL[1:])).play(images)[19:]
    assert seen[0] and ids(seen) == ids(seen[:1]) * len(seen)
    assert (
        max(b.joints[Joint.HAND_RIGHT, 1] - b.joints[Joint.SHOULDER_RIGHT, 1] for (b,) in seen)
        > 0.1
    )


def test_a_bumped_camera_finds_its_person_again_and_no_other(camera, clip):
    camera.show(clip(WAVING)[0], seconds=0.6)
    camera.room = Room(tilt=13)
    seen = camera.show(camera.room.person(clip(WAVING)[0]), seconds=7, fps=4)
    assert [len(bodies) for bodies in seen[8:]] == [1] * 20


def test_two_people_keep_their_own_ids_and_arms(camera, clip):
    bystander = camera.room.person(clip(STANDING)[0], x=0.62, z=0.1)
    seen = camera.play(clip(WAVING)[::3], bystander)[8:]
    assert {tuple(now) for now in ids(seen)} == {(1, 2)}
    joints = np.array([[body.joints for body in bodies] for bodies in seen])
    waver = joints[0, :, Joint.HEAD, 0].argmax()
    lift = (joints[..., Joint.HAND_RIGHT, 1] - joints[..., Joint.SHOULDER_RIGHT, 1]).max(axis=0)
    assert lift[waver] > 0 and lift[1 - waver] < -0.3


def test_someone_who_walks_past_in_front_takes_nobody_s_place(camera, clip):
    still = clip(WAVING)[0]
    camera.show(still, seconds=0.6)
    way = [camera.room.person(clip(STANDING)[0], x, -0.8) for x in np.arange(-1.2, 1, 0.12)]
    seen = camera.play(way, still)
    for body in (body for bodies in seen for body in bodies):
        assert (body.joints[Joint.HEAD, 2] > 2.3) == (body.id != 2)
    assert len(seen[-1]) == 2


def test_a_covered_or_garbled_image_shows_nobody(weights):
    tracker, random = DepthTracker(weights), np.random.default_rng(0)
    images = [np.full((240, 320), value, np.uint16) for value in (2047, 0, 900, 300, 65535)]
    images += list(random.integers(0, 2048, (3, 240, 320), np.uint16))
    assert not any(tracker.track(n / 3, image) for n, image in enumerate(images * 2))
