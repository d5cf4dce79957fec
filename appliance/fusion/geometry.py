"""Rigid poses, and the basis that a body carries with it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.skeleton import Floats, Joint, unit

UP = np.array([0.0, 1.0, 0.0])


@dataclass(frozen=True, slots=True, eq=False)
class Pose:
    """Where a camera stands in the room: room = rotation @ seen + position."""

    rotation: Floats  # (3, 3); its last column is the way the camera looks
    position: Floats  # (3,)

    @classmethod
    def looking(cls, position: Floats, target: Floats) -> Self:
        """A camera with a level horizon at `position`, aimed at `target`."""
        ahead = unit(np.subtract(target, position, dtype=float))
        across = unit(np.cross(UP, ahead))
        return cls(np.stack([across, np.cross(ahead, across), ahead], 1), np.asarray(position))

    def to_room(self, points: Floats) -> Floats:
        return points @ self.rotation.T + self.position

    def to_camera(self, points: Floats) -> Floats:
        return (points - self.position) @ self.rotation


def body_basis(joints: Floats) -> Floats:
    """(..., 3, 3) whose rows point to the body's right, up its trunk, and behind it."""
    right = joints[..., Joint.SHOULDER_RIGHT, :] - joints[..., Joint.SHOULDER_LEFT, :]
    up = unit(joints[..., Joint.SHOULDER_CENTER, :] - joints[..., Joint.HIP_CENTER, :])
    behind = unit(np.cross(right, up))
    return np.stack([np.cross(up, behind), up, behind], -2)
