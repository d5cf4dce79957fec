"""The public collections as labelled clips, the published splits, and scores on those."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone

from appliance.core.skeleton import Flags, Ints
from appliance.training.data.clip import Clip
from appliance.training.data.datasets import load
from benchmarks import DATA
from benchmarks._tables import share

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

    def each_left_out(self, groups: Ints) -> list["Split"]:
        return [self.split(groups != group) for group in np.unique(groups)]


Split = tuple[Collection, Collection]


@cache
def collection(source: str) -> Collection:
    rows = [
        (
            Clip(take.track.between(label.start, label.end)),
            label.label,
            int(take.subject or 0),
            take.details.get("take", 1),
            take.details.get("view", 1),
        )
        for take in load(DATA, source)
        for label in take.labels
    ]
    return Collection(*map(np.array, zip(*rows, strict=True)))


@dataclass(frozen=True)
class Outcome:
    """The true and the given names of every test clip, and the mean CPU seconds of a split."""

    labels: NDArray[np.str_]
    names: NDArray[np.str_]
    training: float
    naming: float

    @property
    def right(self) -> Flags:
        return np.asarray(self.labels == self.names)

    def accuracy(self) -> str:
        return share(int(self.right.sum()), len(self.right))

    def recalls(self) -> dict[str, float]:
        classes = np.unique(self.labels).tolist()
        return {label: 100 * self.right[self.labels == label].mean() for label in classes}


def outcome(method: BaseEstimator, splits: Iterable[Split]) -> Outcome:
    labels, names, moments = [], [], []
    for training, test in splits:
        start = time.process_time()
        fitted = clone(method).fit(training.clips, training.labels)
        trained = time.process_time()
        names.append(fitted.predict(test.clips))
        moments.append((start, trained, time.process_time()))
        labels.append(test.labels)
    return Outcome(np.concatenate(labels), np.concatenate(names), *np.diff(moments).mean(axis=0))
