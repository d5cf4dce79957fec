"""What people do with their arms in an office, meaning nothing by it."""

import math
from collections.abc import Callable

from appliance.simulation.figure.actor import (
    FOLDED,
    HANGING,
    HOLDING,
    NAPE,
    ON_DESK,
    ON_HIP,
    Actor,
    Arm,
    arm,
)
from appliance.simulation.figure.gestures import point

_MOUTH = arm(-0.13, 0.15, 0.15)
_EYES = arm(-0.11, 0.27, 0.13)
_EAR = arm(-0.05, 0.22, 0.06, elbow=(0.5, -1, 0.8))
_CROWN = arm(-0.09, 0.37, 0.0, elbow=(1, 0, 0.4))
_BEFORE_CHEST = arm(-0.11, -0.12, 0.29)
_FAR_SHOULDER = arm(-0.3, 0.0, 0.12, elbow=(0, -1, 0.8))
_OVER_SHOULDER = arm(-0.3, 0.1, 0.04, elbow=(0, -0.6, 1))
_FAR_ARM = arm(-0.36, -0.13, 0.12, elbow=(0, -1, 0.8))


def _somewhere(a: Actor) -> Arm:
    return arm(a.between(-0.25, 0.4), a.between(-0.38, -0.15), a.between(0.3, 0.5))


def _type(a: Actor) -> None:
    a.reach(right=ON_DESK, left=ON_DESK, nod=0.2)
    a.fidget(3, 0.025, 0.2, right=ON_DESK, left=ON_DESK)


def _use_mouse(a: Actor) -> None:
    mouse = a.near(arm(0.16, -0.29, 0.36), 0.05)
    for _ in range(a.count(1, 1, 2)):
        a.fidget(1, 0.02, 0.4, right=ON_DESK, left=ON_DESK)
        a.fidget(2, 0.05, 0.45, right=mouse)


def _phone(a: Actor) -> None:
    a.reach(right=a.choose(arm(0.02, -0.47, 0.04, 1.5), _somewhere(a)))
    a.reach(right=a.near(_BEFORE_CHEST), nod=0.35)
    both = {"left": _BEFORE_CHEST} if a.chance(0.5) else {}
    a.fidget(1.2, 0.015, 0.5, right=_BEFORE_CHEST, **both)
    if not a.chance(0.3):
        a.reach(right=a.near(_EAR), nod=0, tilt=0.06)
        a.fidget(2, a.pick(0.02, 0, 0.15), 0.6, left=a.choose(HANGING, HOLDING))
        a.move(a.between(0.45, 0.9), right=a.choose(_somewhere(a), a.near(_BEFORE_CHEST, 0.08)))


def _drink(a: Actor) -> None:
    cup = _somewhere(a)
    a.reach(right=cup)
    for _ in range(a.count(1, 1, 2)):
        a.reach(right=a.near(_MOUTH))
        a.move(0.5, right=a.near(arm(-0.12, 0.23, 0.16, a.between(0.5, 2))), nod=-0.3)
        a.wait(a.between(0.3, 1.4))
        a.reach(right=a.choose(cup, HOLDING), nod=0)


def _eat(a: Actor) -> None:
    for _ in range(a.count(2, 2, 4)):
        a.fidget(0.9, 0.04, 0.45, right=ON_DESK, left=HOLDING)
        a.move(a.between(0.5, 0.9), right=a.near(_MOUTH), lean=a.between(0.05, 0.25))
        a.wait(a.between(0.1, 0.6))


def _read(a: Actor) -> None:
    page = a.near(a.choose(arm(0, -0.15, 0.32), ON_DESK), 0.05)
    a.reach(right=page, left=page, nod=0.35)
    for _ in range(a.count(1, 1, 3)):
        a.wait(a.between(0.4, 1.5))
        a.move(0.35, right=arm(-0.12, page[1] + a.between(0.04, 0.12), page[2]))
        a.move(0.35, right=arm(a.between(-0.32, -0.2), page[1], page[2]))
        a.move(0.6, right=page)


def _touch(*places: Arm, rub: float, both: float = 0.0) -> Callable[[Actor], None]:
    def play(a: Actor) -> None:
        place = a.near(a.choose(*places))
        arms = dict.fromkeys(("right", "left") if a.chance(both) else ("right",), place)
        if a.chance(0.25):  # from a hand that was busy elsewhere
            a.reach(right=_somewhere(a))
        a.reach(**arms)
        a.fidget(a.pick(1.2, 0.2, 2), rub, a.between(0.14, 0.4), **arms)
        if a.chance(0.25):
            a.reach(right=_somewhere(a))

    return play


