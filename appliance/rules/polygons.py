"""Outlines on the floor."""

import itertools
import math
from collections.abc import Iterator

from appliance.core.events import Place

Polygon = tuple[Place, ...]
MAX_CORNERS = 100
MAX_METRES = 100
_LEAST_AREA = 0.1  # square metres: about what one person stands on
_FORM = "write its corners in order round it, in metres: [[0, 1], [2, 1], [2, 3], [0, 3]]"


def checked_polygon(value: object) -> Polygon:
    """Raises ValueError with the remedy."""
    if not isinstance(value, list | tuple) or not 3 <= len(value) <= MAX_CORNERS:
        raise ValueError(f"it is not a list of 3 to {MAX_CORNERS} corners; {_FORM}")
    # Maps often repeat the first corner at the end.
    polygon = tuple(dict.fromkeys(map(_corner, value)))
    if any(itertools.starmap(_cross, itertools.combinations(_edges(polygon), 2))):
        raise ValueError(f"its edges cross each other; {_FORM}")
    if area(polygon) < _LEAST_AREA:
        raise ValueError(f"nobody could stand in it; {_FORM}")
    return polygon


def area(polygon: Polygon) -> float:
    return abs(sum(_turn((0, 0), a, b) for a, b in _edges(polygon))) / 2


def depth_in(polygon: Polygon, place: Place) -> float:
    """Metres from the border: positive inside, negative outside."""
    x, y = place
    inside, nearest = False, math.inf
    for (ax, ay), (bx, by) in _edges(polygon):
        dx, dy = bx - ax, by - ay
        if (ay > y) != (by > y) and x < ax + dx * (y - ay) / dy:
            inside = not inside
        along = min(max(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy), 0), 1)
        nearest = min(nearest, math.hypot(ax + along * dx - x, ay + along * dy - y))
    return nearest if inside else -nearest


def _corner(value: object) -> Place:
    match value:
        case [int(x) | float(x), int(y) | float(y)]:
            if abs(x) <= MAX_METRES and abs(y) <= MAX_METRES:
                return float(x), float(y)
            raise ValueError(f"the corner {value} is over {MAX_METRES} m away; {_FORM}")
    raise ValueError(f"{value!r:.60} is not two numbers, with a point for decimals; {_FORM}")


def _edges(polygon: Polygon) -> Iterator[tuple[Place, Place]]:
    return itertools.pairwise((*polygon, polygon[0]))


def _turn(origin: Place, a: Place, b: Place) -> float:
    return (a[0] - origin[0]) * (b[1] - origin[1]) - (a[1] - origin[1]) * (b[0] - origin[0])


def _cross(one: tuple[Place, Place], other: tuple[Place, Place]) -> bool:
    return all(
        _turn(*edge, ends[0]) * _turn(*edge, ends[1]) < 0
        for edge, ends in ((one, other), (other, one))
    )
