"""Is it a person? The network alone says so of most office chairs, so the shape is measured too."""

import numpy as np

from appliance.core.skeleton import Floats
from appliance.vision.colour.body import HEAD, HIPS, SHOULDERS
from appliance.vision.depth.geometry import FOCAL, sample, to_pixels
from appliance.vision.depth.lifting import LiftedBody

# Metres right and down from a part.
_ACROSS_HEAD = np.mgrid[-0.3:0.3:61j, -0.03:0.03:3j].T
_FACE = np.mgrid[-0.1:0.1:13j, -0.08:0.08:9j].T
_CHEST = np.mgrid[-0.22:0.22:13j, -0.04:0.2:9j].T


def could_be_human(pose: LiftedBody) -> bool:
    """Enough to go on following someone."""
    left, right = pose.parts[SHOULDERS]
    chest = (left + right) / 2
    spans = [left - right, chest - pose.parts[HIPS].mean(axis=0), chest - pose.parts[HEAD]]
    width, trunk, neck = np.linalg.norm(spans, axis=1).tolist()
    return bool(pose.presence > 0.3 and 0.1 < width < 0.6 and 0.2 < trunk < 0.85 and neck < 0.45)


def is_surely_human(pose: LiftedBody, own: Floats) -> bool:
    """Heads are narrow and round, and chests bulge. Furniture is flat or hollow."""
    if not (could_be_human(pose) and pose.presence > 0.7 and pose.seen[SHOULDERS].any()):
        return False
    round_chest, convincing = _has_round_chest(pose, own), pose.presence > 0.97
    if to_pixels(pose.parts[HEAD])[1] < 0:  # above the image
        return round_chest and convincing
    return (round_chest or convincing) and _has_round_head(pose, own)


def has_curves(pose: LiftedBody, own: Floats) -> bool:
    """False of the chair that someone has left, even if the network still sees them in it."""
    return _has_round_head(pose, own) or _has_round_chest(pose, own)


def _has_round_head(pose: LiftedBody, own: Floats) -> bool:
    head = pose.parts[HEAD]
    centimetres = np.median(np.isfinite(_relief(own, head, _ACROSS_HEAD)).sum(axis=1))
    return bool(8 < centimetres < 29) and _bulge(own, head, _FACE) > 1.3


def _has_round_chest(pose: LiftedBody, own: Floats) -> bool:
    return _bulge(own, pose.parts[SHOULDERS].mean(axis=0), _CHEST) > 0.15


def _relief(own: Floats, part: Floats, grid: Floats) -> Floats:
    """Depths around a part, from the part's; inf where the surface is something else."""
    depth = sample(own, to_pixels(part) + grid * FOCAL / part[2]) - part[2]
    return np.where(np.abs(depth + 0.03) < 0.18, depth, np.inf)


def _bulge(own: Floats, part: Floats, grid: Floats) -> float:
    """How the surface curves from side to side: 1 / diameter, and negative if it is hollow."""
    depth = _relief(own, part, grid)
    x, y = grid[np.isfinite(depth)].T
    if len(x) < 12:
        return 0.0
    terms = np.column_stack([x * x, y * y, x, y, np.ones_like(x)])
    return float(np.linalg.lstsq(terms, depth[np.isfinite(depth)])[0][0])
