"""Lets one of the papers' methods name the movements that the detector finds."""

import numpy as np

from appliance.recognition.limbs import TRUNK, raw_vectors
from appliance.recognition.model import Model
from appliance.skeleton import Track, resampled

_CLIP_SECONDS, _SHORTEST_CLIP, _PAUSE = 2.5, 0.7, 0.25


class Namer:
    def __init__(self, model: Model) -> None:
        # Brings scikit-learn with it, which the default method does without.
        from appliance.training.methods import Clip, restore

        self._clip = Clip
        self._classifier = restore(model.method, dict(model.clip_classifier))
        self._taught = set(model.taught)

    def name(self, recent: Track, t: float, found: str) -> str:
        if found in self._taught:  # the paper's method was fitted before it was taught
            return found
        movement = _since_rest(recent.between(t - _CLIP_SECONDS, t))
        return str(self._classifier.predict([self._clip(movement)])[0])


def with_past(track: Track, past: Track | None) -> Track:
    """New samples, behind as much of the past as a clip can reach into."""
    start = float(track.t[0])
    return Track.joined([past.between(start - _CLIP_SECONDS, start), track]) if past else track


def _since_rest(track: Track) -> Track:
    """The papers' methods learned clips that start where the movement does."""
    limbs = raw_vectors(track.joints)[:, :TRUNK]
    earlier = resampled(track.t, limbs, track.t - _PAUSE)
    speed = np.linalg.norm(limbs - earlier, axis=-1).max(axis=1)
    paused = (speed < 0.15 * speed.max()) & (track.t < track.t[-1] - _SHORTEST_CLIP)
    return track[int(np.flatnonzero(paused).max(initial=0)) :]
