"""Sections 3.1 and 3.2: postures made comparable, and the joints that carry a movement."""

import numpy as np

from appliance.core.geometry import basis
from appliance.core.skeleton import Flags, Floats, Track, bones, resampled, unit
from appliance.core.skeleton import Joint as J
from appliance.recognition.pose import retargeted

INFORMATIVE_SHARE = 0.85

# Two bones, each named for its far joint, and the least and greatest degrees between them.
_LIMITS = [
    (J.SHOULDER_CENTER, J.HEAD, 0, 90),
    (J.ELBOW_LEFT, J.WRIST_LEFT, 0, 160),
    (J.ELBOW_RIGHT, J.WRIST_RIGHT, 0, 160),
    (J.SHOULDER_CENTER, J.KNEE_LEFT, 30, 180),
    (J.SHOULDER_CENTER, J.KNEE_RIGHT, 30, 180),
    (J.KNEE_LEFT, J.ANKLE_LEFT, 0, 150),
    (J.KNEE_RIGHT, J.ANKLE_RIGHT, 0, 150),
]
_FIRST, _SECOND, _LEAST, _GREATEST = np.array(_LIMITS).T
_UP = np.array([0, 1, 0], np.float32)
_SWAY = 0.2  # m; how far a joint strays without taking part


def aligned(joints: Floats) -> Floats:
    """Each posture with its hip centre at zero, turned about y until its hips lie along x."""
    across = joints[:, J.HIP_RIGHT] - joints[:, J.HIP_LEFT]
    turns = basis(across, np.broadcast_to(_UP, across.shape))
    return (joints - joints[:, None, J.HIP_CENTER]) @ turns


def possible(joints: Floats) -> Flags:
    """The postures whose joint angles are all within their limits."""
    directions = unit(bones(joints))
    cosines = np.vecdot(directions[:, _FIRST], directions[:, _SECOND])
    degrees = np.degrees(np.arccos(np.clip(cosines, -1, 1)))
    return np.asarray(((degrees >= _LEAST) & (degrees <= _GREATEST)).all(axis=1))


def repaired(track: Track, times: Floats) -> Floats:
    """(1-3): the aligned standard body at `times`, on straight lines between possible postures."""
    joints = retargeted(aligned(track.joints))
    kept = possible(joints)
    kept |= ~kept.any()
    return resampled(track.t[kept], joints[kept], times)


def entropies(postures: Floats) -> Floats:
    """(..., time, 20, 3) as (..., 20): each joint's differential entropy, less that of sway alone.

    A Gaussian's is ln(2 pi e variance) / 2. The difference is never negative and has no unit.
    """
    gains: Floats = 0.5 * np.log1p(postures.var(axis=-3).sum(axis=-1) / _SWAY**2)
    return gains


def leading(entropy: Floats, share: float) -> Flags:
    """(..., 20): the fewest joints that together hold `share` of the entropy."""
    order = np.argsort(-entropy, axis=-1, kind="stable")
    ranked = np.take_along_axis(entropy, order, axis=-1)
    needed = ranked.cumsum(axis=-1) - ranked < share * ranked.sum(axis=-1, keepdims=True)
    return np.take_along_axis(needed, order.argsort(axis=-1), axis=-1)


def candidates(informative: Flags, active: Flags) -> Flags:
    """(clips, actions): the actions whose informative joints are all active, or if none, all."""
    subset = np.asarray((informative <= active[:, None]).all(axis=-1))
    subset[~subset.any(axis=1)] = True
    return subset
