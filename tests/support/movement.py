"""Streams made of the animated figure's takes."""

from dataclasses import replace

import numpy as np

from appliance.core.skeleton import Track
from appliance.recordings.file import Recording
from appliance.simulation.figure import FPS, perform


def one_after_another(names, seed=None):
    """(track, labels). With a seed, each is done a little differently by the same person."""
    rng = np.random.default_rng(seed)
    pieces, labels, now = [], [], 0.0
    for name in names:
        track, spans = perform(name)
        pace = 1 if seed is None else rng.uniform(0.85, 1.15)
        noise = 0 if seed is None else rng.normal(0, 0.004, track.joints.shape).astype(np.float32)
        pieces.append(replace(track, t=now + track.t * pace, joints=track.joints + noise))
        labels += [
            replace(it, start=now + it.start * pace, end=now + it.end * pace) for it in spans
        ]
        now = pieces[-1].t[-1] + 1 / FPS
    return Track.joined(pieces), labels


def recording_of(names, seed=None, labelled=True):
    track, labels = one_after_another(names, seed)
    return Recording("figure", track.frames("front"), labels if labelled else [])
