"""Following bodies from frame to frame within one camera, whatever their ids do."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from appliance.core.skeleton import JOINT_COUNT, TRACKED, Body, Floats, Frame, Joint, Plane
from appliance.fusion.trust import AS_SEEN

MAX_CAMERAS = 32
_REMEMBERED = 32  # sightings a camera
_SAME_ID_FOR = 120.0  # s for which a tracker's id still means the same person
_SAME_PLACE_FOR = 3.0  # s for which a new id in the same place does
_REACH = 0.45  # m that a chest may be from where it was last seen
_PACE = 1.0  # m/s by which that grows, for a second
_ID_WORTH = 0.3  # m: between two bodies this close, the tracker knows best
_BLINK = 0.7  # s unseen, within which nobody else can have taken a body's place
_SURE_REACH, _SURE_PACE = 0.3, 0.4  # m and m/s, as above, within which it is surely the same
_TOUCHING = 0.4  # m between two chests, at which trackers mix people up
_HISTORY = 160  # samples: the longest lag, at 30 a second
_FARTHEST = 1e18  # m: the square of anything more is infinite
_ALIVE = 0.12  # m that two tracked joints must move for a body to be no furniture
_CHEST = int(Joint.SHOULDER_CENTER)  # numpy indexes far faster by a plain int
_ARMS = slice(Joint.SHOULDER_LEFT, Joint.HIP_LEFT)
_HANDS = slice(Joint.HAND_LEFT, Joint.HIP_LEFT, 4)
EVEN, _NONE = np.ones(JOINT_COUNT, np.float32), np.zeros(JOINT_COUNT, np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Spell:
    """A stretch of one sighting, throughout which it is surely of the same person."""

    camera: str
    since: float


@dataclass(slots=True, eq=False)
class Sighting:
    """One body, for as long as one camera follows it."""

    camera: str
    t: float
    body: Body
    chest: list[float]
    first: Body  # how it stood when it appeared
    spell: Spell
    still: bool = True  # has never moved from that
    history: deque[tuple[float, Body]] = field(default_factory=lambda: deque(maxlen=_HISTORY))
    present: bool = True  # in its camera's latest frame
    reading: int = AS_SEEN
    shares: Floats = field(default_factory=lambda: _NONE)  # of the person's latest sample's joints
    behind: bool = False  # is late, or has not made the movement that another is making
    lag: float = 0.0  # s by which it has been seen to repeat another camera's view

    @property
    def weight(self) -> float:
        return float(self.shares.sum()) / JOINT_COUNT

    def watch_for_life(self) -> None:
        if not self.still:
            return
        tracked, at_first = self.body.state == TRACKED, self.first.state == TRACKED
        moved = self.body.joints - self.first.joints
        second_most = sorted((np.vecdot(moved, moved) * (tracked & at_first)).tolist())[-2]
        self.still = second_most < _ALIVE**2
        if np.count_nonzero(tracked) > np.count_nonzero(at_first):
            self.first = self.body

    def quality(self) -> float:
        """0 to 1: the share of the arms that is tracked, and down to half of it from the side."""
        left, right = self.body.joints[_ARMS][::4].tolist()
        along = sum((r - le) * ray for le, r, ray in zip(left, right, self.chest, strict=True))
        turn: float = along / (math.dist(left, right) * math.hypot(*self.chest) + 1e-6)
        return int(np.count_nonzero(self.body.state[_ARMS] == TRACKED)) / 8 * (1 - turn**2 / 2)

    def hand_speed(self) -> float:
        """Of the faster hand, in m/s: the lesser of two steps, so a tracker's jump is none."""
        past = [self.history[max(-back, -len(self.history))] for back in (1, 3, 5)]
        times, hands = zip(*((t, body.joints[_HANDS].tolist()) for t, body in past), strict=True)
        steps = (min(math.dist(a, b), math.dist(b, c)) for a, b, c in zip(*hands, strict=True))
        return 2 * max(steps) / (float(times[0] - times[2]) + 1e-6)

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
    floor: Plane | None = None

    def follow(self, frame: Frame) -> bool:
        """Take the next frame. Returns whether anybody has come into view, or into doubt."""
        t = frame.t
        seen = [(body, chest) for body in frame.bodies if (chest := _chest(body))]
        present = self._continued(seen) or self._assigned(frame, seen)
        news = False
        if present != self.present:
            news = any(sighting not in self.present for sighting in present)
            for sighting in self.known:
                sighting.present = sighting in present
            self.known.sort(key=lambda sighting: (not sighting.present, -sighting.t))
            del self.known[_REMEMBERED:]
        for sighting, (body, chest) in zip(present, seen, strict=True):
            gap, step = t - sighting.t, math.dist(chest, sighting.chest)
            if gap > _BLINK or step > _SURE_REACH + _SURE_PACE * gap or self._mixed(sighting, t):
                news |= t - sighting.spell.since > _BLINK
                sighting.spell = Spell(frame.camera, t)
            sighting.t, sighting.body, sighting.chest = t, body, chest
            sighting.history.append((t, body))
        self.t, self.present, self.floor = t, present, frame.floor
        return news

    def _mixed(self, sighting: Sighting, t: float) -> bool:
        """Whether it is so near another, or where another has just been lost, as to be them."""
        for other in self.known:  # the latest first
            if not other.present and t - other.t > _BLINK:
                break
            if other is not sighting and math.dist(other.chest, sighting.chest) < _TOUCHING:
                return True
        return False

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
                spell = Spell(frame.camera, frame.t)
                chosen[row] = Sighting(frame.camera, frame.t, body, chest, body, spell)
                self.known.append(chosen[row])
        return [chosen[row] for row in range(len(seen))]


def _chest(body: Body) -> list[float] | None:
    """None for a body with no position. In plain Python, which a woken process runs far faster."""
    numbers: list[float] = body.joints.ravel().tolist()
    if not 0 < math.hypot(*numbers) < _FARTHEST:
        return None
    first = 3 * (_CHEST if body.state.item(_CHEST) else int(body.state.argmax()))
    return numbers[first : first + 3]


def _cost(sighting: Sighting, t: float, body: Body, chest: list[float]) -> float | None:
    """How unlikely it is that the body continues the sighting; None if it cannot."""
    gap, distance = t - sighting.t, math.dist(chest, sighting.chest)
    same_id = body.id == sighting.body.id
    if gap < _SAME_PLACE_FOR and distance < _REACH + _PACE * min(gap, 1):
        return distance + min(gap, 1) / 2 - _ID_WORTH * same_id
    return 10 + distance if same_id and gap < _SAME_ID_FOR else None
