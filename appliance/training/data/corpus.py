"""The public collections under our fourteen gestures' names, and who is scored on what.

The mapping is model-labelled: it was chosen from drawings of each label's movements.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from appliance.core.skeleton import Joint
from appliance.recordings.file import Label
from appliance.training.data.datasets import Take, load

GESTURES = (
    "wave", "two_hand_wave", "punch", "side_punch", "kick", "side_kick", "bend", "clap", "throw",
    "jog", "swipe_left", "swipe_right", "circle", "raise_arms",
)  # fmt: skip
ONE_HANDED = ("punch", "side_punch", "throw", "swipe_left", "swipe_right", "circle")
NOT_COMMANDS = frozenset({"bend", "jog"})
SOURCES = (
    "msraction3d", "utkinect", "utd_mhad", "nw_ucla", "msrc12", "precog", "msr_daily", "cad60",
    "two_kinects",
)  # fmt: skip
FOLDS = 3

OUR_NAMES = {
    "high_arm_wave": "wave",
    "waveHands": "two_hand_wave",
    "forward_punch": "punch",
    "boxing": "punch",
    "punch_left": "punch",
    "punch_right": "punch",
    "side_boxing": "side_punch",
    "forward_kick": "kick",
    "front_kick_left": "kick",
    "front_kick_right": "kick",
    "side_kick_left": "side_kick",
    "side_kick_right": "side_kick",
    "bow": "bend",
    "hand_clap": "clap",
    "clapHands": "clap",
    "high_throw": "throw",
    "jogging": "jog",
    "push_right": "swipe_right",
    "draw_circle": "circle",
    "draw_circle_cw": "circle",
    "draw_circle_ccw": "circle",
    "lift_arms": "raise_arms",
}
_AMBIGUOUS_NAMES = {("utd_mhad", "push"): "two_hand_push"}

_STOOPS = (
    "pickUp", "pick_up_one_hand", "pick_up_two_hands", "duck", "squat", "lunge", "bowling",
    "golf_swing",
)  # fmt: skip
# Movements that some people do just as others do one of ours. Naming them so is not taught as a
# mistake; naming them anything else is.
LOOKALIKES = {
    "horizontal_arm_wave": {"wave", "swipe_left", "swipe_right"},
    "hammer": {"throw"},
    "push": {"punch"},
    "back_fist": {"side_punch", "swipe_left", "swipe_right"},
    "cheer_up": {"raise_arms", "two_hand_wave"},
    "beat_both": {"raise_arms", "two_hand_wave"},
    "toss_paper": {"throw"},
    "toss": {"throw", "punch"},
    "pickup_throw": {"bend", "throw"},
} | {name: {"bend"} for name in _STOOPS}

_EVERYDAY_IN_UTKINECT = {"walk", "sitDown", "standUp", "pickUp", "carry"}
_GESTURES_AMONG_EVERYDAY = {"throw", "toss", "toss_paper", "cheer_up"}


def load_corpus(folder: Path, source: str) -> list[Take]:
    takes = load(folder, source)
    people = sorted({int(take.subject or 0) for take in takes})
    return [
        replace(
            take,
            labels=[_renamed(take, label) for label in take.labels],
            details=take.details | {"fold": people.index(int(take.subject or 0)) % FOLDS},
        )
        for take in takes
    ]


def for_training(take: Take) -> Take:
    """Northwestern-UCLA's throws, often underarm or seen from behind, are scored but not taught."""
    if take.source != "nw_ucla":
        return take
    labels = [replace(it, label="toss") if it.label == "throw" else it for it in take.labels]
    return replace(take, labels=labels)


def fold(take: Take) -> int:
    """Which third of the people this one is in. Fold 0 has no part in choosing any setting."""
    return int(take.details["fold"])


def is_everyday(take: Take, label: Label) -> bool:
    """Whether a command during this span is a false trigger."""
    if take.source == "utkinect":
        return label.label in _EVERYDAY_IN_UTKINECT
    return (
        take.source in {"cad60", "two_kinects", "nw_ucla", "msr_daily"}
        and label.label not in _GESTURES_AMONG_EVERYDAY
    )


def near_misses(takes: Sequence[Take]) -> set[str]:
    """The labels of gestures that are not ours."""
    labels = [(label.label, is_everyday(take, label)) for take in takes for label in take.labels]
    ordinary = {name for name, everyday in labels if everyday}
    return {name for name, _ in labels} - ordinary - set(GESTURES)


def _renamed(take: Take, label: Label) -> Label:
    name = _AMBIGUOUS_NAMES.get((take.source, label.label), label.label)
    if name == "push_right" and _is_left_handed(take):
        return replace(label, label="swipe_left")  # they sweep outwards, like the right-handed
    return replace(label, label=OUR_NAMES.get(name, name))


def _is_left_handed(take: Take) -> bool:
    left, right = np.std(take.track.joints[:, [Joint.HAND_LEFT, Joint.HAND_RIGHT], 0], axis=0)
    return bool(left > 2 * right)
