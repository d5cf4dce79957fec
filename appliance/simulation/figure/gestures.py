"""Gestures of the arms, each in the many ways that people do it."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial

from appliance.core.names import RAISE_HAND
from appliance.simulation.figure.actor import FOOT_DOWN, GUARD, Actor, Arm, Target, aimed, arm
from appliance.simulation.figure.kinematics import FOREARM, HAND, MIDLINE, UPPER_ARM

_FEET = ("left_foot", "right_foot")


def _waving(a: Actor, high: bool, small: bool) -> Callable[[float], Arm]:
    """One person's waving arm, from -1 (swung in) to 1 (swung out)."""
    rise = a.pick(0.45, 0.05, 1.25) if high else a.pick(-0.35, -1.4, 0.05)
    outward = a.pick(1.1, 0.4, 1.45) if high else a.pick(1.0, -0.1, 1.45)
    swing = a.between(0.04, 0.2) if small else a.pick(0.55, 0.2, 0.75)
    slant, ahead = a.pick(0.05, -0.2, 0.45), a.pick(0.25, 0.05, 0.65 if high else 0.95)
    from_shoulder = a.pick(0.3, 0.1, 0.8) if high else a.pick(0.1, -0.25, 0.3)
    wrist = a.between(0.4, 1) if small else a.between(0.1, 0.7)

    def pose(side: float) -> Arm:
        elbow = aimed(outward, rise - from_shoulder * swing * side, UPPER_ARM)[:3]
        angle, length = slant + swing * side, FOREARM + HAND
        return arm(
            elbow[0] + length * math.sin(angle),
            elbow[1] + length * math.cos(angle) * math.cos(ahead),
            elbow[2] + length * math.cos(angle) * math.sin(ahead),
            elbow=elbow,
            wrist=wrist * side,
        )

    return pose


def _sweeping(a: Actor) -> Callable[[float], Arm]:
    """The whole arm, from over the head or past it, down to about the shoulder's level."""
    inner, outer = a.between(-0.65, -0.05), a.between(0.8, 1.65)
    bent, ahead = a.between(0.42, 0.56), a.between(0.06, 0.28)

    def pose(side: float) -> Arm:
        share = (side + 1) / 2
        angle, reach = inner + share * (outer - inner), bent + share * (0.56 - bent)
        return arm(reach * math.sin(angle), reach * math.cos(angle), ahead, elbow=(1, -0.6, 0.1))

    return pose


def _wave(a: Actor, both: bool) -> None:
    high = not a.chance(0.45) if both else a.chance(0.3)
    sweeping = a.chance(0.4 if both else 0.15)
    small = not sweeping and a.chance(0.15 if both else 0.45)  # mostly from the wrist
    pose = _sweeping(a) if sweeping else _waving(a, high, small)
    together = -1 if a.chance(0.2) else 1  # -1: like windscreen wipers

    def arms(side: float) -> dict[str, Target]:
        left = {"left": a.near(pose(together * side), 0.02)} if both else {}
        return {"right": pose(side), **left}

    side = a.choose(1, -1)
    if sweeping and a.chance(0.6):  # straight arms, up by the sides
        side, out = 1, aimed(a.between(1.2, 1.55), -0.6, 0.57)
        a.glide(a.between(0.3, 0.6), **dict.fromkeys(arms(0), out))
    else:
        _lift(a, both, a.between(0.12, 0.3) if high or sweeping else a.between(0.02, 0.2))
    a.move(0.3, **arms(0.6 * side), tilt=0 if both else a.between(-0.08, 0))
    if not sweeping and a.chance(0.15):
        a.wait(a.between(0.1, 0.5))
    beat = a.pick(0.36, 0.24, 0.5) if high else a.pick(0.3, 0.17, 0.42)
    if sweeping:
        beat = a.between(0.33, 0.75)
    elif small:
        beat = a.between(0.15, 0.3)
    for _ in range(a.count(6, 2, 5) if sweeping else a.count(6, 3, 9)):
        side = -side
        a.move(beat, **arms(side * a.pick(1, 0.8, 1.1)))
    a.end_stroke()


def _lift(a: Actor, both: bool, out: float) -> None:
    """Halfway between rest and a raised hand."""
    halfway = arm(out, -0.12, a.between(0.25, 0.42))
    if both or a.now("right")[1] < 0.1:
        a.glide(0.28, **dict.fromkeys(("right", "left") if both else ("right",), halfway))


