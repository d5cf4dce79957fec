"""The network looks at each image afresh, so its parts jitter, and now and then one leaps."""

from collections import deque

import numpy as np

from appliance.skeleton import Floats
from appliance.vision.body import HEAD, HIPS, LIMBS

_MEDIAN_SPAN = 0.15  # seconds; over a longer time the median of three would flatten a wave
_CATCH_UP = 4.0  # of the median's last step
_TRUNK_SMOOTHING = 0.2  # seconds
_REAL_MOVEMENT = 0.2  # metres; a trunk that changes this much is followed at once
_ROOTS = np.array([HEAD, *LIMBS[:, 0]])


class Steadier:
    """For one person."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, Floats]] = deque(maxlen=3)
        self._median: Floats = np.zeros(3)
        self._trunk: Floats = np.zeros((len(_ROOTS), 3))

    def push(self, t: float, parts: Floats) -> Floats:
        elapsed = t - self._recent[-1][0] if self._recent else np.inf
        self._recent.append((t, parts))
        median = parts
        if len(self._recent) == 3 and t - self._recent[0][0] < _MEDIAN_SPAN:
            median = _middle(*(recent for _, recent in self._recent))
        # The median is an image late, so a part that keeps its direction is let through.
        steady = _middle(parts, median, median + _CATCH_UP * (median - self._median))
        self._median = median
        # Gestures are measured against the trunk, so its jitter would shake every limb.
        pelvis = median[HIPS].mean(axis=0)
        change = median[_ROOTS] - pelvis - self._trunk
        haste = elapsed / _TRUNK_SMOOTHING + np.vecdot(change, change) / _REAL_MOVEMENT**2
        self._trunk += (1 - np.exp(-haste))[:, None] * change
        steady[_ROOTS] = pelvis + self._trunk
        return steady


def _middle(*three: Floats) -> Floats:
    middle: Floats = np.sort(three, axis=0)[1]
    return middle
