"""Depths for the parts that the network found in a shaded picture.

A part may lie anywhere along its pixel's ray. Each limb takes the depths that best agree with the
surfaces seen there, with the lengths of its bones, and with the network's own rough guess.
"""

from dataclasses import dataclass

import numpy as np

from appliance.core.skeleton import Flags, Floats, Ints, unit
from appliance.vision.colour.body import (
    FROM_LANDMARKS,
    HEAD,
    HIPS,
    LIMBS,
    OTHER_PART,
    SHOULDERS,
    along_bones,
)
from appliance.vision.colour.network import Landmarks
from appliance.vision.depth.geometry import (
    FOCAL,
    NEAREST,
    area,
    cloud,
    distances,
    sample,
    to_pixels,
    to_points,
)


def _per_part(head: float, arm: list[float], leg: list[float]) -> Floats:
    return np.array([head, *arm, *arm, *leg, *leg], np.float32)


# Metres. A root's bone starts in the middle of the chest, or of the pelvis.
_UNDER_SKIN = _per_part(0.1, [0.06, 0.04, 0.03, 0.02], [0.08, 0.06, 0.05, 0.04])
_BONE = _per_part(0.22, [0.16, 0.27, 0.24, 0.07], [0.1, 0.38, 0.35, 0.08])
_BONE_SPREAD = _per_part(0.08, [0.05, 0.05, 0.04, 0.04], [0.05, 0.07, 0.07, 0.05])
_GUESS_SPREAD = _per_part(0.15, [0.08, 0.2, 0.2, 0.08], [0.04, 0.2, 0.2, 0.1])
_CHEST_UNDER_SKIN = 0.08
_SURFACE_SPREAD, _PIXEL_SPREAD = 0.03, 0.04

# Costs, in squared spreads.
_UNSEEN = 6.0  # of a place where no surface is
_COVERED = 4.0  # of a place wholly behind another surface

_OFFSETS = np.arange(-1.0, 0.81, 0.03, dtype=np.float32)  # the depths tried, from the chest's
_WINDOW = np.mgrid[-2:3, -2:3].reshape(2, -1).T.astype(np.float32) * 0.028
_WINDOW_COST = (_WINDOW**2).sum(axis=1) / _PIXEL_SPREAD**2
_LEAST_VISIBILITY = 0.2
_LOOSE, _ARM_LENGTH = 0.18, 0.85  # metres from any bone, and from a shoulder
_TRUNK_RADIUS = 0.33
_HAND_AREA, _ARM_AREA = 0.003, 0.05  # square metres


@dataclass(frozen=True, slots=True, eq=False)
class LiftedBody:
    parts: Floats  # (17, 3)
    seen: Flags  # (17,)
    presence: float


def lift(marks: Landmarks, own: Floats) -> LiftedBody | None:
    """`own` is the depth image with only this person in it. None if the trunk is not on them."""
    pixels, guess, visibility = (
        (FROM_LANDMARKS @ values).astype(np.float32)
        for values in (marks.pixels, marks.metres[:, 2], marks.visibility)
    )
    # Depth hardly tells a back from a front, so like the SDK we take people to face the camera.
    if pixels[SHOULDERS[0], 0] < pixels[SHOULDERS[1], 0]:
        pixels, guess, visibility = pixels[OTHER_PART], guess[OTHER_PART], visibility[OTHER_PART]
    if (trunk := _trunk(pixels, own)) is None:
        return None
    parts, on_surface = _fit(pixels, guess, trunk, own)
    if missed := _missed_hand(parts, own):
        (shoulder, elbow, *ends), hand = missed
        reached = np.array([hand + 0.07 * unit(parts[shoulder] - hand), hand])
        pixels[ends], visibility[ends] = to_pixels(reached), 1
        guess[ends] = guess[shoulder] + reached[:, 2] - parts[shoulder, 2]
        guess[elbow] = (guess[shoulder] + guess[ends[0]]) / 2
        parts, on_surface = _fit(pixels, guess, trunk, own)
    return LiftedBody(parts, on_surface & (visibility > _LEAST_VISIBILITY), marks.presence)


