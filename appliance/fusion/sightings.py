"""Following bodies from frame to frame within one camera, whatever their ids do."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from appliance.core.skeleton import JOINT_COUNT, TRACKED, Body, Floats, Frame, Joint
from appliance.fusion.basis import AS_SEEN

MAX_CAMERAS = 32
_REMEMBERED = 32  # sightings a camera
_SAME_ID_FOR = 120.0  # s for which a tracker's id still means the same person
_SAME_PLACE_FOR = 3.0  # s for which a new id in the same place does
_REACH = 0.45  # m that a chest may be from where it was last seen
_PACE = 1.0  # m/s by which that grows, for a second
_ID_WORTH = 0.3  # m: between two bodies this close, the tracker knows best
_ALIVE = 0.12  # m that two tracked joints must move for a body to be no furniture
_CHEST = int(Joint.SHOULDER_CENTER)  # numpy indexes far faster by a plain int
_EVEN = np.ones(JOINT_COUNT, np.float32)


@dataclass(slots=True, eq=False)
class Sighting:
    """One body, for as long as one camera follows it."""

    camera: str
    t: float
    body: Body
    chest: list[float]
    first: Body  # how it stood when it appeared, or last came to rest
    reach: float = 0.0  # m that it has since moved from that, watched only until it stirs
    still: bool = True  # has never stirred
    history: deque[tuple[float, Body]] = field(default_factory=lambda: deque(maxlen=64))
    present: bool = True  # in its camera's latest frame
    reading: int = AS_SEEN
    clarity: Floats = field(default_factory=lambda: _EVEN)  # of its camera's look at each joint
    weight: float = 0.0  # its share of the person's latest sample

    @property
    def stirring(self) -> bool:
        return self.reach >= _ALIVE

    def rest(self) -> None:
        self.first, self.reach = self.body, 0.0

    def watch_for_life(self) -> None:
        if self.stirring:
            return
        tracked, at_first = self.body.state == TRACKED, self.first.state == TRACKED
        moved = self.body.joints - self.first.joints
        second_most = sorted((np.vecdot(moved, moved) * (tracked & at_first)).tolist())[-2]
        self.reach = max(self.reach, math.sqrt(second_most))
        self.still &= not self.stirring
        if np.count_nonzero(tracked) > np.count_nonzero(at_first):
            self.first = self.body

    def influence(self, t: float) -> float:
        """How much it has had to do with its person's latest samples."""
        return (self.weight + 0.01) / (1 + 10 * (t - self.t)) ** 2

    def earlier(self, seconds: float) -> tuple[float, Body]:
        """The newest sample that is at least this much older than the latest, else the oldest."""
        limit = self.t - seconds
        return next((past for past in reversed(self.history) if past[0] <= limit), self.history[0])


@dataclass(slots=True, eq=False)
class Follower:
    """One camera's sightings."""

    t: float = -math.inf
    present: list[Sighting] = field(default_factory=list)
    known: list[Sighting] = field(default_factory=list)

    def follow(self, frame: Frame) -> bool:
        """Take the next frame. Returns whether anybody has come into view."""
        t = frame.t
        seen = [
            (body, _chest(body))
            for body in frame.bodies
            if 0 < np.vdot(body.joints, body.joints) < math.inf
        ]
        present = self._continued(seen) or self._assigned(frame, seen)
        arrived = False
        if present != self.present:
            arrived = any(sighting not in self.present for sighting in present)
            for sighting in self.known:
                sighting.present = sighting in present
            self.known.sort(key=lambda sighting: (not sighting.present, -sighting.t))
            del self.known[_REMEMBERED:]
        for sighting, (body, chest) in zip(present, seen, strict=True):
            sighting.t, sighting.body, sighting.chest = t, body, chest
            sighting.history.append((t, body))
        self.t, self.present = t, present
        return arrived

    def _continued(self, seen: list[tuple[Body, list[float]]]) -> list[Sighting]:
        """The usual case: the same ids in the same order, each about where it was."""
        if len(seen) != len(self.present):
            return []
        for sighting, (body, chest) in zip(self.present, seen, strict=True):
            if body.id != sighting.body.id or math.dist(chest, sighting.chest) > _ID_WORTH / 2:
                return []
        return self.present

    def _assigned(self, frame: Frame, seen: list[tuple[Body, list[float]]]) -> list[Sighting]:
        options = sorted(
            (cost, row, column)
            for row, (body, chest) in enumerate(seen)
            for column, sighting in enumerate(self.known)
            if (cost := _cost(sighting, frame.t, body, chest)) is not None
        )
        chosen: dict[int, Sighting] = {}
        for _, row, column in options:
            if row not in chosen and self.known[column] not in chosen.values():
                chosen[row] = self.known[column]
        for row, (body, chest) in enumerate(seen):
            if row not in chosen:
                chosen[row] = Sighting(frame.camera, frame.t, body, chest, first=body)
                self.known.append(chosen[row])
        return [chosen[row] for row in range(len(seen))]


def _chest(body: Body) -> list[float]:
    joint = _CHEST if body.state[_CHEST] else body.state.argmax()
    chest: list[float] = body.joints[joint].tolist()
    return chest


def _cost(sighting: Sighting, t: float, body: Body, chest: list[float]) -> float | None:
    """How unlikely it is that the body continues the sighting; None if it cannot."""
    gap, distance = t - sighting.t, math.dist(chest, sighting.chest)
    same_id = body.id == sighting.body.id
    if gap < _SAME_PLACE_FOR and distance < _REACH + _PACE * min(gap, 1):
        return distance + min(gap, 1) / 2 - _ID_WORTH * same_id
    return 10 + distance if same_id and gap < _SAME_ID_FOR else None
