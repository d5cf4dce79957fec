"""How far a skeleton can be believed, and the ways in which it may have to be read."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from appliance.core.skeleton import JOINT_COUNT, OTHER_SIDE, Floats, Joint

# By joint state. Any view that tracks a joint must outweigh all that guess it.
_SAY = np.array([1e-12, 1e-7, 1], np.float32)
_TRUST = np.array([0, 0.0005, 1], np.float32)
_TRUNK_TRUST = np.array([0, 0.5, 1], np.float32)  # trackers guess the trunk well
_SHOULDERS = [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]
_HIPS = [Joint.HIP_LEFT, Joint.HIP_RIGHT]

# The four ways to read a skeleton. Two readings combine by exclusive or.
AS_SEEN, MIRRORED, BACK_TO_FRONT, FROM_BEHIND = range(4)
READING_SIGNS = np.array([[1, 1, 1], [-1, 1, 1], [1, 1, -1], [-1, 1, -1]], np.float32)
READING_JOINTS = np.stack([np.arange(JOINT_COUNT), OTHER_SIDE] * 2)


@dataclass(frozen=True, slots=True, eq=False)
class Trust:
    """What a body's joint states say about it."""

    say: Floats  # (20,): a view's weight for each joint
    trunk: float  # 0 to 1: how far its basis can be relied on
    overall: Floats  # (20,): in each joint's place on that basis
    frame: Floats  # (3, 20): takes the joints to the body's origin, its right and its up


@lru_cache(maxsize=512)
def trust_in(state: bytes) -> Trust:
    states = np.frombuffer(state, np.uint8)
    placed = _TRUNK_TRUST[states]
    shoulders, hips = placed[_SHOULDERS].min(), placed[_HIPS].min()
    frame = np.zeros((3, JOINT_COUNT), np.float32)
    origin, right, up = frame
    # Every view must take the same origin, so a guess will do for it.
    origin[_SHOULDERS if shoulders else Joint.SHOULDER_CENTER] = 1
    origin /= origin.sum()
    right[_SHOULDERS if shoulders >= hips / 2 else _HIPS] = -1, 1
    up += origin
    up[Joint.HEAD] = 0.5 if placed[Joint.HEAD] else 0
    up /= up.sum()
    if hips:
        up[_HIPS] = -0.5
    elif placed[Joint.HIP_CENTER]:
        up[Joint.HIP_CENTER] = -1
    else:
        up[:] = -3 * origin
        up[Joint.HEAD] = 3
    trunk = max(shoulders, hips / 2, 0.01) * max(hips, placed[Joint.HIP_CENTER], 0.5)
    return Trust(_SAY[states], float(trunk), _TRUST[states] * trunk, frame)
