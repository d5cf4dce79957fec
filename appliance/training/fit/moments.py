"""When, within a labelled span, enough of a gesture has been seen to report it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks

from appliance.core.names import RAISE_HAND
from appliance.core.skeleton import Flags, Floats
from appliance.recognition.features import change
from appliance.recognition.limbs import REST, TRUNK, lengths, on_body, tips
from appliance.recordings.file import Label

RATE = 30  # of the vectors that are passed in
_X, _Y, _Z = 0, 1, 2
_ARMS, _LEGS = slice(0, 2), slice(2, 4)
_LEANING = 0.2  # a trunk that moves this much moves against the legs, so they are not idle
_PATIENCE = 0.1  # how a movement ends says much about what it was
_SWING = 0.05  # arm lengths: the least that a tracker shows of a wave
_THRUST = 0.33  # arm lengths by which a brisk punch straightens in a fifth of a second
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


def _wave(limbs: Floats) -> tuple[float, float]:
    """From the third turn of the hand, when it can no longer be a swipe, to the last."""
    hands = uniform_filter1d(tips(limbs)[0, _ARMS], 3, axis=-1)
    hand = hands[np.quantile(hands[:, _Y], 0.8, axis=-1).argmax()]
    swing = max(_SWING, 0.15 * np.ptp(hand[_X]))
    turns = np.sort(np.hstack([find_peaks(way * hand[_X], prominence=swing)[0] for way in (1, -1)]))
    turns = turns[hand[_Y, turns] > max(-0.6, hand[_Y].max() - 1.3)] / RATE
    if len(turns) < 3:
        first, last = _high(np.append(hand[_Y], -1), 0.7)
        turns = np.array([first, first, first + min(0.85, 0.75 * (last - first)), last])
    ready = max(turns[2], turns[0] + 0.45)
    return ready, max(turns[-1], ready + _SHORTEST)


def _raise_hand(limbs: Floats) -> tuple[float, float]:
    first, last = _high(tips(limbs)[0, _ARMS, _Y].max(axis=0), 0.88)
    return first + 0.3, float(np.clip(last - 0.1, first + 0.4, first + 1.2))


def _blow(limbs: Floats, extension: Floats) -> tuple[float, float]:
    """Only its return tells a slow punch from an arm that is held out to point."""
    first, last = _high(extension, 0.88)
    reach = lengths(tips(limbs))[0, _ARMS, : round(first * RATE) + 3]
    if np.max(reach[:, 6:] - reach[:, :-6], initial=0) > _THRUST:
        return _peak(extension)
    back = min(last, first + _LONGEST)
    return back - _PATIENCE / 2, back + _SHORTEST


def _punch(limbs: Floats) -> tuple[float, float]:
    return _blow(limbs, (-tips(limbs)[0, _ARMS, _Z]).max(axis=0))


def _side_punch(limbs: Floats) -> tuple[float, float]:
    left, right = tips(limbs)[0, _ARMS, _X]
    return _blow(limbs, np.maximum(-left, right))


def _kick(limbs: Floats) -> tuple[float, float]:
    """Not the backswing, which may go further."""
    feet = tips(limbs - REST)[0, _LEGS]
    return _peak(np.hypot(feet[:, _X], np.maximum(-feet[:, _Z], 0)).max(axis=0), wait=0.1)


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
    raised = hand[_Y] > min(hand[_Y].max() - 0.7, -0.5)
    first, last = _high(raised * (across - np.minimum.accumulate(across)), 0.85)
    return first, float(np.clip(last, first + _SHORTEST, first + 0.55))


def _circle(limbs: Floats) -> tuple[float, float]:
    """Once the hand's heading has come all the way round, however long that takes."""
    hands = uniform_filter1d(tips(limbs)[0, _ARMS], 5, axis=-1)
    x, y, _ = hands[np.ptp(hands[:, _Y], axis=-1).argmax()]
    path = np.cumsum(np.hypot(change(x), change(y)))
    rows = np.unique(path // 0.06, return_index=True)[1]
    if len(rows) < 8:
        return _late_in_the_path(limbs)
    heading = np.unwrap(np.arctan2(np.diff(y[rows]), np.diff(x[rows])))
    # A sharp corner, as where the lift meets the circle, is no part of it.
    turned = np.cumsum(np.diff(heading) * (np.abs(np.diff(heading)) < 1.3))
    turned = max((way - np.minimum.accumulate(way) for way in (turned, -turned)), key=np.max)
    ready = rows[2 + np.argmax(turned >= min(5.6, 0.85 * turned.max()))] / RATE
    return ready, max(rows[2 + np.argmax(turned >= 0.95 * turned.max())] / RATE, ready + _SHORTEST)


def _clap(limbs: Floats) -> tuple[float, float]:
    """Hands meet all day: it is a clap once they meet again, or have parted."""
    left, right = tips(limbs)[0, _ARMS]
    close = left[_X] - right[_X] + 0.3 * np.minimum(left[_Y], right[_Y])
    first, last = _high(close, 0.8)
    meetings = find_peaks(uniform_filter1d(close, 3), prominence=0.08, distance=5)[0] / RATE
    again = meetings[meetings >= first][1:]
    ready = min(max([*again[:1], first + 0.3]) if len(again) else last + 0.15, first + 0.9)
    return ready, max(last, ready + _SHORTEST)


def _bend(limbs: Floats) -> tuple[float, float]:
    thighs = limbs[0, 4] + limbs[0, 6]
    rising = _high((limbs[0, TRUNK] * thighs).sum(axis=0) - limbs[0, TRUNK, _Z], 0.6)[1]
    return rising, rising + 0.6


def _jog(limbs: Floats) -> tuple[float, float]:
    seconds = limbs.shape[-1] / RATE
    return min(1.3, 0.6 * seconds), max(seconds - 0.3, 0.8 * seconds)


_RULES: dict[str, Callable[[Floats], tuple[float, float]]] = {
    "wave": _wave,
    "two_hand_wave": _wave,
    RAISE_HAND: _raise_hand,
    "circle": _circle,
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
    "raise_arms": lambda limbs: _peak(tips(limbs)[0, _ARMS, _Y].min(axis=0), wait=0.35),
}
