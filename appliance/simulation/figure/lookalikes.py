"""Everyday movement that comes close to a gesture: a raise, a wave, a swipe or a clap."""

import math
from collections.abc import Callable

from appliance.simulation.figure.actor import NAPE, ON_DESK, ON_HIP, ON_LAP, Actor, aimed, arm


def _stretch(a: Actor) -> None:
    """Fists by the ears, then slowly up or out, with the back arched."""
    sides = ("right",) if a.chance(0.15) else ("right", "left")
    by_ear = arm(0.06, 0.16, 0.08, elbow=(1, -0.6, 0.3))
    overhead = arm(-0.12, 0.5, 0, elbow=(1, 0, 0.3))
    far = a.choose(overhead, arm(0.38, 0.25, -0.1), arm(-0.13, 0, 0.54))
    a.reach(**{side: a.near(by_ear) for side in sides})
    arched = {"lean": a.between(-0.3, -0.05), "tilt": a.between(-0.2, 0.2), "nod": -0.3}
    a.move(a.between(1.3, 2.4), **{side: a.near(far, 0.05) for side in sides}, **arched)
    a.wait(a.between(0.5, 2))
    after = a.choose(NAPE, by_ear)
    a.move(a.between(0.9, 1.5), **{side: a.near(after) for side in sides})


def _stretch_sideways(a: Actor) -> None:
    """The trunk bends to one side, under an arm that arches over or with hands on hips."""
    over = arm(a.between(-0.35, -0.1), a.between(0.35, 0.48), 0.05, elbow=(1, 0.2, 0.2))
    if arched := not a.chance(0.3):
        a.glide(a.between(0.5, 0.9), right=aimed(a.between(0.6, 1.5), 0.1, a.between(0.35, 0.56)))
    left = a.choose(ON_HIP, a.rest["left"], over) if arched else ON_HIP
    a.move(
        a.between(0.8, 1.5), right=over if arched else ON_HIP, left=left, tilt=-a.between(0.2, 0.6)
    )
    a.wait(a.between(0.3, 1.5))
    a.move(a.between(0.7, 1.3), right=aimed(1.3, 0.2, 0.45) if arched else ON_HIP, tilt=0)


def _spread_arms(a: Actor) -> None:
    wide = aimed(a.between(1.1, 1.7), a.between(-0.5, 0.15), a.between(0.5, 0.58))
    a.move(a.between(0.6, 1.4), right=wide, left=a.near(wide))
    a.wait(a.between(0.3, 1.5))


def _swing_arms(a: Actor) -> None:
    """Loosely, while waiting: to and fro, or round the turning trunk."""
    size, twist, beat = a.between(0.1, 0.3), a.choose(0, a.between(0.2, 0.8)), a.between(0.4, 0.7)
    together = a.choose(1, -1)
    for swing in range(a.count(4, 3, 7)):
        way = (-1) ** swing
        right, left = (
            arm(0.08 - s * twist / 3, -0.5, 0.05 + s * size) for s in (way, together * way)
        )
        a.move(beat, right=right, left=left, twist=way * twist)


def _stir(a: Actor) -> None:
    """A cup or a pot: small, level rounds."""
    out, up, ahead = a.between(-0.18, 0.08), a.between(-0.35, -0.05), a.between(0.24, 0.42)
    radius, way, flare = a.between(0.015, 0.08), a.choose(1, -1), a.between(0.4, 2)
    cup = a.choose(arm(-0.3 - out, up - 0.1, ahead), a.rest["left"])
    a.reach(right=arm(out, up, ahead, flare), left=cup, nod=0.35)
    turns = a.count(5, 3, 8)
    rim = [(radius * math.cos(i), radius * math.sin(way * i)) for i in range(6 * turns)]
    spoon = [arm(out + x, up + 0.3 * z, ahead + z, flare) for x, z in rim]
    a.follow(turns * a.between(0.35, 0.8), [{"right": pose} for pose in spoon])


def _wipe_board(a: Actor) -> None:
    out, up, ahead = a.between(-0.08, 0.15), a.between(-0.1, 0.28), a.between(0.38, 0.5)
    slant, beat = a.pick(1.55, 0.4, 2.7), a.between(0.17, 0.4)
    size, drift = a.pick(0.09, 0.04, 0.16), a.pick(0.015, -0.025, 0.025)
    a.reach(right=arm(out, up, ahead), lean=0.1)
    for stroke in range(a.count(7, 4, 12)):
        way = (-1) ** stroke * size * a.between(0.6, 1.3)
        along = out + drift * stroke + way * math.cos(slant)
        a.move(beat * a.between(0.8, 1.2), right=arm(along, up + way * math.sin(slant), ahead))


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
    "stretch_sideways": _stretch_sideways,
    "spread_arms": _spread_arms,
    "swing_arms": _swing_arms,
    "stir": _stir,
    "wipe_board": _wipe_board,
    "drum": _drum,
    "brush_off": _brush_off,
    "fiddle": _fiddle,
}
