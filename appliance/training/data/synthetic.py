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


def performed(names: Iterable[str], each: int, rng: np.random.Generator) -> list[Take]:
    def take(name: str) -> Take:
        seated, raised = rng.random(2) < (_SEATED_SHARE, _FROM_RAISED_HAND_SHARE)
        raised &= name not in (*EVERYDAY, RAISE_HAND, "throw")  # a throw would be its lowering
        # As a collection of its own, pointing gets a fair share of the windows drawn.
        source = POINT if name == POINT else SOURCE
        return Take(name, *perform(name, rng, bool(seated), bool(raised)), source=source)

    return [take(name) for name in names for _ in range(each)]


def office_life(each: int, rng: np.random.Generator, progress: Progress = quietly) -> list[Take]:
    # Aimless reaches come nearest to gestures, and no two are alike. Pointing must fire nothing.
    names = [*EVERYDAY, *["wander"] * 9, *[POINT] * 9, *["step_about"] * 2]
    return performed(progress(names, "Making office life"), each, rng)
