"""Rigid poses of cameras, and fitting them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.core.events import Place
from appliance.core.geometry import basis
from appliance.core.skeleton import Floats, unit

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

    @classmethod
    def levelled(cls, up: Floats) -> Self:
        """A camera at the origin that sees `up` as up, with its x over the room's."""
        return cls(basis(np.array([1.0, 0, 0]), up).T, np.zeros(3))

    @classmethod
    def fitted(cls, seen: Floats, room: Floats, weights: Floats, mirrored: bool = False) -> Self:
        """The pose that takes the (n, 3) points `seen` nearest to `room`, by least squares."""
        shares = weights / weights.sum()
        source, target = shares @ seen, shares @ room
        rotation = nearest_rotation(((room - target).T * shares) @ (seen - source), mirrored)
        return cls(rotation, target - rotation @ source)

    def to_room(self, points: Floats) -> Floats:
        return points @ self.rotation.T + self.position

    def on_floor(self, point: Sequence[float]) -> Place:
        """The room's x and z of one point."""
        x, _, z = (self.rotation @ point + self.position).tolist()
        return x, z

    def to_camera(self, points: Floats) -> Floats:
        return (points - self.position) @ self.rotation

    def inverse(self) -> Self:
        return type(self)(self.rotation.T, -self.position @ self.rotation)

    def carrying(self, other: Self) -> Self:
        """The pose in the room of a camera whose pose, seen from this one, is `other`."""
        return type(self)(self.rotation @ other.rotation, self.to_room(other.position))


def nearest_rotation(matrix: Floats, mirrored: bool = False) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    if (np.linalg.det(left @ right) < 0) != mirrored:
        left[:, 2] *= -1
    rotation: Floats = left @ right
    return rotation
