"""Skeletons from any tracker, person and viewpoint, brought to one body and one facing."""

import numpy as np

from appliance.core.geometry import basis
from appliance.core.skeleton import OTHER_SIDE, Floats, Joint, bones, from_bones, unit

# Metres from each joint's parent, for a typical adult as the Kinect SDK measures one.
_TRUNK, _ARM, _LEG = [0, 0.08, 0.35, 0.19], [0.2, 0.26, 0.24, 0.08], [0.11, 0.47, 0.37, 0.09]
BONE_LENGTHS = np.array(_TRUNK + _ARM + _ARM + _LEG + _LEG, np.float32)
_FLIP_X = np.array([-1, 1, 1], np.float32)


def retargeted(joints: Floats) -> Floats:
    """(..., 20, 3) with the same bone directions on the standard body, hip centre at zero."""
    return from_bones(unit(bones(joints)) * BONE_LENGTHS[:, None])


def mirrored(joints: Floats) -> Floats:
    """(..., 20, 3) as the other hand would have done it."""
    return joints[..., OTHER_SIDE, :] * _FLIP_X


def facing(joints: Floats) -> Floats:
    """A movement (n, 20, 3) turned as a whole to face the camera, about the vertical."""
    mean = joints.mean(axis=0)
    right = mean[Joint.SHOULDER_RIGHT] - mean[Joint.SHOULDER_LEFT]
    return joints @ basis(right, np.array([0, 1, 0], joints.dtype))
