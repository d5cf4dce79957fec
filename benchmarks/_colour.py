"""Colour pictures of a rendered person: flat-shaded, with a simple face, before a real room."""

import cv2
import numpy as np

from appliance.core.skeleton import JOINT_COUNT, Floats, unit
from appliance.core.skeleton import Joint as J
from appliance.simulation.rendering.bodies import (
    SCORING_SHAPES,
    Physique,
    part_placements,
    random_physique,
)
from appliance.simulation.rendering.meshes import Mesh, lump
from appliance.vision.colour.network import Picture
from appliance.vision.depth import Lens

_SKINS = [(150, 175, 225), (115, 150, 200), (80, 110, 160), (55, 75, 115)]  # BGR
_DARK, _WHITE, _LIPS = (25, 25, 35), (225, 225, 225), (70, 70, 150)
_ARMS = [J.ELBOW_LEFT, J.ELBOW_RIGHT, J.WRIST_LEFT, J.WRIST_RIGHT]
_LIGHT = unit(np.array([0.3, 0.5, -0.8]))
_SUBPIXEL_BITS = 4


class Sitter:
    """One random person, who can be drawn in any pose."""

    def __init__(self, rng: np.random.Generator) -> None:
        body = random_physique(rng, SCORING_SHAPES)
        skin = _SKINS[rng.integers(len(_SKINS))]
        palette = np.tile(rng.uniform(30, 200, 3), (JOINT_COUNT, 1))
        palette[[J.HIP_CENTER, *range(J.HIP_LEFT, JOINT_COUNT)]] = rng.uniform(30, 110, 3)
        palette[[J.HEAD, J.HAND_LEFT, J.HAND_RIGHT, *_ARMS[2 : 2 + 2 * rng.integers(2)]]] = skin
        vertices, faces = body.mesh.vertices, body.mesh.faces
        parts = body.weights[faces].sum(axis=1).argmax(axis=1)
        colours, middles = palette[parts], vertices[faces].mean(axis=1)
        head = vertices[body.weights[:, J.HEAD] > 0.9]
        nose = head[np.abs(head[:, 0]) < 0.02]
        nose = nose[np.where(nose[:, 1] < body.joints[J.HEAD, 1], nose[:, 2], np.inf).argmin()]
        above, behind = (middles - nose)[:, 1:].T
        colours[(parts == J.HEAD) & (above + 0.7 * behind > 0.1)] = _DARK
        features = [(lump(nose + at, size), colour) for at, size, colour in _face()]
        mesh = Mesh.joined([body.mesh, *(feature for feature, _ in features)])
        on_head = np.eye(JOINT_COUNT)[[J.HEAD] * (len(mesh.vertices) - len(vertices))]
        self._body = Physique(mesh, body.joints, np.vstack([body.weights, on_head]))
        painted = ([colour] * len(feature.faces) for feature, colour in features)
        self._colours = np.vstack([colours, *painted])

    def picture(self, joints: Floats, lens: Lens, room: Picture) -> Picture:
        placements = part_placements(self._body.joints[None], joints[None], np.zeros((1, 20)))
        mesh = self._body.posed(placements[0])
        corners = mesh.vertices[mesh.faces]
        normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        shades = self._colours * (0.55 + 0.5 * (normals @ _LIGHT).clip(0))[:, None]
        pixels = np.rint(lens.pixels(corners) * 2**_SUBPIXEL_BITS).astype(np.int32)
        facing = np.flatnonzero(np.vecdot(normals, corners[:, 0]) < 0)
        picture = room.copy()
        for face in facing[np.argsort(-corners[facing, :, 2].mean(axis=1))]:  # the far ones first
            cv2.fillConvexPoly(picture, pixels[face], shades[face].tolist(), shift=_SUBPIXEL_BITS)
        return cv2.GaussianBlur(picture, (3, 3), 0)


def _face() -> list[tuple[Floats, tuple[float, float, float], tuple[int, int, int]]]:
    """From the tip of the nose: places, sizes and colours."""
    features = [(np.array([0, -0.035, 0.005]), (0.05, 0.012, 0.01), _LIPS)]
    for x in -0.032, 0.032:
        features += [
            (np.array([x, 0.035, 0.012]), (0.028, 0.012, 0.01), _WHITE),
            (np.array([x, 0.035, 0.006]), (0.012, 0.012, 0.01), _DARK),
            (np.array([x, 0.055, 0.008]), (0.038, 0.006, 0.01), _DARK),
        ]
    return features
