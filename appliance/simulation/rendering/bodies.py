"""Clothed bodies, stretched over skeletons as the Kinect SDK draws them.

`shapes.npz` is made from the `anny` package (NAVER, Apache-2.0) and MakeHuman's CC0 mesh. A part
of a body is numbered as the joint at its far end; the hip centre stands for the pelvis.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from appliance.core.geometry import basis
from appliance.core.skeleton import JOINT_COUNT, OTHER_SIDE, PARENT, Floats, Ints, bones, unit
from appliance.core.skeleton import Joint as J
from appliance.simulation.rendering.meshes import Mesh, box, lump

SHAPES_FILE = Path(__file__).with_name("shapes.npz")
SHAPE_COUNT = 60
TRAINING_SHAPES, SCORING_SHAPES = range(48), range(48, SHAPE_COUNT)
_STATURE = 1.7  # metres; every shape is brought to this, and then scaled to its skeleton

# From the mesh's own joints to the SDK's (outward, up, back), fitted to real depth pictures.
_TRUNK = [(0, 0.1, -0.02), (0, 0.165, 0.015), (0, -0.01, 0), (0, 0.075, 0.01)]
_ARM = [(-0.015, -0.02, 0), (0, 0, 0), (0, 0, 0), (0, 0, 0)]
_LEG = [(-0.04, 0.06, -0.02), (-0.01, 0.03, 0), (0, 0, -0.01), (0, 0.02, 0.06)]
_LEFT = np.array([-1, 1, 1])
_TO_SDK = np.vstack([_TRUNK, _ARM * _LEFT, _ARM, _LEG * _LEFT, _LEG])

_HANDS, _FEET = [J.HAND_LEFT, J.HAND_RIGHT], [J.FOOT_LEFT, J.FOOT_RIGHT]
_LONG_BONES = [J.SHOULDER_CENTER, 5, 6, 9, 10, 13, 14, 17, 18]
# The most by which clothes stand off each part, in metres.
_LOOSENESS = np.array([3.5, 3, 4, 1, *[3, 3, 2.3, 0.8] * 2, *[3, 3, 4, 2] * 2]) / 100
# How far each part may be twisted about its bone, in radians: a skeleton does not say.
_TWIST = np.array([0, 0, 0, 0.55, *[0, 0.2, 0.4, 0.7] * 2, *[0, 0.15, 0.2, 0] * 2])


@dataclass(frozen=True, slots=True, eq=False)
class Physique:
    """One person's look, at rest."""

    mesh: Mesh
    joints: Floats  # (20, 3)
    weights: Floats  # (vertices, 20)

    def posed(self, parts: Floats) -> Mesh:
        """`parts` is one frame of `part_placements`."""
        blend = (self.weights @ parts.reshape(JOINT_COUNT, 12)).reshape(-1, 3, 4)
        vertices = np.einsum("vij,vj->vi", blend[..., :3], self.mesh.vertices) + blend[..., 3]
        return Mesh(vertices, self.mesh.faces)


def random_physique(rng: np.random.Generator, shapes: range) -> Physique:
    all_vertices, landmarks, faces, weights = _shapes()
    pair, share = rng.choice(shapes, 2), rng.uniform(-0.2, 0.5)
    mix = np.array([1 - share, share])
    vertices = np.tensordot(mix, all_vertices[pair], 1)
    joints = np.tensordot(mix, landmarks[pair], 1) + _TO_SDK

    corners = vertices[faces]
    normals = np.zeros_like(vertices)
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    np.add.at(normals, faces, areas[:, None])
    looseness = weights @ _LOOSENESS * rng.uniform(0.1, 1.1)
    folds = np.sin(vertices @ rng.normal(0, 16, (3, 6)) + rng.uniform(0, 7, 6)).mean(axis=1)
    vertices += unit(normals) * (looseness * (0.8 + 1.2 * folds))[:, None]
    # A head's size follows a body's only in part.
    vertices += weights[:, [J.HEAD]] * (vertices - joints[J.HEAD]) * rng.uniform(-0.05, 0.15)
    for hand in _HANDS:  # closed, or too thin to be seen whole
        vertices -= weights[:, [hand]] * (vertices - joints[hand]) * rng.uniform(0, 0.5)

    extras = _extras(rng, joints)
    meshes = [Mesh(vertices, faces), *(mesh for mesh, _ in extras)]
    rigid = [np.eye(JOINT_COUNT)[[part] * len(mesh.vertices)] for mesh, part in extras]
    all_weights = np.vstack([weights, *rigid], dtype=np.float32)
    return Physique(Mesh.joined(meshes), joints.astype(np.float32), all_weights)


def random_twists(rng: np.random.Generator, count: int) -> Floats:
    return rng.normal(0, _TWIST, (count, JOINT_COUNT))


def size_of(joints: Floats) -> Floats:
    """The summed lengths of the back and the limbs."""
    size: Floats = np.linalg.norm(bones(joints)[..., _LONG_BONES, :], axis=-1).sum(axis=-1)
    return size


