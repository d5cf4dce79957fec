"""Our own animated figure: keyframes and simple kinematics, with no recorded movement in it."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.names import POINT, RAISE_HAND, suggestion
from appliance.core.skeleton import JOINT_COUNT, TRACKED, Track
from appliance.recordings.file import Label
from appliance.simulation.figure.actor import FPS, Actor
from appliance.simulation.figure.everyday import ARM_ACTIVITIES
from appliance.simulation.figure.footwork import STANDING_GESTURES
from appliance.simulation.figure.gestures import (
    ARM_GESTURES,
    UNTAUGHT_GESTURES,
    hold_hand_up,
    point,
)
from appliance.simulation.figure.lookalikes import LOOKALIKES
from appliance.simulation.figure.postures import SEATED_ACTIVITIES, STANDING_ACTIVITIES

__all__ = ["EVERYDAY", "FPS", "GESTURES", "UNTAUGHT", "perform", "point_towards"]

_GESTURES = ARM_GESTURES | STANDING_GESTURES
_EVERYDAY = ARM_ACTIVITIES | LOOKALIKES | STANDING_ACTIVITIES | SEATED_ACTIVITIES
_PLAYS = _GESTURES | UNTAUGHT_GESTURES | _EVERYDAY
GESTURES = tuple(_GESTURES)
UNTAUGHT = tuple(UNTAUGHT_GESTURES)
EVERYDAY = tuple(_EVERYDAY)


def perform(
    name: str,
    rng: np.random.Generator | None = None,
    seated: bool = False,
    from_raised_hand: bool = False,
) -> tuple[Track, list[Label]]:
    """One take, from rest to rest, facing a camera 2.5 m away.

    With no `rng` it is the plain version; with one, some stranger's. `seated` is ignored for what
    can only be done one way. A gesture's label runs from leaving rest to the end of the stroke,
    before any hold and the way back. `from_raised_hand` puts `raise_hand` first, with no rest
    between the two.
    """
    if name not in _PLAYS:
        raise ApplianceError(f'the figure cannot do "{name}"; {suggestion(name, _PLAYS)}')
    standing = name in STANDING_GESTURES or name in STANDING_ACTIVITIES
    actor = Actor(rng, name in SEATED_ACTIVITIES or (seated and not standing))
    plays = [(RAISE_HAND, hold_hand_up)] * from_raised_hand + [(name, _PLAYS[name])]
    track, labels = _played(actor, plays)
    return track, [label for label in labels if label.label not in _EVERYDAY]


def point_towards(
    direction: Sequence[float],
    rng: np.random.Generator | None = None,
    seated: bool = False,
    seconds: float = 1.5,
) -> tuple[Track, list[Label]]:
    """Like `perform`: the nearer arm is held straight for `seconds`, from the shoulder along
    `direction`, which is in the camera's frame. The label runs to the end of the hold.
    """
    right, up, away = direction
    actor = Actor(rng, seated)
    actor.left_handed = right < 0
    bearing, rise = math.atan2(abs(right), -away), math.atan2(up, math.hypot(right, away))
    return _played(actor, [(POINT, partial(point, bearing=bearing, rise=rise, seconds=seconds))])


def _played(
    actor: Actor, plays: Sequence[tuple[str, Callable[[Actor], None]]]
) -> tuple[Track, list[Label]]:
    actor.wait(actor.pick(0.5, 0.5, 1.2))
    labels = []
    for name, play in plays:
        start = actor.t
        play(actor)
        labels.append(Label(name, start, max(start, actor.stroke_end)))
    actor.relax()
    actor.wait(actor.pick(0.5, 0.5, 1.0))
    joints = actor.joints()
    state = np.full((len(joints), JOINT_COUNT), TRACKED, np.uint8)
    return Track(1, np.arange(len(joints)) / FPS, joints, state), labels
