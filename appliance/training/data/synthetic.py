"""Takes of the animated figure: more ways of doing each gesture, and of working in an office."""

from collections.abc import Iterable

import numpy as np

from appliance.simulation.figure import EVERYDAY, perform
from appliance.training.data.datasets import Take

SOURCE = "figure"
_SEATED_SHARE = 0.3


def performed(names: Iterable[str], each: int, rng: np.random.Generator) -> list[Take]:
    return [
        Take(name, *perform(name, rng, seated=rng.random() < _SEATED_SHARE), source=SOURCE)
        for name in names
        for _ in range(each)
    ]


def office_life(each: int, rng: np.random.Generator) -> list[Take]:
    # Aimless reaches come nearest to gestures, and no two are alike.
    return performed([*EVERYDAY, *["wander"] * 9], each, rng)