def part_placements(rest: Floats, joints: Floats, twists: Floats) -> Floats:
    """(n, 20, 3, 4): what takes each part from `rest` to `joints`. Both are (n, 20, 3)."""
    scale = (size_of(joints) / size_of(rest))[:, None, None]
    before, after = bones(rest), bones(joints)
    turns = np.empty((len(joints), JOINT_COUNT, 3, 3))
    parts = np.empty((len(joints), JOINT_COUNT, 3, 4), np.float32)
    hips = trunk_axes(joints, J.HIP_LEFT) @ trunk_axes(rest, J.HIP_LEFT).mT
    chest = trunk_axes(joints) @ trunk_axes(rest).mT
    for part in J:
        turn = turns[:, PARENT[part]]
        if part in (J.HIP_CENTER, J.SPINE, J.HIP_LEFT, J.HIP_RIGHT):
            turn, linear = hips, scale * hips
        elif part in (J.SHOULDER_CENTER, J.SHOULDER_LEFT, J.SHOULDER_RIGHT):
            turn, linear = chest, scale * chest
        elif part in _FEET:  # where the SDK points them is noise
            linear = scale * turn
        else:
            way = unit(after[:, part])
            turn = (
                _about(way, twists[:, part]) @ _swing(np.matvec(turn, before[:, part]), way) @ turn
            )
            linear = scale * turn
            if part not in (J.HEAD, *_HANDS):
                short = after[:, part] - np.matvec(linear, before[:, part])
                along = before[:, part] / np.vecdot(before[:, part], before[:, part])[:, None]
                linear += short[:, :, None] * along[:, None]
        anchor = PARENT[part] if part in _FEET else part
        turns[:, part], parts[:, part, :, :3] = turn, linear
        parts[:, part, :, 3] = joints[:, anchor] - np.matvec(linear, rest[:, anchor])
    return parts


def trunk_axes(joints: Floats, left: J = J.SHOULDER_LEFT) -> Floats:
    """(..., 3, 3), as columns: to the person's right, up the back, and backwards."""
    hips = (joints[..., J.HIP_LEFT, :] + joints[..., J.HIP_RIGHT, :]) / 2
    right = joints[..., OTHER_SIDE[left], :] - joints[..., left, :]
    return basis(right, joints[..., J.SHOULDER_CENTER, :] - hips)


def _swing(start: Floats, end: Floats) -> Floats:
    """The least turn from one direction to another."""
    axis = np.cross(start, end)
    return _about(unit(axis), np.arctan2(np.linalg.norm(axis, axis=-1), np.vecdot(start, end)))


def _about(axis: Floats, angle: Floats) -> Floats:
    return np.asarray(Rotation.from_rotvec(axis * angle[:, None]).as_matrix())


def _extras(rng: np.random.Generator, joints: Floats) -> list[tuple[Mesh, J]]:
    """Hair, and things worn or held, each with the part that carries it."""
    u = rng.uniform
    head, chest, hips = joints[[J.HEAD, J.SHOULDER_CENTER, J.HIP_CENTER]]
    hand, hair, hem = _HANDS[rng.integers(2)], u(0.25, 0.45), u(0.4, 0.8)

    def on(joint: Floats, up: float, back: float) -> Floats:
        return np.asarray(joint + np.array([0, up, back]))

    choices = [
        (0.5, lump(on(head, u(0.02, 0.05), u(0, 0.02)), u(0.16, 0.22, 3)), J.HEAD),
        (0.25, lump(on(head, 0.1 - hair / 2, 0.05), (u(0.18, 0.26), hair, 0.16), (0.6, 1)), J.HEAD),
        (0.08, lump(on(head, u(-0.04, 0.1), 0.11), u(0.07, 0.12, 3)), J.HEAD),
        (0.05, lump(on(head, 0.06, u(-0.07, 0)), (u(0.16, 0.3), 0.04, 0.3)), J.HEAD),
        (0.12, lump(on(chest, u(-0.03, 0.03), u(0, 0.06)), (0.24, 0.14, 0.2)), J.SHOULDER_CENTER),
        (0.04, lump(on(chest, -0.27, 0.16), (0.3, 0.42, 0.18), (0.5, 0.5)), J.SHOULDER_CENTER),
        (0.3, lump(on(hips, 0.05, -0.01), (u(0.3, 0.4), 0.5, u(0.2, 0.28)), (0.3, 0.8)), J.SPINE),
        (0.1, lump(on(hips, 0.05 - hem / 2, 0), (0.42, hem, 0.3), (0.2, 1), 0.15), J.HIP_CENTER),
        (0.1, box(joints[hand] + u(-0.04, 0.04, 3), u(0.02, [0.1, 0.25, 0.3]), *u(0, 3, 3)), hand),
    ]
    return [(mesh, part) for chance, mesh, part in choices if rng.random() < chance]


@cache
def _shapes() -> tuple[Floats, Floats, Ints, Floats]:
    with np.load(SHAPES_FILE) as file:
        scale = _STATURE / np.ptp(file["vertices"][..., 1], axis=1)[:, None, None]
        weights = file["weights"].astype(np.float64)
        weights /= weights.sum(axis=1, keepdims=True)
        faces = file["faces"].astype(np.int32)
        return file["vertices"] * scale, file["landmarks"] * scale, faces, weights
