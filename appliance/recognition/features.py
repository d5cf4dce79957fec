"""What the SVM is told about a movement: channels for each sample, pooled over time."""

import numpy as np

from appliance.core.skeleton import Floats
from appliance.recognition.limbs import (
    HEAD,
    LOWER,
    PLACE,
    REST,
    SHOULDERS,
    TRUNK,
    UPPER,
    lengths,
    tips,
)

RATE = 15  # samples a second: the fastest wave swings four times a second
WINDOW = 32  # samples: long enough for a slow circle

# Samples to a bin, oldest first. The newest, which decide the moment, are kept sharpest.
_BINS = np.array([8, 6, 4, 3, 3, 2, 2, 2, 1, 1])
_BIN_MEANS = np.repeat(np.diag(1 / _BINS), _BINS, axis=0).astype(np.float32)
_SPANS = np.array([0, 14, 22, 28])  # where the spans for least and greatest values start
_HALF_SHOULDERS = np.array([-0.32, 0.32], np.float32)[:, None, None]  # in arm lengths
_HEAD_HEIGHT = 0.55
_BY_PART = np.repeat(np.eye(5, dtype=np.float32), 2, axis=1)  # four limbs and the torso
_FASTEST_STEP = 0.6  # limb lengths a sample; more is the tracker's doing


def _path_views() -> Floats:
    """(WINDOW, 3 x samples): turns a coordinate into its recent offsets, steps and older steps."""
    recent = np.eye(WINDOW)[:, -22:]
    steps = 1.5 * (recent - np.roll(recent, -2, axis=0))
    views = [recent - recent.mean(axis=1, keepdims=True), steps, np.roll(steps, -4, axis=0)]
    return np.hstack([view * np.linspace(0.4, 1, 22) for view in views]).astype(np.float32)


_PATH_VIEWS = _path_views()
_PAIRS = np.flatnonzero(np.tri(18))


def change(values: Floats) -> Floats:
    """The step from the sample before, along the last axis."""
    steps = np.zeros_like(values)
    np.subtract(values[..., 1:], values[..., :-1], out=steps[..., 1:])
    return steps


def channels(limbs: Floats) -> Floats:
    """(windows, channels, time), for limbs of any duration."""
    count, samples = len(limbs), limbs.shape[-1]
    ends = tips(limbs)
    hands = ends[:, :2] + _HALF_SHOULDERS * limbs[:, None, SHOULDERS]
    gaps = [hands[:, :1] - hands[:, 1:], hands - _HEAD_HEIGHT * limbs[:, None, HEAD]]
    distances = lengths(np.concatenate([ends, *gaps], axis=1))
    steps = change(np.concatenate([ends, limbs[:, PLACE:]], axis=1))
    speeds = lengths(steps)
    # Fast strokes are compressed, so that small waves count and tracker jumps do not.
    steps /= (speeds + 0.15)[:, :, None]
    turn = change(steps[:, :2])
    curl = steps[:, :2, ::2] * turn[:, :, 1:2] - steps[:, :2, 1:2] * turn[:, :, ::2]
    # A tracker that has lost its hold shows as bones that change length, and as jerks.
    stretch = np.abs(change(lengths(limbs[:, :HEAD])))
    parts = [
        ends,
        limbs[:, UPPER],
        limbs[:, LOWER][:, :2],
        limbs[:, TRUNK, ::2],
        limbs[:, SHOULDERS, 1:],
        distances,
        np.clip(change(distances[:, :5]), -_FASTEST_STEP, _FASTEST_STEP),
        steps,
        np.abs(steps[:, :2]),
        np.minimum(speeds, _FASTEST_STEP),
        curl,
        np.sqrt(_BY_PART @ stretch + 1e-3),
        lengths(change(steps)),
    ]
    return np.concatenate([part.reshape(count, -1, samples) for part in parts], axis=1)


def describe(limbs: Floats) -> Floats:
    """(windows, features), for windows of WINDOW samples."""
    signals = channels(limbs)
    rows = signals.reshape(-1, WINDOW)
    by_time = np.ascontiguousarray(rows.T)  # extremes are far quicker across rows than along them
    spans = [by_time[a:b] for a, b in zip(_SPANS, [*_SPANS[1:], WINDOW], strict=True)]
    extremes = [pick.reduce(span) for span in spans for pick in (np.minimum, np.maximum)]
    pooled = np.concatenate([rows @ _BIN_MEANS, np.array(extremes).T], axis=1)
    return np.concatenate([pooled.reshape(len(limbs), -1), _shapes(signals[:, :6])], axis=1)


def _shapes(hands: Floats) -> Floats:
    """How the hands' places, steps and earlier steps vary together: a path's form at any size."""
    views = (hands.reshape(-1, WINDOW) @ _PATH_VIEWS).reshape(len(hands), 18, -1)
    products = (views @ views.mT).reshape(len(hands), -1)
    size = products[:, ::19].sum(axis=1, keepdims=True) + 0.05
    shares = products[:, _PAIRS] * (8 / size)
    shapes: Floats = shares / np.sqrt(np.abs(shares) + 0.02)
    return shapes


FEATURE_COUNT = describe(np.repeat(REST[None], WINDOW, axis=-1)).shape[1]
