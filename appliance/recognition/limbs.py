"""A stretch of skeletons as a few vectors on the body's own basis, in units of limb length.

Arrays are (windows, vectors, xyz, time). Only differences between joints that all trackers place
alike are used, so size, position, facing and camera tilt drop out.
"""

import numpy as np

from appliance.core.geometry import basis
from appliance.core.skeleton import JOINT_COUNT, TRACKED, Flags, Floats, States
from appliance.core.skeleton import Joint as J

LIMB_NAMES = ("left arm", "right arm", "left leg", "right leg")
UPPER, LOWER = slice(0, 8, 2), slice(1, 8, 2)  # of each limb, in that order
TRUNK, SHOULDERS, HEAD, PLACE = 8, 9, 10, 11
VECTOR_COUNT = 12

_SHOULDERS, _HIPS = (J.SHOULDER_LEFT, J.SHOULDER_RIGHT), (J.HIP_LEFT, J.HIP_RIGHT)
_ENDS = [
    ([J.SHOULDER_LEFT], [J.ELBOW_LEFT]),
    ([J.ELBOW_LEFT], [J.WRIST_LEFT, J.HAND_LEFT]),
    ([J.SHOULDER_RIGHT], [J.ELBOW_RIGHT]),
    ([J.ELBOW_RIGHT], [J.WRIST_RIGHT, J.HAND_RIGHT]),
    ([J.HIP_LEFT], [J.KNEE_LEFT]),
    ([J.KNEE_LEFT], [J.ANKLE_LEFT]),
    ([J.HIP_RIGHT], [J.KNEE_RIGHT]),
    ([J.KNEE_RIGHT], [J.ANKLE_RIGHT]),
    (_HIPS, _SHOULDERS),
    ([J.SHOULDER_LEFT], [J.SHOULDER_RIGHT]),
    (_SHOULDERS, [J.HEAD]),
    ([], _SHOULDERS),
]
_DIFFERENCES = np.zeros((VECTOR_COUNT, JOINT_COUNT), np.float32)
for _row, (_tails, _heads) in zip(_DIFFERENCES, _ENDS, strict=True):
    _row[list(_heads)] = 1 / len(_heads)
    _row[list(_tails)] = -1 / max(len(_tails), 1)

# Row i sums the mean lengths that make vector i's unit: its limb, itself, or an arm.
_UNITS = np.zeros((VECTOR_COUNT, VECTOR_COUNT), np.float32)
_UNITS[:8, :8] = np.kron(np.eye(4), np.ones((2, 2)))
_UNITS[[TRUNK, SHOULDERS, HEAD], [TRUNK, SHOULDERS, HEAD]] = 1
_UNITS[PLACE, :4] = 0.5

# What stands in for a part that the tracker only guesses: an upright body with hanging limbs.
REST = np.array(
    [[0, -0.5, 0]] * 8 + [[0, 1, 0], [1, 0, 0], [0, 1, 0], [0, 0, 0]], np.float32
).reshape(VECTOR_COUNT, 3, 1)

# A part is seen if either joint is. The parts: four limbs, the hips, and both shoulders.
_WITNESSES = np.array(
    [
        [J.WRIST_LEFT, J.WRIST_RIGHT, J.ANKLE_LEFT, J.ANKLE_RIGHT, J.HIP_LEFT, J.SHOULDER_LEFT],
        [J.HAND_LEFT, J.HAND_RIGHT, J.FOOT_LEFT, J.FOOT_RIGHT, J.HIP_RIGHT, J.SHOULDER_RIGHT],
    ]
)
PART_COUNT = _WITNESSES.shape[1]
_PART_OF_VECTOR = np.array([0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 5])
_MOVER_OF_PART = np.array([1, 3, 5, 7, TRUNK, SHOULDERS])
# A fist that points at the camera is often guessed for a moment; most of a movement never is.
_LEAST_SEEN_SHARE = 0.4
_MIRROR_ORDER = np.array([2, 3, 0, 1, 6, 7, 4, 5, TRUNK, SHOULDERS, HEAD, PLACE])
_MIRROR_SIGNS = np.tile(np.array([-1, 1, 1], np.float32), (VECTOR_COUNT, 1))[..., None]
_MIRROR_SIGNS[SHOULDERS] *= -1


def raw_vectors(joints: Floats) -> Floats:
    """(..., 20, 3) joints as (..., 12, 3) vectors, still in the camera's frame."""
    return _DIFFERENCES @ joints


def seen_parts(state: States) -> Flags:
    """(..., 20) joint states as (..., 6) flags."""
    seen: Flags = (state[..., _WITNESSES] == TRACKED).any(axis=-2)
    return seen


def lengths(vectors: Floats) -> Floats:
    result: Floats = np.sqrt(np.einsum("nvxt,nvxt->nvt", vectors, vectors))
    return result


def tips(limbs: Floats) -> Floats:
    """Hands from their shoulders, then ankles from their hips."""
    return limbs[:, UPPER] + limbs[:, LOWER]


def hidden_parts(raw: Floats, seen: Floats) -> Flags:
    """(windows, 6): the parts that made most of their movement while they were not seen."""
    if seen.min() == 1:  # as it mostly is
        return np.zeros(seen.shape[:2], bool)
    movers = raw[:, _MOVER_OF_PART]
    weight = lengths(movers[..., 1:] - movers[..., :-1]) + 0.002
    both_ends_seen = seen[..., 1:] * seen[..., :-1]
    hidden: Flags = np.vecdot(weight, both_ends_seen - _LEAST_SEEN_SHARE) < 0
    return hidden


def on_body(raw: Floats, hidden: Flags | None = None) -> Floats:
    """Raw windows on the basis of their mean pose, with hidden parts at rest."""
    samples = raw.shape[-1]
    mean = raw[:, TRUNK : SHOULDERS + 1].sum(axis=-1)
    if hidden is not None and not hidden.any():
        hidden = None
    if hidden is not None:
        mean[hidden[:, _PART_OF_VECTOR[TRUNK]], 0] = REST[TRUNK, :, 0]
    limbs: Floats = basis(mean[:, 1], mean[:, 0]).mT[:, None] @ raw
    limbs[:, PLACE] -= limbs[:, PLACE, :, -1:]
    limbs *= (samples / (lengths(raw).sum(axis=-1) @ _UNITS.T + 0.02 * samples))[..., None, None]
    return limbs if hidden is None else at_rest(limbs, hidden)


def at_rest(limbs: Floats, parts: Flags) -> Floats:
    return np.where(parts[:, _PART_OF_VECTOR, None, None], REST, limbs)


def other_handed(limbs: Floats) -> Floats:
    return limbs[:, _MIRROR_ORDER] * _MIRROR_SIGNS
