"""Short clips of a stick figure that swings one limb."""

import numpy as np
from scipy.spatial.transform import Rotation

from appliance.core.skeleton import ALL_TRACKED, Track, from_bones
from appliance.recognition.pose import BONE_LENGTHS
from appliance.training.data.clip import Clip

_UP, _DOWN = [0, 1, 0], [0, -1, 0]
_LEFT, _RIGHT = [[-1, 0, 0], *[_DOWN] * 3], [[1, 0, 0], *[_DOWN] * 3]
STANDING_BONES = np.array([_UP] * 4 + 2 * (_LEFT + _RIGHT)) * BONE_LENGTHS[:, None]
# The bones that swing, and the axis they swing about.
SWINGS = {
    "left_out": (slice(5, 8), [0, 0, -1]),
    "right_out": (slice(9, 12), [0, 0, 1]),
    "right_forward": (slice(9, 12), [1, 0, 0]),
    "kick": (slice(17, 20), [0.6, 0, 0]),
}


def turned(joints, degrees):
    return joints @ Rotation.from_euler("y", degrees, degrees=True).as_matrix()


def movement(name, rng, frames=24):
    limb, axis = SWINGS[name]
    angles = rng.uniform(1.4, 1.9) * np.sin(np.linspace(0, np.pi, frames))
    turns = Rotation.from_rotvec(np.outer(angles, axis)).as_matrix()
    bones = np.tile(STANDING_BONES, (frames, 1, 1))
    bones[:, limb] = bones[:, limb] @ turns.mT
    joints = from_bones(bones) + rng.normal(0, 0.004, bones.shape) + [0, 0, 2.5]
    state = np.tile(ALL_TRACKED, (frames, 1))
    return Clip(Track(1, np.arange(frames) / 15, joints.astype(np.float32), state))


def movements(each, seed=0):
    """Clips and their labels."""
    rng = np.random.default_rng(seed)
    labels = [name for name in SWINGS for _ in range(each)]
    return [movement(name, rng, rng.integers(15, 40)) for name in labels], labels