def _step_forward(a: Actor) -> dict[str, Target]:
    """Lifts a foot, and gives the pose in which it lands."""
    stride, (front, back) = a.between(0.15, 0.5), a.choose(_FEET, _FEET[::-1])
    a.move(0.15, **{front: (0.02, 0.07, stride / 4), back: FOOT_DOWN}, place=(0, stride / 6))
    feet = {front: (0.03, 0, stride / 2), back: (0.03, 0.03, -stride / 2)}
    return {**feet, "place": (0, stride / 2), "drop": 0.15 * stride}


def _strike(a: Actor, outward: float, ready: Arm, sides: Sequence[str], **body: float) -> None:
    """One blow for each of `sides`."""
    guard = {"left": a.near(GUARD, 0.05)} if "left" in sides or a.chance(0.35) else {}
    wound_up = a.chance(0.35)
    twist = a.between(-0.8, -0.3) if wound_up else a.between(-0.3, 0)
    if wound_up and a.chance(0.5):  # the fist comes up in front, and is then drawn back
        a.glide(0.35, right=a.near(arm(0, -0.15, 0.33), 0.06), **guard)
    a.glide(a.pick(0.45, 0.28, 0.65), right=ready, twist=twist, **guard)
    a.hesitate(a.choose(0.15, 0, 0, a.between(0, 0.6)))
    sloppy = a.chance(0.25)  # short, and a little hooked
    reach = a.between(0.47, 0.54) if sloppy else a.pick(0.59, 0.545, 0.62)
    rise, flare = a.pick(0.05, -0.2, 0.3), a.between(0.3, 1.5) + sloppy
    fist = aimed(outward - 0.15 * sloppy, rise, reach, flare)
    twist, seconds = body.pop("twist"), a.pick(0.17, 0.11, 0.3)
    step = {} if a.seated or not a.chance(0.25) else _step_forward(a)
    for before, side in itertools.pairwise(["", *sides]):
        if before:
            a.wait(a.between(0.04, 0.15))
            a.move(0.25 if before == side else 0.12, **{before: a.near(GUARD)}, twist=0)
        a.move(seconds, **{side: fist}, twist=twist if side == "right" else -twist, **body, **step)
    a.end_stroke()
    held = not a.fluent and a.chance(0.4)
    a.wait(a.between(0.2, 0.8) if held else a.pick(0.12, 0.03, 0.15))
    if not a.chance(0.6 if held else 0.3):
        a.move(a.pick(0.25, 0.18, 0.4), **{sides[-1]: a.near(ready)}, twist=0)
        a.hesitate(a.pick(0.05, 0, 0.3))


def _punch(a: Actor) -> None:
    at_hip, at_chest = arm(0.03, -0.26, 0.07, elbow=(0.3, -0.3, -1)), arm(0.03, -0.07, 0.16)
    drawn_back = arm(a.between(0.08, 0.2), a.between(-0.15, 0.05), 0.08, elbow=(0.8, -0.3, -1))
    ready = a.near(a.choose(GUARD, GUARD, at_chest, at_chest, at_hip, drawn_back), 0.05)
    blows = a.count(2, 2, 3) if a.chance(0.25) else 1
    sides = a.choose(["right", "left", "right"], ["right", "left", "right"], ["right"] * 3)[:blows]
    body = {"twist": a.pick(0.35, 0, 0.85), "lean": a.now("lean")[0] + a.pick(0.08, 0, 0.25)}
    _strike(a, a.pick(-0.1, -0.4, 0.25), ready, sides, **body)


def _side_punch(a: Actor) -> None:
    ready = a.near(a.choose(arm(-0.03, -0.03, 0.19, 0.9), arm(-0.15, -0.05, 0.2, 2), GUARD), 0.04)
    body = {"twist": a.between(-0.3, 0.05), "tilt": a.pick(0.06, -0.03, 0.15)}
    _strike(a, a.pick(1.5, 1.15, 1.7), ready, ["right"], **body)


def _throw(a: Actor) -> None:
    if a.chance(0.25):  # swung down and back
        a.glide(0.35, right=arm(a.between(0.25, 0.45), -0.25, a.between(-0.25, 0)))
    else:
        _lift(a, False, a.between(0.02, 0.25))
    out, lean = a.pick(0.12, 0.02, 0.28), a.now("lean")[0]
    cocked = arm(
        out,
        a.pick(0.28, 0.12, 0.42),
        a.pick(-0.1, -0.26, 0.14),
        elbow=(1, a.pick(-0.1, -0.8, 0.1), 0.5),
    )
    aiming = {"left": a.near(arm(0, -0.15, 0.4), 0.1)} if a.chance(0.25) else {}
    twist = a.pick(-0.35, -0.9, -0.05)
    a.move(a.pick(0.4, 0.28, 0.65), right=cocked, twist=twist, lean=lean - 0.06, **aiming)
    a.hesitate(a.pick(0.08, 0, 0.35))
    release = aimed(a.between(0, 0.35), a.pick(0.75, 0.4, 1.0), a.between(0.46, 0.58), 0.9)
    through = aimed(a.between(-0.5, 0.1), a.pick(-0.3, -0.8, 0.25), 0.56)
    body = {"twist": a.pick(0.3, 0, 0.8), "lean": lean + a.pick(0.15, 0, 0.45)}
    step = {} if a.seated or not a.chance(0.35) else _step_forward(a)
    let_go = {"right": release, "twist": 0, "left": a.rest["left"], **step}
    a.follow(a.pick(0.3, 0.2, 0.5), [let_go, {"right": through, **body}])
    a.end_stroke()
    a.hesitate(a.pick(0.1, 0, 0.4))


