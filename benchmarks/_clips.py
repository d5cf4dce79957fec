"""The public collections as labelled clips, and the splits that published work scores them on."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from appliance.skeleton import Flags, Ints
from appliance.training.datasets import load
from appliance.training.methods import Clip
from benchmarks import DATA

KUO_TEN = (
    "high_arm_wave two_hand_wave forward_punch side_boxing forward_kick side_kick bend hand_clap "
    "high_throw jogging"
)
ACTION_SETS = {
    "AS1": "horizontal_arm_wave hammer forward_punch high_throw hand_clap bend tennis_serve "
    "pickup_throw",
    "AS2": "high_arm_wave hand_catch draw_x draw_tick draw_circle two_hand_wave forward_kick "
    "side_boxing",
    "AS3": "high_throw forward_kick side_kick jogging tennis_swing tennis_serve golf_swing "
    "pickup_throw",
}


@dataclass(frozen=True)
class Collection:
    """Arrays with a row for each clip."""

    clips: NDArray[np.object_]
    labels: NDArray[np.str_]
    subjects: Ints
    takes: Ints
    views: Ints

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, rows: Flags | Ints) -> "Collection":
        return Collection(*(column[rows] for column in vars(self).values()))

    def only(self, labels: str) -> "Collection":
        return self[np.isin(self.labels, labels.split())]

    def split(self, training: Flags) -> "Split":
        return self[training], self[~training]

    def odd_subjects_train(self) -> "Split":
        return self.split(self.subjects % 2 == 1)

    def random_halves(self, runs: int = 10) -> list["Split"]:
        """Jiang's experiment II: five of the ten people train, drawn afresh for each run."""
        rng = np.random.default_rng(0)
        halves = (rng.choice(np.unique(self.subjects), 5, replace=False) for _ in range(runs))
        return [self.split(np.isin(self.subjects, half)) for half in halves]


Split = tuple[Collection, Collection]


@cache
def collection(source: str) -> Collection:
    rows = [
        (
            Clip(take.track.between(label.start, label.end)),
            label.label,
            int(take.subject or 0),
            take.details["take"],
            take.details.get("view", 1),
        )
        for take in load(DATA, source)
        for label in take.labels
    ]
    return Collection(*map(np.array, zip(*rows, strict=True)))
