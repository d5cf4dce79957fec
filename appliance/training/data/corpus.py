"""The public collections under our gestures' names, and who is scored on what.

The mapping is model-labelled: it was chosen from drawings of each label's movements.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from appliance.core.names import POINT, RAISE_HAND
from appliance.core.skeleton import Floats, Joint, Track
from appliance.recognition.limbs import on_body, raw_vectors, tips
from appliance.recordings.file import Label
from appliance.training.data.datasets import Take, load

GESTURES = (
    "wave", "two_hand_wave", "punch", "side_punch", "kick", "side_kick", "bend", "clap", "throw",
    "jog", "swipe_left", "swipe_right", "circle", "raise_arms", RAISE_HAND,
)  # fmt: skip
SOURCES = (
    "msraction3d", "utkinect", "utd_mhad", "nw_ucla", "msrc12", "precog", "msr_daily", "cad60",
    "two_kinects", "kinder_gator", "kard", "machete", "reactidle", "cdta",
)  # fmt: skip
NEVER_SCORED = "cdta"  # its people and its rate are unknown
FOLDS = 3

_THEIR_NAMES = {
    "wave": "high_arm_wave wave_your_hand wave_your_other_hand",
    "two_hand_wave": "waveHands",
    "punch": "forward_punch boxing punch_left punch_right left_right_left_combo "
    "right_left_right_combo",
    "side_punch": "side_boxing",
    "kick": "forward_kick front_kick_left front_kick_right kick_left kick_right kick_a_ball "
    "kick_a_ball_as_far_as_you_can kick_a_ball_with_the_other_leg "
    "kick_a_ball_as_far_as_you_can_with_the_other_leg",
    "side_kick": "side_kick_left side_kick_right sidekick_left sidekick_right",
    "bend": "bow",
    "clap": "hand_clap clapHands",
    "throw": "high_throw throw_a_ball throw_a_ball_as_far_as_you_can "
    "throw_a_ball_with_your_other_arm throw_a_ball_as_far_as_you_can_with_the_other_arm",
    "jog": "jogging run_in_place run_in_place_as_fast_as_you_can",
    "swipe_right": "push_right",
    "circle": "draw_circle draw_circle_cw draw_circle_ccw draw_a_circle",
    "raise_arms": "lift_arms make_the_letter_y",
    RAISE_HAND: "raise_your_hand raise_your_other_hand",
}
OUR_NAMES = {theirs: ours for ours, names in _THEIR_NAMES.items() for theirs in names.split()}
# Labels that mean something of their own in one collection.
_LOCAL_NAMES = {
    ("utd_mhad", "push"): "two_hand_push",
    ("machete", "push"): "two_hand_push",
    ("nw_ucla", "throw"): "toss",  # mostly underarm
    ("precog", "side_kick_left"): "round_kick",
    ("precog", "side_kick_right"): "round_kick",
    ("cdta", "pointing"): POINT,
    ("kinder_gator", "point_at_the_camera"): POINT,
    ("kinder_gator", "raise_your_arm_to_one_side"): POINT,
    ("kinder_gator", "raise_your_arm_to_the_other_side"): POINT,
}

_STOOPS = (
    "pickUp", "pick_up_one_hand", "pick_up_two_hands", "duck", "squat", "lunge", "bowling",
    "golf_swing", "touch_your_toes",
)  # fmt: skip
_SWIPES = {"swipe_left", "swipe_right"}
_BOTH_ARMS_UP = {"raise_arms", "two_hand_wave"}
# Movements that some people do just as others do one of ours. Naming them so is not taught as a
# mistake; naming them anything else is.
LOOKALIKES = {
    "horizontal_arm_wave": {"wave", *_SWIPES},
    "hammer": {"throw"},
    "push": {"punch"},
    "back_fist": {"side_punch", *_SWIPES},
    "hook_left": {"punch", *_SWIPES},
    "hook_right": {"punch", *_SWIPES},
    "uppercut_left": {"punch"},
    "uppercut_right": {"punch"},
    "cheer_up": _BOTH_ARMS_UP,
    "beat_both": _BOTH_ARMS_UP,
    "do_two_jumping_jacks": _BOTH_ARMS_UP,
    "make_the_letter_a": {"raise_arms"},
    "make_the_letter_x": {"raise_arms"},
    "make_the_letter_k": {RAISE_HAND},
    "signal_someone_to_stop": {RAISE_HAND},
    "hello": {"wave", RAISE_HAND},
    "stop": {"wave", "two_hand_wave"},
    "toss_paper": {"throw"},
    "toss": {"throw", "punch"},
    "pickup_throw": {"bend", "throw"},
    "round_kick": {"kick", "side_kick"},
    "lift_your_leg_to_one_side": {"side_kick"},
    "lift_your_leg_to_the_other_side": {"side_kick"},
    "walk_in_place": {"jog"},
    "walk_in_place_as_fast_as_you_can": {"jog"},
} | {name: {"bend"} for name in _STOOPS}

_EVERYDAY_LABELS = {
    "utkinect": {"walk", "sitDown", "standUp", "pickUp", "carry"},
    "kard": {"walk", "phone_call", "drink", "take_umbrella", "sit_down", "stand_up"},
}
_EVERYDAY_SOURCES = {"cad60", "two_kinects", "nw_ucla", "msr_daily", "reactidle"}
_GESTURES_AMONG_EVERYDAY = {"toss", "toss_paper", "cheer_up"}


def load_corpus(folder: Path, source: str) -> list[Take]:
    takes = load(folder, source)
    if source == "kinder_gator":
        takes = list(map(_after_the_t_pose, takes))
    people = sorted({int(take.subject or 0) for take in takes})
    return [
        replace(
            take,
            labels=[replace(label, label=_our_name(take, label.label)) for label in take.labels],
            details=take.details | {"fold": people.index(int(take.subject or 0)) % FOLDS},
        )
        for take in takes
    ]


def fold(take: Take) -> int:
    """Which third of the people this one is in. Fold 0 is never scored to choose a setting."""
    return int(take.details["fold"])


def is_everyday(take: Take, label: Label) -> bool:
    """Whether a command during this span is a false trigger."""
    if take.source in _EVERYDAY_SOURCES:
        return label.label not in _GESTURES_AMONG_EVERYDAY
    return label.label in _EVERYDAY_LABELS.get(take.source, ())


def near_misses(takes: Sequence[Take]) -> set[str]:
    """The labels of gestures that are not ours."""
    labels = [(label.label, is_everyday(take, label)) for take in takes for label in take.labels]
    ordinary = {name for name, everyday in labels if everyday}
    return {name for name, _ in labels} - ordinary - set(GESTURES)


def _our_name(take: Take, name: str) -> str:
    if name.startswith("swipe_across"):
        return _first_sweep(take.track)
    if name == "hello" and _sways_throughout(take.track):
        return "wave"  # other windows show only the hand going up
    if name == "push_right" and _is_left_handed(take.track):
        return "swipe_left"  # they sweep outwards, like the right-handed
    return _LOCAL_NAMES.get((take.source, name)) or OUR_NAMES.get(name, name)


def _is_left_handed(track: Track) -> bool:
    left, right = np.std(track.joints[:, [Joint.HAND_LEFT, Joint.HAND_RIGHT], 0], axis=0)
    return bool(left > 2 * right)


def _hands(track: Track) -> Floats:
    """(2, xyz, samples), from the shoulders."""
    return tips(on_body(raw_vectors(track.joints).transpose(1, 2, 0)[None]))[0, :2]


def _sways_throughout(track: Track) -> bool:
    return any(y.min() > -0.4 and np.ptp(x) > 0.1 for x, y, _ in _hands(track))


def _first_sweep(track: Track) -> str:
    """Children swipe whichever way they like, and some go on to and fro."""
    across = max(_hands(track)[:, 0], key=np.ptp)
    rightward = across - np.minimum.accumulate(across)
    leftward = np.maximum.accumulate(across) - across
    first = np.argmax(np.maximum(rightward, leftward) > 0.75 * np.ptp(across))
    return "swipe_right" if rightward[first] > leftward[first] else "swipe_left"


def _after_the_t_pose(take: Take) -> Take:
    """From when the lower hand has all but finished sinking."""
    lower = _hands(take.track)[:, 1].min(axis=0)[take.track.t < take.track.t[0] + 2]
    track = take.track[int(np.argmax(lower < lower.min() + 0.12)) :]
    labels = [replace(label, start=float(track.t[0])) for label in take.labels]
    return replace(take, track=track, labels=labels)
