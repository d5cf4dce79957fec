"""The room without its people, learned pixel by pixel."""

import numpy as np

from appliance.skeleton import Flags, Floats
from appliance.vision.depth import noise

_INTERVAL = 0.25  # seconds between lessons
# How many lessons in a row must see the same new depth before it is the room's.
_REVEALED = 2  # it is behind what was there, or nothing was known
_PUT_DOWN = 20  # it is in front: a chair that was moved, a drawer left open


class Background:
    def __init__(self, t: float, depth: Floats) -> None:
        self._room = depth.copy()  # inf where unknown
        self._limit = _in_front_of(self._room)
        self._recent = depth.copy()
        self._steady = np.zeros(depth.shape, np.uint8)
        self._next_lesson = t

    def foreground(self, depth: Floats) -> Flags:
        return depth < self._limit

    def forget(self, mask: Flags, depth: Floats) -> None:
        """These pixels are a person, who may have been taken for part of the room."""
        mistaken = mask & (depth >= self._limit)
        self._room[mistaken] = self._limit[mistaken] = np.inf

    def learn(self, t: float, depth: Floats, people: Flags) -> None:
        """People's pixels are never learned, however long they keep still."""
        if t < self._next_lesson:
            return
        self._next_lesson = t + _INTERVAL
        # Only the pixels that disagree with the room are worked on, and mostly those are few.
        tolerance = noise(depth)
        with np.errstate(invalid="ignore"):
            read = np.isfinite(depth)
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


def _in_front_of(room: Floats) -> Floats:
    return room - noise(np.nan_to_num(room, posinf=0))
