"""From the pose network's 33 landmarks to the SDK's 20 joints."""

import numpy as np

from appliance.core.skeleton import INFERRED, JOINT_COUNT, TRACKED, Body, Flags, Floats
from appliance.core.skeleton import Joint as J

MAX_PEOPLE = 4  # a camera; each costs a run of the network

# In between stand 17 parts: the head, then four limbs of four, each from its root to its tip.
_PART_COUNT = 17
HEAD = 0
LIMBS = np.arange(1, _PART_COUNT).reshape(4, 4)  # left arm, right arm, left leg, right leg
SHOULDERS, HIPS = LIMBS[:2, 0], LIMBS[2:, 0]

_LANDMARKS = [[0, 7, 8]]
_LANDMARKS += [[11], [13], [15], [17, 19], [12], [14], [16], [18, 20]]
_LANDMARKS += [[23], [25], [27], [29, 31], [24], [26], [28], [30, 32]]
FROM_LANDMARKS = np.zeros((_PART_COUNT, 33), np.float32)
for _row, _marks in zip(FROM_LANDMARKS, _LANDMARKS, strict=True):
    _row[_marks] = 1 / len(_marks)

_TO_JOINTS = np.eye(JOINT_COUNT, _PART_COUNT, -J.HEAD, np.float32)
# The SDK's trunk, as shares of: head, left and right shoulder, left and right hip.
_TRUNK = {
    J.HIP_CENTER: (0, 0.17, 0.17, 0.33, 0.33),
    J.SPINE: (0, 0.24, 0.24, 0.26, 0.26),
    J.SHOULDER_CENTER: (0.35, 0.325, 0.325, 0, 0),
    J.HEAD: (1.2, -0.1, -0.1, 0, 0),
    J.SHOULDER_LEFT: (0, 0.97, -0.02, 0.05, 0),
    J.SHOULDER_RIGHT: (0, -0.02, 0.97, 0, 0.05),
    J.HIP_LEFT: (0, 0.16, 0.04, 0.7, 0.1),
    J.HIP_RIGHT: (0, 0.04, 0.16, 0.1, 0.7),
}
for _joint, _shares in _TRUNK.items():
    _TO_JOINTS[_joint, [HEAD, *SHOULDERS, *HIPS]] = _shares
# A picture's right is the right of the camera; the SDK's is that of someone who faces it.
_TO_SDK_AXES = np.array([-1, -1, 1], np.float32)


def sdk_body(identity: int, parts: Floats, seen: Flags) -> Body:
    """`parts` (17, 3) are metres from the camera on the picture's axes: right, down, away."""
    joints = (_TO_JOINTS @ parts * _TO_SDK_AXES).astype(np.float32)
    return Body(identity, joints, np.where(_TO_JOINTS @ seen > 0.6, TRACKED, INFERRED).astype("u1"))
