"""Gestures that are made standing."""

import math
from collections.abc import Callable
from functools import partial

from appliance.simulation.figure.actor import FOOT_DOWN, GUARD, Actor, Target, arm


def _kick(a: Actor, sideways: bool) -> None:
    bearing = a.pick(1.5, 1.1, 1.7) if sideways else a.pick(0, -0.55, 0.3)
    swing = a.pick(0.95, 0.8, 1.45) if sideways else a.pick(1.0, 0.52, 1.4)
    seconds = a.choose(a.pick(0.24, 0.15, 0.32), a.between(0.15, 0.32), a.between(0.3, 0.6))
    level = 0.83 * math.sin(swing)
    foot = (level * math.sin(bearing), 0.83 * (1 - math.cos(swing)), level * math.cos(bearing))
    chambered = (0.15 * sideways, swing * a.pick(0.3, 0.2, 0.36), a.between(-0.1, 0.15))
    back = 0 if sideways else a.between(0.05, 0.55)
    drawn_back = (0.02 + back * a.between(-0.2, 0.5), 0.05 + back * a.between(0.1, 0.7), -back)
    balance = a.choose(arm(0.22, -0.46, 0.1), arm(0.35, -0.3, 0.1), GUARD, None)
    arms = {"right": a.near(balance, 0.08), "left": a.near(balance, 0.08)} if balance else {}
    swung: dict[str, Target] = {}
    if not sideways and a.chance(0.45):  # as at a ball: the far arm opens, and comes across
        arms = {
            "right": a.near(arm(0.1, -0.48, 0.2), 0.08),
            "left": a.near(arm(0.4, -0.3, 0), 0.15),
        }
        right, left = a.near(arm(0.2, -0.45, -0.2), 0.1), a.near(arm(0, -0.3, 0.35), 0.15)
        swung = {"right": right, "left": left, "twist": a.between(-0.6, 0)}
    ready = drawn_back if swung else a.choose(chambered, drawn_back)
    ahead = a.between(0.15, 0.4) if a.chance(0.3) else 0  # a step into the kick
    if ahead:
        a.move(0.22, left_foot=(0, 0.08, ahead / 3), place=(0, ahead / 3))
        a.move(0.22, left_foot=FOOT_DOWN, right_foot=(0, 0.03, -ahead / 2), place=(0, ahead))
    a.glide(0.25 + back / 3, right_foot=ready, place=(-0.06, ahead), **arms)
    away = {"tilt" if sideways else "lean": -swing * a.between(0.05, 0.35)}
    a.move(seconds, right_foot=foot, **away, **swung)
    a.end_stroke()
    a.hesitate(a.pick(0.06, 0, 0.2))
    if ready is chambered:
        a.move(0.22, right_foot=chambered)
    a.move(0.2 + 0.6 * seconds, right_foot=FOOT_DOWN, lean=0, tilt=0, place=(0, ahead))


def _bend(a: Actor) -> None:
    lean = a.pick(1.15, 0.55, 1.6)
    hands = a.choose(arm(0, -0.55, 0.08), arm(0, -0.5, -0.15), arm(0.05, -0.38, -0.35, 2))
    front = a.near(arm(-0.2, -0.32, 0.14, 1.5)) if a.chance(0.2) else hands  # across the waist
    feet = (0.02, 0, 0.12 * lean)
    legs = {"right_foot": feet, "left_foot": feet, "place": (0, -0.12 * lean)}
    drop = a.pick(0.03, 0.01, 0.16)
    a.move(a.pick(0.9, 0.6, 1.3), lean=lean, drop=drop, right=front, left=hands, **legs)
    a.hesitate(a.pick(0.25, 0, 0.8))
    a.move(a.pick(0.85, 0.6, 1.2), place=(0, 0), **a.rest)
    a.end_stroke()


def _jog(a: Actor) -> None:
    lift, behind = a.pick(0.25, 0.1, 0.4), a.pick(-0.1, -0.3, 0.1)
    pump, up, beat = a.pick(0.11, 0.04, 0.17), a.between(-0.26, -0.12), a.pick(0.17, 0.14, 0.2)
    ahead, back = arm(-0.06, up + pump, 0.22 + pump), arm(0.03, up - pump / 2, 0.22 - pump)
    a.move(0.3, right=arm(0, up, 0.22), left=arm(0, up, 0.22), lean=a.between(0, 0.15))
    for step in range(a.count(8, 5, 12)):
        one, other = ("right", "left") if step % 2 else ("left", "right")
        foot = f"{one}_foot"
        a.move(beat, **{foot: (0, lift, behind), one: back, other: ahead}, drop=-0.02)
        a.move(beat, **{foot: FOOT_DOWN}, drop=0.04)
    a.end_stroke()


STANDING_GESTURES: dict[str, Callable[[Actor], None]] = {
    "kick": partial(_kick, sideways=False),
    "side_kick": partial(_kick, sideways=True),
    "bend": _bend,
    "jog": _jog,
}
