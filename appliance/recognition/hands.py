"""Which hand made a gesture."""

import numpy as np

from appliance.core.events import Hand
from appliance.core.names import RAISE_HAND
from appliance.core.skeleton import Floats
from appliance.recognition.limbs import REST, TRUNK, lengths, tips

ONE_HANDED = (
    "wave", "punch", "side_punch", "throw", "swipe_left", "swipe_right", "circle", RAISE_HAND,
)  # fmt: skip
_KNOWN: dict[str, Hand | None] = {
    **dict.fromkeys(("two_hand_wave", "clap", "raise_arms"), "both"),
    **dict.fromkeys(("kick", "side_kick", "bend", "jog")),
}
_RECENT = 18  # samples
_ALIKE = 0.6  # the share of the busier hand's effort from which both take part


def heights(limbs: Floats) -> Floats:
    """(windows, 2): how far each hand is now over its shoulder."""
    return limbs[:, 0:4:2, 1, -1] + limbs[:, 1:4:2, 1, -1]


def hand_of(gesture: str, window: Floats) -> Hand | None:
    """For a window of limbs that ends just after the gesture."""
    if gesture in _KNOWN:
        return _KNOWN[gesture]
    recent = window[None, ..., -_RECENT:]
    ends = np.concatenate([tips(recent), recent[:, TRUNK : TRUNK + 1]], axis=1)
    travel = np.linalg.norm(ends[0].std(axis=-1), axis=-1)
    # A small wave travels less than the other arm's swing, but it is held up.
    left, right = travel[:2] + 0.3 * lengths(tips(recent - REST))[0, :2].mean(axis=-1)
    if gesture == RAISE_HAND:
        left, right = heights(recent)[0]
    elif gesture not in ONE_HANDED:
        if travel.argmax() > 1:
            return None
        if travel[:2].min() > _ALIKE * travel[:2].max():
            return "both"
    return "left" if left > right else "right"
