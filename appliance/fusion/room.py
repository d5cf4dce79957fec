"""Who is in the room, as all cameras together see it."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from appliance.fusion.geometry import body_basis
from appliance.skeleton import TRACKED, Body, Floats, Frame, States, Track

_FRESH = 0.15
_GONE = 1.0


@dataclass(frozen=True, slots=True, eq=False)
class Person:
    id: int
    position: tuple[float, float, float] | None  # in the room; None until a placed camera sees them
    cameras: tuple[str, ...]
    still: bool  # has not moved since it appeared: perhaps a coat on a chair


@dataclass(frozen=True, slots=True, eq=False)
class ViewedBody:
    body: Body
    person: int | None  # None while it is not clear who this is
    weight: float  # this view's share of the person, 0 to 1
    swapped: bool  # left and right were put right


@dataclass(frozen=True, slots=True, eq=False)
class CameraView:
    t: float
    bodies: tuple[ViewedBody, ...]


@dataclass(slots=True, eq=False)
class _Someone:
    id: int
    seen: dict[str, tuple[float, Body]] = field(default_factory=dict)
    t: float = -np.inf


class Fusion:
    """Frames on one clock in, tracks out. How the frames are cut into chunks changes nothing."""

    def __init__(self, poses: Mapping[str, Any] | None = None) -> None:
        self._people: list[_Someone] = []
        self._ids = itertools.count(1)
        self._frames: dict[str, Frame] = {}

    def push(self, frames: Sequence[Frame]) -> list[Track]:
        samples: dict[int, list[tuple[float, Floats, States]]] = {}
        for frame in frames:
            self._frames[frame.camera] = frame
            self._people = [one for one in self._people if frame.t - one.t < _GONE]
            free = list(self._people)
            for body in frame.bodies:
                someone = self._match(frame.camera, body, free)
                someone.seen[frame.camera] = frame.t, body
                if frame.t > someone.t and next(iter(someone.seen)) == frame.camera:
                    someone.t = frame.t
                    samples.setdefault(someone.id, []).append((frame.t, *_blend(someone, body)))
        return [Track(id, *map(np.array, zip(*rows, strict=True))) for id, rows in samples.items()]

    def people(self) -> list[Person]:
        """Who is in view."""
        return [Person(one.id, None, tuple(one.seen), False) for one in self._people]

    def views(self) -> dict[str, CameraView]:
        """Each camera's latest frame, and what became of its bodies."""
        owners = {body: one for one in self._people for _, body in one.seen.values()}
        return {
            camera: CameraView(
                frame.t,
                tuple(
                    ViewedBody(body, owners[body].id, 1 / len(owners[body].seen), False)
                    for body in frame.bodies
                    if body in owners
                ),
            )
            for camera, frame in self._frames.items()
        }

    def poses(self) -> dict[str, Any]:
        """What is known of the cameras' positions, as plain data for `Fusion(poses)`."""
        return {"poses": 1, "cameras": {}}

    def _match(self, camera: str, body: Body, free: list[_Someone]) -> _Someone:
        known = [one for one in free if camera in one.seen and one.seen[camera][1].id == body.id]
        if found := known or [one for one in free if camera not in one.seen]:
            free.remove(found[0])
            return found[0]
        self._people.append(_Someone(next(self._ids)))
        return self._people[-1]


def _blend(someone: _Someone, lead: Body) -> tuple[Floats, States]:
    bodies = [body for t, body in someone.seen.values() if someone.t - t < _FRESH]
    if len(bodies) == 1:
        return lead.joints, lead.state
    joints = np.stack([body.joints for body in bodies])
    state = np.stack([body.state for body in bodies])
    weights = (state == TRACKED).mean(1) + 1e-3
    relative = (joints - joints[:, :1]) @ body_basis(joints).mT
    fused = np.average(relative, 0, weights) @ body_basis(lead.joints) + lead.joints[0]
    return fused.astype(np.float32), state.max(0)
