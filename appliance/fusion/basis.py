"""The basis that a body carries with it, in which every camera sees the same pose."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from appliance.core.geometry import body_frame as body_frame
from appliance.core.skeleton import JOINT_COUNT, OTHER_SIDE, TRACKED, Floats, Joint

# By joint state. Any view that tracks a joint must outweigh all that guess it.
_TRUST = np.array([0, 0.0005, 1], np.float32)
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
    share: float  # of its joints that are tracked: Kuo's weight for a view
    trunk: float  # 0 to 1: how far its basis can be relied on
    overall: Floats  # (20,): in each joint's place on that basis
    frame: Floats  # (3, 20): takes the joints to the body's origin, its right and its up


@lru_cache(maxsize=512)
def trust_in(state: bytes) -> Trust:
    states = np.frombuffer(state, np.uint8)
    joints = _TRUST[states]
    shoulders, hips = joints[_SHOULDERS].min(), joints[_HIPS].min()
    frame = np.zeros((3, JOINT_COUNT), np.float32)
    origin, right, up = frame
    # The joints on the trunk's midline lie on the side nearest the camera, so they come last.
    origin[_SHOULDERS if shoulders >= joints[Joint.SHOULDER_CENTER] else Joint.SHOULDER_CENTER] = 1
    origin /= origin.sum()
    right[_SHOULDERS if shoulders >= hips else _HIPS] = -1, 1
    up += origin
    up[Joint.HEAD] = joints[Joint.HEAD] / 2
    up /= up.sum()
    if hips > 0 and hips >= joints[Joint.HIP_CENTER]:
        up[_HIPS] = -0.5
    elif joints[Joint.HIP_CENTER] > 0:
        up[Joint.HIP_CENTER] = -1
    else:
        up[:] = -3 * origin
        up[Joint.HEAD] = 3
    trunk = max(shoulders, hips / 2, 0.01) * max(hips, joints[Joint.HIP_CENTER], 0.5)
    share = float(np.mean(states == TRACKED))
    return Trust((joints + 1e-5) ** 2, share, float(trunk), joints * trunk, frame)
