"""Everyday movement that comes close to a gesture: a raise, a wave, a swipe or a clap."""

import math
from collections.abc import Callable

from appliance.simulation.figure.actor import NAPE, ON_DESK, ON_LAP, Actor, arm


def _stretch(a: Actor) -> None:
    """Fists by the ears, then slowly up or out, with the back arched."""
    sides = a.choose(("right", "left"), ("right", "left"), ("right",))
    by_ear = arm(0.06, 0.16, 0.08, elbow=(1, -0.6, 0.3))
    overhead = arm(-0.12, 0.5, 0, elbow=(1, 0, 0.3))
    far = a.choose(overhead, arm(0.38, 0.25, -0.1), arm(-0.13, 0, 0.54))
    a.reach(**{side: a.near(by_ear) for side in sides})
    arched = {"lean": a.between(-0.3, -0.05), "tilt": a.between(-0.2, 0.2), "nod": -0.3}
    a.move(a.between(1.3, 2.4), **{side: a.near(far, 0.05) for side in sides}, **arched)
    a.wait(a.between(0.5, 2))
    after = a.choose(NAPE, by_ear)
    a.move(a.between(0.9, 1.5), **{side: a.near(after) for side in sides})


def _wipe_board(a: Actor) -> None:
    out, up, ahead = a.between(-0.05, 0.12), a.between(-0.05, 0.25), a.between(0.4, 0.48)
    slant, beat = a.between(0.5, 2.6), a.between(0.17, 0.35)
    a.reach(right=arm(out, up, ahead), lean=0.1)
    for stroke in range(a.count(7, 4, 12)):
        way = (-1) ** stroke * a.between(0.05, 0.13)
        along = out + 0.015 * stroke + way * math.cos(slant)
        a.move(beat, right=arm(along, up + way * math.sin(slant), ahead))


def _drum(a: Actor) -> None:
    down, beat = a.near(a.choose(ON_DESK, ON_LAP)), a.between(0.13, 0.28)
    up = arm(down[0], down[1] + a.between(0.04, 0.13), down[2])
    a.reach(right=down, left=down)
    for tap in range(a.count(10, 6, 16)):
        a.move(beat, right=(down, up)[tap % 2], left=a.choose((up, down)[tap % 2], down))


def _brush_off(a: Actor) -> None:
    """Crumbs, from the desk, the lap or the shirt."""
    start = a.near(a.choose(ON_DESK, ON_LAP, arm(-0.18, -0.1, 0.14, flare=1)), 0.05)
    end = arm(start[0] + a.between(0.05, 0.25), start[1] - a.between(0, 0.12), start[2] + 0.05)
    a.reach(right=start, nod=0.4)
    for _ in range(a.count(3, 1, 4)):
        a.move(a.between(0.15, 0.25), right=a.near(end))
        a.move(a.between(0.22, 0.35), right=a.near(start))


def _fiddle(a: Actor) -> None:
    """A pen, a lid or a cable: the hands meet, work at it, and now and then part."""
    together = arm(-0.14, a.between(-0.25, 0.02), a.between(0.2, 0.33))
    for _ in range(a.count(1, 1, 2)):
        a.reach(right=together, left=together, nod=0.3)
        a.fidget(1.6, a.between(0.005, 0.03), a.between(0.2, 0.5), right=together, left=together)
        a.move(a.between(0.4, 0.8), right=a.near(arm(0.02, together[1], together[2]), 0.06))


LOOKALIKES: dict[str, Callable[[Actor], None]] = {
    "stretch": _stretch,
    "wipe_board": _wipe_board,
    "drum": _drum,
    "brush_off": _brush_off,
    "fiddle": _fiddle,
}
