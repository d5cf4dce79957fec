"""Real people's depth pixels, in simulated rooms, through the real network."""

import cv2
import numpy as np
import pytest

from appliance.core.skeleton import INFERRED, TRACKED, Joint
from appliance.training.data.datasets import load
from appliance.training.depth import real
from appliance.vision.depth import DepthTracker, Lens
from tests.support.depth_office import track
from tests.support.depth_room import OFFICE, OPEN_DRAWER, SHELL, Room, chair

# People whom the network was not trained on.
STANDING, WAVING, SITTING_DOWN, GETTING_UP = "a1_s5_t1", "a3_s4_t1", "a25_s5_t1", "a24_s4_t1"


class Camera:
    def __init__(self, room):
        self.room, self.tracker, self.t = room, DepthTracker(real.CLIP_LENS), 0.0

    def show(self, *layers, seconds=0.1, fps=10):
        """The bodies in each image of this scene."""
        seen = []
        for _ in range(round(seconds * fps)):
            self.t += 1 / fps
            seen.append(self.tracker.push(self.room.millimetres(*layers), self.t))
        return seen

    def play(self, images, *layers):
        return [self.show(image, *layers)[0] for image in images]


@pytest.fixture
def camera(office):
    """One that has settled on an empty office."""
    camera = Camera(office)
    assert not any(camera.show(seconds=4, fps=3))
    return camera


def ids(seen):
    return [[body.id for body in bodies] for bodies in seen]


def test_joints_are_where_the_sdk_puts_them_and_the_right_hand_is_right(camera, clip, data):
    sdk = next(take.track for take in load(data, "utd_mhad") if take.name == WAVING).joints
    sdk = real.in_step(real.clip(data, WAVING), sdk)[::3]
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
def test_someone_there_from_the_start_is_found_without_moving(clip, height, tilt):
    room = Room(OFFICE, height, tilt)
    camera = Camera(room)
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


def test_someone_at_a_desk_from_the_start_has_inferred_legs(clip):
    room = Room([*OFFICE, (-0.7, 0.7, 0, 0.75, 2.1, 2.8)])
    (body,) = Camera(room).show(clip(GETTING_UP)[0], seconds=1.2)[-1]
    assert (body.state[[Joint.HEAD, Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]] == TRACKED).all()
    assert (body.state[[Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]] == INFERRED).all()


@pytest.mark.parametrize("from_the_start", [True, False])
def test_someone_on_a_sofa_by_the_wall_is_found(clip, from_the_start):
    sofa = [(-1, 1, 0, 0.4, 2.8, 3.5), (-1, 1, 0, 0.9, 3.28, 3.5), (-9, 9, 0, 4, 3.5, 4)]
    camera = Camera(Room([*OFFICE, *sofa]))
    camera.show(seconds=0 if from_the_start else 4, fps=2)
    assert len(camera.show(clip(GETTING_UP)[0], seconds=1.5)[-1]) == 1


def test_a_thing_put_down_in_front_of_someone_does_not_stay_their_hand(camera, clip):
    vase = camera.room.things([(0, 0.1, 0.95, 1.2, 2.2, 2.3)])
    camera.show(clip(WAVING)[0], seconds=0.6)
    (body,) = camera.show(clip(WAVING)[0], vase, seconds=7, fps=4)[-1]
    assert body.joints[[Joint.HAND_LEFT, Joint.HAND_RIGHT], 2].min() > 2.5


def test_a_fist_that_points_at_the_camera_is_found(camera, clip):
    seen = camera.play(clip("a13_s5_t1")[[0] * 4 + [*range(8, 26, 2)]])
    (body,) = seen[-1]
    assert body.joints[Joint.HAND_RIGHT, 2] < body.joints[Joint.SHOULDER_RIGHT, 2] - 0.4


def test_someone_taken_for_the_background_is_found_when_they_wave(office, clip):
    camera = Camera(office)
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


def test_someone_of_a_child_s_size_is_tracked_within_two_seconds(clip):
    images = 0.7 * clip(WAVING)[[0] * 8 + [*range(0, 60, 3)]]
    seen = Camera(Room(SHELL[1:])).play(images)[19:]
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
    bystander = camera.room.person(clip(STANDING)[0], x=-0.62, z=0.1)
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


@pytest.mark.parametrize(
    "lens", [Lens(640, 480, 571), Lens(848, 480, 425), Lens(512, 424, 365), Lens(180, 320, 210)]
)
def test_any_size_and_focal_length_gives_the_same_skeleton(clip, office, lens):
    picture = office.millimetres(clip(WAVING)[25])
    warp = (lens.matrix @ np.linalg.inv(real.CLIP_LENS.matrix))[:2]
    other = cv2.warpAffine(picture, warp, (lens.width, lens.height), flags=cv2.INTER_NEAREST)
    (usual,), (body,) = (
        track([image] * 5, optics)[-1].bodies
        for image, optics in ((picture, real.CLIP_LENS), (other, lens))
    )
    assert np.linalg.norm(body.joints - usual.joints, axis=1).mean() < 0.025


def test_someone_with_the_background_removed_is_there_from_the_first_pictures(data):
    frames = track(real.clip(data, WAVING)[:12], real.CLIP_LENS)
    assert ids(frame.bodies for frame in frames[2:]) == [[1]] * 10
    assert frames[-1].floor is None


@pytest.mark.parametrize("name", real.SCORING_ROOMS)
def test_a_real_empty_room_shows_nobody_and_its_floor(data, name):
    frames = track([real.room(data, name)] * 40, real.ROOM_LENS, fps=10)
    assert not any(frame.bodies for frame in frames)
    assert frames[0].floor == frames[-1].floor == pytest.approx((0, 1, -0.07, 0.86), abs=0.06)


def test_a_real_person_a_metre_away_and_side_on_is_found(data):
    frames = track([real.room(data, "near_person")] * 20, real.ROOM_LENS, fps=10)
    assert ids(frame.bodies for frame in frames[4:]) == [[1]] * 16
    (body,) = frames[-1].bodies
    assert 0.6 < body.joints[Joint.HEAD, 2] < 1.3
    assert body.state[Joint.HEAD] == TRACKED and (body.state[Joint.KNEE_LEFT :] != TRACKED).all()


@pytest.mark.parametrize("lens", [real.CLIP_LENS, Lens(1, 1, 1), Lens(7, 300, 5000)])
def test_a_covered_or_garbled_picture_shows_nobody(lens):
    shape, random = (lens.height, lens.width), np.random.default_rng(0)
    pictures = [np.full(shape, value, np.uint16) for value in (0, 1, 300, 900, 2500, 65535)]
    pictures += [random.integers(0, top, shape, np.uint16) for top in (2048, 6000, 65535)]
    assert not any(frame.bodies for frame in track(pictures * 2, lens, fps=0.4))
