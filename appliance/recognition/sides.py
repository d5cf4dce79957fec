"""Notices when a tracker exchanges left and right, as it may for a few frames."""

import math
from collections.abc import Sequence

_REVERSED = -0.5  # cosine of a turn that nobody makes between two frames
_BELIEVED_AFTER = 0.5  # seconds


class Sides:
    """Follows the line across the shoulders, or across the hips."""

    def __init__(self) -> None:
        self.restart(-math.inf)

    def restart(self, t: float) -> None:
        self.exchanged = False  # in the latest frame
        self._across: Sequence[float] = (0, 0, 0)
        self._started = self._agreed = t

    def overturns(self, t: float, across: Sequence[float]) -> bool:
        """Takes a frame. True if it shows that the past was the wrong way round, and not it."""
        (x, y, z), before = across, self._across
        alike = x * before[0] + y * before[1] + z * before[2]
        reverses = alike < 0 and alike < _REVERSED * math.hypot(x, y, z) * math.hypot(*before)
        lasted = t - self._agreed
        self.exchanged = reverses and lasted <= min(_BELIEVED_AFTER, self._agreed - self._started)
        if self.exchanged:
            self._across = (-x, -y, -z)
            return False
        self._across, self._agreed = across, t
        return reverses
