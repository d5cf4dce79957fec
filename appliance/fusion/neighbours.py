"""Who has the same people around them: a sign of who is who that needs no camera's place."""

import numpy as np

from appliance.core.skeleton import Floats
from appliance.fusion.snapshot import Snapshot

_NEAREST = 3
_SLACK, _SLACK_A_METRE = 0.15, 0.2  # m between two views of a neighbour, at which it counts no more


def alike_surroundings(now: Snapshot) -> Floats:
    """(n, n) 0 to 1: how well two sightings' neighbours lie alike on their bodies' own bases."""
    n = len(now.origin)
    offsets = (now.origin - now.origin[:, None]) @ now.basis.mT
    distances = np.where(now.same_camera, np.sqrt(np.vecdot(offsets, offsets)), np.inf)
    nearest = np.arange(n)[:, None], distances.argsort(1)[:, 1 : _NEAREST + 1]
    places, distances = offsets[nearest].reshape(-1, 3), distances[nearest].ravel()
    there = distances < np.inf
    apart = places[:, None] - places
    slack = _SLACK + _SLACK_A_METRE * distances[:, None]
    fit = (1 - np.sqrt(np.vecdot(apart, apart)) / slack).clip(0) * (there & there[:, None])
    found = fit.reshape(n, -1, n, len(places) // n).max(3).sum(1)
    counts = there.reshape(n, -1).sum(1)
    alike: Floats = (found + found.T) / np.maximum(counts + counts[:, None], 1)
    return alike
