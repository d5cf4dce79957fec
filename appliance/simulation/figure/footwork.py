"""Gestures that are made standing."""

import math
from collections.abc import Callable
from functools import partial

from appliance.simulation.figure.actor import FOOT_DOWN, GUARD, Actor, arm


def _kick(a: Actor, sideways: bool) -> None:
    bearing = a.pick(1.5, 1.15, 1.65) if sideways else a.pick(0, -0.15, 0.25)
    swing, seconds = a.pick(1.0, 0.45, 1.4) - 0.15 * sideways, a.pick(0.24, 0.17, 0.38)
    level = 0.83 * math.sin(swing)
    foot = (level * math.sin(bearing), 0.83 * (1 - math.cos(swing)), level * math.cos(bearing))
    chambered = (0.15 * sideways, swing * a.pick(0.3, 0.2, 0.36), a.between(-0.1, 0.15))
    drawn_back = (0.02, 0.08, 0 if sideways else a.between(-0.35, -0.05))
    balance = a.choose(arm(0.22, -0.46, 0.1), arm(0.35, -0.3, 0.1), GUARD, None)
    arms = {"right": a.near(balance, 0.08), "left": a.near(balance, 0.08)} if balance else {}
    ready = a.choose(chambered, drawn_back)
    ahead = a.between(0.15, 0.4) if a.chance(0.3) else 0  # a step into the kick
    if ahead:
        a.move(0.22, left_foot=(0, 0.08, ahead / 3), place=(0, ahead / 3))
        a.move(0.22, left_foot=FOOT_DOWN, right_foot=(0, 0.03, -ahead / 2), place=(0, ahead))
    a.glide(0.3, right_foot=ready, place=(-0.06, ahead), **arms)
    away = {"tilt" if sideways else "lean": -swing * a.between(0.05, 0.35)}
    a.move(seconds, right_foot=foot, **away)
    a.end_stroke()
    a.hesitate(a.pick(0.06, 0, 0.2))
    if ready is chambered:
        a.move(0.22, right_foot=chambered)
    a.move(0.35, right_foot=FOOT_DOWN, lean=0, tilt=0, place=(0, ahead))


def _bend(a: Actor) -> None:
    lean = a.pick(1.15, 0.7, 1.55)
    hands = a.choose(arm(0, -0.55, 0.08), arm(0, -0.5, -0.15), arm(0.05, -0.38, -0.35, 2))
    feet = (0.02, 0, 0.12 * lean)
    legs = {"right_foot": feet, "left_foot": feet, "place": (0, -0.12 * lean)}
    drop = a.pick(0.03, 0.01, 0.16)
    a.move(a.pick(0.9, 0.6, 1.3), lean=lean, drop=drop, right=hands, left=hands, **legs)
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
