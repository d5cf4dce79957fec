"""An arm that is lifted, held out and kept still, while the other stays down."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from appliance.core.events import Hand, Point, Pointing
from appliance.core.skeleton import TRACKED, Floats, Joint, unit
from appliance.fusion.reports import PlacedBody, Presence

_HOLD = 0.75  # s
_STILL = math.cos(math.radians(7))  # from the hold's direction, on average
_SWAY = 0.12  # m that the shoulder may move in a hold
_BLINK = 0.35  # s for which an arm may be unseen
_ANOTHER = math.cos(math.radians(30))  # from one hold to the next, with no lowering between
# An arm that rests on a sofa's back, creeps along a whiteboard or puts a cup down was not lifted.
_LIFT, _LIFTED_WITHIN = 0.2, 1.0  # m; s before the hold
_LOWEST, _HIGHEST = np.sin(np.radians([-25, 50])).tolist()  # beyond them it hangs, or is raised
_ABOVE_OTHER = 0.15  # m from hand to hand: work is mostly done with both
_STRAIGHT = 0.85  # of the arm's length, from shoulder to hand
# An arm that points at a camera hides its own elbow, which trackers then put too low.
_END_ON, _STRAIGHT_END_ON = math.cos(math.radians(25)), 0.55
_REACH = 0.75, 1.55  # trunk lengths, beyond which the tracker has taken something else for a hand
_UPRIGHT = math.cos(math.radians(25))
# numpy and lists index far faster by plain ints
_SHOULDERS = int(Joint.SHOULDER_LEFT), int(Joint.SHOULDER_RIGHT)
_NECK, _HIPS = int(Joint.SHOULDER_CENTER), int(Joint.HIP_CENTER)


class _Arm(NamedTuple):
    """In the room, with the cameras' order of axes."""

    right: bool
    shoulder: Floats
    direction: Floats
    height: float  # of the hand, above the shoulder


@dataclass(slots=True)
class Pointer:
    """Follows one person, about ten times a second."""

    _hands: deque[tuple[float, list[float]]] = field(default_factory=deque)  # their heights
    _held: deque[tuple[float, _Arm]] = field(default_factory=deque)
    _reported: Floats | None = None  # the direction of the hold that is going on

    def see(self, t: float, presence: Presence) -> Pointing | None:
        arms: list[_Arm] = []
        for view in presence.bodies:
            heights = (view.body.joints @ view.pose.rotation[1]).tolist()
            hands = [heights[shoulder + 3] - heights[shoulder] for shoulder in _SHOULDERS]
            self._hands.append((t, hands[::-1] if view.sides_swapped else hands))
            if abs(hands[1] - hands[0]) > _ABOVE_OTHER:
                arms += filter(None, [_held_out(view, hands[1] > hands[0], heights)])
        while self._hands and t - self._hands[0][0] > _LIFTED_WITHIN + _HOLD:
            self._hands.popleft()
        if not arms:
            return None
        arm, held = _mean(arms), self._held
        if held and (t - held[-1][0] > _BLINK or held[-1][1].right != arm.right):
            held.clear()
            self._reported = None
        held.append((t, arm))
        while len(held) > 1 and t - held[1][0] >= _HOLD:
            held.popleft()
        if t - held[0][0] < _HOLD or (direction := self._new_direction()) is None:
            return None
        self._reported = direction
        hand: Hand = "right" if arm.right else "left"
        return Pointing(t, presence.person, hand, _point(arm.shoulder), _point(direction))

    def _new_direction(self) -> Floats | None:
        """That of the hold, if it is steady and has not been reported."""
        first, last = self._held[0][1], self._held[-1][1]
        directions = np.array([arm.direction for _, arm in self._held])
        direction = unit(directions.mean(0))
        if (directions @ direction).mean() < _STILL or math.dist(
            first.shoulder, last.shoulder
        ) > _SWAY:
            return None
        if self._reported is not None:
            return direction if self._reported @ direction < _ANOTHER else None
        lowest = min(hands[last.right] for _, hands in self._hands)
        return direction if min(first.height, last.height) - lowest > _LIFT else None


def _held_out(view: PlacedBody, right: bool, heights: Sequence[float]) -> _Arm | None:
    first, state, joints = _SHOULDERS[right], view.body.state.tolist(), view.body.joints.tolist()
    shoulder, elbow, _, hand = joints[first : first + 4]
    reach = math.dist(shoulder, hand)
    straight = reach / (math.dist(shoulder, elbow) + math.dist(elbow, hand) + 1e-6)
    if straight < _STRAIGHT_END_ON or TRACKED not in state[first + 2 : first + 4]:
        return None
    if state[_HIPS]:
        trunk = math.dist(joints[_NECK], joints[_HIPS])
        upright = heights[_NECK] - heights[_HIPS] > _UPRIGHT * trunk
        if not upright or not _REACH[0] * trunk < reach < _REACH[1] * trunk:
            return None
    arm = view.pose.to_room(view.body.joints[first : first + 4])
    # Halfway between the whole arm, which people hold too low, and the forearm, too high.
    direction = unit(unit(arm[3] - arm[:2]).sum(0))
    if not _LOWEST < direction[1] < _HIGHEST:
        return None
    if straight < _STRAIGHT and direction @ unit(view.pose.position - arm[0]) < _END_ON:
        return None
    return _Arm(right != view.sides_swapped, arm[0], direction, heights[first + 3] - heights[first])


def _mean(arms: Sequence[_Arm]) -> _Arm:
    """Of the views that show the same arm as most."""
    right = 2 * sum(arm.right for arm in arms) > len(arms)
    _, shoulders, directions, heights = zip(*(it for it in arms if it.right == right), strict=True)
    return _Arm(right, np.mean(shoulders, 0), unit(np.sum(directions, 0)), max(heights))


def _point(vector: Floats) -> Point:
    x, height, y = vector.tolist()
    return x, y, height
