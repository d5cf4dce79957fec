"""Furniture and clutter, never twice the same. Each stands on the origin and faces -z."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from appliance.core.skeleton import Floats
from appliance.simulation.rendering.meshes import Mesh, box, lump, placement

FLOOR = box((0, -0.5, 0), (30, 1, 30))
_SEAT_HEIGHT = 0.45
_CYLINDER = (0.1, 1.0)


def chair(rng: Generator) -> Mesh:
    u = rng.uniform
    width, back, soft = u(0.4, 0.55), u(0.25, 0.7), (u(0.2, 0.9), u(0.3, 0.8))
    top = max(u(0.8, 1.05), 0.5 + back)
    parts = [
        lump((0, _SEAT_HEIGHT - 0.04, 0), (width, 0.09, 0.48), (0.4, 0.4)),
        lump((0, top - back / 2, 0.27), (width, back, u(0.04, 0.12)), soft, 0, (0, u(0, 0.2), 0)),
        box((0, 0.6, 0.28), (u(0.05, 0.3), 0.4, 0.03)),
    ]
    if rng.random() < 0.6:
        parts.append(box((0, 0.24, 0), (0.06, 0.36, 0.06)))
        parts += [box((0, 0.07, 0), (0.62, 0.04, 0.05), yaw) for yaw in (0.3, 1.35, 2.4)]
    else:
        parts += _legs(width - 0.05, 0.42, 0.42, u(0.02, 0.05))
    if rng.random() < 0.5:
        for x in (-width / 2 - 0.03, width / 2 + 0.03):
            parts += [
                box((x, 0.67, 0), (0.06, 0.04, 0.34)),
                box((x, 0.55, 0.05), (0.03, 0.24, 0.05)),
            ]
    if rng.random() < 0.25:
        parts.append(lump((0, top + 0.08, 0.3), (u(0.2, 0.32), u(0.14, 0.2), 0.08), soft))
    if rng.random() < 0.2:  # a jacket over the back
        parts.append(_garment(rng, top + 0.03, u(0.5, 0.7)).moved(placement((0, 0, 0.3))))
    return Mesh.joined(parts)


def sofa(rng: Generator) -> Mesh:
    u = rng.uniform
    width, top, soft = u(0.6, 2.0), u(0.7, 1.05), (u(0.15, 0.6), u(0.15, 0.4))
    parts = [
        lump((0, _SEAT_HEIGHT / 2, 0), (width, _SEAT_HEIGHT, 0.62), soft),
        lump((0, top / 2, 0.38), (width + 0.2, top, 0.28), soft),
    ]
    arm = (u(0.12, 0.25), u(0.5, 0.7), 0.8)
    parts += [lump((x, arm[1] / 2, 0.1), arm, soft) for x in (-width / 2 - 0.08, width / 2 + 0.08)]
    for x in u(-width / 2, width / 2, rng.integers(3)):
        parts.append(
            lump((x, 0.65, 0.23), (0.42, 0.42, 0.16), (0.6, 0.8), 0, rng.normal(0, 0.3, 3))
        )
    return Mesh.joined(parts)


def desk(rng: Generator) -> Mesh:
    """Its near edge is at z = 0."""
    u = rng.uniform
    width, deep, top = u(0.9, 1.9), u(0.55, 0.9), u(0.68, 0.78)
    parts = [box((0, top - 0.02, 0), (width, 0.04, deep))]
    parts += _legs(width - 0.08, top, deep - 0.08, u(0.03, 0.07))
    if rng.random() < 0.35:
        parts.append(box((0, top - 0.3, deep / 2 - 0.05), (width, u(0.3, 0.8), 0.02)))
    if rng.random() < 0.35:
        parts.append(box((width / 2 - 0.2, top / 2, 0), (0.4, top, deep - 0.05)))
    for x in u(-0.5, 0.5, rng.integers(3)):  # screens
        wide, foot = u(0.3, 0.6), u(0, 0.15)
        parts.append(box((x, top + foot + 0.3 * wide, 0.15), (wide, 0.6 * wide, 0.04), x))
        parts.append(box((x, top + foot / 2, 0.18), (0.07, foot, 0.04)))
    parts += [_oddment(rng, x, top, 0.3) for x in u(-width / 2, width / 2, rng.integers(4))]
    return Mesh.joined(parts).moved(placement((0, 0, deep / 2)))


def cabinet(rng: Generator) -> Mesh:
    size = rng.uniform([0.3, 0.5, 0.03], [1.4, 2.1, 0.6])
    parts = [box((0, size[1] / 2, 0), size)]
    if rng.random() < 0.3:  # an open drawer
        parts.append(box((0, 0.7 * size[1], -0.3), (0.9 * size[0], 0.2, 0.5)))
    places = rng.uniform(-0.5, 0.5, rng.integers(4)) * size[0]
    return Mesh.joined(parts + [_oddment(rng, x, size[1], 0.45) for x in places])


def shelves(rng: Generator) -> Mesh:
    width, top = rng.uniform([0.5, 0.9], [1.4, 2.1])
    parts = [box((x, top / 2, 0), (0.03, top, 0.32)) for x in (-width / 2, width / 2)]
    for y in np.arange(top, 0, -rng.uniform(0.25, 0.45)):
        parts.append(box((0, y, 0), (width, 0.03, 0.32)))
        parts += [_oddment(rng, x, y, 0.3) for x in rng.uniform(-0.4, 0.4, rng.integers(4)) * width]
    return Mesh.joined(parts)


def plant(rng: Generator) -> Mesh:
    u = rng.uniform
    top, spread, pot, leaf = u(0.7, 2), u(0.08, 0.25), u(0.2, 0.5), u(0.08, 0.3)
    parts = [lump((0, pot / 2, 0), (0.3, pot, 0.3), _CYLINDER, -0.15)]
    parts.append(box((0, top / 2, 0), (0.03, top, 0.03)))
    for _ in range(rng.integers(15, 60)):
        at = rng.normal(0, spread), u(0.4 * top, top), rng.normal(0, spread)
        parts.append(box(at, (leaf * u(0.3, 0.8), leaf, 0.01), *u(0, 6, 3)))
    return Mesh.joined(parts)


def coat_stand(rng: Generator) -> Mesh:
    top = rng.uniform(1.5, 1.9)
    parts = [box((0, top / 2, 0), (0.04, top, 0.04)), lump((0, 0.02, 0), (0.4, 0.05, 0.4))]
    for yaw in rng.uniform(0, 7, rng.integers(1, 4)):
        coat = _garment(rng, top - rng.uniform(0, 0.2), rng.uniform(0.6, 1.2))
        parts.append(coat.moved(placement(yaw=yaw) @ placement((0, 0, 0.1))))
    return Mesh.joined(parts)


def lamp(rng: Generator) -> Mesh:
    """Or a fan, or a camera on its stand: a head's size, at a head's height."""
    top = rng.uniform(0.9, 1.8)
    shade = lump(
        (0, top, 0), rng.uniform(0.15, 0.45, 3), (rng.uniform(0.1, 1), 1), rng.random() / 2
    )
    return Mesh.joined([shade, box((0, top / 2, 0), (0.035, top, 0.035))])


def heap(rng: Generator) -> Mesh:
    """Boxes, bags, a bin, a water cooler: whatever else there may be."""
    parts, top = [], 0.0
    for _ in range(rng.integers(1, 6)):
        parts.append(_oddment(rng, rng.normal(0, 0.1), top, 0.7))
        top = 0.9 * float(parts[-1].vertices[:, 1].max())
    return Mesh.joined(parts)


def tangle(rng: Generator) -> Mesh:
    """Rails, pipes and frames, as thick as limbs."""
    u = rng.uniform
    sizes = u([0.03, 0.3, 0.03], [0.15, 1.5, 0.15], (rng.integers(3, 10), 3))
    return Mesh.joined(
        lump(u([-0.5, 0.2, -0.3], [0.5, 1.6, 0.3]), size, _CYLINDER, 0, rng.normal(0, 0.8, 3))
        for size in sizes
    )


def litter(rng: Generator) -> Mesh:
    """Odds and ends in mid-air: unlike any one room's, but as muddled as a real room's can be."""
    places = rng.uniform([-0.7, 0.3, -0.6], [0.7, 1.7, 0.6], (rng.integers(6, 16), 3))
    return Mesh.joined(
        _oddment(rng, 0, 0, rng.uniform(0.2, 0.6)).moved(placement(at, *rng.normal(0, 0.3, 3)))
        for at in places
    )


Kind = Callable[[Generator], Mesh]
KINDS: tuple[Kind, ...] = (
    chair, sofa, desk, cabinet, shelves, plant, coat_stand, lamp, heap, tangle,
)  # fmt: skip


def under(hip_height: float) -> Floats:
    """Places a chair or a sofa for someone who sits with their hip centre that high."""
    return placement((0, min(hip_height - 0.19 - _SEAT_HEIGHT, 0.05), -0.04))


def _legs(width: float, height: float, deep: float, thick: float) -> list[Mesh]:
    corners = [(x * width, z * deep) for x in (-0.5, 0.5) for z in (-0.5, 0.5)]
    return [box((x, height / 2, z), (thick, height, thick)) for x, z in corners]


def _oddment(rng: Generator, x: float, base: float, largest: float) -> Mesh:
    size = largest * rng.uniform(0.25, 1, 3)
    at, yaw = (x, base + size[1] / 2, rng.normal(0, 0.05)), rng.normal(0, 0.5)
    if rng.random() < 0.5:
        return box(at, size, yaw)
    roundness = rng.uniform(0.1, 1.1), rng.uniform(0.3, 1.1)
    return lump(at, size, roundness, rng.uniform(-0.3, 0.4), (yaw, 0, 0))


def _garment(rng: Generator, top: float, length: float) -> Mesh:
    u = rng.uniform
    width = u(0.3, 0.52)
    body = lump((0, top - length / 2, 0), (width, length, u(0.1, 0.25)), (0.5, 0.8), u(0, 0.35))
    sleeves = [
        lump((x * width, top - 0.38, 0), (0.11, 0.62, 0.1), (0.5, 1), 0, (0, 0, x * u(0, 0.4)))
        for x in (-0.45, 0.45)
    ]
    whole = Mesh.joined([body, *sleeves])
    whole.vertices[:] += rng.normal(0, 0.012, whole.vertices.shape)  # creases
    return whole