def _settle(*poses: Arm, lean: float = 0.0) -> Callable[[Actor], None]:
    def play(a: Actor) -> None:
        pose = a.choose(*poses)
        a.reach(right=a.near(pose), left=a.near(pose), lean=lean * a.between(0.2, 1.5))
        a.wait(a.between(1, 3))

    return play


def _smooth_hair(a: Actor) -> None:
    sides = ("right", "left") if a.chance(0.3) else ("right",)
    for _ in range(a.count(1, 1, 2)):
        a.reach(**{side: a.near(_EYES) for side in sides})
        for place in (_CROWN, NAPE):
            a.move(a.between(0.3, 0.6), **{side: a.near(place) for side in sides})


def _talk(a: Actor) -> None:
    centre = a.near(arm(0.04, -0.22, 0.3), 0.07)
    spread, both = a.pick(0.08, 0.05, 0.15), not a.chance(0.4)
    a.move(0.6, right=centre, **({"left": centre} if both else {}))
    for _ in range(a.count(7, 4, 12)):
        right = a.near(centre, spread)
        left = {"left": a.choose(a.near(right), a.near(centre, spread))} if both else {}
        a.move(a.between(0.28, 0.7), right=right, twist=a.between(-0.12, 0.12), **left)
        a.wait(a.choose(0, 0, a.between(0, 0.6)))


def _shrug(a: Actor) -> None:
    open_hand = a.near(arm(0.22, -0.2, 0.24, flare=0), 0.07)
    a.move(a.between(0.4, 0.7), right=open_hand, left=a.near(open_hand), nod=-0.1)
    a.wait(a.between(0.2, 1))


def _point(a: Actor) -> None:
    bearing, rise = a.pick(0.5, -0.7, 1.7), a.pick(0.1, -0.6, 0.7)
    point(a, bearing, rise, a.between(0.5, 2))
    if a.chance(0.3):
        a.move(a.between(0.35, 0.7), right=a.near(HOLDING, 0.1))


def _reach_shelf(a: Actor) -> None:
    shelf = arm(a.between(-0.1, 0.2), a.between(0.1, 0.45), a.between(0.33, 0.45))
    sides = ("right", "left") if shelf[1] < 0.27 and a.chance(0.4) else ("right",)
    a.reach(**dict.fromkeys(sides, shelf), nod=-0.3)
    a.fidget(0.9, 0.03, 0.4, **dict.fromkeys(sides, shelf))
    a.reach(**dict.fromkeys(sides, a.near(HOLDING)), nod=0.2)


def _reach_across(a: Actor) -> None:
    for _ in range(a.count(2, 1, 3)):
        thing = _somewhere(a)
        a.reach(right=thing, lean=a.between(0.05, 0.45), tilt=0.4 * thing[0], twist=-thing[0])
        a.wait(a.between(0.1, 0.6))


def _hand_over(a: Actor) -> None:
    sides = ("right", "left") if a.chance(0.25) else ("right",)
    offered = arm(a.between(-0.15, 0.2), a.between(-0.28, -0.05), a.between(0.45, 0.54))
    for pose in (HOLDING, offered, HOLDING):
        lean = a.between(0.05, 0.25) if pose is offered else 0
        a.reach(**dict.fromkeys(sides, a.near(pose)), lean=lean)
        a.wait(a.between(0.1, 0.9))


def _shake_hands(a: Actor) -> None:
    up, ahead = a.between(-0.34, -0.2), a.between(0.36, 0.48)
    a.reach(right=arm(-0.1, up, ahead), lean=0.12, twist=0.15)
    for shake in range(a.count(4, 3, 8)):
        a.move(0.18, right=arm(-0.1, up + (-1) ** shake * a.between(0.02, 0.06), ahead))


def _write_on_board(a: Actor) -> None:
    up, ahead = a.between(0, 0.35), a.between(0.3, 0.42)
    beat, size = a.pick(0.225, 0.12, 0.28), a.pick(0.025, 0.02, 0.06)
    for line in range(a.count(1, 1, 2)):
        out = a.between(-0.25, 0)
        a.reach(right=arm(out, up - 0.1 * line, ahead))
        for letter in range(a.count(10, 6, 16)):
            pen = arm(out + 0.025 * letter, up - 0.1 * line, ahead)
            a.move(beat * a.between(0.7, 1.3), right=a.near(pen, size))


