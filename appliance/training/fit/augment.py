"""Other people's ways of moving, and other trackers' errors, put onto windows of limbs."""

from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from appliance.core.skeleton import Flags, Floats, Ints, unit
from appliance.recognition.features import WINDOW
from appliance.recognition.limbs import (
    HEAD,
    LOWER,
    PLACE,
    REST,
    TRUNK,
    UPPER,
    VECTOR_COUNT,
    at_rest,
    lengths,
    other_handed,
    tips,
)

_AGE = np.arange(WINDOW, dtype=np.float32)[::-1]
_JITTERY_SHARE, _MOST_JITTER = 0.45, 0.04  # limb lengths: a little over 2 cm
# Radians about x, y and z. Trackers disagree most on how deep the hips lie, which is a lean.
_ASKEW = np.array([0.15, 0.13, 0.07], np.float32)
_LOOSENESS = np.array([1] * 8 + [0.4, 1, 0.7, 0.3], np.float32)[:, None, None]
_TORSO_JITTER = np.array([1.2, 2.4, 3, 0.7], np.float32)[:, None, None]  # short vectors feel more


def lags(count: int, rng: np.random.Generator) -> Floats:
    """(count, WINDOW): how far back to look for each sample, at a pace that drifts."""
    pace = np.exp(rng.normal(0.07, 0.27, (count, 1)).clip(-0.5, 0.65))
    phase, period = rng.uniform(0, 7, (count, 1)), rng.uniform(2, 6, (count, 1))
    drift = rng.uniform(0, 0.3, (count, 1)) * period
    back: Floats = pace * (_AGE + drift * (np.sin(_AGE / period + phase) - np.sin(phase)))
    # Someone who has just come into view has no earlier past.
    return back.clip(max=np.where(rng.random((count, 1)) < 0.1, 22, np.inf))


def as_jumps(limbs: Floats, rng: np.random.Generator) -> Floats:
    """Gestures with the movement taken out: a tracker that snaps to their furthest pose."""
    count = len(limbs)
    furthest = lengths(limbs[:, :8] - limbs[:, :8, :, :1]).sum(axis=1).argmax(axis=1)
    peak = np.take_along_axis(limbs, furthest[:, None, None, None], axis=-1)
    # One of the two jumps, there or back, is recent.
    recent, stay = rng.triangular(0, 0, 28, (count, 1)), np.exp(rng.uniform(0, 3.8, (count, 1)))
    since = recent + stay * (rng.random((count, 1)) < 0.35) - _AGE
    there = (since >= 0) & (since < stay)
    return np.where(there[:, None, None], peak, limbs[..., :1])


def with_both_arms(limbs: Floats, idle: Flags) -> Floats:
    """The idle arm mirrors the other."""
    copied = np.zeros((len(limbs), VECTOR_COUNT, 1, 1), bool)
    copied[:, :4, 0, 0] = idle[:, :2].repeat(2, axis=1)
    return np.where(copied, other_handed(limbs), limbs)


