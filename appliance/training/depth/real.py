"""Real depth pictures: UTD-MHAD's people with the SDK's skeletons, and the empty rooms."""

from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat

from appliance.core.skeleton import Floats, Ints, Joint
from appliance.training.data.datasets import Take, load
from appliance.vision.depth.lens import KINECT, Lens

CLIP_LENS = KINECT.resized(320)
CLIP_HEIGHT, CLIP_TILT = 1.42, 7.0  # of the camera that took the clips: metres, degrees down
ROOM_LENS = Lens(640, 480, 525.0)  # the Point Cloud Library's figure
TRAINING_SUBJECTS, SCORING_SUBJECTS = ("1", "2", "3"), ("4", "5", "6")
TRAINING_ROOMS, SCORING_ROOMS = ("lounge1", "lounge2", "lounge3"), ("lounge4", "lounge5")
_HANDS = [Joint.WRIST_LEFT, Joint.HAND_LEFT, Joint.WRIST_RIGHT, Joint.HAND_RIGHT]


def filmed_takes(data: Path, subjects: tuple[str, ...]) -> list[Take]:
    """Those that have a depth clip."""
    takes = load(data, "utd_mhad")
    filmed = {path.name.removesuffix("_depth.mat") for path in (data / "utd_depth").iterdir()}
    return [take for take in takes if take.subject in subjects and take.name in filmed]


def clip(data: Path, name: str) -> Ints:
    """(frames, 240, 320) millimetres. The files are mirrored, as the SDK's pictures are."""
    mirrored = loadmat(data / "utd_depth" / f"{name}_depth.mat")["d_depth"]
    return np.ascontiguousarray(mirrored.transpose(2, 0, 1)[..., ::-1], np.uint16)


def room(data: Path, name: str) -> Ints:
    return np.asarray(cv2.imread(str(data / "rooms" / f"{name}.png"), cv2.IMREAD_UNCHANGED))


def in_step(pictures: Ints, joints: Floats) -> Floats:
    """The SDK's joints for each picture. They run up to four frames ahead, clip by clip."""
    frames = np.arange(len(pictures))
    shifted = np.stack([joints[(frames - lead).clip(0, len(joints) - 1)] for lead in range(-1, 5)])
    misfit = np.zeros(len(shifted))
    for picture, hands in zip(pictures, shifted[:, :, _HANDS].swapaxes(0, 1), strict=True):
        rows, columns = np.nonzero(picture[::2, ::2])
        cloud = CLIP_LENS.points(2.0 * columns, 2.0 * rows, picture[2 * rows, 2 * columns] / 1000)
        misfit += np.linalg.norm(hands[:, :, None] - cloud, axis=-1).min(axis=-1).sum(axis=1)
    best: Floats = shifted[misfit.argmin()]
    return best