def _wipe_desk(a: Actor) -> None:
    cloth = a.near(arm(0, -0.37, 0.36))
    a.reach(right=cloth, lean=a.between(0.15, 0.45))
    for stroke in range(a.count(5, 3, 8)):
        out = (-1) ** stroke * a.between(0.06, 0.18)
        a.move(a.between(0.3, 0.5), right=a.near(arm(out, cloth[1], cloth[2])))


def _put_on_jacket(a: Actor) -> None:
    a.reach(right=a.near(HOLDING), left=a.near(_BEFORE_CHEST))
    for one, other in (("right", "left"), ("left", "right")):
        a.reach(**{one: a.near(ON_HIP, 0.05), other: a.near(_FAR_SHOULDER)})
        sleeve = arm(a.between(0.3, 0.45), a.between(-0.42, -0.1), a.between(0, 0.2), flare=0)
        a.move(a.between(0.55, 0.9), **{one: sleeve}, twist=a.between(-0.3, 0.3))
    for pose in (arm(-0.08, 0.05, 0.14), arm(-0.14, -0.38, 0.17), _BEFORE_CHEST):
        a.reach(right=a.near(pose), left=a.near(pose), twist=0)


def _check_watch(a: Actor) -> None:
    watch = a.near(arm(-0.17, -0.1, 0.28, flare=2), 0.05)
    a.move(a.between(0.45, 0.8), left=watch, nod=0.4)
    if a.chance(0.4):
        a.reach(right=a.near(_BEFORE_CHEST))
    a.wait(a.between(0.5, 1.5))


def _rub_hands(a: Actor) -> None:
    hands = a.near(arm(-0.14, -0.2, 0.28), 0.07)
    a.move(a.between(0.35, 0.9), right=hands, left=hands)
    a.fidget(2, a.between(0, 0.025), 0.25, right=hands, left=hands)


def _wander(a: Actor) -> None:
    known = (HANGING, HOLDING, ON_HIP, FOLDED, ON_DESK, _EAR, _BEFORE_CHEST, _FAR_SHOULDER)
    for _ in range(a.count(4, 3, 6)):
        for side in a.choose(("right",), ("left",), ("right", "left")):
            anywhere = arm(a.between(-0.25, 0.4), a.between(-0.5, 0.2), a.between(0.15, 0.45))
            pose = a.choose(a.near(a.choose(_MOUTH, *known), 0.05), anywhere)
            seconds = 0.4 + math.dist(pose[:3], a.now(side)[:3]) * a.between(0.7, 1.5)
            if pose is not anywhere or max(pose[1], a.now(side)[1]) < -0.3:
                seconds *= a.between(0.6, 1)  # about the body or low down, haste means nothing
            a.move(seconds, **{side: pose}, lean=a.between(-0.1, 0.2), twist=a.between(-0.2, 0.2))
        a.wait(a.between(0.1, 0.8))


ARM_ACTIVITIES: dict[str, Callable[[Actor], None]] = {
    "type": _type,
    "use_mouse": _use_mouse,
    "phone": _phone,
    "drink": _drink,
    "eat": _eat,
    "read": _read,
    "scratch_head": _touch(_CROWN, NAPE, _EAR, rub=0.025),
    "touch_face": _touch(_MOUTH, _EYES, rub=0.015, both=0.25),
    "scratch_shoulder": _touch(_FAR_SHOULDER, _OVER_SHOULDER, _FAR_ARM, FOLDED, rub=0.035),
    "brush_teeth": _touch(_MOUTH, arm(-0.04, 0.15, 0.18, flare=2), rub=0.03),
    "smooth_hair": _smooth_hair,
    "fold_arms": _settle(FOLDED, lean=-0.05),
    "hands_on_hips": _settle(ON_HIP, arm(-0.1, -0.42, -0.15, flare=2)),
    "hands_behind_head": _settle(NAPE, _CROWN, lean=-0.2),
    "chin_on_hands": _settle(_MOUTH, lean=0.25),
    "talk": _talk,
    "shrug": _shrug,
    "point": _point,
    "reach_shelf": _reach_shelf,
    "reach_across": _reach_across,
    "hand_over": _hand_over,
    "shake_hands": _shake_hands,
    "write_on_board": _write_on_board,
    "wipe_desk": _wipe_desk,
    "put_on_jacket": _put_on_jacket,
    "check_watch": _check_watch,
    "rub_hands": _rub_hands,
    "wander": _wander,
}
