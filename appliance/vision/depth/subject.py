"""One person, or what may be one, from look to look."""

import math

import numpy as np

from appliance.core.geometry import basis
from appliance.core.skeleton import INFERRED, OTHER_SIDE, TRACKED, Body, Floats, Joint, unit
from appliance.vision.depth.cloud import NEAREST
from appliance.vision.depth.network import Look

# Log odds of being a person. It takes much to be believed, and little to stay so.
CONVINCING, _LIKELY, WORTH_A_LOOK, _VISIBLE = 5.0, 2.5, 1.0, -1.0
_EVIDENCE_NEEDED = 4.0  # the sum, over looks, of what they have above `CONVINCING`
_EVIDENCE_AGAINST = -3.0
_UNSEEN_SHOWN, _UNSEEN_KEPT = 0.25, 2.0  # seconds
_UNLIKELY_KEPT = 60.0  # seconds; a chair that was once mistaken must not stay a person for ever
_FACING_MEMORY = 0.5  # seconds of sure looks that it takes to undo a long-held belief
_FACING_LAG = 0.08  # seconds
# A joint is smoothed over this long, but a change of that many metres is followed at once.
_SMOOTHING = np.array([*[0.12] * 4, *[0.12, 0.07, 0.06, 0.06] * 2, *[0.12, 0.1, 0.1, 0.1] * 2])
_GUESS_WEIGHT = 0.12  # of a joint that is not seen, which would otherwise shake
_REAL_MOVEMENT = np.array([*[0.1] * 4, *[0.1, 0.07, 0.06, 0.06] * 2, *[0.1] * 8])


class Subject:
    def __init__(self, t: float, look: Look) -> None:
        self.id: int | None = None  # given once believed
        self.joints = look.joints
        self.place = place_of(look)
        self.belief = unit(look.facing)  # which way they face
        self._support = 0.0  # for the belief
        self._seen = look.seen
        self._evidence = 0.0
        self._seen_at = self._likely_at = t

    @property
    def is_convincing(self) -> bool:
        return self._evidence >= _EVIDENCE_NEEDED

    def is_lost(self, t: float) -> bool:
        if self.id is None:
            return self._evidence < _EVIDENCE_AGAINST or t > self._seen_at
        return t - self._seen_at > _UNSEEN_KEPT or t - self._likely_at > _UNLIKELY_KEPT

    def turns_round(self, t: float, look: Look) -> bool:
        """Weighs the look's word on facing. If that reverses the belief, look again."""
        if look.person < _VISIBLE:
            return False
        agreement = float(look.facing @ self.belief)
        self._support = min(self._support + agreement * min(t - self._seen_at, 0.1), _FACING_MEMORY)
        if self._support >= 0:
            return False
        self._support, self.belief = -self._support, unit(look.facing)
        self.joints, self._seen = self.joints[OTHER_SIDE], self._seen[OTHER_SIDE]
        return True

    def update(self, t: float, look: Look) -> None:
        self._evidence += look.person - CONVINCING
        if look.person < _VISIBLE:
            return
        if look.person > _LIKELY:
            self._likely_at = t
        elapsed, self._seen_at = t - self._seen_at or math.inf, t
        change = look.joints - self.joints
        haste = elapsed / _SMOOTHING + np.vecdot(change, change) / _REAL_MOVEMENT**2
        haste *= np.where(look.seen > 0, 1, _GUESS_WEIGHT)
        self.joints = (look.joints - np.exp(-haste)[:, None] * change).astype(np.float32)
        self._seen = look.seen + math.exp(-elapsed / 0.05) * (self._seen - look.seen)
        self.place = place_of(look)
        # Front and back look alike, but either tells the line along which someone faces.
        line = look.facing if look.facing @ self.belief > 0 else 0
        aim = line - basis(_ACROSS @ look.joints, _UP @ look.joints)[:, 2]
        self.belief = unit(aim + math.exp(-elapsed / _FACING_LAG) * (2 * self.belief - aim))

    def body(self, t: float) -> Body | None:
        if self.id is None or t - self._seen_at > _UNSEEN_SHOWN:
            return None
        seen = (self._seen > 0) & (t == self._seen_at)
        return Body(self.id, self.joints, np.where(seen, TRACKED, INFERRED).astype(np.uint8))


def place_of(look: Look) -> Floats:
    """Where to look next."""
    place: Floats = np.maximum(look.joints[Joint.SPINE], (-np.inf, -np.inf, NEAREST))
    return place


_ACROSS, _UP = np.zeros((2, len(Joint)), np.float32)
_ACROSS[[Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]] = -1, 1
_UP[[Joint.HIP_CENTER, Joint.SHOULDER_CENTER]] = -1, 1