def _swipe(a: Actor, rightward: bool) -> None:
    outer, inner = a.pick(1.0, 0.4, 1.45), a.pick(-0.85, -1.15, -0.25)
    first, last = (inner, outer) if rightward != a.left_handed else (outer, inner)
    rise, slope = a.pick(0.05, -0.5, 0.5), a.between(-0.2, 0.2)
    reach, flare = a.pick(0.5, 0.33, 0.58), a.between(0.2, 1.3)
    twist = a.pick(0.15, 0, 0.35)
    arch = a.pick(0, -0.1, 0.4)  # lower at both ends
    if a.chance(0.2):  # a swing of the whole arm, from low down
        first, last, rise, slope = 1.3 * first, 1.2 * last, a.between(-0.5, -0.1), a.between(0, 0.4)

    def at(share: float) -> dict[str, Target]:
        bearing = first + share * (last - first)
        hand = aimed(
            bearing, rise + slope * (2 * share - 1) - arch * (2 * share - 1) ** 2, reach, flare
        )
        return {"right": hand, "twist": -twist * bearing}

    a.glide(a.pick(0.6, 0.42, 0.85), **at(0))
    a.hesitate(a.choose(0.12, 0, a.between(0, 0.5)))
    a.follow(a.pick(0.38, 0.2, 0.85), [at(share) for share in (0.2, 0.52, 0.83, 1)])
    a.end_stroke()
    a.hesitate(a.pick(0.15, 0, 0.6))


def _circle(a: Actor) -> None:
    radius = a.choose(a.pick(0.27, 0.16, 0.48), a.between(0.08, 0.2))
    width = radius * a.pick(0.98, 0.7, 1.25)
    out, up, ahead = a.between(-0.12, 0.16), a.pick(0.05, -0.14, 0.22), a.pick(0.43, 0.28, 0.54)
    way, flare = a.choose(1, -1), a.between(0.3, 1)
    first = a.choose(-math.pi / 2, -math.pi / 2, math.pi / 2, a.between(0, math.tau))
    turns = a.choose(1.1, 1, 1, 2, 2) + a.between(-0.05, 0.15)
    points = round(10 * turns)
    angles = (first + way * math.tau * turns * i / points for i in range(points + 1))
    start, *rest = (
        arm(out + width * math.cos(angle), up + radius * math.sin(angle), ahead, flare)
        for angle in angles
    )
    a.glide(a.pick(0.5, 0.35, 0.75), right=start)
    a.hesitate(a.choose(0, 0, a.between(0, 0.4)))
    a.follow(turns * (radius + a.pick(0.85, 0.35, 1.7)), [{"right": pose} for pose in rest])
    a.end_stroke()
    a.hesitate(a.pick(0.05, 0, 0.3))


def _clap(a: Actor) -> None:
    up, ahead, flare = a.pick(-0.08, -0.32, 0.12), a.pick(0.33, 0.22, 0.45), a.between(0.3, 1)
    gap, beat = a.pick(0.2, 0.06, 0.3), a.pick(0.19, 0.13, 0.26)
    askew = a.pick(0, 0, 0.07)

    def hands(seconds: float, gap: float, askew: float) -> None:
        right, left = (arm(MIDLINE + gap, up + s * askew, ahead, flare) for s in (1, -1))
        a.move(seconds, right=right, left=left)

    hands(a.pick(0.45, 0.3, 0.6), gap + a.between(0.02, 0.12), askew)
    for clap in range(a.count(3, 1, 6)):
        if clap:
            hands(beat * 1.2, gap * a.between(0.85, 1.15), askew)
        hands(beat * 0.8, 0.01, 0)
        a.wait(0.04)
    a.end_stroke()
    a.hesitate(a.pick(0.1, 0, 0.4))


