"""What the SVM is told about a movement: channels for each sample, pooled over time."""

from functools import cache

import numpy as np

from appliance.core.skeleton import Floats
from appliance.recognition.limbs import HEAD, PLACE, REST, SHOULDERS, TRUNK, VECTOR_COUNT, lengths

RATE = 15  # samples a second: the fastest wave swings four times a second
WINDOW = 32  # samples: long enough for a slow circle

# Samples to a bin, oldest first. The newest, which decide the moment, are kept sharpest.
_BINS = np.array([8, 6, 4, 3, 3, 2, 2, 2, 1, 1])
_BIN_MEANS = np.repeat(np.diag(1 / _BINS), _BINS, axis=0).astype(np.float32)
# Spans for least and greatest values. Each repeats its samples to one length, to go in one array.
_SPANS = np.array([np.resize(span, 14) for span in np.split(np.arange(WINDOW), [14, 22, 28])]).T
_BY_PART = np.repeat(np.eye(5, dtype=np.float32), 2, axis=1)  # four limbs and the torso
_FASTEST_STEP = 0.6  # limb lengths a sample; more is the tracker's doing


def _combinations() -> Floats:
    """(18, 12): hands and feet, the place, the hands from each other and from the head, bones."""
    vectors = np.eye(VECTOR_COUNT, dtype=np.float32)
    ends = vectors[0:8:2] + vectors[1:8:2]
    half_shoulders, head = 0.32 * vectors[SHOULDERS], 0.55 * vectors[HEAD]  # in arm lengths
    left, right = ends[0] - half_shoulders, ends[1] + half_shoulders
    return np.vstack(
        [ends, vectors[PLACE], left - right, left - head, right - head, vectors[:HEAD]]
    )


def _path_views() -> Floats:
    """(WINDOW, 3 x samples): turns a coordinate into its recent offsets, steps and older steps."""
    recent = np.eye(WINDOW)[:, -22:]
    steps = 1.5 * (recent - np.roll(recent, -2, axis=0))
    views = [recent - recent.mean(axis=1, keepdims=True), steps, np.roll(steps, -4, axis=0)]
    return np.hstack([view * np.linspace(0.4, 1, 22) for view in views]).astype(np.float32)


_COMBINATIONS = _combinations()
_DISTANCES = np.array([0, 1, 2, 3, 5, 6, 7])
# Coordinates among the combinations': upper limbs, forearms, the trunk's lean, the shoulders' turn.
_BONES = np.arange(24, 54).reshape(-1, 3)
_POSE = np.concatenate(
    [np.arange(12), *_BONES[0:8:2], *_BONES[1:4:2], _BONES[TRUNK, ::2], _BONES[SHOULDERS, 1:]]
)
_PATH_VIEWS = _path_views()
_PAIRS = np.flatnonzero(np.tri(18))


def change(values: Floats) -> Floats:
    """The step from the sample before, along the last axis."""
    steps = np.zeros_like(values)
    np.subtract(values[..., 1:], values[..., :-1], out=steps[..., 1:])
    return steps


@cache
def _differences(samples: int) -> Floats:
    return change(np.eye(samples, dtype=np.float32))


def channels(limbs: Floats) -> Floats:
    """(windows, channels, time), for limbs of any duration.

    For one window, the cost is in the number of calls to numpy, so much is done by matrices.
    """
    count, samples = len(limbs), limbs.shape[-1]
    to_steps = _differences(samples)
    vectors = (_COMBINATIONS @ limbs.reshape(count, VECTOR_COUNT, -1)).reshape(count, -1, samples)
    sizes = lengths(vectors.reshape(count, -1, 3, samples))
    growth = sizes @ to_steps
    flat_steps = vectors[:, :15] @ to_steps
    steps = flat_steps.reshape(count, 5, 3, samples)
    speeds = lengths(steps)
    # Fast strokes are compressed, so that small waves count and tracker jumps do not.
    steps /= (speeds + 0.15)[:, :, None]
    turn = (flat_steps @ to_steps).reshape(steps.shape)
    curl = steps[:, :2, ::2] * turn[:, :2, 1:2] - steps[:, :2, 1:2] * turn[:, :2, ::2]
    parts = [
        vectors.take(_POSE, axis=1),
        sizes.take(_DISTANCES, axis=1),
        np.maximum(np.minimum(growth.take(_DISTANCES[:5], axis=1), _FASTEST_STEP), -_FASTEST_STEP),
        flat_steps,
        np.abs(flat_steps[:, :6]),
        np.minimum(speeds, _FASTEST_STEP),
        curl.reshape(count, -1, samples),
        # A tracker that has lost its hold shows as bones that change length, and as jerks.
        np.sqrt(_BY_PART @ np.abs(growth[:, 8:]) + 1e-3),
        lengths(turn),
    ]
    return np.concatenate(parts, axis=1)


def describe(limbs: Floats) -> Floats:
    """(windows, features), for windows of WINDOW samples."""
    signals = channels(limbs)
    # Extremes are far quicker across rows than along them.
    by_time = np.ascontiguousarray(signals.mT)
    spans, bins = by_time.take(_SPANS, axis=1), len(_BINS)
    pooled = np.empty((len(limbs), bins + 2 * spans.shape[2], spans.shape[3]), signals.dtype)
    np.matmul(_BIN_MEANS.T, by_time, out=pooled[:, :bins])
    pooled[:, bins::2] = np.minimum.reduce(spans, axis=1)
    pooled[:, bins + 1 :: 2] = np.maximum.reduce(spans, axis=1)
    return np.concatenate([pooled.mT.reshape(len(limbs), -1), _shapes(signals[:, :6])], axis=1)


def _shapes(hands: Floats) -> Floats:
    """How the hands' places, steps and earlier steps vary together: a path's form at any size."""
    views = (hands.reshape(-1, WINDOW) @ _PATH_VIEWS).reshape(len(hands), 18, -1)
    products = (views @ views.mT).reshape(len(hands), -1)
    size = np.add.reduce(products[:, ::19], axis=1, keepdims=True) + 0.05
    shares = products.take(_PAIRS, axis=1) * (8 / size)
    shapes: Floats = shares / np.sqrt(np.abs(shares) + 0.02)
    return shapes


FEATURE_COUNT = describe(np.repeat(REST[None], WINDOW, axis=-1)).shape[1]
