"""Views that repeat another camera's a little later: a lag that no timestamp shows."""

import math
from collections.abc import Sequence

import numpy as np

from appliance.core.skeleton import JOINT_COUNT, Floats, Joint
from appliance.fusion.snapshot import Snapshot, likeness

TICK = 0.125  # s between the lags that are tried
_LAGS = 40
_PROMPT = 2  # the first lags, which do no harm
_FLOOR = -0.5  # of the evidence for a lag, so that a new one is noticed within a movement
_FADES_BY = 0.1  # for each unit of evidence, either way: stillness forgets nothing
_ECHO = 0.3  # evidence by which a lag must beat none


def _by_lag(shortest: float, longest: float) -> Floats:
    return np.linspace(shortest, longest, _LAGS, dtype=np.float32)[:, None, None]


# Seen from the side, legs are often swapped, which in a walk looks just like a lag.
_NOT_LEGS = (np.arange(JOINT_COUNT) < Joint.HIP_LEFT).astype(np.float32)
# From the shortest lag to the longest, which is rarer, and more often another person's gesture:
_LIKELY = _by_lag(1, 0.6)  # the worth of its evidence
_ENOUGH = _by_lag(0.45, 0.62)  # the correlation that speaks for it
_FORGIVEN = _by_lag(0.3, 1)  # the worth of what speaks against it: fast waves fall between ticks
# What is kept of a past movement: the weighted vectors, their squares, and the weights.
_MOTION, _SIZES, _WEIGHTS = slice(0, 60), slice(60, 100), slice(80, 100)


class Echoes:
    """Compares each sighting's movement with what every other did in the last five seconds."""

    def __init__(self) -> None:
        self._past: Floats = np.zeros((_LAGS, 0, 5 * JOINT_COUNT), np.float32)  # the latest first
        self._evidence: Floats = np.zeros((_LAGS, 0, 0), np.float32)  # lag, source, echo
        self._heard: Floats = self._evidence[0]  # source, echo: at its best lag, if it is one
        self._tick = -math.inf

    def carry_over(self, rows: Sequence[int]) -> None:
        """The snapshot's rows are now these of the last; -1 is a new one."""
        self._past = np.pad(self._past, [(0, 0), (0, 1), (0, 0)])[:, rows]
        self._evidence = np.pad(self._evidence, [(0, 0), (0, 1), (0, 1)])[:, rows][:, :, rows]

    def listen(
        self, t: float, now: Snapshot, weights: Floats, worth: Floats, together: Floats
    ) -> Floats:
        """(n, n): the evidence that either of a pair repeats the other, or -inf.

        `together` is the latest evidence that they move at the same time.
        """
        past, tick = self._past, t // TICK
        if passed := int(min(tick - self._tick, _LAGS)):
            past[passed:] = past[:-passed]
        self._tick = tick
        weights = weights * _NOT_LEGS
        weighted = now.vectors[1] * weights[..., None]
        squares = np.vecdot(weighted, now.vectors[1])
        motion = weighted.reshape(len(weights), -1)
        past[: passed or 1] = np.concatenate([motion, squares, weights], 1)

        total = past[..., _WEIGHTS] @ weights.T + 0.1
        energy = past[..., _SIZES] @ np.concatenate([weights, squares], 1).T
        gain = (
            likeness(past[..., _MOTION] @ (2 * motion.T) / total, energy / total, _ENOUGH) * worth
        )
        # One who repeats a movement looks like an echo to a camera that no longer sees the limb.
        in_sight = now.trust[1] @ squares.T / (squares.sum(1) + 1e-9)
        np.minimum(gain, gain * in_sight, out=gain)
        np.maximum(gain[:-1], gain[1:], out=gain[:-1])  # the true lag lies between two ticks
        np.maximum(gain, gain * _FORGIVEN, out=gain)
        np.maximum(gain[0], together, out=gain[0])
        evidence = self._evidence
        evidence += gain - _FADES_BY * np.abs(gain).max(0) * evidence
        np.maximum(evidence, _FLOOR, out=evidence)

        # A movement made over and over fits several lags, either way: the least is likeliest.
        late, prompt = (evidence * _LIKELY)[_PROMPT:].max(0), evidence[0]
        is_echo = late > np.maximum(late.T, np.maximum(prompt, prompt.T).clip(0) + _ECHO)
        self._heard = np.where(is_echo & ~now.same_camera, late, -np.inf)
        return np.maximum(self._heard, self._heard.T)

    def lags(self, groups: Sequence[Sequence[int]]) -> list[float]:
        """For each row, the seconds by which it repeats another of its group."""
        heard, lags = self._heard.tolist(), [0.0] * len(self._heard)
        for group in groups:
            for row in group:
                evidence, source = max((heard[other][row], other) for other in group)
                if evidence > 0:
                    ticks = int((self._evidence * _LIKELY)[:, source, row].argmax())
                    lags[row] = TICK * (ticks + 0.5)
        return lags
