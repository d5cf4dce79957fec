"""When, within a labelled span, enough of a gesture has been seen to report it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from appliance.core.skeleton import Flags, Floats
from appliance.recognition.features import change
from appliance.recognition.limbs import REST, TRUNK, lengths, on_body, tips
from appliance.recordings.file import Label

RATE = 30  # of the vectors that are passed in
_X, _Y, _Z = 0, 1, 2
_ARMS, _LEGS = slice(0, 2), slice(2, 4)
_LEANING = 0.2  # a trunk that moves this much moves against the legs, so they are not idle
_PATIENCE = 0.1  # how a movement ends says much about what it was
_SHORTEST, _LONGEST = 0.35, 0.9  # how long a single stroke stays reportable


@dataclass(frozen=True, slots=True)
class Moment:
    start: float
    ready: float
    until: float
    end: float
    idle: Flags  # (4,): the limbs that take no part


def moment(label: Label, t: Floats, raw: Floats) -> Moment | None:
    """`raw` is a whole take's (samples, 12, 3). None if the label covers next to nothing."""
    is_point = label.start == label.end
    lead = 2.5 if label.label == "bend" else 1.2  # a bow is marked when upright again
    start, end = (label.start - lead, label.end + 0.6) if is_point else (label.start, label.end)
    first, last = np.searchsorted(t, [start, end + 0.4])
    if last - first < RATE // 5:
        return None
    limbs = on_body(raw[first:last].transpose(1, 2, 0)[None])
    if label.label in _RULES:
        ready, until = (t[first] + offset for offset in _RULES[label.label](limbs))
    elif is_point:
        ready, until = label.start - 0.1, label.start + 0.4
    else:
        ready, until = (t[first] + offset for offset in _late_in_the_path(limbs))
    travel = np.linalg.norm(tips(limbs)[0].std(axis=-1), axis=-1)
    if np.linalg.norm(limbs[0, TRUNK].std(axis=-1)) > _LEANING:
        travel[_LEGS] = travel.max()
    ready, until = min(ready + _PATIENCE, t[last - 1] - 0.1), until + _PATIENCE
    return Moment(start, ready, until, max(end, until), travel < 0.3 * travel.max())


def _high(signal: Floats, share: float) -> tuple[float, float]:
    """The first and last second at which a signal is near the top of its range."""
    rows = np.flatnonzero(signal >= signal.min() + share * np.ptp(signal))
    return rows[0] / RATE, rows[-1] / RATE


def _peak(signal: Floats, wait: float = 0.0) -> tuple[float, float]:
    first, last = _high(signal, 0.88)
    return first + wait, float(np.clip(last, first + wait + _SHORTEST, first + wait + _LONGEST))


def _late_in_the_path(limbs: Floats) -> tuple[float, float]:
    path = np.cumsum(lengths(change(tips(limbs)))[0].max(axis=0))
    ready = _high(path, 0.5)[0]
    return min(ready, 2.0), max(_high(path, 0.95)[0], ready + _SHORTEST)


def _while_raised(limbs: Floats, level: float, share: float, most: float) -> tuple[float, float]:
    first, last = _high(np.append(tips(limbs)[0, _ARMS, _Y].max(axis=0), -1), level)
    ready = first + min(most, share * (last - first))
    return ready, max(last, ready + _SHORTEST)


def _punch(limbs: Floats) -> tuple[float, float]:
    return _peak((-tips(limbs)[0, _ARMS, _Z]).max(axis=0))


def _side_punch(limbs: Floats) -> tuple[float, float]:
    left, right = tips(limbs)[0, _ARMS, _X]
    return _peak(np.maximum(-left, right))


def _kick(limbs: Floats) -> tuple[float, float]:
    return _peak(lengths(tips(limbs - REST))[0, _LEGS].max(axis=0))


def _throw(limbs: Floats) -> tuple[float, float]:
    hands = tips(limbs)[0, _ARMS]
    hand = hands[np.ptp(hands[:, _Y], axis=-1).argmax()]
    wound_up = int((hand[_Y] + 0.7 * hand[_Z]).argmax())
    ready = wound_up / RATE + _high(-hand[_Z, wound_up:], 0.88)[0]
    return ready, ready + 0.45


def _swipe(limbs: Floats, direction: int) -> tuple[float, float]:
    hands = tips(limbs)[0, _ARMS]
    hand = hands[np.ptp(hands[:, _X], axis=-1).argmax()]
    across = direction * hand[_X]
    raised = hand[_Y] > hand[_Y].max() - 0.5
    return _peak(raised * (across - np.minimum.accumulate(across)))


def _clap(limbs: Floats) -> tuple[float, float]:
    left, right = tips(limbs)[0, _ARMS]
    first, last = _high(left[_X] - right[_X] + 0.3 * np.minimum(left[_Y], right[_Y]), 0.85)
    return first + 0.2, max(last, first + 0.2 + _SHORTEST)


def _bend(limbs: Floats) -> tuple[float, float]:
    thighs = limbs[0, 4] + limbs[0, 6]
    rising = _high((limbs[0, TRUNK] * thighs).sum(axis=0) - limbs[0, TRUNK, _Z], 0.6)[1]
    return rising, rising + 0.6


def _jog(limbs: Floats) -> tuple[float, float]:
    seconds = limbs.shape[-1] / RATE
    return min(1.3, 0.6 * seconds), max(seconds - 0.3, 0.8 * seconds)


_RULES: dict[str, Callable[[Floats], tuple[float, float]]] = {
    "wave": partial(_while_raised, level=0.7, share=0.75, most=0.85),
    "two_hand_wave": partial(_while_raised, level=0.7, share=0.6, most=0.85),
    "circle": partial(_while_raised, level=0.35, share=0.8, most=1.5),
    "punch": _punch,
    "side_punch": _side_punch,
    "kick": _kick,
    "side_kick": _kick,
    "throw": _throw,
    "swipe_left": partial(_swipe, direction=-1),
    "swipe_right": partial(_swipe, direction=1),
    "clap": _clap,
    "bend": _bend,
    "jog": _jog,
    # Only their stopping tells raised arms from the start of a wave with both.
    "raise_arms": lambda limbs: _peak(tips(limbs)[0, _ARMS, _Y].min(axis=0), wait=0.3),
}
