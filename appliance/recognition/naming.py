"""Lets a classifier of cut clips name the movements that the detector finds."""

import numpy as np

from appliance.core.skeleton import Track, resampled
from appliance.recognition.limbs import TRUNK, raw_vectors

_CLIP_SECONDS, _SHORTEST_CLIP, _PAUSE = 2.5, 0.7, 0.25


def with_past(track: Track, past: Track | None) -> Track:
    """New samples, behind as much of the past as a clip can reach into."""
    start = float(track.t[0])
    return Track.joined([past.between(start - _CLIP_SECONDS, start), track]) if past else track


def movement_until(recent: Track, t: float) -> Track:
    """The papers' methods learned clips that start where the movement does."""
    track = recent.between(t - _CLIP_SECONDS, t)
    limbs = raw_vectors(track.joints)[:, :TRUNK]
    earlier = resampled(track.t, limbs, track.t - _PAUSE)
    speed = np.linalg.norm(limbs - earlier, axis=-1).max(axis=1)
    paused = (speed < 0.15 * speed.max()) & (track.t < track.t[-1] - _SHORTEST_CLIP)
    return track[int(np.flatnonzero(paused).max(initial=0)) :]
