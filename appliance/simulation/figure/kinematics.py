"""From a few numbers a frame to twenty joints, placed where the Kinect SDK places them.

Poses use the figure's own axes: (out, up, forward) in metres, where out is away from the midline,
so that one arm pose serves either side.
"""

import numpy as np

from appliance.core.skeleton import JOINT_COUNT, Floats, Joint, unit

# An arm is: the hand from the shoulder (3), its distance, the way the elbow points (3), and the
# wrist's outward tilt. A foot is its offset from where it stands.
CHANNELS = {
    "right": slice(0, 8),
    "left": slice(8, 16),
    "right_foot": slice(16, 19),
    "left_foot": slice(19, 22),
    "place": slice(22, 24),  # right, forward
    "drop": slice(24, 25),  # of the hips
    "turn": slice(25, 26),  # radians, like all below; to the left
    "lean": slice(26, 27),  # forward
    "tilt": slice(27, 28),  # to the right
    "twist": slice(28, 29),  # right shoulder forward
    "nod": slice(29, 30),
}
CHANNEL_COUNT = 30

UPPER_ARM, FOREARM, HAND = 0.265, 0.225, 0.08
THIGH, SHIN = 0.47, 0.37
MIDLINE = -0.17  # from a shoulder
_ARC = 0.75  # how far a hand swings round the shoulder rather than going straight
_FLOOR, _DISTANCE = -1.0, 2.5  # from the camera
_SIDES = np.array([[1.0, 1, 1], [-1, 1, 1]])  # right, left
_ARMS = np.array([[8, 9, 10, 11], [4, 5, 6, 7]]).T
_LEGS = np.array([[16, 17, 18, 19], [12, 13, 14, 15]]).T


def joints_of(poses: Floats, build: Floats) -> Floats:
    """(n, 20, 3) in a camera's frame. `build` scales the whole, the arms, legs and shoulders."""
    size, arm_length, leg_length, breadth = build
    drop, turn, lean, tilt, twist, nod = poses[:, CHANNELS["drop"].start :].T
    joints = np.zeros((len(poses), JOINT_COUNT, 3))

    back = _upright(lean, tilt)
    across = np.stack([np.cos(twist), -np.sin(tilt), np.sin(twist)], -1)
    joints[:, Joint.SPINE] = 0.07 * _upright(0.6 * lean - 0.55, tilt)
    joints[:, Joint.SHOULDER_CENTER] = neck = joints[:, Joint.SPINE] + 0.35 * back
    joints[:, Joint.HEAD] = neck + 0.19 * _upright(lean + nod + 0.12, 1.3 * tilt)

    arms = poses[:, :16].reshape(-1, 2, 8)
    straight = arms[..., :3]
    hand = straight + _ARC * (unit(straight) * arms[..., 3:4] - straight)
    elbow, forearm = _bent(hand, arms[..., 4:7], UPPER_ARM, FOREARM + HAND)
    wrist = elbow + FOREARM * forearm
    hand = wrist + HAND * unit(forearm + arms[..., 7:] * [1, 0, 0])
    shoulder = (neck - 0.11 * back)[:, None] - MIDLINE * breadth * across[:, None] * _SIDES[:, :1]
    shoulder += np.maximum(elbow + np.array([0, 0.1, 0]), 0) * [0, 0.18, 0.12]  # follows the arm
    joints[:, _ARMS[0]] = shoulder
    for pair, offset in zip(_ARMS[1:], (elbow, wrist, hand), strict=True):
        joints[:, pair] = shoulder + arm_length * offset * _SIDES

    feet = poses[:, 16:22].reshape(-1, 2, 3) + np.array([0.02, 0.004 - THIGH - SHIN, -0.09])
    feet[..., 1] += drop[:, None]
    kneecap = np.array([0.1, 0, 1]) + np.maximum(feet[..., 2:], 0) * [0, 4, 0]
    knee, shin = _bent(feet, kneecap, THIGH, SHIN)
    ankle = knee + SHIN * shin
    joints[:, _LEGS[0]] = hip = np.array([0.078, -0.072, 0]) * _SIDES
    toe = ankle + 0.05 * shin + np.array([0.015, -0.01, 0.05])
    for pair, offset in zip(_LEGS[1:], (knee, ankle, toe), strict=True):
        joints[:, pair] = hip + leg_length * offset * _SIDES

    x, y, forward = size * np.moveaxis(joints, -1, 0)
    cos, sin = np.cos(turn)[:, None], np.sin(turn)[:, None]
    place = poses[:, CHANNELS["place"]]
    height = _FLOOR + size * (0.14 + leg_length * (THIGH + SHIN - drop[:, None]))
    right = x * cos - forward * sin + place[:, :1]
    away = _DISTANCE - (x * sin + forward * cos + place[:, 1:])
    return np.stack([right, y + height, away], -1).astype(np.float32)


def _upright(lean: Floats, tilt: Floats) -> Floats:
    return np.stack([np.sin(tilt), np.cos(lean) * np.cos(tilt), np.sin(lean) * np.cos(tilt)], -1)


def _bent(target: Floats, hint: Floats, upper: float, lower: float) -> tuple[Floats, Floats]:
    """A two-bone limb that reaches for `target`: its middle joint, and its lower bone's way."""
    way = unit(target)
    reach = np.clip(np.vecdot(target, way), 0.12, 0.999 * (upper + lower))[..., None]
    along = (reach**2 + upper**2 - lower**2) / (2 * reach)
    aside = unit(hint - np.vecdot(hint, way)[..., None] * way)
    middle = along * way + np.sqrt(np.maximum(upper**2 - along**2, 0)) * aside
    return middle, unit(reach * way - middle)
