"""Takes of the animated figure: more ways of doing each gesture, and of working in an office."""

from collections.abc import Iterable

import numpy as np

from appliance.core.names import POINT, RAISE_HAND
from appliance.simulation.figure import EVERYDAY, perform
from appliance.training.data.datasets import Take
from appliance.training.data.progress import Progress, quietly

SOURCE = "figure"
_SEATED_SHARE = 0.25
_FROM_RAISED_HAND_SHARE = 0.22  # of gestures
# Everyday movements that come nearest to gestures, and how many times as many takes each gets.
_NEAREST = {
    "wander": 8, POINT: 9, "scratch_shoulder": 4, "step_about": 3, "wipe_board": 2, "stir": 1,
    "stretch_sideways": 1, "put_feet_up": 1, "reach_across": 1,
}  # fmt: skip


def performed(names: Iterable[str], each: int, rng: np.random.Generator) -> list[Take]:
    def take(name: str) -> Take:
        seated, raised = rng.random(2) < (_SEATED_SHARE, _FROM_RAISED_HAND_SHARE)
        raised &= name not in (*EVERYDAY, RAISE_HAND, "throw")  # a throw would be its lowering
        return Take(name, *perform(name, rng, bool(seated), bool(raised)), source=_source(name))

    return [take(name) for name in names for _ in range(each)]


def office_life(each: int, rng: np.random.Generator, progress: Progress = quietly) -> list[Take]:
    names = [name for name in EVERYDAY for _ in range(_NEAREST.get(name, 1))]
    return performed(progress(names, "Making office life"), each, rng)


def _source(name: str) -> str:
    """As collections of their own, pointing and the like get a fair share of the windows drawn."""
    if name == POINT:
        return POINT
    return f"{SOURCE}'s lookalikes" if name in _NEAREST and name != "wander" else SOURCE
