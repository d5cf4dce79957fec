"""Labelled takes as an endless supply of varied windows."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Self

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d
from sklearn.utils import gen_batches

from appliance.core.names import RAISE_HAND
from appliance.core.skeleton import Flags, Floats, Ints, Track, resampled
from appliance.recognition import features
from appliance.recognition.limbs import hidden_parts, on_body, other_handed, raw_vectors, seen_parts
from appliance.training.data.datasets import Take
from appliance.training.data.progress import Progress, quietly
from appliance.training.fit import augment
from appliance.training.fit.moments import RATE, moment

NOTHING = ""  # the kind of a window in which no labelled movement has just been made
_TOO_CLOSE_BEFORE, _TOO_CLOSE_AFTER = 0.25, 0.6  # seconds around a moment that are neither
_GESTURE, _PHASE, _NEAR_MISS, _EVERYDAY = range(4)
_DWELLING, _MOST_DWELT = 1.5, 20  # the gain in weight from one mistake, and from all
_JUMP_SHARE = 0.06  # of the gestures drawn, which are turned into tracker jumps
_PHASES = ("before", "after")
_DOUBLED_SHARE = 0.1  # of one-handed gestures, which are done with both arms and count as none
_RAISED_SHARE = 0.2  # of strokes, which come straight from a raised hand
_CHUNK = 256  # windows that stay in the processor's cache together
_SIDES = {"left": "right", "right": "left", "cw": "ccw", "ccw": "cw"}


@dataclass(frozen=True, slots=True)
class Batch:
    features: Floats
    kinds: Ints
    excused: Flags  # (windows, gestures): naming it so would be neither right nor wrong
    costs: Floats  # of naming it wrongly
    rows: Ints

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        return cls(
            *(np.concatenate([getattr(it, part.name) for it in batches]) for part in fields(cls))
        )


@dataclass(frozen=True, slots=True)
class LabelFacts:
    """What is known about the labels beyond their names."""

    near_misses: Collection[str] = ()  # meant as gestures, but not ours
    lookalikes: Mapping[str, Collection[str]] = field(default_factory=dict)
    one_handed: Collection[str] = ()  # with both arms at once, these are something else
    strokes: Collection[str] = ()  # short enough to follow a raised hand within one window


@dataclass(frozen=True, slots=True)
class Diet:
    """The defaults are for strangers in unknown rooms, where everyday movement is the danger.

    Each row is of gestures, their lead-ins and aftermaths, near misses, and everyday movement.
    """

    shares: tuple[float, float, float, float] = (0.34, 0.16, 0.12, 0.38)  # of the windows drawn
    costs: tuple[float, float, float, float] = (2, 2, 0.4, 10)  # of firing on it, beside a miss
    untimely_cost: float = 0.3  # of the right name, too early or too late
    garbled_share: float = 0.1  # of everyday movement
    dwells: bool = True  # on the windows that are taken for gestures


NO_FACTS, USUAL_DIET = LabelFacts(), Diet()


class Examples:
    """Every sample of every take, as the end of a window of a known kind.

    The first kinds are the gestures. Then come other labels and each gesture's lead-in and
    aftermath, which are never reported but make the learned features richer, and last NOTHING.
    """

    def __init__(
        self,
        takes: Sequence[Take],
        gestures: Sequence[str],
        mirrored_share: float,
        facts: LabelFacts = NO_FACTS,
        diet: Diet = USUAL_DIET,
        progress: Progress = quietly,
    ) -> None:
        others = {label.label for take in takes for label in take.labels} - set(gestures)
        self.gestures = list(gestures)
        phases = [f"{phase} {name}" for phase in _PHASES for name in gestures]
        self.kinds = [*gestures, *sorted(others), *phases, NOTHING]
        self.diet = diet
        self._lookalikes = facts.lookalikes
        self._one_handed = [i for i, name in enumerate(gestures) if name in facts.one_handed]
        self._strokes = [i for i, name in enumerate(gestures) if name in facts.strokes]
        self._mirrored_share = mirrored_share
        self._mirror = np.array([self._mirror_kind(kind) for kind in self.kinds])
        parts = list(zip(*map(self._tabulate, progress(takes, "Finding the moments")), strict=True))
        sizes = [len(part) for part in parts[0]]
        self._raw, self._seen, self._kind, self._excused, self._idle, self._unrest = map(
            np.concatenate, parts
        )
        self._first = np.repeat(np.cumsum([0, *sizes[:-1]]), sizes)
        meant = {*gestures, *facts.near_misses}
        everyday = [all(label.label not in meant for label in take.labels) for take in takes]
        self._group = np.select(
            [
                self._kind < len(gestures),
                np.repeat(everyday, sizes),
                np.isin(self.kinds, phases)[self._kind],
            ],
            [_GESTURE, _EVERYDAY, _PHASE],
            _NEAR_MISS,
        )
        sources = np.unique([take.source for take in takes], return_inverse=True)[1]
        self._weight = self._balanced(np.repeat(sources, sizes))
        self._start = self._weight
        self._calm = np.flatnonzero(~self._excused.any(axis=1) & (self._kind >= len(gestures)))

    def draw(
        self,
        count: int,
        rng: np.random.Generator,
        describe: Callable[[Floats], Floats] = features.describe,
    ) -> Batch:
        rows = np.searchsorted(np.cumsum(self._weight), rng.random(count) * self._weight.sum())
        kinds, excused = self._kind[rows], self._excused[rows]
        flip = (rng.random(count) < self._mirrored_share) & (self._mirror[kinds] >= 0)
        jump = (rng.random(count) < _JUMP_SHARE) & (kinds < len(self.gestures))
        doubled = np.isin(kinds, self._one_handed) & (self._idle[rows, :2].sum(axis=1) == 1)
        doubled &= rng.random(count) < _DOUBLED_SHARE
        described = np.concatenate(
            [
                describe(self._varied(rows[part], flip[part], jump[part], doubled[part], rng))
                for part in gen_batches(count, _CHUNK)
            ]
        )
        kinds[flip] = self._mirror[kinds[flip]]
        twins = self._mirror[: len(self.gestures)]
        excused[flip] = excused[flip][:, np.where(twins < 0, np.arange(len(twins)), twins)]
        kinds[jump | doubled], excused[jump | doubled] = len(self.kinds) - 1, False
        # Whoever lowers a raised hand is armed, so that nothing else costs more to mistake.
        costly = jump | (np.array(self.kinds) == f"after {RAISE_HAND}")[kinds]
        costs = np.array(self.diet.costs, np.float32)[
            np.select([costly, doubled], [_EVERYDAY, _NEAR_MISS], self._group[rows])
        ]
        return Batch(described, kinds, excused, costs, rows)

    def unseen(self) -> list[str]:
        """The gestures of which there is not one window."""
        counts = np.bincount(self._kind, minlength=len(self.gestures))
        return [name for name, count in zip(self.gestures, counts, strict=False) if not count]

    def phases_of(self, gesture: int) -> list[int]:
        return [self.kinds.index(f"{phase} {self.gestures[gesture]}") for phase in _PHASES]

    def dwell_on(self, rows: Ints, mistaken: Floats) -> None:
        """Draw near these windows more often, as far as each was taken for a gesture (0 to 1)."""
        boost = np.zeros(len(self._weight), np.float32)
        np.maximum.at(boost, rows, mistaken)
        boost = maximum_filter1d(boost, 9) * (self._group != _GESTURE)
        self._weight = np.minimum(self._weight * (1 + _DWELLING * boost), _MOST_DWELT * self._start)
        shares = np.array(self.diet.shares) / (np.bincount(self._group, self._weight, 4) + 1e-12)
        self._weight *= shares[self._group]

    def _varied(
        self, rows: Ints, flip: Flags, jump: Flags, doubled: Flags, rng: np.random.Generator
    ) -> Floats:
        is_gesture = self._kind[rows] < len(self.gestures)
        limbs = self._windows(rows, rng)
        limbs[jump] = augment.as_jumps(limbs[jump], rng)
        if len(self._calm):
            donors = self._windows(rng.choice(self._calm, len(rows) // 4 + 1), rng)
            augment.borrow_limbs(limbs, donors, self._idle[rows], rng)
        raised = np.isin(self._kind[rows], self._strokes) & (rng.random(len(rows)) < _RAISED_SHARE)
        limbs[raised] = augment.from_raised_hand(limbs[raised], rng)
        limbs[doubled] = augment.with_both_arms(limbs[doubled], self._idle[rows[doubled]])
        garbled = (self._group[rows] == _EVERYDAY) & (
            rng.random(len(rows)) < self.diet.garbled_share
        )
        augment.garble(limbs, np.flatnonzero(garbled), rng)
        limbs = augment.restyled(limbs, self._idle[rows], is_gesture, rng)
        limbs[flip] = other_handed(limbs[flip])
        return limbs

    def _windows(self, rows: Ints, rng: np.random.Generator) -> Floats:
        back = augment.lags(len(rows), rng) * (RATE / features.RATE)
        at = np.maximum(rows[:, None] - np.rint(back).astype(np.intp), self._first[rows, None])
        raw = np.ascontiguousarray(self._raw[at].transpose(0, 2, 3, 1))
        return on_body(raw, hidden_parts(raw, self._seen[at].transpose(0, 2, 1)))

    def _mirror_kind(self, kind: str) -> int:
        """What a mirror makes of a kind, or -1 if it makes something that has no name."""
        twin = re.sub("[a-z]+", lambda word: _SIDES.get(word[0], word[0]), kind.lower())
        names = [name.lower() for name in self.kinds]
        if twin == kind.lower():
            return self.kinds.index(kind)
        return names.index(twin) if twin in names else -1

    def _tabulate(self, take: Take) -> tuple[Floats, Flags, Ints, Flags, Flags, Floats]:
        t, raw, seen = evenly(take.track)
        kind = np.full(len(t), len(self.kinds) - 1)
        excused = np.zeros((len(t), len(self.gestures)), bool)
        idle = np.tile([False, False, True, True], (len(t), 1))

        def during(start: float, end: float) -> slice:
            return slice(*np.searchsorted(t, [start, end]))

        for label in take.labels:
            if (when := moment(label, t, raw)) is None:
                continue
            index = self.kinds.index(label.label)
            if index < len(self.gestures):
                early = when.ready - _TOO_CLOSE_BEFORE
                for phase, part in (
                    ("before", kind[during(when.start + 0.3, when.ready)]),
                    ("after", kind[during(when.until, when.end + 2.5)]),
                ):
                    part[part == len(self.kinds) - 1] = self.kinds.index(f"{phase} {label.label}")
                idle[during(when.ready, when.until)] = when.idle
                excused[during(early, max(when.end, when.until + _TOO_CLOSE_AFTER)), index] = True
            kind[during(when.ready, when.until)] = index
            for name in set(self._lookalikes.get(label.label, ())) & set(self.gestures):
                excused[during(when.start, when.end + 1), self.gestures.index(name)] = True
        return raw, seen, kind, excused, idle, _unrest(raw)

    def _balanced(self, source: Ints) -> Floats:
        """Gestures weigh alike, a big collection little more than a small one, stillness little."""
        count = len(self.gestures)
        weight = np.where(self._kind < count, 1.0, np.clip(self._unrest, 0.03, 0.7))
        # A class for each gesture, and one for each other group.
        kind = np.where(self._kind < count, self._kind, count - 1 + self._group)
        cell = kind * (source.max() + 1) + source
        weight /= np.bincount(cell, weight)[cell] ** 0.7
        gestures, *others = self.diet.shares
        shares = np.array([gestures / count] * count + others)
        balanced: Floats = weight * shares[kind] / np.bincount(kind, weight)[kind]
        return balanced


def evenly(track: Track) -> tuple[Floats, Floats, Flags]:
    """A track's times, raw vectors and seen parts at RATE, with its gaps left out."""
    ticks = np.unique(np.rint(track.t * RATE)[:, None] + np.arange(4)) / RATE
    t = ticks[ticks <= track.t[-1] + 0.5 / RATE]
    raw = resampled(track.t, raw_vectors(track.joints).astype(np.float32), t)
    return t, raw, resampled(track.t, seen_parts(track.state).astype(np.float32), t) > 0.5


def _unrest(raw: Floats) -> Floats:
    """For each sample, how many metres the busiest hand or foot spans in the second around it."""
    ends = uniform_filter1d(raw[:, 0:8:2] + raw[:, 1:8:2], 5, axis=0)
    span = maximum_filter1d(ends, RATE, axis=0) - minimum_filter1d(ends, RATE, axis=0)
    busiest: Floats = np.linalg.norm(span, axis=-1).max(axis=-1)
    return busiest
