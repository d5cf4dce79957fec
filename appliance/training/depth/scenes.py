"""Random scenes to learn from. Nothing that is kept for scoring goes into them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from appliance.core.skeleton import Floats, Ints
from appliance.core.skeleton import Joint as J
from appliance.simulation.rendering import bodies, furniture
from appliance.simulation.rendering.canvas import Canvas
from appliance.simulation.rendering.meshes import Mesh, box, placement, transformed
from appliance.simulation.rendering.sensors import SensorModel
from appliance.training.depth import real
from appliance.training.depth.poses import Poses, is_seated
from appliance.vision.depth.lens import Lens

_FILMED_SHARE = 0.2  # of scenes; each has one person, where a rendered one has about three
_KINDS = (*furniture.KINDS, *[furniture.chair] * 2, *[furniture.litter] * 2)
_WALL = box((0, 2, 0.1), (30, 4, 0.2))


@dataclass(frozen=True, slots=True, eq=False)
class TrainingScene:
    depth: Ints
    lens: Lens
    people: Floats  # (n, 20, 3), in the camera's frame
    things: Floats  # (n, 3): places on the furniture
    is_real_room: bool = False


class Scenes:
    def __init__(self, data: Path) -> None:
        rng = np.random.default_rng(0)
        self._poses = Poses(data)
        self._physiques = [bodies.random_physique(rng, bodies.TRAINING_SHAPES) for _ in range(700)]
        self._stock = {kind: [kind(rng) for _ in range(120)] for kind in _KINDS}
        self._rooms = [real.room(data, name) for name in real.TRAINING_ROOMS]
        self._filmed: list[tuple[Ints, Floats]] = []
        for take in real.filmed_takes(data, real.TRAINING_SUBJECTS):
            pictures = real.clip(data, take.name)
            self._filmed += zip(pictures, real.in_step(pictures, take.track.joints), strict=True)

    def stream(self, rng: Generator) -> Iterator[TrainingScene]:
        cast = self._cast(rng)
        while True:
            yield (
                self._filmed_scene(rng) if rng.random() < _FILMED_SHARE else self._scene(rng, cast)
            )

    def _cast(self, rng: Generator) -> Iterator[tuple[Floats, Mesh]]:
        while True:
            poses = self._poses.draw(rng, 256)
            chosen = [self._physiques[n] for n in rng.integers(len(self._physiques), size=256)]
            rest = np.array([physique.joints for physique in chosen])
            parts = bodies.part_placements(rest, poses, bodies.random_twists(rng, 256))
            for joints, physique, placements in zip(poses, chosen, parts, strict=True):
                yield joints, physique.posed(placements)

    def _scene(self, rng: Generator, cast: Iterator[tuple[Floats, Mesh]]) -> TrainingScene:
        u = rng.uniform
        lens = Lens(320, 240, u(260, 310) if rng.random() < 0.6 else u(165, 330))
        height = u(0.6, 1.6) if rng.random() < 0.55 else u(1.6, 2.5)
        tilt = np.arctan2(height - 1.05, u(2, 4)) + rng.normal(0, 0.07)
        eye = placement((0, height, 0), 0, tilt, rng.normal(0, 0.035))
        canvas, setting = Canvas(lens, np.linalg.inv(eye)), rng.random()
        bare, borrowed = setting < 0.12, setting > 0.92
        people, things = [], []
        spots: list[Floats] = []
        stretch, near = 0.8 + 1.1 * u() ** 1.5, rng.random() < 0.25
        farthest = 2 * stretch if borrowed else 4.1 + u() ** 3
        for n in range(rng.choice([2, 3, 3, 4])):
            spot = _spot(rng, lens, u(0.6, 1.8) if near and not n else u(1.7, farthest + 0.15))
            if spots and rng.random() < 0.16:  # close to someone
                spot = spots[-1] + placement(yaw=u(0, 7))[:3, 0] * u(0.5, 0.9)
            if spot[2] < 0.6 or any(np.linalg.norm(spot - other) < 0.48 for other in spots):
                continue
            turn = rng.normal(0, 0.4) if rng.random() < 0.25 else u(-np.pi, np.pi)
            stand = placement(spot, np.arctan2(spot[0], spot[2]) + turn)
            people.append(self._put_person(rng, canvas, stand, *next(cast), bare))
            spots.append(spot)
        if not bare:
            things = self._furnish(rng, canvas, spots, walls=not borrowed)
        depth = SensorModel.any(rng).read(canvas, rng)
        if borrowed:
            depth = _nearer(depth, self._real_room(rng, lens, stretch))
        if rng.random() < 0.2:  # a picture that is registered to a colour camera has blind edges
            top, left, right = rng.integers(1, 24, 3)
            depth[:top] = depth[:, :left] = depth[:, -right:] = depth[-4:] = 0
        everyone, places = np.reshape(people, (-1, 20, 3)), np.reshape(things, (-1, 3))
        return TrainingScene(depth, lens, everyone, places, borrowed)

    def _put_person(
        self, rng: Generator, canvas: Canvas, stand: Floats, joints: Floats, mesh: Mesh, bare: bool
    ) -> Floats:
        u = rng.uniform
        if is_seated(joints):
            if not bare or rng.random() < 0.5:
                kind = furniture.chair if rng.random() < 0.75 else furniture.sofa
                askew = placement((0, 0, u(-0.06, 0.06)), rng.normal(0, 0.12))
                seat = furniture.under(joints[J.HIP_CENTER, 1]) @ askew
                canvas.draw(self._one(rng, kind), stand @ seat)
            if not bare and rng.random() < 0.55:
                ahead = placement((u(-0.3, 0.3), -0.03, -u(0.22, 0.5)), rng.normal(np.pi, 0.15))
                canvas.draw(self._one(rng, furniture.desk), stand @ ahead)
        elif rng.random() < 0.025:  # lying down
            bed = u(0, 0.5)
            canvas.draw(box((0, bed / 2, 0), (0.8, bed, 2)), stand)
            lying = placement((0, bed + 0.13, 0), 0, np.pi / 2)
            stand = stand @ lying @ placement((0, -0.9, 0), rng.normal(0, 0.8))
        canvas.draw(mesh, stand)
        return transformed(joints, canvas.view @ stand)

    def _furnish(
        self, rng: Generator, canvas: Canvas, spots: list[Floats], walls: bool = True
    ) -> list[Floats]:
        u, things = rng.uniform, []
        if walls:
            canvas.draw(furniture.FLOOR)
            for yaw in u(-0.8, 0.8) + np.array([0, rng.choice([-1, 1]) * np.pi / 2]):
                outward = placement(yaw=yaw)[:3, 2]
                reach = max([0.5, *(float(spot @ outward) for spot in spots)]) + 0.25 + 3 * u() ** 2
                canvas.draw(_WALL, placement(outward * reach, yaw))
        for _ in range(rng.integers(2, 10 if walls else 4)):
            spot = _spot(rng, canvas.lens, u(0.8, 5.5))
            kind = _KINDS[rng.integers(len(_KINDS))]
            room = 0.9 if kind in (furniture.sofa, furniture.desk, furniture.litter) else 0.55
            if any(np.linalg.norm(spot - other) < room for other in spots):
                continue
            if spot[2] < 2.2 and rng.random() < 0.65:  # it would hide too much
                continue
            thing, where = self._one(rng, kind), placement(spot, u(0, 7), scale=u(0.85, 1.15))
            canvas.draw(thing, where)
            corner = thing.vertices[rng.integers(len(thing.vertices))]
            things.append(transformed(corner * [0.8, 1, 0.8], canvas.view @ where))
        return things

    def _filmed_scene(self, rng: Generator) -> TrainingScene:
        picture, joints = self._filmed[rng.integers(len(self._filmed))]
        lens, size = real.CLIP_LENS, rng.uniform(0.9, 1.15)
        # Scaled about the camera, and through another lens, it is someone of another build.
        wide, roll = rng.uniform(0.88, 1.12), rng.normal(0, 0.05)
        change = placement(roll=roll)[:3, :3] @ np.diag([wide, 1, 1])
        warp = (lens.matrix @ change @ np.linalg.inv(lens.matrix))[:2]
        depth = cv2.warpAffine(picture, warp, (320, 240), flags=cv2.INTER_NEAREST)
        depth, joints, things = (depth * size).astype(np.uint16), joints @ change.T * size, []
        if rng.random() < 0.65:
            eye = placement((0, real.CLIP_HEIGHT * size, 0), 0, np.radians(real.CLIP_TILT))
            canvas = Canvas(lens, np.linalg.inv(eye))
            things = self._furnish(rng, canvas, [transformed(joints[0], eye) * [1, 0, 1]])
            depth = _nearer(depth, SensorModel.any(rng).read(canvas, rng))
        return TrainingScene(depth, lens, joints[None], np.reshape(things, (-1, 3)))

    def _real_room(self, rng: Generator, lens: Lens, stretch: float) -> Ints:
        room = self._rooms[rng.integers(len(self._rooms))]
        zoom = rng.uniform(0.45, 0.8, 2)
        # There are few real rooms, and one on its side is as good as another.
        roll = rng.normal(0, 0.1) if rng.random() < 0.5 else rng.uniform(0, 7)
        linear = zoom[:, None] * placement(roll=roll)[:2, :2]
        shift = rng.normal((160, 120), 25) - linear @ (320, 240)
        warp, size = np.column_stack([linear, shift]), (lens.width, lens.height)
        return (cv2.warpAffine(room, warp, size, flags=cv2.INTER_NEAREST) * stretch).astype("u2")

    def _one(self, rng: Generator, kind: furniture.Kind) -> Mesh:
        return self._stock[kind][rng.integers(len(self._stock[kind]))]


def _spot(rng: Generator, lens: Lens, distance: float) -> Floats:
    """On the floor, within the picture's width."""
    across = rng.triangular(-0.56, 0, 0.56) * lens.width / lens.focal
    return np.array([across * distance, 0, distance])


def _nearer(one: Ints, other: Ints) -> Ints:
    return np.asarray(np.minimum(one - 1, other - 1) + 1)  # 0 wraps round to the farthest