def _raise_arms(a: Actor) -> None:
    outward, reach = a.choose(a.pick(1.35, 1.1, 1.55), a.between(0, 0.5)), a.pick(0.57, 0.53, 0.61)
    on_the_way = a.choose(reach, reach, a.between(0.25, 0.4))  # straight, or pushed up
    spread, ahead = a.pick(0.18, -0.03, 0.38), a.pick(0.07, -0.02, 0.2)
    top = arm(spread, math.sqrt(reach**2 - spread**2 - ahead**2), ahead, elbow=(1, -0.3, 0.3))
    way = [aimed(outward, rise, on_the_way) for rise in (-0.7, 0.05, 0.75)]
    seconds = a.pick(0.8, 0.45, 1.25)
    a.follow(seconds, [{"right": pose, "left": a.near(pose, 0.025)} for pose in (*way, top)])
    a.end_stroke()
    a.wait(a.choose(0.6, 0.35, a.between(0.3, 2)))
    down = a.choose(way[1], aimed(0.5, 0, 0.33))
    a.glide(a.between(0.35, 0.6), right=down, left=down)


def hold_hand_up(a: Actor) -> None:
    """From a straight arm overhead to a lazy hand beside the head."""
    rise = a.choose(a.pick(1.2, 0.8, 1.45), a.between(0.8, 1.45), a.between(-0.55, 0.8))
    elbow = aimed(a.pick(0.9, 0.2, 1.5) if rise > 0.3 else a.between(0.6, 1.5), rise, UPPER_ARM)[:3]
    forearm = aimed(a.between(-1, 1.5), a.between(1.2, 1.55), FOREARM + HAND)[:3]
    out, up, ahead = (upper + lower for upper, lower in zip(elbow, forearm, strict=True))
    raised = arm(out, up, ahead, elbow=elbow)
    if a.chance(0.25):  # swung up straight
        a.glide(a.between(0.3, 0.5), right=aimed(a.between(0, 1.4), -0.1, 0.54))
    else:
        _lift(a, False, a.between(0.02, 0.22))
    a.move(a.pick(0.35, 0.22, 0.6), right=raised, tilt=a.between(-0.14, 0.02))
    a.wait(a.pick(0.9, 0.6, 1.2))
    if a.chance(0.5):
        a.fidget(1.2, a.between(0, 0.018), 0.7, right=raised)
    a.end_stroke()


def _raise_hand(a: Actor) -> None:
    hold_hand_up(a)
    if a.chance(0.7):  # dropped, or swung down ahead or to the side
        passing = aimed(a.between(-0.2, 1.5), a.between(-0.2, 0.2), a.between(0.25, 0.57))
        a.follow(a.between(0.4, 1.2), [{"right": passing}, {"right": a.rest["right"]}])


def point(a: Actor, bearing: float, rise: float, seconds: float) -> None:
    """A straight arm, held. The body turns to what lies behind."""
    turn = max(0, bearing - 1.5)
    aim = aimed(bearing - turn, rise, a.pick(0.6, 0.55, 0.62))
    if a.chance(0.4):  # by way of the chest, rather than swung up straight
        a.glide(a.between(0.35, 0.55), right=a.near(arm(0, -0.12, 0.27), 0.06))
        a.move(a.between(0.4, 0.7), right=aim, turn=-turn)
    else:
        a.move(a.pick(0.8, 0.45, 1.1), right=aim, turn=-turn)
    a.wait(seconds + 0.2)
    a.end_stroke()
    a.wait(0.2)
    if turn:
        a.glide(0.8, right=a.rest["right"], turn=0)


def _flap(a: Actor) -> None:
    tucked, lifted = arm(-0.03, -0.1, 0.17, flare=0.2), arm(0, -0.03, 0.17, elbow=(1, 0.3, 0))
    for pose in (tucked, lifted, tucked, lifted, tucked):
        a.move(0.35, right=pose, left=pose)
    a.end_stroke()


def _time_out(a: Actor) -> None:
    upright, level = arm(-0.12, 0.08, 0.3, flare=0), arm(-0.2, 0.16, 0.3, elbow=(1, -0.1, 0))
    a.move(0.7, right=level, left=upright)
    a.end_stroke()
    a.wait(0.5)


ARM_GESTURES: dict[str, Callable[[Actor], None]] = {
    "wave": partial(_wave, both=False),
    "two_hand_wave": partial(_wave, both=True),
    "punch": _punch,
    "side_punch": _side_punch,
    "clap": _clap,
    "throw": _throw,
    "swipe_left": partial(_swipe, rightward=False),
    "swipe_right": partial(_swipe, rightward=True),
    "circle": _circle,
    "raise_arms": _raise_arms,
    RAISE_HAND: _raise_hand,
}
# The shipped model knows nothing of these, so that the demo has something to teach.
UNTAUGHT_GESTURES: dict[str, Callable[[Actor], None]] = {"flap": _flap, "time_out": _time_out}
