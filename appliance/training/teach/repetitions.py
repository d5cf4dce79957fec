"""Finds the repetitions of one movement in an unlabelled track."""

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from appliance.core.skeleton import Floats, Track, resampled
from appliance.recognition.limbs import PLACE, REST, TRUNK, hidden_parts, on_body, tips
from appliance.training.fit.examples import evenly
from appliance.training.fit.moments import RATE

_LEAST_REACH = 0.3  # limb lengths from rest; less is fidgeting
_AWAY, _AT_REST = 0.55, 0.3  # shares of the usual reach
_SHORTEST, _LONGEST = 0.3, 8.0  # seconds
_WALKING = 0.7  # metres between where a movement starts and where it ends
_MARGIN = 0.15  # seconds of leaving and regaining rest that belong to a repetition
_SHAPE_SAMPLES = 16
_EARLIEST, _LATEST = 0.35, 0.8  # shares of a repetition's path
_WAYS_BACK = 2.0  # the path that may be left, in distances from the furthest pose to rest
_MOMENT = 0.5  # seconds that a labelled point stands for


def find_repetitions(track: Track) -> list[tuple[float, float]]:
    """Excursions from the resting pose that resemble each other, as (start, end)."""
    t, raw, seen = evenly(track)
    if len(t) < RATE:
        return []
    pose = _poses(raw, seen.astype(np.float32))
    # True rest parts the most movements. Taking the gesture for rest finds the pauses instead,
    # of which two lie at the recording's ends.
    return max(
        (_excursions(t, raw, pose, rest) for rest in _rests(pose)),
        key=lambda spans: sum(1 if t[0] < a and b < t[-1] else 0.3 for a, b in spans),
    )


def moments(track: Track, start: float, end: float) -> list[float]:
    """Times in a repetition at which to report it: from when little but the way back is left."""
    t, raw, seen = evenly(track.between(start, end + _MARGIN))
    pose = _poses(raw, seen.astype(np.float32))
    path = np.cumsum(np.linalg.norm(np.diff(pose, axis=0, prepend=pose[:1]), axis=-1).max(axis=1))
    way_back = np.linalg.norm(pose - pose[-1], axis=-1).max()
    ready = max(_EARLIEST * path[-1], path[-1] - _WAYS_BACK * way_back)
    first, last = np.interp([ready, _LATEST * path[-1]], path, t)
    # After a long hold, the way back must not be the gesture all over again.
    seconds = np.clip(last - first - 0.2, 0.1, 2 * _MOMENT)
    return [float(first + 0.1 + it) for it in np.arange(0, seconds, _MOMENT)]


def _poses(raw: Floats, seen: Floats) -> Floats:
    """(samples, 5, 3): hands, feet and trunk."""
    whole = raw.transpose(1, 2, 0)[None]
    hidden = hidden_parts(whole, seen.T[None])
    limbs = on_body(whole, hidden)
    pose = np.concatenate([tips(limbs)[0], limbs[0, TRUNK : TRUNK + 1]]).transpose(2, 0, 1)
    smooth: Floats = ndimage.uniform_filter1d(ndimage.median_filter(pose, (5, 1, 1)), 3, axis=0)
    return smooth


def _rests(pose: Floats) -> list[Floats]:
    """Where the person may rest: with their limbs lowest, or where they are most of the time."""
    hanging = np.concatenate([tips(REST[None])[0], REST[TRUNK : TRUNK + 1]])[..., 0]
    distance = np.linalg.norm(pose - hanging, axis=-1).sum(axis=1)
    return [
        np.median(pose[distance <= np.quantile(distance, share)], axis=0)
        for share in (0.15, 0.5, 1)
    ]


def _excursions(t: Floats, raw: Floats, pose: Floats, rest: Floats) -> list[tuple[float, float]]:
    distance = np.linalg.norm(pose - rest, axis=-1).max(axis=1)
    usual = np.median(distance[distance >= distance.max() / 2.5])
    floor = np.quantile(distance, 0.1)
    if usual < _LEAST_REACH:
        return []
    level = (distance - floor) / max(usual - floor, _LEAST_REACH / 2)
    away = ndimage.binary_closing(level > _AT_REST, np.ones(RATE // 5, bool))
    spans = [
        rows
        for (rows,) in ndimage.find_objects(ndimage.label(away)[0])
        if level[rows].max() > _AWAY
        and _SHORTEST <= t[rows][-1] - t[rows][0] <= _LONGEST
        and np.linalg.norm(raw[rows][-1, PLACE] - raw[rows][0, PLACE]) < _WALKING
    ]
    return [
        (float(t[rows][0] - _MARGIN), float(t[rows][-1] + _MARGIN))
        for rows in _alike(spans, pose - rest)
    ]


def _alike(spans: list[slice], pose: Floats) -> list[slice]:
    """Leaves out the odd ones, such as reaching for the keyboard."""
    if len(spans) < 2:
        return spans
    shapes = np.array([_shape(pose[rows]) for rows in spans])
    either_hand = shapes[:, :, [1, 0, 3, 2, 4]] * [-1, 1, 1]
    flat = shapes.reshape(len(spans), -1)
    apart = np.minimum(cdist(flat, flat), cdist(flat, either_hand.reshape(len(spans), -1)))
    typical = np.median(apart, axis=1).argmin()
    size = np.linalg.norm(flat[typical])
    limit = np.clip(2.5 * np.median(apart[typical]), 0.4 * size, 0.6 * size)
    return [rows for rows, gap in zip(spans, apart[typical], strict=True) if gap <= limit]


def _shape(pose: Floats) -> Floats:
    """Evenly spaced along its path, so that pace and pauses do not count."""
    path = np.cumsum(np.linalg.norm(np.diff(pose, axis=0, prepend=pose[:1]), axis=(1, 2)) + 1e-3)
    return resampled(path, pose, np.linspace(0, path[-1], _SHAPE_SAMPLES))
