"""The room without its people, learned pixel by pixel."""

import numpy as np

from appliance.core.skeleton import Flags, Floats
from appliance.vision.depth.geometry import grown, noise, solid

_INTERVAL = 0.25  # seconds between lessons
# How many lessons in a row must see the same new depth before it is the room's.
_REVEALED = 2  # it is behind what was there, or nothing was known
_PUT_DOWN = 20  # it is in front: a chair that was moved, a drawer left open
_GONE = 20  # there is no reading: what stood before a window has been taken away
_MARGIN = 0.7  # of the noise: small, so as to see an arm that rests on a sofa


class Background:
    def __init__(self, t: float, depth: Floats) -> None:
        self._room = depth.copy()  # inf where unknown
        self._limit = _in_front_of(self._room)
        self._recent = depth.copy()
        self._steady = np.zeros(depth.shape, np.uint8)
        self._unread = np.zeros(depth.shape, np.uint8)
        self._next_lesson = t

    def foreground(self, depth: Floats) -> Flags:
        """Less specks, and the thin lines that flicker along every edge."""
        nearer = depth < self._limit
        return nearer & grown(solid(nearer), 1)

    def forget(self, mask: Flags, depth: Floats) -> None:
        """These pixels are a person, who may have been taken for part of the room."""
        self._unlearn(mask & (depth >= self._limit))

    def learn(self, t: float, depth: Floats, people: Flags) -> None:
        """People's pixels are never learned, however long they keep still."""
        if t < self._next_lesson:
            return
        self._next_lesson = t + _INTERVAL
        read = np.isfinite(depth)
        self._unread = (self._unread + 1) * ~read  # it may wrap round: once is enough
        self._unlearn(self._unread == _GONE)
        # Only the pixels that disagree with the room are worked on, and mostly those are few.
        tolerance = _MARGIN * noise(depth)
        with np.errstate(invalid="ignore"):
            differs = read & ~people & ~(np.abs(depth - self._room) < tolerance)
        self._steady[read & ~differs] = 0
        at = np.flatnonzero(differs)
        now, room = depth.take(at), self._room.take(at)
        same = np.abs(now - self._recent.take(at)) < tolerance.take(at)
        steady = np.where(same, self._steady.take(at) + 1, 1)
        self._recent.put(at[~same], now[~same])
        learned = steady >= np.where((now > room) | np.isinf(room), _REVEALED, _PUT_DOWN)
        self._steady.put(at, np.where(learned, 0, steady))
        self._room.put(at[learned], now[learned])
        self._limit.put(at[learned], _in_front_of(now[learned]))

    def _unlearn(self, mask: Flags) -> None:
        self._room[mask] = self._limit[mask] = np.inf


def _in_front_of(room: Floats) -> Floats:
    return room - _MARGIN * noise(np.nan_to_num(room, posinf=0))
