"""Which way the people in a file stand and face, and so which way its axes point."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.core.skeleton import Floats, Joint, States, unit

Signs = tuple[int, int, int]
UNCHANGED: Signs = 1, 1, 1
_NEEDED = [Joint.HEAD, Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]
_ENDS = [Joint.WRIST_LEFT, Joint.WRIST_RIGHT, Joint.FOOT_LEFT, Joint.FOOT_RIGHT]
_BEHIND_ENDS = [Joint.ELBOW_LEFT, Joint.ELBOW_RIGHT, Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]
_CLEARLY = 0.03  # m of forwardness; the public collections' medians are 0.07 to 0.26


@dataclass(frozen=True, slots=True)
class Stance:
    """Typical values over many skeletons."""

    up: Floats
    right: Floats
    place: Floats
    forwardness: float  # how far wrists lie before elbows, and feet before ankles

    @classmethod
    def of(cls, joints: Floats, state: States) -> Self | None:
        shown = state[:, _NEEDED].all(axis=1)
        if not shown.any():
            return None
        joints, state = joints[shown], state[shown]
        head, left, right = joints[:, _NEEDED].transpose(1, 0, 2)
        chest = (left + right) / 2
        has_hips = state[:, [Joint.HIP_CENTER]] > 0
        up = unit(head - np.where(has_hips, joints[:, Joint.HIP_CENTER], chest))
        across = unit(right - left)
        ahead = np.vecdot(joints[:, _ENDS] - joints[:, _BEHIND_ENDS], np.cross(up, across)[:, None])
        ahead *= (state[:, _ENDS] > 0) & (state[:, _BEHIND_ENDS] > 0)
        up, across, chest = np.median([up, across, chest], axis=1)
        return cls(up, across, chest, float(ahead.sum(axis=1).mean() / 2))

    def signs(self) -> Signs:
        """What x, y and z must be multiplied by to stand them upright before the camera."""
        y = -1 if self.up[1] < -0.5 else 1
        z = -1 if self.place[2] < -0.5 else 1
        x = y * z  # a turn, which mirrors nobody
        faces_away = self.right[0] * x < -0.5
        inside_out = self.forwardness < -_CLEARLY and min(y, z) < 0
        mirrored = inside_out or (faces_away and self.forwardness < _CLEARLY)
        return -x if mirrored else x, y, z

    def doubt(self) -> str | None:
        """What looks wrong, though a person might really be so."""
        if self.up[1] < -0.5:
            return "people are upside down, so y seems to point down"
        if not self.is_upright:
            return "heads are not above shoulders, so y seems not to be up"
        if self.forwardness < -2 * _CLEARLY:
            return "people seem inside out (hands and feet point back), as when an axis is mirrored"
        return None

    @property
    def is_upright(self) -> bool:
        return bool(self.up[1] >= np.linalg.norm(self.up) / 4)


def negated(signs: Sequence[int]) -> str:
    return " and ".join(axis for axis, sign in zip("xyz", signs, strict=True) if sign < 0)
