"""One person's recent movement, evenly sampled, in a ring buffer that is allocated once."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from appliance.core.skeleton import JOINT_COUNT, Floats, Joint, Track
from appliance.recognition.features import RATE, WINDOW
from appliance.recognition.limbs import (
    PART_COUNT,
    PLACE,
    SHOULDERS,
    VECTOR_COUNT,
    raw_vectors,
    seen_parts,
)
from appliance.recognition.sides import Sides

_LONGEST_GAP = 0.45  # seconds; what came before a longer one is another movement
_LONGEST_STEP = 0.55  # metres between samples; more is the tracker jumping to something else
_SETTLING = 7  # samples after a start in which nothing is reported: a new skeleton flails
_EARLY = 0.005  # a frame this little before a tick serves it, so that rounding costs no delay
_BLOCK = 192  # windows handed out at once: few enough to stay in the processor's cache
_VALUES = VECTOR_COUNT * 3
_PLACE = slice(PLACE * 3, PLACE * 3 + 3)
_SHOULDERS = slice(SHOULDERS * 3, SHOULDERS * 3 + 3)


@dataclass(frozen=True, slots=True)
class Windows:
    """Views into the ring, good until the next are asked for."""

    t: list[float]  # of the frame that completed each
    raw: Floats  # (windows, 12, 3, WINDOW)
    seen: Floats  # (windows, 6, WINDOW)


class WindowBuffer:
    def __init__(self) -> None:
        self._ring = np.zeros((_VALUES + PART_COUNT, WINDOW - 1 + _BLOCK), np.float32)
        self._windows = sliding_window_view(self._ring, WINDOW, axis=1).swapaxes(0, 1)
        self._filled = 0  # windows that have been written since the ring last wrapped
        self._joints: Floats = np.zeros((JOINT_COUNT, 3), np.float32)
        self._sample: Floats = self._ring[:, 0].copy()
        self.latest = -math.inf
        self._origin = 0.0
        self._tick = 0
        self._sides = Sides(), Sides()  # of the arms, and of the legs

    def push(self, track: Track) -> Iterator[Windows]:
        joints = track.joints if track.state.all() else self._held(track)
        self._joints = joints[-1]
        samples = np.empty((len(track) + 1, len(self._ring)), np.float32)
        samples[0] = self._sample
        samples[1:, :_VALUES] = raw_vectors(joints).reshape(-1, _VALUES)
        samples[1:, _VALUES:] = seen_parts(track.state)
        self._sample = samples[-1]
        places = samples[:, _PLACE].tolist()
        hips = joints[:, Joint.HIP_RIGHT] - joints[:, Joint.HIP_LEFT]
        across = samples[1:, _SHOULDERS].tolist(), hips.tolist()
        ticks: list[tuple[int, float, float]] = []  # the row that ends it, how far short of it, t
        for row, t in enumerate(track.t.tolist(), 1):
            gap = t - self.latest
            if (
                not 0 <= gap <= _LONGEST_GAP
                or math.dist(*places[row - 1 : row + 1]) > _LONGEST_STEP
            ):
                yield from self._write(samples, ticks)
                ticks = []
                self._ring[:, :WINDOW] = samples[row, :, None]
                self._filled, self._origin, self._tick = 0, t, 1
                for sides in self._sides:
                    sides.restart(t)
            for pair, sides in enumerate(self._sides):
                if sides.overturns(t, across[pair][row - 1]):
                    yield from self._write(samples, ticks)
                    ticks = []
                    _exchange(self._ring, pair)
                    _exchange(samples[row - 1], pair)
                elif sides.exchanged:
                    _exchange(samples[row], pair)
            while (short := t - self._origin - self._tick / RATE) > -_EARLY:
                ticks.append((row, short / gap if short > 0 else 0, t))
                self._tick += 1
                if len(ticks) == _BLOCK:
                    yield from self._write(samples, ticks)
                    ticks = []
            self.latest = t
        yield from self._write(samples, ticks)

    def _held(self, track: Track) -> Floats:
        """A joint that is not tracked has no position: keep its last."""
        rows = np.arange(1, len(track) + 1)[:, None] * (track.state > 0)
        joints = np.concatenate([self._joints[None], track.joints])
        held: Floats = joints[np.maximum.accumulate(rows), np.arange(JOINT_COUNT)]
        return held

    def _write(self, samples: Floats, ticks: list[tuple[int, float, float]]) -> Iterator[Windows]:
        if not ticks:
            return
        if self._filled + len(ticks) > _BLOCK:
            self._ring[:, : WINDOW - 1] = self._ring[:, self._filled : self._filled + WINDOW - 1]
            self._filled = 0
        rows, shorts, times = zip(*ticks, strict=True)
        ends = np.array(rows)
        after = samples[ends]
        after += (samples[ends - 1] - after) * np.array(shorts, np.float32)[:, None]
        first, self._filled = self._filled, self._filled + len(ticks)
        self._ring[:, WINDOW - 1 + first : WINDOW - 1 + self._filled] = after.T
        unsettled = max(0, _SETTLING - (self._tick - len(ticks)))
        if len(windows := self._windows[first + unsettled : self._filled]):
            raw = windows[:, :_VALUES].reshape(-1, VECTOR_COUNT, 3, WINDOW)
            yield Windows(list(times[unsettled:]), raw, windows[:, _VALUES:])


def _exchange(samples: Floats, pair: int) -> None:
    """Left for right, of the arms (0) or the legs (1). Values run along the first axis."""
    for start, size in (12 * pair, 6), (_VALUES + 2 * pair, 1):
        both = samples[start : start + 2 * size]
        both[:] = np.roll(both, size, axis=0)
    if pair == 0:
        samples[_SHOULDERS] *= -1
