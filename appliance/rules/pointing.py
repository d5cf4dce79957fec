"""Which device an arm points at, and where a device is that was pointed at from two spots."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.events import Point, Pointing

_WIDEST_MISS = 25.0  # degrees
_CLEAR_LEAD = 12.0  # degrees by which the nearest device must beat the next
_LEAST_CROSSING = 25.0  # degrees between two rays; under it, a small miss moves the place by metres


@dataclass(frozen=True, slots=True)
class Aim:
    """With neither a target nor rivals, no device lies that way."""

    target: str | None = None
    confidence: float = 0.0
    rivals: tuple[str, ...] = ()  # too close to tell apart from there, the likeliest first


def aimed_at(pointing: Pointing, places: Mapping[str, Point]) -> Aim:
    misses = sorted((_miss(pointing, place), name) for name, place in places.items())
    if not misses or misses[0][0] > _WIDEST_MISS:
        return Aim()
    least, nearest = misses[0]
    close = tuple(name for miss, name in misses if miss < least + _CLEAR_LEAD)
    if len(close) > 1:
        return Aim(rivals=close)
    return Aim(nearest, 1 - (least / _WIDEST_MISS) ** 2 / 2)


def place_from(pointings: Sequence[Pointing]) -> Point:
    """The point that is nearest to all the rays."""
    crossings = (_angle(a.direction, b.direction) for a, b in itertools.combinations(pointings, 2))
    if not any(_LEAST_CROSSING <= angle <= 180 - _LEAST_CROSSING for angle in crossings):
        raise ApplianceError(
            "the arm pointed along nearly the same line each time, which does not show how far "
            "away the device is; take a few steps to one side, and point at it again"
        )
    directions = np.array([pointing.direction for pointing in pointings])
    across = np.eye(3) - directions[:, :, None] * directions[:, None]
    origins = np.array([pointing.origin for pointing in pointings])
    x, y, height = np.linalg.solve(across.sum(0), np.einsum("nij,nj->i", across, origins)).tolist()
    if any(_miss(pointing, (x, y, height)) > _WIDEST_MISS for pointing in pointings):
        raise ApplianceError(
            "the arm's directions do not meet in one place; point at the same device from each "
            "spot, looking along a straight arm"
        )
    return x, y, height


def _miss(pointing: Pointing, place: Point) -> float:
    towards = [there - here for there, here in zip(place, pointing.origin, strict=True)]
    return _angle(pointing.direction, towards)


def _angle(one: Sequence[float], other: Sequence[float]) -> float:
    lengths = math.hypot(*one) * math.hypot(*other) + 1e-9
    return math.degrees(math.acos(sum(a * b for a, b in zip(one, other, strict=True)) / lengths))
