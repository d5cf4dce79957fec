"""People who move in a furnished room, filmed by depth cameras. The floor is at y = 0."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from appliance.core.skeleton import Floats, Ints, Joint, Plane
from appliance.simulation.rendering import bodies, furniture
from appliance.simulation.rendering.canvas import Canvas
from appliance.simulation.rendering.meshes import Mesh, Triple, box, placement, transformed
from appliance.simulation.rendering.sensors import SensorModel
from appliance.vision.depth.lens import KINECT, Lens

_HALF_KINECT = KINECT.resized(320)


@dataclass(frozen=True, slots=True, eq=False)
class Performer:
    physique: bodies.Physique
    joints: Floats  # (n, 20, 3), in the room
    parts: Floats

    @classmethod
    def cast(cls, joints: Floats, rng: np.random.Generator, shapes: range) -> Self:
        """Gives a moving skeleton a body."""
        physique = bodies.random_physique(rng, shapes)
        rest = np.broadcast_to(physique.joints, joints.shape)
        twists = bodies.random_twists(rng, 1).repeat(len(joints), axis=0)
        return cls(physique, joints, bodies.part_placements(rest, joints, twists))

    def mesh(self, frame: int) -> Mesh:
        return self.physique.posed(self.parts[frame])


@dataclass(frozen=True, slots=True, eq=False)
class Tripod:
    """A camera in its place."""

    view: Floats  # from the room's frame to the camera's
    lens: Lens = _HALF_KINECT
    sensor: SensorModel = field(default_factory=SensorModel)

    @classmethod
    def aimed(cls, eye: Triple, at: Triple) -> Self:
        x, y, z = np.subtract(at, eye)
        return cls(np.linalg.inv(placement(eye, np.arctan2(x, z), np.arctan2(-y, np.hypot(x, z)))))

    @property
    def floor(self) -> Plane:
        x, y, z, height = np.linalg.inv(self.view)[1].tolist()
        return x, y, z, height

    def sees(self, points: Floats) -> Floats:
        return transformed(points, self.view)

    def film(
        self,
        things: Sequence[Mesh],
        performers: Sequence[Performer],
        frames: Sequence[int],
        rng: np.random.Generator,
    ) -> Iterator[Ints]:
        """Depth pictures, in millimetres."""
        canvas = Canvas(self.lens, self.view)
        for thing in things:
            canvas.draw(thing)
        empty = canvas.nearness
        for frame in frames:
            canvas.nearness = empty.copy()
            for performer in performers:
                canvas.draw(performer.mesh(frame))
            yield self.sensor.read(canvas, rng)


def office(rng: np.random.Generator, radius: float = 3.6) -> list[Mesh]:
    """A square room round the origin, with furniture along its walls."""
    things = [furniture.FLOOR]
    things += [
        box((0, 1.5, radius + 0.1), (2 * radius, 3, 0.2)).moved(placement(yaw=yaw))
        for yaw in np.pi / 2 * np.arange(4)
    ]
    for yaw in np.pi / 8 * np.arange(16):
        kind = furniture.KINDS[rng.integers(len(furniture.KINDS))]
        spot = placement((0, 0, radius - rng.uniform(0.4, 1)), rng.normal(0, 0.5))
        things.append(kind(rng).moved(placement(yaw=yaw) @ spot))
    return things


def workplace(rng: np.random.Generator, joints: Floats, desk: bool = True) -> Mesh:
    """A chair, and a desk, for someone who sits on the origin and faces -z."""
    things = [furniture.chair(rng).moved(furniture.under(joints[Joint.HIP_CENTER, 1]))]
    if desk:
        things.append(furniture.desk(rng).moved(placement((0, -0.03, -0.4), np.pi)))
    return Mesh.joined(things)
