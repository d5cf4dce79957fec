"""Joints, bodies, frames and tracks: the types that all the rest shares.

Seconds and metres. y is up, z points away from the camera, and someone who faces the camera has
their right hand at +x.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
States = NDArray[np.uint8]
# A unit normal that points up, and the camera's height: (x, y, z) is a x + b y + c z + d high.
Plane = tuple[float, float, float, float]

NOT_TRACKED, INFERRED, TRACKED = 0, 1, 2


class Joint(IntEnum):
    """Kinect SDK order. Sides are the person's own."""

    HIP_CENTER = 0
    SPINE = 1
    SHOULDER_CENTER = 2
    HEAD = 3
    SHOULDER_LEFT = 4
    ELBOW_LEFT = 5
    WRIST_LEFT = 6
    HAND_LEFT = 7
    SHOULDER_RIGHT = 8
    ELBOW_RIGHT = 9
    WRIST_RIGHT = 10
    HAND_RIGHT = 11
    HIP_LEFT = 12
    KNEE_LEFT = 13
    ANKLE_LEFT = 14
    FOOT_LEFT = 15
    HIP_RIGHT = 16
    KNEE_RIGHT = 17
    ANKLE_RIGHT = 18
    FOOT_RIGHT = 19


JOINT_COUNT = len(Joint)
PARENT = np.array([0, 0, 1, 2, 2, 4, 5, 6, 2, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18])
OTHER_SIDE = np.array([0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 16, 17, 18, 19, 12, 13, 14, 15])
ALL_TRACKED: States = np.full(JOINT_COUNT, TRACKED, np.uint8)
ALL_TRACKED.flags.writeable = False


@dataclass(frozen=True, slots=True, eq=False)
class Body:
    """One skeleton in one camera's frame. The id means something only within that camera."""

    id: int
    joints: Floats  # (20, 3) float32
    state: States  # (20,)


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    t: float
    camera: str
    bodies: tuple[Body, ...]
    floor: Plane | None = None  # if the camera has found it


@dataclass(frozen=True, slots=True, eq=False)
class Track:
    """Consecutive samples of one person, in one steady frame whose y is roughly up."""

    person: int
    t: Floats  # (n,) float64, increasing
    joints: Floats  # (n, 20, 3) float32
    state: States  # (n, 20)

    def __len__(self) -> int:
        return len(self.t)

    def __getitem__(self, rows: slice | Flags | Ints) -> Self:
        return type(self)(self.person, self.t[rows], self.joints[rows], self.state[rows])

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        return cls(
            pieces[0].person,
            np.concatenate([piece.t for piece in pieces]),
            np.concatenate([piece.joints for piece in pieces]),
            np.concatenate([piece.state for piece in pieces]),
        )

    def between(self, start: float, end: float) -> Self:
        return self[np.searchsorted(self.t, start) : np.searchsorted(self.t, end, "right")]

    def frames(self, camera: str) -> list[Frame]:
        """The track as one camera would have sent it."""
        samples = zip(self.t.tolist(), self.joints, self.state, strict=True)
        return [Frame(t, camera, (Body(self.person, *body),)) for t, *body in samples]


def unit(vectors: Floats) -> Floats:
    """Vectors along the last axis scaled to length 1. Zero stays zero."""
    scaled: Floats = vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-12)[..., None]
    return scaled


def bones(joints: Floats) -> Floats:
    """(..., 20, 3): each joint less its parent. The hip centre's row is zero."""
    return joints - joints[..., PARENT, :]


def from_bones(vectors: Floats) -> Floats:
    """The inverse of `bones`, with the hip centre at the origin."""
    joints = np.zeros_like(vectors)
    for joint in range(1, JOINT_COUNT):
        joints[..., joint, :] = joints[..., PARENT[joint], :] + vectors[..., joint, :]
    return joints


def resampled(t: Floats, values: Floats, at: Floats) -> Floats:
    """`values` (n, ...) interpolated at other times; the ends are held."""
    position = np.interp(at, t, np.arange(len(t)))
    before = position.astype(np.intp)
    share = (position - before).astype(values.dtype).reshape(at.shape + (1,) * (values.ndim - 1))
    start = values[before]
    result: Floats = start + share * (values[np.minimum(before + 1, len(t) - 1)] - start)
    return result
