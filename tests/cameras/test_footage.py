"""Recorded pictures, as `appliance import` reads them."""

import cv2
import numpy as np
import pytest

from appliance.cameras.footage import is_footage, open_footage
from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Joint
from tests.support.depth_room import FOCAL, write_dump
from tests.support.footage import millimetres, write_pngs, write_video

WALL = np.full((48, 64), 3000, np.uint16)


def highest_hand(frames):
    """Which hand rose highest, and in which frame."""
    hands = [Joint.HAND_LEFT, Joint.HAND_RIGHT]
    heights = [frame.bodies[0].joints[hands, 1] if frame.bodies else [-9, -9] for frame in frames]
    number, side = np.unravel_index(np.argmax(heights), (len(frames), 2))
    return hands[side], number


def test_a_dump_and_pngs_of_any_size_give_the_same_right_hand(swiping, tmp_path):
    wider = [np.pad(millimetres(raw), ((0, 0), (52, 52))) for raw in swiping]
    pngs, dump = write_pngs(tmp_path / "pngs", wider), write_dump(tmp_path / "dump", swiping)
    (pngs / "._depth1.png").write_text("what a Mac leaves behind")
    (pngs / "notes.txt").touch()
    assert is_footage(pngs)
    assert is_footage(dump)
    one, other = open_footage(pngs, FOCAL), open_footage(dump)
    assert one.length == other.length == len(swiping)
    one, other = list(one.frames), list(other.frames)
    for frames in one, other:
        assert [frame.t for frame in frames] == pytest.approx(
            np.arange(len(swiping)) / 30, abs=1e-4
        )
    (hand, when), (same_hand, same_time) = highest_hand(one), highest_hand(other)
    assert hand == same_hand == Joint.HAND_RIGHT
    assert abs(when - same_time) < 8
    np.testing.assert_allclose(
        one[-1].bodies[0].joints[1], other[-1].bodies[0].joints[1], atol=0.05
    )


def test_every_picture_gives_a_frame_at_the_rate_given_even_if_blind(tmp_path):
    folder = write_pngs(tmp_path / "pngs", [WALL, WALL, 0 * WALL])
    frames = open_footage(folder, fps=10).frames
    assert [(frame.t, frame.bodies) for frame in frames] == [(0, ()), (0.1, ()), (0.2, ())]


def test_a_video_keeps_its_own_times(data, weights, tmp_path):
    capture = cv2.VideoCapture(str(data / "video/help.mkv"))
    file = write_video(tmp_path / "Clip.AVI", [capture.read()[1] for _ in range(9)], rate=20)
    assert is_footage(file)
    frames = list(open_footage(file).frames)
    assert [frame.t for frame in frames] == pytest.approx(np.arange(9) / 20)
    assert len(frames[-1].bodies) == 1


def test_tables_with_a_plot_beside_them_are_no_footage(tmp_path):
    folder = write_pngs(tmp_path / "takes", [WALL.astype(np.uint8)])
    assert is_footage(folder)  # so that it is told what is wrong with them
    (folder / "wave.txt").touch()
    assert not any(map(is_footage, [folder, folder / "wave.txt", tmp_path]))


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        (WALL.astype(np.uint8), "not depth; give a folder of 16-bit grey"),
        (np.dstack([WALL] * 3), "not depth"),
        (WALL[1:], "is not 64x48"),
        (np.zeros((1, 9000), np.uint16), "over 8192 pixels"),
    ],
)
def test_an_odd_picture_is_named_before_any_is_tracked(tmp_path, odd, cause):
    with pytest.raises(ApplianceError, match=f"depth1.png .*{cause}"):
        open_footage(write_pngs(tmp_path / "pngs", [WALL, odd]))


@pytest.mark.parametrize(("kept", "cause"), [(0, "not a PNG"), (40, "damaged")])
def test_a_cut_off_picture_is_named(tmp_path, kept, cause):
    file = write_pngs(tmp_path / "pngs", [WALL, WALL]) / "depth1.png"
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(ApplianceError, match=f"depth1.png is {cause}"):
        list(open_footage(file.parent).frames)


def test_a_focal_length_in_millimetres_is_refused(tmp_path):
    with pytest.raises(ApplianceError, match="in pixels"):
        open_footage(write_pngs(tmp_path / "pngs", [WALL]), focal=1.93)