def _fit(pixels: Floats, guess: Floats, trunk: Floats, own: Floats) -> tuple[Floats, Flags]:
    """The parts, and which of them lie under a surface that was seen."""
    chest = trunk[0, 2]
    around = pixels[:, None] + _WINDOW * (FOCAL / chest)
    surface = sample(own, around) + _UNDER_SKIN[:, None]
    tried = np.maximum(chest + _OFFSETS, NEAREST)
    behind = tried[:, None] - surface[:, None]  # (parts, depths, window)
    cost = np.minimum(((behind / _SURFACE_SPREAD) ** 2 + _WINDOW_COST).min(axis=2), _UNSEEN)
    cost += _COVERED * (behind > 0.08).mean(axis=2, dtype=np.float32)
    rays = to_points(pixels, np.ones(len(pixels), np.float32))
    depth = tried[_cheapest(cost, rays[:, None] * tried[:, None], guess, trunk)]

    on_part = np.abs(surface - depth[:, None]) < 0.06
    count = on_part.sum(axis=1)
    depth = (np.where(on_part, surface, 0).sum(axis=1) + depth) / (count + 1)
    # A pixel that just misses its part is drawn onto it.
    drawn = ((around * on_part[..., None]).sum(axis=1) + pixels) / (count + 1)[:, None]
    pixels = np.where(on_part[:, len(_WINDOW) // 2, None], pixels, drawn)
    return to_points(pixels, depth).astype(np.float32), count > 0


def _missed_hand(parts: Floats, own: Floats) -> tuple[Ints, Floats] | None:
    """An arm, and where its hand is, if something held out has no bone in it.

    The network often overlooks an arm that points at the camera.
    """
    chest = parts[SHOULDERS].mean(axis=0)
    points = cloud(own, own < chest[2] + 0.1)[::2]
    points = points[distances(points, np.array([chest, parts[HEAD]])) > _TRUNK_RADIUS]
    held_out = (points[:, 2] < chest[2] - 0.25) & (points[:, 1] < chest[1] + 0.3)
    points = points[held_out | (points[:, 1] < chest[1] + 0.1)]
    loose = distances(points, along_bones(parts)) > _LOOSE
    points = points[loose & (distances(points, parts[SHOULDERS]) < _ARM_LENGTH)]
    if not _HAND_AREA < 2 * area(points[:, 2]) < _ARM_AREA:  # every other point was taken
        return None
    tip = points[distances(points, parts[SHOULDERS]).argmax()]
    hand = points[distances(points, tip[None]) < 0.1].mean(axis=0)
    return min(LIMBS[:2], key=lambda arm: distances(parts[arm], hand[None]).min()), hand


def _trunk(pixels: Floats, own: Floats) -> Floats | None:
    """(2, 3): the middles of chest and pelvis. Arms are in front, so farther readings count."""
    down, across = np.linspace(0, 1, 6)[:, None, None], np.linspace(0.1, 0.9, 5)[:, None]
    sides = pixels[SHOULDERS] + down * (pixels[HIPS] - pixels[SHOULDERS])
    grid = sides[:, :1] + across * (sides[:, 1:] - sides[:, :1])
    upper, lower = (np.sort(z[z < np.inf]) for z in sample(own, grid).reshape(2, -1))
    if len(upper) < 3:
        return None
    depths = [z[int(0.6 * len(z))] for z in (upper, lower if len(lower) > 4 else upper)]
    middles = pixels[[SHOULDERS, HIPS]].mean(axis=1)
    return to_points(middles, np.array(depths) + _CHEST_UNDER_SKIN)


def _cheapest(cost: Floats, places: Floats, guess: Floats, trunk: Floats) -> Ints:
    """For each part the best of its places (parts, depths, 3), by Viterbi along the limbs."""

    def bone_cost(parts: Ints, starts: Floats, start_guess: Floats) -> Floats:
        """(parts, depths, starts)"""
        ends = places[parts]
        squares = np.vecdot(ends, ends)[..., None] + np.vecdot(starts, starts)[:, None]
        length = np.sqrt(np.abs(squares - 2 * ends @ starts.mT))
        slant = ends[:, :, None, 2] - starts[:, None, :, 2]
        bone, spread, guessed, doubt = (
            values[:, None, None]
            for values in (
                _BONE[parts],
                _BONE_SPREAD[parts],
                guess[parts] - start_guess,
                _GUESS_SPREAD[parts],
            )
        )
        total: Floats = ((length - bone) / spread) ** 2 + ((slant - guessed) / doubt) ** 2
        return total + cost[parts, :, None]

    chosen = np.empty(len(cost), np.intp)
    chosen[HEAD] = bone_cost(np.array([HEAD]), trunk[:1, None], guess[[HEAD]]).argmin()
    roots = LIMBS[:, 0]
    middle_guess = guess[roots].reshape(2, 2).mean(axis=1).repeat(2)
    total = bone_cost(roots, trunk.repeat(2, axis=0)[:, None], middle_guess)[..., 0]
    best_parents = []
    for parents, parts in zip(LIMBS.T, LIMBS.T[1:], strict=False):
        options = bone_cost(parts, places[parents], guess[parents]) + total[:, None]
        best_parents.append(options.argmin(axis=2))
        total = options.min(axis=2)
    chosen[LIMBS[:, -1]] = best = total.argmin(axis=1)
    for parents, table in zip(LIMBS.T[-2::-1], reversed(best_parents), strict=True):
        chosen[parents] = best = table[np.arange(4), best]
    return chosen
