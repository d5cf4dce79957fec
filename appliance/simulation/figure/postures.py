"""What people do with their whole bodies in an office: walking, sitting, shifting about."""

import math
from collections.abc import Callable

from appliance.simulation.figure.actor import HANGING, HOLDING, ON_LAP, Actor, Target, arm


def _steps(a: Actor, count: int, turn: float, stride: float, swing: float = 0.0) -> None:
    """Walk `count` steps while turning by `turn` radians, and bring the feet together."""
    beat = a.pick(0.28, 0.24, 0.33)
    for step in range(count):
        one, other = ("right", "left") if step % 2 else ("left", "right")
        half = 0 if step == count - 1 else stride / 2
        passing: dict[str, Target] = {
            f"{one}_foot": (0, a.between(0.06, 0.14), -0.05),
            f"{other}_foot": (0, 0, 0),
            "drop": 0,
        }
        landed: dict[str, Target] = {
            f"{one}_foot": (0, 0, half),
            f"{other}_foot": (0, 0.15 * half, -half),
            "drop": 0.12 * half,
        }
        if swing:
            landed[one] = arm(0.06, -0.54, 0.05 - swing * half)
            landed[other] = arm(0.03, -0.52, 0.1 + swing * half)
        for keyframe in (passing, landed):
            heading = a.now("turn")[0] + turn / count / 2
            x, ahead = a.now("place")
            place = (x - stride / 2 * math.sin(heading), ahead + stride / 2 * math.cos(heading))
            a.follow(beat, [{**keyframe, "turn": heading, "place": place}])


def _walk(a: Actor) -> None:
    """Off to one side, and back to the same spot."""
    away, count = a.pick(2.0, 1.2, 3), a.count(3, 2, 4)
    stride, swing = a.pick(0.42, 0.3, 0.62), a.choose(0.6, a.between(0.2, 1.1), 0)
    for turn in (away, math.pi):
        _steps(a, 2, turn, 0)
        _steps(a, count, 0, stride, swing)
    _steps(a, 2, math.pi - away, 0)


def _carry(a: Actor) -> None:
    load = a.near(HOLDING, 0.06)
    a.move(0.8, right=load, left=a.choose(load, a.rest["left"]))
    _steps(a, a.count(3, 2, 5), a.between(-2, 2), a.between(0.2, 0.4))


def _turn_round(a: Actor) -> None:
    turn = a.between(0.8, 3.1)
    for way in (1, -1):
        _steps(a, a.count(3, 2, 3), way * turn, 0, swing=a.choose(0, 1))
        a.wait(a.between(0.2, 1))


def _open_door(a: Actor) -> None:
    handle = a.near(arm(0, -0.3, 0.44), 0.06)
    a.move(a.between(0.6, 0.9), right=handle, lean=0.1)
    a.wait(a.between(0.1, 0.4))
    pulled, pushed = arm(0.22, -0.3, 0.15), arm(0.05, -0.18, 0.53)
    a.move(a.between(0.7, 1.2), right=a.near(a.choose(pulled, pushed), 0.05), lean=0, twist=-0.2)
    _steps(a, 2, a.between(-0.6, 0.6), 0.4)


def _shift_weight(a: Actor) -> None:
    for _ in range(a.count(2, 2, 4)):
        foot = a.choose("right_foot", "left_foot")
        there = (a.between(-0.05, 0.2), 0, a.between(-0.2, 0.2))
        a.move(0.3, **{foot: (there[0] / 2, a.between(0.02, 0.1), there[2] / 2)})
        a.move(0.35, **{foot: there}, tilt=a.between(-0.1, 0.1), place=(a.between(-0.1, 0.1), 0))
        a.wait(a.between(0.3, 1.2))


