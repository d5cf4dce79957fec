"""The basis that a body carries with it, in which every camera sees the same pose."""

import numpy as np

from appliance.core.skeleton import JOINT_COUNT, Floats, Joint, unit

# Takes a flattened outer product to the cross product; np.cross is many times slower on one pair.
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(9, 3).astype(np.float32)

# Takes the joints to the middle of the shoulders, the body's right, and its up.
_WHOLE_TRUNK = np.zeros((3, JOINT_COUNT), np.float32)
_WHOLE_TRUNK[:2, [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]] = [0.5, 0.5], [-1, 1]
_WHOLE_TRUNK[2, [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT, Joint.HEAD]] = 1 / 3
_WHOLE_TRUNK[2, [Joint.HIP_LEFT, Joint.HIP_RIGHT]] = -0.5


def basis(right: Floats, up: Floats) -> Floats:
    """(..., 3, 3) with columns right, up and back: `vectors @ basis` faces the camera.

    `up` keeps its direction, and `right` is squared to it.
    """
    right, up = right[..., None, :], up[..., None, :]
    back = _cross(right, up)
    return unit(np.concatenate([_cross(up, back), up, back], -2)).mT


def body_frame(joints: Floats, trunk: Floats = _WHOLE_TRUNK) -> tuple[Floats, Floats]:
    """Of (n, 20, 3) joints: (n, 1, 3) origins between the shoulders, and (n, 3, 3) bases.

    A basis's rows point to the body's right, up its trunk, and behind it.
    """
    rows = trunk @ joints
    return rows[:, :1], basis(rows[:, 1], rows[:, 2]).mT


def _cross(one: Floats, other: Floats) -> Floats:
    products = one.mT * other
    return products.reshape(*products.shape[:-2], 1, 9) @ _CROSS
