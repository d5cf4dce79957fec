"""A camera that cannot see never says that nobody is there."""

import cv2
import numpy as np
import pytest

from appliance.cameras.sight import (
    BLANK,
    DARK,
    FROZEN,
    NO_DEPTH,
    SETTLING,
    Sight,
    colour_blindness,
    depth_blindness,
)

RANDOM = np.random.default_rng(0)


def room():
    return RANDOM.integers(2000, 2020, (24, 32), np.uint16)


def covered():
    return np.zeros((24, 32), np.uint16)


class Watcher:
    def __init__(self):
        self.sight, self.t = Sight(), 0.0

    def doubts(self, seconds, image, someone=False, rate=10):
        found = []
        for _ in range(round(seconds * rate)):
            self.t += 1 / rate
            found.append(self.sight.doubt(self.t, image(), someone))
        return found


def test_nobody_is_vouched_for_only_after_a_while_of_seeing():
    watcher = Watcher()
    for _ in "started", "uncovered":
        assert set(watcher.doubts(1.4, room)) == {SETTLING}
        watcher.doubts(0.3, room)
        assert set(watcher.doubts(3, room)) == {None}
        assert set(watcher.doubts(1, covered)) == {NO_DEPTH}


def test_a_slow_tracker_is_given_its_images_first():
    assert Watcher().doubts(20, room, rate=1).index(None) == 14


def test_a_waking_camera_s_blank_pictures_are_no_fault_yet():
    doubts = Watcher().doubts(3, covered)
    assert (doubts[0], doubts[-1]) == (SETTLING, NO_DEPTH)


def test_someone_found_is_passed_on_unless_the_picture_is_frozen():
    watcher, still = Watcher(), room()
    assert set(watcher.doubts(3, room, someone=True)) == {None}
    assert watcher.doubts(0.7, still.copy, someone=True)[-1] == FROZEN
    assert watcher.doubts(0.1, room, someone=True) == [None]


def test_someone_found_counts_in_scant_depth_and_not_in_the_dark():
    def alone_in_a_hall():
        return np.pad(room(), 40)

    assert set(Watcher().doubts(3, alone_in_a_hall, someone=True)) == {None}
    watcher = Watcher()
    watcher.sight = Sight(colour_blindness)
    night = watcher.doubts(3, lambda: RANDOM.integers(0, 20, (48, 64, 3), np.uint8), someone=True)
    assert set(night) == {SETTLING, DARK}


def test_real_rooms_are_seen_and_what_hides_them_is_noticed(data):
    for file in (data / "rooms").iterdir():
        depth = cv2.imread(str(file), cv2.IMREAD_ANYDEPTH)
        assert depth_blindness(depth) is None
        depth[:, 100:] = 600  # a box in front of it
        assert depth_blindness(depth) == NO_DEPTH


@pytest.mark.parametrize("name", ["help.mkv", "night.mkv", "one-by-one-person-detection.mp4"])
def test_real_video_is_seen_until_it_is_too_dim_to_find_anyone(data, name):
    picture = cv2.VideoCapture(str(data / "video" / name)).read()[1]
    assert colour_blindness(picture) is colour_blindness(picture // 3) is None
    dim = picture // 8
    dim[:80, :120] = 255  # a screen is still on
    assert colour_blindness(dim) == DARK


def test_a_finger_or_a_sticker_on_the_lens_is_blank():
    glow = np.linspace(60, 220, 640)[None, :, None] * [0.3, 0.4, 1]
    noisy = glow + RANDOM.normal(0, 8, (480, 640, 3))
    assert colour_blindness(noisy.clip(0, 255).astype(np.uint8)) == BLANK
