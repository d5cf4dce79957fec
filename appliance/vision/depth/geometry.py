"""The geometry of a Kinect's depth image, halved to 320x240 and not mirrored.

Depths are metres, and inf where there is no reading. Points are on the picture's axes: right,
down, away.
"""

import cv2
import numpy as np

from appliance.core.skeleton import Flags, Floats, Ints

ROWS, COLUMNS = 240, 320
FOCAL = 285.6  # pixels: the SDK's nominal figure
NEAREST, FARTHEST = 0.4, 6.0  # metres; beyond, one step of the sensor is over 10 cm

_CENTRE = np.array([161, 119], np.float32)  # fitted to the SDK's skeletons
_INVERSE = 3.3309495161 - 0.0030711016 * np.arange(2048)  # of the depth, for each raw value
_METRES = np.where(_INVERSE > 1 / FARTHEST, 1 / _INVERSE, np.inf).astype(np.float32)
_METRES[_METRES < NEAREST] = np.inf


def metres(raw: Ints) -> Floats:
    return _METRES.take(raw, mode="clip")


def noise(depth: Floats) -> Floats:
    """How far readings of one surface may differ. The sensor's step grows with depth squared."""
    return 0.04 + 0.009 * depth * depth


def to_points(pixels: Floats, depth: Floats) -> Floats:
    """(..., 2) columns and rows, with their (...) depths, as (..., 3)."""
    return np.concatenate([(pixels - _CENTRE) * (depth / FOCAL)[..., None], depth[..., None]], -1)


def to_pixels(points: Floats) -> Floats:
    pixels: Floats = _CENTRE + FOCAL * points[..., :2] / points[..., 2:]
    return pixels


def sample(depth: Floats, pixels: Floats) -> Floats:
    """The depths at (..., 2) pixels; inf outside the image."""
    columns, rows = np.moveaxis(np.rint(pixels).astype(np.intp), -1, 0)
    inside = (columns >= 0) & (columns < COLUMNS) & (rows >= 0) & (rows < ROWS)
    return np.where(inside, depth.take(rows * COLUMNS + columns, mode="clip"), np.inf)


def cloud(depth: Floats, mask: Flags) -> Floats:
    """(n, 3): the points of the mask's pixels, in the order of `depth[mask]`."""
    rows, columns = np.divmod(np.flatnonzero(mask), COLUMNS)
    return to_points(np.stack([columns, rows], axis=1, dtype=np.float32), depth[mask])


def distances(points: Floats, others: Floats) -> Floats:
    """(n,): from each point to the nearest of a few others."""
    squares = (-2 * others) @ points.T + np.vecdot(others, others)[:, None]
    result: Floats = np.sqrt(np.abs(squares.min(axis=0) + np.einsum("nx,nx->n", points, points)))
    return result


def surfaces(depth: Floats, mask: Flags) -> Ints:
    """Numbers from 1 for the parts of the mask that hang together without a step in depth."""
    labels = np.zeros(depth.shape, np.int32)
    if not mask.any():
        return labels
    box = bounds(mask)
    mask = mask[box]
    depth = np.where(mask, depth[box], 0)
    step = noise(depth)
    # Pixels at even places, and between two of them a link if they are on one surface.
    grid = np.zeros((2 * len(mask) - 1, 2 * mask.shape[1] - 1), np.uint8)
    grid[::2, ::2] = mask
    grid[1::2, ::2] = mask[1:] & (np.abs(depth[1:] - depth[:-1]) < step[1:])
    grid[::2, 1::2] = mask[:, 1:] & (np.abs(depth[:, 1:] - depth[:, :-1]) < step[:, 1:])
    labels[box] = cv2.connectedComponents(grid, connectivity=4)[1][::2, ::2]
    return labels


def bounds(mask: Flags) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.s_[top : top + height, left : left + width]


def solid(mask: Flags, size: int = 3) -> Flags:
    """The mask less whatever is thinner than `size` pixels, such as an edge's flicker."""
    square = np.ones((size, size), np.uint8)
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, square).view(bool)


def grown(mask: Flags, pixels: int) -> Flags:
    square = np.ones((2 * pixels + 1,) * 2, np.uint8)
    return cv2.dilate(mask.view(np.uint8), square).view(bool)


def area(depths: Floats) -> float:
    """Square metres covered by pixels at these depths."""
    return float(depths @ depths) / FOCAL**2
