"""One person, or what may be one, from look to look."""

import math
from typing import Any

import numpy as np

from appliance.core.geometry import body_frame
from appliance.core.skeleton import INFERRED, OTHER_SIDE, TRACKED, Body, Floats, Joint, unit
from appliance.vision.depth.cloud import NEAREST
from appliance.vision.depth.network import Look

# Log odds of being a person. It takes much to be believed, and little to stay so.
_SURE, _CONVINCING, WORTH_A_LOOK, _VISIBLE = 5.0, 3.3, 1.0, -1.0
_FRAGMENT_DOUBT = 4.0  # more is asked of someone all but hidden, as clutter can look like that
_SCENERY_DOUBT = 2.0  # and of what has been looked at before, and has not changed since
_EVIDENCE_NEEDED, _EVIDENCE_AGAINST = 4.0, -3.0  # summed over looks
# Seconds.
_UNSEEN_SHOWN, _UNSEEN_KEPT = 0.25, 2.0
_LIFELESS_KEPT = 120.0  # neither moving nor sure: a coat must not stay a person for ever
_SLOWLY = 1.0  # over which those two are judged
_FACING_MEMORY = 0.5  # of sure looks, to undo a long-held belief
_FACING_LAG = 0.08
_SEEN_LAG = 0.05
_SIGN_OF_LIFE = 0.1  # metres that the head moves
# A joint is smoothed over this long, but a change of that many metres is followed at once.
_SMOOTHING = np.array([*[0.12] * 4, *[0.12, 0.07, 0.06, 0.06] * 2, *[0.12, 0.1, 0.1, 0.1] * 2])
_REAL_MOVEMENT = np.array([*[0.1] * 4, *[0.1, 0.07, 0.06, 0.06] * 2, *[0.1] * 8])
_GUESS_WEIGHT = 0.12  # of a joint that is not seen, which would otherwise shake


class Subject:
    def __init__(self, t: float, look: Look, new: bool) -> None:
        """`new` if something has changed where it was found."""
        self.id: int | None = None  # given once believed
        self.joints = look.joints
        self.place = place_of(look)
        self.belief = unit(look.facing)  # which way they face
        self._support = 0.0  # for the belief
        self._seen = look.seen
        self._bar = _CONVINCING + (0 if new else _SCENERY_DOUBT)
        self._evidence = self._usual_odds = 0.0
        self._head = self._rested_head = look.joints[Joint.HEAD]
        self._seen_at = self._alive_at = t

    @property
    def is_convincing(self) -> bool:
        return self._evidence >= _EVIDENCE_NEEDED

    def is_lost(self, t: float) -> bool:
        if self.id is None:
            return self._evidence < _EVIDENCE_AGAINST or t > self._seen_at
        return t - self._seen_at > _UNSEEN_KEPT or t - self._alive_at > _LIFELESS_KEPT

    def turns_round(self, t: float, look: Look) -> bool:
        """Weighs the look's word on facing. If that reverses the belief, look again."""
        if look.person < _VISIBLE:
            return False
        weight = float(look.facing @ self.belief) * min(t - self._seen_at, 0.1)
        self._support = min(self._support + weight, _FACING_MEMORY)
        if self._support >= 0:
            return False
        self._support, self.belief = -self._support, unit(look.facing)
        self.joints, self._seen = self.joints[OTHER_SIDE], self._seen[OTHER_SIDE]
        return True

    def update(self, t: float, look: Look) -> None:
        odds = look.person - _FRAGMENT_DOUBT * look.hidden
        self._evidence += odds - self._bar
        if look.person < _VISIBLE:
            return
        elapsed = t - self._seen_at or math.inf  # the first proper look replaces the glance
        self._seen_at, self.place = t, place_of(look)

        def towards(old: Any, new: Any, lag: float) -> Any:
            return new + math.exp(-elapsed / lag) * (old - new)

        change = look.joints - self.joints
        haste = elapsed / _SMOOTHING + np.vecdot(change, change) / _REAL_MOVEMENT**2
        haste *= np.where(look.seen > 0, 1, _GUESS_WEIGHT)
        self.joints = (look.joints - np.exp(-haste)[:, None] * change).astype(np.float32)
        self._seen = towards(self._seen, look.seen, _SEEN_LAG)

        # Front and back look alike; which it is, is for `turns_round` to settle.
        aim = -body_frame(look.joints[None])[1][0, 2]
        aim += look.facing * (look.facing @ self.belief > 0)
        self.belief = unit(towards(2 * self.belief, aim, _FACING_LAG))

        self._usual_odds = towards(self._usual_odds, odds, _SLOWLY)
        self._head = towards(self._head, look.joints[Joint.HEAD], _SLOWLY)
        moved = math.dist(self._head, self._rested_head) > _SIGN_OF_LIFE
        if moved or self._usual_odds > _SURE:
            self._alive_at, self._rested_head = t, self._head

    def body(self, t: float) -> Body | None:
        if self.id is None or t - self._seen_at > _UNSEEN_SHOWN:
            return None
        seen = (self._seen > 0) & (t == self._seen_at)
        return Body(self.id, self.joints, np.where(seen, TRACKED, INFERRED).astype(np.uint8))


def place_of(look: Look) -> Floats:
    """Where to look next."""
    place: Floats = np.maximum(look.joints[Joint.SPINE], (-np.inf, -np.inf, NEAREST))
    return place
