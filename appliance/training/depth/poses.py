"""Poses to render: frames of the public recordings and of our own figure, mixed and shaken."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from appliance.core.skeleton import OTHER_SIDE, Flags, Floats, bones, from_bones, unit
from appliance.core.skeleton import Joint as J
from appliance.simulation import figure
from appliance.simulation.rendering.bodies import size_of, trunk_axes
from appliance.training.data.datasets import load
from appliance.training.depth.real import TRAINING_SUBJECTS

# Those that Microsoft's SDK 1 drew, and the share of poses that each gives.
_SHARES = {
    "msrc12": 0.22,
    "utd_mhad": 0.13,
    "kinder_gator": 0.1,
    "msr_daily": 0.07,
    "nw_ucla": 0.05,
    "precog": 0.06,
    "utkinect": 0.07,
}
_FIGURE_SHARE = 1 - sum(_SHARES.values())
_BANK = 60_000
_ARMS = (slice(J.ELBOW_LEFT, J.HAND_LEFT + 1), slice(J.ELBOW_RIGHT, J.HAND_RIGHT + 1))
_HANDS, _ANKLES = [J.HAND_LEFT, J.HAND_RIGHT], [J.ANKLE_LEFT, J.ANKLE_RIGHT]
_FEET = [J.FOOT_LEFT, J.FOOT_RIGHT]
_SHAKE = np.array([0, 2, 3, 12, *[3, 10, 12, 15] * 2, *[2, 5, 6, 0] * 2])[:, None] / 100
_MIRROR = np.array([-1, 1, 1], np.float32)
# An adult's bones, as the SDK usually reports them.
_LENGTHS = np.array([0, 7.5, 35, 19, *[19.5, 25.5, 23, 7.5] * 2, *[10.4, 48, 37.5, 8.5] * 2]) / 100
_SIZE = _LENGTHS[[2, 5, 6, 9, 10, 13, 14, 17, 18]].sum()


class Poses:
    def __init__(self, data: Path) -> None:
        rng = np.random.default_rng(0)
        bank = []
        for source, share in _SHARES.items():
            takes = load(data, source)
            if source == "utd_mhad":
                takes = [take for take in takes if take.subject in TRAINING_SUBJECTS]
            bank.append(_pick(rng, [take.track.joints[::2] for take in takes], share))
        plays = [*figure.GESTURES, *figure.UNTAUGHT, *figure.EVERYDAY] * 8
        played = [figure.perform(name, rng, rng.random() < 0.55)[0].joints for name in plays]
        bank.append(_pick(rng, played, _FIGURE_SHARE))
        self._bank = np.concatenate(bank)

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """(count, 20, 3): standing or sitting on the origin, facing -z."""

        def some() -> Floats:
            joints: Floats = self._bank[rng.integers(len(self._bank), size=count)]
            mirrored = rng.random(count) < 0.5
            joints[mirrored] = joints[mirrored][:, OTHER_SIDE] * _MIRROR
            return joints

        joints = some()
        limbs, axes = bones(joints), trunk_axes(joints)
        for arm in _ARMS:
            other, luck = some(), rng.random(count)
            borrowed = bones(other)[:, arm] @ trunk_axes(other) @ axes.mT
            limbs[luck < 0.25, arm] = borrowed[luck < 0.25]
            # Anywhere that an arm can go, for gestures that nobody has recorded.
            upper = unit(rng.normal(0, 1, (count, 3)) + limbs[:, arm.start - 1] * 5 - axes[..., 2])
            lower = unit(upper + rng.normal(0, 0.7, (count, 3)) - 0.4 * axes[..., 2])
            free = np.stack([upper, lower, lower], 1) * _LENGTHS[arm, None]
            limbs[luck > 0.93, arm] = free[luck > 0.93]
        lengths = np.linalg.norm(limbs, axis=-1, keepdims=True)
        shake = rng.normal(0, 1, limbs.shape) * _SHAKE * rng.uniform(0, 1.3, (count, 1, 1))
        size = np.where(rng.random(count) < 0.06, rng.uniform(0.65, 0.9, count), 1)
        size = size * rng.uniform(0.86, 1.13, count)
        return grounded(from_bones(unit(unit(limbs) + shake) * lengths) * size[:, None, None])


def tidied(joints: Floats) -> Floats:
    """One recording, levelled, with bones of a length that a body can have."""
    limbs = bones(joints)
    lengths = np.linalg.norm(limbs, axis=-1)
    rise = joints[:, J.SHOULDER_CENTER] - joints[:, _ANKLES].mean(axis=1)
    straight = np.linalg.norm(rise, axis=1) > 0.92 * lengths[:, [1, 2, 13, 14]].sum(axis=1)
    if straight.any():
        level, _ = Rotation.align_vectors([0, 1, 0], np.median(rise[straight], axis=0))
        limbs = limbs @ level.as_matrix().T
    lengths = (lengths * _SIZE / np.median(size_of(joints))).clip(0.86 * _LENGTHS, 1.12 * _LENGTHS)
    ways = unit(limbs)
    for tips, pull in ((_HANDS, 1.0), (_FEET, 0.3)):  # the SDK's shake about
        ways[:, tips] = unit(ways[:, tips] + pull * ways[:, np.subtract(tips, 1)])
    return from_bones(ways * lengths[..., None]).astype(np.float32)


def grounded(joints: Floats) -> Floats:
    """With the lower ankle just above the floor."""
    lift = 0.08 - joints[:, _ANKLES, 1].min(axis=1)
    return np.asarray(joints + lift[:, None, None] * [0, 1, 0], np.float32)


def is_seated(joints: Floats) -> Flags:
    thighs = unit(bones(joints)[..., [J.KNEE_LEFT, J.KNEE_RIGHT], :])
    low = np.abs(joints[..., J.HIP_CENTER, 1] - 0.6) < 0.22
    seated: Flags = low & (thighs[..., 1].min(axis=-1) > -0.7)
    return seated


def _pick(rng: np.random.Generator, recordings: list[Floats], share: float) -> Floats:
    """Frames turned to face -z. Raised hands, kicks, bows and sitting are picked more often."""
    usable = [joints for joints in recordings if len(joints) > 3]
    raw, joints = np.concatenate(usable), np.concatenate([tidied(each) for each in usable])
    lengths = np.linalg.norm(bones(raw), axis=-1) * (_SIZE / size_of(raw))[:, None]
    sound = np.abs(lengths - _LENGTHS).max(axis=1) < 0.13
    right = trunk_axes(joints)[..., 0]
    turn = Rotation.from_rotvec(np.arctan2(right[:, 2], right[:, 0])[:, None] * [0, 1, 0])
    joints = (joints @ turn.as_matrix().mT).astype(np.float32)
    raised = (joints[:, _HANDS, 1].max(axis=1) / 0.3).clip(0, 1)
    kicking = np.ptp(joints[:, _ANKLES, 1], axis=1) > 0.15
    bowing = joints[:, J.SHOULDER_CENTER, 1] < 0.3
    odds = (
        sound
        * (1 + 2 * raised + 4 * kicking + 2 * bowing)
        * (1 + 1.5 * is_seated(grounded(joints)))
    )
    return np.asarray(rng.choice(joints, round(share * _BANK), p=odds / odds.sum()))
