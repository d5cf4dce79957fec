"""The network looks at each image afresh, so its parts jitter, and now and then one leaps."""

from collections import deque

import numpy as np

from appliance.core.skeleton import Floats
from appliance.vision.colour.body import HEAD, HIPS, LIMBS

_MEDIAN_SPAN = 0.15  # seconds; over a longer time the median of three would flatten a wave
_TRUNK_SMOOTHING = 0.2  # seconds
_REAL_MOVEMENT = 0.2  # metres; a trunk that changes this much is followed at once
_ROOTS = np.array([HEAD, *LIMBS[:, 0]])


class Steadier:
    """For one person. It delays a moving part by one image."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, Floats]] = deque(maxlen=3)
        self._trunk: Floats = np.zeros((len(_ROOTS), 3))

    def push(self, t: float, parts: Floats) -> Floats:
        elapsed = t - self._recent[-1][0] if self._recent else np.inf
        self._recent.append((t, parts))
        if len(self._recent) == 3 and t - self._recent[0][0] < _MEDIAN_SPAN:
            parts = np.sort([recent for _, recent in self._recent], axis=0)[1]
        # Gestures are measured against the trunk, so its jitter would shake every limb.
        pelvis = parts[HIPS].mean(axis=0)
        change = parts[_ROOTS] - pelvis - self._trunk
        haste = elapsed / _TRUNK_SMOOTHING + np.vecdot(change, change) / _REAL_MOVEMENT**2
        self._trunk += (1 - np.exp(-haste))[:, None] * change
        steady = parts.copy()
        steady[_ROOTS] = pelvis + self._trunk
        return steady