def _step_about(a: Actor) -> None:
    """A stride to the side, ahead or back, without turning, and the other foot follows."""
    for _ in range(a.count(2, 1, 3)):
        one, other = a.choose(("right", "left"), ("left", "right"))
        stride, seconds = a.between(0.3, 0.9), a.between(0.1, 0.3)
        way = a.choose(a.between(1.3, 1.8), a.between(0, math.pi))
        out, ahead = stride * math.sin(way), stride * math.cos(way)
        (x, y), lag = a.now("place"), a.between(0.5, 1)
        for first, second, lifted in ((0.65, 0, one), (1, 0, ""), (1, 0.3, other), (1, 1, "")):
            body, lift = (lag * first**3 + second * (2 - lag)) / 2, a.between(0.03, 0.1)
            feet = {
                f"{side}_foot": (sign * part * out, lift * (side == lifted), part * ahead)
                for side, sign, part in ((one, 1, first - body), (other, -1, second - body))
            }
            place = (x + body * out * (1 if one == "right" else -1), y + body * ahead)
            a.follow(seconds, [{**feet, "place": place, "drop": 0.1 * stride * (first - second)}])
        a.wait(a.between(0.1, 1))


def _crouch(a: Actor) -> None:
    low = arm(a.between(-0.05, 0.15), -0.5, 0.22)
    a.move(a.between(0.8, 1.3), drop=a.between(0.3, 0.5), lean=a.between(0.25, 0.55), right=low)
    a.wait(a.between(0.3, 1.5))
    a.move(a.between(0.8, 1.2), drop=0, lean=0, right=a.near(HOLDING))


def _lift_foot(a: Actor) -> None:
    """To scratch an ankle or see to a shoe."""
    foot = (a.between(-0.15, 0.1), a.between(0.15, 0.45), a.between(-0.35, 0.25))
    hand = a.near(HANGING, 0.06)
    body = {"lean": a.between(0.1, 0.5), "tilt": a.between(0, 0.2)}
    a.move(a.between(0.6, 1.1), right_foot=foot, right=hand, **body)
    a.fidget(1.2, 0.03, 0.25, right=hand)


def _change_seat(a: Actor) -> None:
    """Sit down if standing; stand up if seated."""
    back = 0.22 if a.seated else -0.22
    hands = a.near(a.choose(ON_LAP, arm(0.12, -0.48, -0.08), arm(0, -0.35, 0.38)), 0.05)
    feet = dict.fromkeys(("right_foot", "left_foot"), (0.03, 0, 0.24))
    lean, seconds = a.between(0.35, 0.8), a.between(0.55, 0.9)
    a.move(seconds, drop=0.28, lean=lean, place=(0, back), right=hands, left=hands, **feet)
    a.move(seconds, place=(0, 2 * back), **a.choose_rest(not a.seated))


def _swivel(a: Actor) -> None:
    for _ in range(a.count(2, 2, 4)):
        a.move(a.between(0.7, 1.5), turn=a.pick(0.6, -1.3, 1.3), twist=a.between(-0.3, 0.3))
        a.wait(a.between(0, 0.8))
    a.move(1, turn=0)


def _cross_legs(a: Actor) -> None:
    lifted = (0, a.between(0.18, 0.3), 0.5)
    a.move(0.5, right_foot=lifted, lean=a.between(-0.25, 0))
    a.move(0.5, right_foot=(a.between(-0.35, -0.2), a.between(0.15, 0.4), 0.52))
    a.wait(a.between(1, 2.5))
    a.move(0.5, right_foot=lifted)


def _stretch_legs(a: Actor) -> None:
    feet = {foot: (0.03, 0.02, a.between(0.6, 0.8)) for foot in ("right_foot", "left_foot")}
    a.move(a.between(0.6, 1.2), lean=a.between(-0.45, -0.1), **feet)
    a.wait(a.between(1, 2))


def _put_feet_up(a: Actor) -> None:
    for foot in ("right_foot", "left_foot"):
        up = (a.between(-0.15, 0.2), a.between(0.3, 0.65), a.between(0.6, 0.8))
        a.move(a.between(0.4, 0.9), lean=a.between(-0.8, -0.3), **{foot: up})
    a.wait(a.between(1, 2))


STANDING_ACTIVITIES: dict[str, Callable[[Actor], None]] = {
    "walk": _walk,
    "carry": _carry,
    "turn_round": _turn_round,
    "open_door": _open_door,
    "shift_weight": _shift_weight,
    "step_about": _step_about,
    "crouch": _crouch,
    "lift_foot": _lift_foot,
    "sit_down": _change_seat,
}
SEATED_ACTIVITIES: dict[str, Callable[[Actor], None]] = {
    "stand_up": _change_seat,
    "swivel": _swivel,
    "cross_legs": _cross_legs,
    "stretch_legs": _stretch_legs,
    "put_feet_up": _put_feet_up,
}
