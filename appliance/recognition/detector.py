"""From one person's stream of SVM margins to one event for each gesture."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from appliance.core.skeleton import Floats

DEFAULT_SENSITIVITY = 0.5
_DEFAULT_THRESHOLD = 0.1
_THRESHOLD_RANGE = 1.4  # from sensitivity 0 to 1
_GOES_ON = 0.6  # a margin this little under the threshold keeps a gesture going, or nearly fires
_REPEAT_AFTER = 0.7  # seconds after a gesture stops before it counts again
_OTHER_AFTER = 0.35  # and before another does: lowering the arm is no second gesture
_MISS_ENDS_AFTER = 0.6


def threshold(sensitivity: float) -> float:
    return _DEFAULT_THRESHOLD + _THRESHOLD_RANGE * (DEFAULT_SENSITIVITY - sensitivity)


@dataclass(frozen=True, slots=True)
class Detection:
    t: float
    gesture: int
    margin: float
    fired: bool


class Detector:
    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._current = 0
        self._last_seen = -math.inf
        self._previous: list[float] = []
        self._miss: Detection | None = None

    def push(self, times: list[float], margins: Floats) -> Iterator[Detection]:
        floor = self._threshold - _GOES_ON
        for t, row in zip(times, margins.tolist(), strict=True):
            previous, self._previous = self._previous, row
            if self._miss and t - self._miss.t > _MISS_ENDS_AFTER:
                yield self._miss
                self._miss = None
            if max(row) < floor or not previous:
                continue
            # Two windows in a row must agree, so that no single frame decides.
            steady = [(now + before) / 2 for now, before in zip(row, previous, strict=True)]
            since = t - self._last_seen
            if since < _REPEAT_AFTER:
                if steady[self._current] >= floor:
                    self._last_seen = t
                    continue
                if since < _OTHER_AFTER:
                    continue
            margin = max(steady)
            if margin >= self._threshold:
                self._current, self._last_seen, self._miss = steady.index(margin), t, None
                yield Detection(t, self._current, margin, fired=True)
            elif margin >= (self._miss.margin if self._miss else floor):
                self._miss = Detection(t, steady.index(margin), margin, fired=False)
