"""Which way is up for one camera, and how high it stands."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from appliance.core.skeleton import TRACKED, Body, Floats, Plane, unit
from appliance.core.skeleton import Joint as J

_EVERY = 0.25  # s between samples
_BODIES, _PLANES = 48, 8  # samples kept
_ENOUGH = 16  # samples of standing people
_EARLY = 1, 2, 4, 8, 16  # counts of samples at which estimates are made, and then twice a window
_ANKLE = 0.08  # m above the floor
_SHOULDERS = 1.3  # m above it, between sitting and standing: for when no feet are seen
_STRAIGHT = 0.9  # of a leg's length, and the cosine between legs and trunk, in one who stands
_LEAST_UPRIGHT = 0.5  # cosine from the picture's up; beyond it they lie, or the tracker is lost
_LOOKS_UP = 0.1  # sine of the most that a camera is taken to, rather than that somebody reclines
_FOOT_ERROR, _LEAN_ERROR, _SHOULDER_ERROR = 0.03, 0.04, 0.08  # m, radians, radians
_OFF_THE_FLOOR = 0.15  # m
_WALKED = 0.3  # m, the standard deviation of where the feet were
_LEGS = np.array(
    [[J.HIP_LEFT, J.KNEE_LEFT, J.ANKLE_LEFT], [J.HIP_RIGHT, J.KNEE_RIGHT, J.ANKLE_RIGHT]]
)


class Grade(IntEnum):
    """What a level rests on, worst first."""

    TRUNKS = 1
    GLIMPSE = 2  # of somebody standing
    STANDING = 3
    WALKING = 4
    FLOOR = 5  # the camera's own plane


# Degrees, and metres of height, by which two levels of a camera that has not moved may differ.
_TOLERANCE = {Grade.STANDING: (12, 0.7), Grade.WALKING: (8, 0.45), Grade.FLOOR: (4, 0.15)}


@dataclass(frozen=True, slots=True)
class Level:
    up: tuple[float, float, float]  # in the camera's frame
    height: float
    grade: Grade
    samples: int

    @property
    def rank(self) -> float:
        """Higher for a better level. There are only so many ranks, so a map comes to rest."""
        return self.grade + (self.samples / 100 if self.grade <= Grade.GLIMPSE else 0)

    def contradicts(self, other: "Level") -> bool | None:
        """Whether the camera has moved between the two; None if they are too rough to tell."""
        if (tolerance := _TOLERANCE.get(min(self.grade, other.grade))) is None:
            return None
        degrees, metres = tolerance
        tilted = math.dist(self.up, other.up) > math.radians(degrees)
        return tilted or abs(self.height - other.height) > metres


@dataclass(slots=True, eq=False)
class Leveller:
    """Estimates a camera's level again and again, from what it has lately seen."""

    _bodies: deque[Body] = field(default_factory=lambda: deque(maxlen=_BODIES))
    _planes: deque[Plane] = field(default_factory=lambda: deque(maxlen=_PLANES))
    _sampled: float = -math.inf
    _count: int = 0

    def see(self, t: float, floor: Plane | None, bodies: Sequence[Body]) -> Level | None:
        """A new estimate, if one is due: at once, and then less and less often."""
        if t - self._sampled < _EVERY:
            return None
        if floor and abs(math.hypot(*floor[:3]) - 1) < 0.05 and 0 < floor[3] < 20:
            self._count = self._count + 1 if self._planes else 1
            self._planes.append(floor)
        elif self._planes and t - self._sampled < _EVERY * _BODIES:
            return None  # the floor is hidden for now
        elif bodies:
            self._count += 1
            self._planes.clear()
            self._bodies.append(bodies[self._count % len(bodies)])
        else:
            return None
        self._sampled = t
        if self._count % (_PLANES if self._planes else _BODIES // 2) and self._count not in _EARLY:
            return None
        return _of_planes(self._planes) if self._planes else _of_bodies(self._bodies)


def _of_planes(planes: Sequence[Plane]) -> Level:
    plane = _median(np.array(planes))
    grade = Grade.FLOOR if len(planes) == _PLANES else Grade.GLIMPSE  # the first may be a desk's
    return _level(plane[:3], plane[3], grade, len(planes))


def _of_bodies(bodies: Sequence[Body]) -> Level:
    joints = np.array([body.joints for body in bodies], float)
    state = np.array([body.state for body in bodies])
    left, right = joints[:, J.SHOULDER_LEFT], joints[:, J.SHOULDER_RIGHT]
    shoulders = (left + right) / 2
    hips, knees, ankles = joints[:, _LEGS].transpose(2, 0, 1, 3)
    has_hips = state[:, _LEGS[:, 0]].all(1, keepdims=True)
    trunks = unit(np.where(has_hips, shoulders - hips.mean(1), joints[:, J.HEAD] - shoulders))
    legs = (hips - ankles).mean(1)
    length = (np.linalg.norm(hips - knees, axis=2) + np.linalg.norm(knees - ankles, axis=2)).mean(1)
    upright = trunks[:, 1] > _LEAST_UPRIGHT
    footed = upright & (state[:, _LEGS[:, 2]] == TRACKED).all(1)
    standing = footed & (np.vecdot(legs, trunks) > _STRAIGHT * length)

    if not standing.any():
        up = unit(_median(trunks[upright])) if upright.any() else np.array([0.0, 1, 0])
        up[2] = min(up[2], _LOOKS_UP)
        up = unit(up)
        height = _SHOULDERS - _median(shoulders @ up)
        if footed.any():
            height = _ANKLE - _median((ankles[footed] @ up).min(1))
        return _level(up, height, Grade.TRUNKS, len(bodies))

    # People stand over their feet, with level shoulders, and their feet lie in one plane.
    ankles = ankles[standing]
    axis = unit(_median(unit(shoulders[standing] - ankles.mean(1))))
    feet = ankles[np.arange(len(ankles)), (ankles @ axis).argmin(1)]
    feet = feet[np.abs(feet @ axis - _median(feet @ axis)) < _OFF_THE_FLOOR]
    spread, across = feet - feet.mean(0), unit(right - left)[standing]
    misfit = (np.eye(3) - np.outer(axis, axis)) / _LEAN_ERROR**2
    misfit += spread.T @ spread / len(spread) / _FOOT_ERROR**2
    misfit += across.T @ across / len(across) / _SHOULDER_ERROR**2
    up = np.linalg.eigh(misfit)[1][:, 0]
    up *= np.sign(up @ axis)
    grade = Grade.WALKING if feet.var(0).sum() > _WALKED**2 else Grade.STANDING
    grade = grade if len(feet) >= _ENOUGH else Grade.GLIMPSE
    return _level(up, _ANKLE - _median(feet @ up), grade, len(feet))


def _median(values: Floats) -> Floats:
    """Along the first axis, and always of values that occur; np.median is ten times slower."""
    middle: Floats = np.sort(values, axis=0)[len(values) // 2]
    return middle


def _level(up: Floats, height: Floats, grade: Grade, samples: int) -> Level:
    x, y, z = unit(up).round(5).tolist()
    return Level((x, y, z), round(float(height), 3), grade, samples)
