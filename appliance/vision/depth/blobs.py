"""Which pixels belong to whom, and where someone new might be."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.core.skeleton import Flags, Floats
from appliance.vision.colour.body import HEAD, SHOULDERS, along_bones
from appliance.vision.depth import geometry
from appliance.vision.depth.geometry import (
    COLUMNS,
    FOCAL,
    ROWS,
    area,
    cloud,
    distances,
    sample,
    surfaces,
)

# Metres from a skeleton.
_FLESH = 0.3
_STRAY = 0.65  # a hand may have gone this far since the last image, or have been missed
_ARM = 0.95  # from a shoulder
_LIMB_AREA = 0.08  # square metres; a loose piece any larger is somebody or something else
_BODY_AREA = 0.1  # a head and shoulders
_HEAD_AREA = 0.025
_HEAD_TO_HIPS = 0.7

_GRID = np.mgrid[1:COLUMNS:3, 1:ROWS:3].T.astype(np.float32)
# Metres right and down from the middle of a head.
_IN_HEAD = np.array([[-0.035, 0], [0.035, 0], [0, -0.04], [0, 0.06]], np.float32)
_ABOVE_HEAD = np.array([[0, -0.2]], np.float32)
_BESIDE_HEAD = np.array([[-0.14, 0], [-0.22, 0], [0.14, 0], [0.22, 0]], np.float32)
_IN_CHEST = np.array([[-0.11, 0.32], [0, 0.32], [0.11, 0.32]], np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Share:
    pixels: Flags  # all that may be this person's
    flesh: Flags  # those close to the skeleton
    attached: Flags  # of those, the ones that cannot be a cup on the desk
    present: bool  # whether something is where the head and shoulders were


def share_out(depth: Floats, foreground: Flags, skeletons: Sequence[Floats]) -> list[Share]:
    """The foreground divided among people, by where their parts last were."""
    if not skeletons:
        return []
    points, blob = cloud(depth, foreground), surfaces(depth, foreground)[foreground]
    sizes = np.bincount(blob)
    small = np.bincount(blob, (points[:, 2] / FOCAL) ** 2) < _LIMB_AREA
    gaps = np.array([distances(points, along_bones(parts)) for parts in skeletons])
    least = gaps.min(axis=0)
    shares = []
    for parts, gap in zip(skeletons, gaps, strict=True):
        close = (gap == least) & (gap < _FLESH)
        touching = np.bincount(blob[close], minlength=len(sizes))
        joined = (touching > 0.3 * sizes) | (touching > 0.3 * close.sum())
        # A hand that is held out often hides the arm that joins it to the body.
        in_front = points[:, 2] < parts[SHOULDERS, 2].mean()
        held_out = small[blob] & in_front & (distances(points, parts[SHOULDERS]) < _ARM)
        mine = (gap == least) & (joined[blob] & (gap < _STRAY) | held_out)
        flesh = mine & close
        bust = flesh & (distances(points, parts[[HEAD, *SHOULDERS]]) < _FLESH)
        choices = mine, flesh, bust | flesh & ~small[blob]
        pixels, flesh, attached = (_spread(chosen, foreground) for chosen in choices)
        shares.append(Share(pixels, flesh, attached, area(points[bust, 2]) > _HEAD_AREA))
    return shares


def heads(depth: Floats) -> list[Floats]:
    """Points with a head's width of surface, open space around it, and something wider below."""
    # Lost pixels are filled, or they would pass for open space.
    depth = np.asarray(cv2.morphologyEx(depth, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8)))
    at = np.flatnonzero(np.isfinite(depth[1::3, 1::3]))
    pixels: Floats = _GRID.reshape(-1, 2)[at]
    z = depth[1::3, 1::3].take(at)

    def beyond(offsets: Floats) -> Floats:
        return sample(depth, pixels + offsets[:, None] * (FOCAL / z)[:, None]) - z

    keep = beyond(_ABOVE_HEAD)[0] > 0.15  # this alone rules out most of a room
    keep &= np.abs(pixels[:, 0] - COLUMNS / 2) < COLUMNS / 2 - 0.22 * FOCAL / z
    at, pixels, z = at[keep], pixels[keep], z[keep]
    found = (np.abs(beyond(_IN_HEAD)) < 0.12).all(axis=0)
    found &= (beyond(_BESIDE_HEAD) > 0.12).reshape(2, 2, -1).any(axis=1).all(axis=0)
    found &= (np.abs(beyond(_IN_CHEST) + 0.2) < 0.55).sum(axis=0) >= 2
    hits = np.zeros(_GRID.shape[:2], np.uint8)
    hits.put(at[found], 1)
    group = cv2.connectedComponents(hits)[1].take(at[found])
    points = geometry.to_points(pixels[found], z[found])
    return [np.median(points[group == number], axis=0) for number in np.unique(group)]


def tops(depth: Floats, foreground: Flags) -> list[Floats]:
    """Where the head of each large blob would be, for heads that are hidden or out of view."""
    points, blob = cloud(depth, foreground), surfaces(depth, foreground)[foreground]
    large = np.flatnonzero(np.bincount(blob, (points[:, 2] / FOCAL) ** 2) > _BODY_AREA)
    found = []
    for number in large:
        body = points[blob == number]
        upper = body[body[:, 1] < np.percentile(body[:, 1], 25)]
        found.append(np.median(upper, axis=0) - (0, 0.15, 0))
    return found


def body_below(head: Floats, depth: Floats, within: Flags) -> tuple[Flags, Floats]:
    """The pixels that hang together under a head, and a guess at where the hips are."""
    points = cloud(depth, within) - head
    right, down, away = points.T
    # A camera that looks down sees the feet farther away than the head.
    near = (np.abs(right) < _ARM) & (down > -0.8) & (down < 1.9)
    near &= (away > -_ARM) & (away < 0.35 + 0.45 * down.clip(0))
    mask = _spread(near, within)
    points, blob = points[near], surfaces(depth, mask)[mask]
    core = distances(points, np.array([[0, 0, 0], [0, 0.2, 0], [0, 0.4, 0]], np.float32)) < 0.25
    arms = (points[:, 2] < 0) & (distances(points, np.array([[0, 0.35, -0.2]], np.float32)) < 0.45)
    return _spread(np.isin(blob, blob[core]) | arms, mask), head + np.array([0, _HEAD_TO_HIPS, 0])


def level(depth: Floats) -> Flags:
    """Floors and desk tops, which would join a person to the rest of the room."""
    z = depth.clip(max=99)
    height = z * (np.arange(ROWS, dtype=np.float32)[:, None] - ROWS / 2) / FOCAL
    flat = np.zeros(depth.shape, bool)
    flat[3:-3] = np.abs(height[6:] - height[:-6]) < 0.9 * (z[:-6] - z[6:])
    flat = cv2.medianBlur(flat.view(np.uint8), 5).view(bool)
    return geometry.solid(flat, 9)


def is_large(depth: Floats, mask: Flags) -> bool:
    return area(depth[mask]) > _BODY_AREA / 2


def middle(depth: Floats, mask: Flags) -> Floats:
    point: Floats = cloud(depth, mask).mean(axis=0)
    return point


def _spread(chosen: Flags, mask: Flags) -> Flags:
    """A choice among a mask's pixels, as an image."""
    image = np.zeros_like(mask)
    image[mask] = chosen
    return image