def from_raised_hand(limbs: Floats, rng: np.random.Generator) -> Floats:
    """The busier arm was held up until shortly before its stroke."""
    count = len(limbs)
    arm = tips(limbs)[:, :2, :, WINDOW // 2 :].std(axis=-1).sum(axis=-1).argmax(axis=1)
    upper = rng.uniform((0.1, -0.3, -0.6), (0.9, 1, -0.1), (count, 3))
    upper[:, 0] *= 2 * arm - 1
    pose = 0.5 * unit(np.stack([upper, rng.normal((0, 1, -0.2), 0.15, (count, 3))], axis=1))
    share = np.clip((_AGE - rng.uniform(10, 20, (count, 1))) / rng.uniform(5, 10, (count, 1)), 0, 1)
    vectors = np.arange(count)[:, None], 2 * arm[:, None] + np.arange(2)
    limbs[vectors] += (share**2 * (3 - 2 * share))[:, None, None] * (
        pose[..., None] - limbs[vectors]
    )
    return limbs


def borrow_limbs(limbs: Floats, donors: Floats, idle: Flags, rng: np.random.Generator) -> None:
    """Give the parts that are not gesturing what someone else's did: sit, walk, type."""
    count = len(limbs)
    donors = np.concatenate([donors, other_handed(donors)])
    donors = donors[rng.integers(len(donors), size=count)]
    legs = idle[:, 2:].all(axis=1) & ~idle[:, :2].all(axis=1) & (rng.random(count) < 0.35)
    limbs[legs, 4:8] = donors[legs, 4:8]
    torso = np.flatnonzero(idle[:, 2:].all(axis=1) & (rng.random(count) < 0.3))
    sway = rng.random((len(torso), 1, 1, 1), np.float32) * (donors[torso] - REST)
    limbs[torso, TRUNK:] = (REST + sway)[:, TRUNK:]
    # Recorded gestures start from rest; real ones come out of whatever went before.
    past = np.flatnonzero(rng.random(count) < 0.2)
    fade = np.clip((_AGE - rng.uniform(14, 24, (len(past), 1))) / 8, 0, 1).astype(np.float32)
    limbs[past, :8] += fade[:, None, None] * (donors[past[::-1], :8] - limbs[past, :8])
    for arm in (0, 1):
        chosen, vectors = idle[:, arm] & (rng.random(count) < 0.5), slice(2 * arm, 2 * arm + 2)
        lent = donors[chosen, vectors]
        pose = lent.mean(axis=-1, keepdims=True)
        limbs[chosen, vectors] = pose + rng.uniform(0.1, 0.8, (len(lent), 1, 1, 1)) * (lent - pose)


def garble(limbs: Floats, rows: Ints, rng: np.random.Generator) -> None:
    """A tracker that has lost its hold, as under a coat or from behind: limbs fly anywhere."""
    count = len(rows)
    drift, flutter = _noise(rng.choice([1.2, 2.5]), 0.3, count, rng), _noise(0.5, 0.12, count, rng)
    lost = (rng.random((count, 6)) < 0.55).repeat(2, axis=1)[..., None, None]
    since = np.clip(rng.uniform(6, 2 * WINDOW, (count, 1, 1, 1)) - _AGE, 0, 1)
    limbs[rows] += lost * since * (drift + flutter) * _LOOSENESS


def restyled(limbs: Floats, idle: Flags, is_gesture: Flags, rng: np.random.Generator) -> Floats:
    count = len(limbs)
    before = lengths(limbs[:, :8])
    # Smaller or larger strokes about the recent pose, on bones that keep their length.
    pose = limbs[:, :8, :, WINDOW // 2 :].mean(axis=-1, keepdims=True)
    size = np.exp(_normal(rng, 0.19, count, 1, 3, 1) - 0.03)
    moved = pose + size * (limbs[:, :8] - pose) + _normal(rng, 0.03, count, 8, 3, 1)
    moved += _noise(3.5, 0.06, count, rng)[:, :8]
    elbows = _normal(rng, 0.07, count, 4, 3, 1)  # and knees: held otherwise, for the same hand
    moved[:, UPPER] += elbows
    moved[:, LOWER] -= elbows
    stretch = before / (lengths(moved) + 0.02) * (1.04 + _normal(rng, 0.04, count, 8, 1))
    limbs[:, :8] = moved * stretch[:, :, None]
    # The whole body leans and turns against its basis, and each part against the body.
    turns = _normal(rng, 1, count, 1, 3) * _ASKEW + _normal(rng, 0.07, count, 8, 3)
    matrices = Rotation.from_rotvec(turns.reshape(-1, 3)).as_matrix().astype(np.float32)
    limbs = matrices.reshape(count, 8, 3, 3)[:, [0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7]] @ limbs
    limbs[:, HEAD] += _normal(rng, 0.15, count, 3, 1)
    limbs[:, PLACE] *= np.exp(_normal(rng, 0.3, count, 1, 1))
    _add_tracker_errors(limbs, is_gesture, rng)
    return at_rest(limbs, _hidden(idle, rng))


def _add_tracker_errors(limbs: Floats, is_gesture: Flags, rng: np.random.Generator) -> None:
    count = len(limbs)
    slow = rng.random(count) < 0.2  # smoothed, or from a slow camera
    limbs[slow, ..., 1:] = 0.65 * limbs[slow, ..., 1:] + 0.35 * limbs[slow, ..., :-1]
    _stick(limbs, rng)
    _sag(limbs, rng)
    limbs += _noise(0.5, 0.014, count, rng)
    # Each joint's own jitter, which pulls the bones on its two sides opposite ways.
    rows = np.flatnonzero(rng.random(count) < _JITTERY_SHARE)
    jitter = _noise(0.2, _MOST_JITTER, len(rows), rng)
    jitter *= np.exp(_normal(rng, 0.5, len(rows), 1, 1, WINDOW) - 0.15)  # it comes in bursts
    roots, middles, ends = jitter[:, :4], jitter[:, 4:8], jitter[:, 8:]
    roots *= rng.random((len(rows), 1, 1, 1), np.float32)
    limbs[rows, UPPER] += middles - roots
    limbs[rows, LOWER] += 0.8 * ends - middles
    limbs[rows, TRUNK:] += roots * _TORSO_JITTER
    # A hand or foot that jumps away: briefly within a gesture, for any time outside one.
    rows = np.flatnonzero(rng.random(count) < np.where(is_gesture, 0.15, 0.3))
    longest = np.where(is_gesture[rows], 3, 14)
    since = _AGE - rng.uniform(-4, WINDOW, (len(rows), 1))
    away = (since >= 0) & (since < rng.uniform(1, longest)[:, None])
    jump = _normal(rng, 0.22, len(rows), 3, 1) * away[:, None]
    limb = rng.integers(4, size=len(rows))
    limbs[:, LOWER][rows, limb] += jump
    limbs[:, UPPER][rows, limb] += jump * rng.random((len(rows), 1, 1), np.float32)


def _stick(limbs: Floats, rng: np.random.Generator) -> None:
    """A limb that the tracker leaves where it was for a few samples, and then catches up with."""
    rows = np.flatnonzero(rng.random(len(limbs)) < 0.15)
    start, samples = rng.integers(10, WINDOW - 4, (len(rows), 1)), np.arange(WINDOW)
    stuck = (samples > start) & (samples <= start + rng.integers(1, 4, (len(rows), 1)))
    limb = np.arange(8) // 2 == rng.integers(4, size=(len(rows), 1))
    held = np.take_along_axis(limbs[rows, :8], start[:, :, None, None], axis=-1)
    limbs[rows, :8] = np.where(limb[..., None, None] & stuck[:, None, None], held, limbs[rows, :8])


def _sag(limbs: Floats, rng: np.random.Generator) -> None:
    """Our depth tracker, when unsure of an arm, draws it towards the hanging pose for a spell."""
    rows = np.flatnonzero(rng.random(len(limbs)) < 0.2)
    since = _AGE - rng.uniform(-3, 20, (len(rows), 2, 1))
    spell = (since >= 0) & (since < rng.uniform(1.5, 7, (len(rows), 2, 1)))
    pull = (spell * rng.uniform(0.05, 0.35, (len(rows), 2, 1))).astype(np.float32)
    limbs[rows, :4] += pull.repeat(2, axis=1)[:, :, None] * (REST[:4] - limbs[rows, :4])


def _hidden(idle: Flags, rng: np.random.Generator) -> Flags:
    """Parts out of sight: legs under a desk, the whole lower body, an idle arm."""
    count = len(idle)
    parts = np.zeros((count, 6), bool)
    seated = idle[:, 2:].all(axis=1) & ~idle[:, :2].all(axis=1) & (rng.random(count) < 0.2)
    parts[:, 2:4] = seated[:, None]
    parts[:, 4] = seated & (rng.random(count) < 0.6)
    parts[:, :2] = idle[:, :2] & (rng.random((count, 2)) < 0.08)
    return parts


def _normal(rng: np.random.Generator, deviation: float, *shape: int) -> Floats:
    return deviation * rng.standard_normal(shape, np.float32)


def _noise(smoothness: float, most: float, count: int, rng: np.random.Generator) -> Floats:
    """Windows of noise, each with its own deviation up to `most`."""
    stock = _noise_stock(smoothness)
    deviation = most * rng.random((count, 1, 1, 1), np.float32)
    noise: Floats = stock[rng.integers(len(stock), size=count)] * deviation
    return noise


@cache
def _noise_stock(smoothness: float) -> Floats:
    """Drawing noise afresh for every window would take most of the time."""
    white = _normal(np.random.default_rng(0), 1, 1024, VECTOR_COUNT, 3, WINDOW)
    stock: Floats = gaussian_filter1d(white, smoothness, axis=-1)
    return stock / np.float32(stock.std())
