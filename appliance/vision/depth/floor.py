"""The floor: a wide, flat surface that faces up and has nothing beneath it."""

import numpy as np

from appliance.core.skeleton import Floats, Plane, unit

_TRIALS = 96
_LEAST_SHARE = 0.012  # of the picture
_LOWEST, _HIGHEST = 0.3, 3.5  # metres, of the camera
_MOST_ROLL, _MOST_TILT = np.radians([20, 60])
_BENEATH_COUNTS = 4  # a point beneath a plane undoes this many on it
_SPAN = 2  # points of the grid, over which a slope is taken
_BETTER = 1.15  # a new plane must score this many times the old, so that the floor stays put


def find_floor(grid: Floats, before: Plane | None) -> Plane | None:
    """`grid` is a `Cloud`'s. The floor found `before` is kept while nothing speaks against it."""
    here, right, below = grid[:-_SPAN, :-_SPAN], grid[:-_SPAN, _SPAN:], grid[_SPAN:, :-_SPAN]
    read = here[..., 2] * right[..., 2] * below[..., 2] > 0
    points = here[read]
    normals = unit(np.cross(below[read] - points, right[read] - points))
    upward = points[normals[:, 1] > np.cos(_MOST_TILT)]
    least = max(_LEAST_SHARE * read.size, 3)

    def scores(planes: Floats) -> Floats:
        heights = (planes[:, :3] @ points.T + planes[:, 3:]) / _tolerance(points)
        on = (np.abs(heights) < 1) & (planes[:, :3] @ normals.T > 0.85)
        score: Floats = on.sum(axis=1) - _BENEATH_COUNTS * (heights < -3).sum(axis=1)
        return score

    old = float(scores(np.array([before]))[0]) if before else 0.0
    kept = before if old > -least else None
    if len(upward) < least:
        return kept
    a, b, c = upward[np.random.default_rng(0).integers(len(upward), size=(3, _TRIALS))]
    trials = _planes(unit(np.cross(b - a, c - a)), a)
    plane = trials[np.where(_is_possible(trials), scores(trials), -np.inf).argmax()]
    for _ in range(3):
        on = upward[np.abs(upward @ plane[:3] + plane[3]) < _tolerance(upward)]
        if len(on) < least:
            return kept
        plane = _planes(np.linalg.eigh(np.cov(on.T))[1][:, 0], on.mean(axis=0))
    if not _is_possible(plane) or scores(plane[None])[0] < max(least, _BETTER * old):
        return kept
    x, y, z, height = plane.tolist()
    return x, y, z, height


def _tolerance(points: Floats) -> Floats:
    return 0.015 + 0.006 * points[:, 2]


def _planes(normals: Floats, through: Floats) -> Floats:
    normals = normals * np.sign(normals[..., 1:2])
    return np.concatenate([normals, -np.vecdot(normals, through)[..., None]], -1)


def _is_possible(planes: Floats) -> Floats:
    x, y, _, height = planes.T
    upright = (np.abs(x) < np.sin(_MOST_ROLL)) & (y > np.cos(_MOST_TILT))
    possible: Floats = upright & (height > _LOWEST) & (height < _HIGHEST)
    return possible
