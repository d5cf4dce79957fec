"""Where to look for people who are not yet known.

Space is cut into cubes. One that holds more surface than at its last look is looked at at once,
and all others in turn, so nobody can stay taken for furniture.
"""

import numpy as np

from appliance.core.skeleton import Flags, Floats
from appliance.vision.depth.cloud import FARTHEST

_CUBE = 0.45  # metres: the middle of what it holds of a trunk is near enough for the network
_SHAPE = np.ceil(np.array([2, 2, 1]) * FARTHEST / _CUBE).astype(int)
_COUNT = int(_SHAPE.prod())
_LEAST_AREA = 0.012  # square metres: a third of a head
_GROWTH = 1.3
_FORGETTING = 3.0  # seconds; a wall that was hidden for less is no news when it shows again
_TAKEN = 0.28  # metres from a known person's joint
# Looks cost time. A new scene gets all that are saved up; a restless one, this many a second.
_SAVED_LOOKS, _LOOK_RATE = 400.0, 40.0
_ROUTINE_LOOKS = 1


class Search:
    def __init__(self, patch: float) -> None:
        self._patch = patch
        self._usual_area = np.zeros(_COUNT)
        self._looked = np.zeros(_COUNT)  # at which turn
        self._turn, self._allowance = 0, _SAVED_LOOKS

    def places(self, points: Floats, known: Floats, elapsed: float) -> tuple[Floats, Flags]:
        """(n, 3) places and whether each has changed, given the (m, 3) joints of those known."""
        points = points[points[..., 2] > 0]
        corner = (points / _CUBE + _SHAPE * (0.5, 0.5, 0)).astype(int)
        cube = np.ravel_multi_index(tuple(corner.T), tuple(_SHAPE), mode="clip")
        area = np.bincount(cube, self._patch * points[:, 2] ** 2, _COUNT)
        self._usual_area -= (self._usual_area - area).clip(0) * min(elapsed / _FORGETTING, 1)
        filled = np.flatnonzero(area > _LEAST_AREA)
        sums = np.stack([np.bincount(cube, axis, _COUNT)[filled] for axis in points.T], 1)
        middles = sums / np.bincount(cube)[filled, None]
        squares = np.vecdot(known, known) - 2 * middles @ known.T
        free = squares.min(axis=1, initial=np.inf) + np.vecdot(middles, middles) > _TAKEN**2
        filled, middles = filled[free], middles[free]

        grown = area[filled] > _GROWTH * self._usual_area[filled] + _LEAST_AREA
        self._allowance = min(self._allowance + _LOOK_RATE * elapsed, _SAVED_LOOKS)
        urgent = min(int(grown.sum()), int(self._allowance))
        self._allowance -= urgent
        chosen = np.lexsort((middles[:, 2], self._looked[filled], ~grown))
        chosen = chosen[: urgent + _ROUTINE_LOOKS]
        self._turn += 1
        self._looked[filled[chosen]] = self._turn
        self._usual_area[filled[chosen]] = area[filled[chosen]]
        return middles[chosen], grown[chosen]
