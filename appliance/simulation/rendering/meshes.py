"""Triangle meshes, the solids that things are built from, and where they are put."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from appliance.core.skeleton import Floats, Ints

Triple = Sequence[float] | Floats


@dataclass(frozen=True, slots=True, eq=False)
class Mesh:
    vertices: Floats  # (n, 3) float32
    faces: Ints  # (m, 3) int32, anticlockwise from outside

    def moved(self, placement: Floats) -> Self:
        return type(self)(transformed(self.vertices, placement), self.faces)

    @classmethod
    def joined(cls, meshes: Iterable[Self]) -> Self:
        meshes = list(meshes)
        starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
        faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]
        vertices = np.concatenate([mesh.vertices for mesh in meshes], dtype=np.float32)
        return cls(vertices, np.concatenate(faces, dtype=np.int32))


def placement(
    at: Triple = (0, 0, 0), yaw: float = 0, pitch: float = 0, roll: float = 0, scale: float = 1
) -> Floats:
    """A 4x4 matrix that rolls about z, pitches about x, turns about y and then moves."""
    (cy, cp, cr), (sy, sp, sr) = np.cos([yaw, pitch, roll]), np.sin([yaw, pitch, roll])
    matrix = np.eye(4, dtype=np.float32)
    matrix[:3, :3] = [
        [cy * cr + sy * sp * sr, sy * sp * cr - cy * sr, sy * cp],
        [cp * sr, cp * cr, -sp],
        [cy * sp * sr - sy * cr, sy * sr + cy * sp * cr, cy * cp],
    ]
    matrix[:3, :3] *= scale
    matrix[:3, 3] = at
    return matrix


def transformed(points: Floats, matrix: Floats) -> Floats:
    moved: Floats = points @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def box(at: Triple, size: Triple, yaw: float = 0, pitch: float = 0, roll: float = 0) -> Mesh:
    corners = np.array(list(np.ndindex(2, 2, 2)), np.float32) - 0.5
    sides = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4]])
    mesh = Mesh(corners * np.asarray(size, np.float32), _halved(np.vstack([sides, [1, 5, 7, 3]])))
    return mesh.moved(placement(at, yaw, pitch, roll))


def lump(
    at: Triple,
    size: Triple,
    roundness: tuple[float, float] = (1, 1),
    taper: float = 0,
    turn: Triple = (0, 0, 0),
) -> Mesh:
    """A superellipsoid. `roundness`, from the side and from above, is 1 for round and near 0 for
    square: (0.1, 1) is a cylinder. With a `taper` of 1 it comes to a point at the top."""
    up, around, faces = _globe(*((8, 12) if np.median(size) > 0.15 else (4, 6)))

    def squared(values: Floats, power: float) -> Floats:
        result: Floats = np.sign(values) * np.abs(values) ** power
        return result

    y = squared(np.sin(up), roundness[0])
    radius = np.abs(np.cos(up).round(6)) ** roundness[0] * (1 - taper * y)
    x, z = (radius * squared(wave(around), roundness[1]) for wave in (np.sin, np.cos))
    vertices = (np.stack([x, y, z], -1) * size / 2).astype(np.float32)
    return Mesh(vertices, faces).moved(placement(at, *turn))


@cache
def _globe(rings: int, sectors: int) -> tuple[Floats, Floats, Ints]:
    ring, sector = np.divmod(np.arange((rings + 1) * sectors), sectors)
    here, east = (ring * sectors + (sector + step) % sectors for step in (0, 1))
    quads = np.stack([here, east, east + sectors, here + sectors], -1)[:-sectors]
    return np.pi * (ring / rings - 0.5), 2 * np.pi * (sector + 0.5) / sectors, _halved(quads)


def _halved(quads: Ints) -> Ints:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int32)
