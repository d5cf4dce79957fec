"""One clock for cameras that share none."""

import math
from collections import deque

_MAX_LATENESS = 1.0  # s: an older frame would act on something that is over
_DRIFT = 0.002  # s/s: far more than two crystals differ by
_RESYNC_AFTER = 1.0  # s of frames out of step, before the sender's clock is taken to have jumped
_PACE_TOLERANCE = 0.25  # a backlog arrives much faster than it was sent; a live stream does not


class SenderClock:
    """Places one camera's timestamps on the receiver's clock.

    The frame that travelled fastest gives the offset, so the network's jitter does not distort the
    time between frames. Placed times only increase, and never lie after the arrival.
    """

    def __init__(self) -> None:
        self._offset = math.inf
        self._sent = self._arrival = self._placed = -math.inf
        self._strays: deque[tuple[float, float]] = deque(maxlen=256)

    def place(self, sender_t: float, arrival_t: float) -> float | None:
        """When the frame was taken, or None for one that is stale, repeated or out of step."""
        lag = arrival_t - sender_t
        if not math.isfinite(lag):
            return None
        expected = self._offset + _DRIFT * (arrival_t - self._arrival)
        offset = min(lag, expected)
        in_step = abs(lag - expected) <= _MAX_LATENESS or expected == math.inf
        if not in_step or sender_t <= self._sent or sender_t + offset <= self._placed:
            if not self._has_jumped(sender_t, arrival_t):
                return None
            offset = lag
        self._strays.clear()
        self._sent, self._arrival, self._offset = sender_t, arrival_t, offset
        self._placed = sender_t + offset
        return self._placed

    def _has_jumped(self, sender_t: float, arrival_t: float) -> bool:
        """Whether the frames out of step have kept a live pace for long enough to be believed."""
        self._strays.append((sender_t, arrival_t))
        recent = (
            stray for stray in reversed(self._strays) if arrival_t - stray[1] >= _RESYNC_AFTER
        )
        if (earlier := next(recent, None)) is None:
            return False
        return abs((sender_t - earlier[0]) / (arrival_t - earlier[1]) - 1) < _PACE_TOLERANCE
