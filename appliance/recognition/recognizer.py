"""Tracks in, gestures out."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from appliance.core.events import Candidate, Gesture, NearMiss, Release
from appliance.core.names import RAISE_HAND
from appliance.core.skeleton import Flags, Floats, Track
from appliance.recognition.detector import (
    DEFAULT_SENSITIVITY,
    Criteria,
    Detection,
    DetectionKind,
    Detector,
    threshold,
)
from appliance.recognition.features import describe
from appliance.recognition.hands import hand_of, heights
from appliance.recognition.limbs import LIMB_NAMES, TRUNK, hidden_parts, on_body
from appliance.recognition.model import Model
from appliance.recognition.naming import movement_until, with_past
from appliance.recognition.windows import WindowBuffer, Windows

Recognized = Gesture | Candidate | Release

_NO_SENSITIVITIES: Mapping[str, float] = MappingProxyType({})
_FORGET_AFTER = 5.0  # seconds unseen
_RECENT = 20  # samples, within which something must have moved
_LEAST_MOVEMENT = 0.07  # limb lengths; a wave from the wrist spans a little more
NO_MOVEMENT = -3.0  # the margin of every gesture for someone who keeps still
_HIDDEN_NOTE_EVERY = 3.0  # seconds


class Guess(NamedTuple):
    """What would lead if a hidden arm's guessed place were believed, so that people can be told."""

    t: float
    gesture: int
    margin: float
    arms: str


class Glimpse(NamedTuple):
    """A run of one person's windows, as the model sees them."""

    person: int
    t: list[float]
    limbs: Floats
    margins: Floats
    guesses: list[Guess]
    recent: Track | None


@dataclass(slots=True)
class _Performer:
    detector: Detector
    history: WindowBuffer = field(default_factory=WindowBuffer)
    margins: Floats | None = None
    recent: Track | None = None  # kept only for a namer
    noted_hidden: float = -math.inf


class Recognizer:
    def __init__(
        self,
        model: Model,
        sensitivity: float = DEFAULT_SENSITIVITY,
        sensitivities: Mapping[str, float] = _NO_SENSITIVITIES,
    ) -> None:
        """`sensitivities` overrides `sensitivity` for the gestures that it names."""
        if model.needs_namer:
            raise ValueError(f"a {model.method} model must be opened with open_model")
        self._model = model
        self._criteria = criteria_for(model)
        self._people: dict[int, _Performer] = {}
        self.tune(sensitivity, sensitivities)

    def tune(
        self, sensitivity: float, sensitivities: Mapping[str, float] = _NO_SENSITIVITIES
    ) -> None:
        """Changes the thresholds, and keeps everyone's history."""
        self._sensitivity = sensitivity
        self._criteria.thresholds = [
            threshold(sensitivities.get(name, sensitivity)) for name in self._model.gestures
        ]

    @property
    def threshold(self) -> float:
        """The confidence at which a gesture fires, unless it has a sensitivity of its own."""
        return self._model.confidence(threshold(self._sensitivity))

    @property
    def thresholds(self) -> dict[str, float]:
        """The confidence at which each gesture fires."""
        confidences = map(self._model.confidence, self._criteria.thresholds)
        return dict(zip(self._model.gestures, confidences, strict=True))

    def expectant(self, now: float) -> bool:
        """Whether the next frames may bring an event, so that they should not be kept waiting."""
        in_view = (it for it in self._people.values() if now - it.history.latest < 1)
        return any(person.detector.expectant for person in in_view)

    def scores(self) -> dict[int, dict[str, float]]:
        """Each person's latest confidence in each gesture."""
        names, confidence = self._model.gestures, self._model.confidence
        return {
            number: dict(zip(names, map(confidence, person.margins.tolist()), strict=True))
            for number, person in self._people.items()
            if person.margins is not None
        }

    def push(self, tracks: Sequence[Track]) -> tuple[list[Recognized], list[NearMiss]]:
        """Each list is in time order. How the tracks are cut into chunks changes neither."""
        return self.judge(self.look(tracks))

    def look(self, tracks: Sequence[Track]) -> Iterator[Glimpse]:
        """The costly half of `push`, which no sensitivity changes."""
        for track in tracks:
            person = self._performer(track.person)
            if self._model.namer:
                person.recent = with_past(track, person.recent)
            for windows in person.history.push(track):
                hidden = hidden_parts(windows.raw, windows.seen)
                limbs = on_body(windows.raw, hidden)
                margins = window_margins(self._model, limbs)
                guesses = self._guesses(windows, hidden, margins) if hidden[:, :2].any() else []
                yield Glimpse(track.person, windows.t, limbs, margins, guesses, person.recent)

    def judge(self, glimpses: Iterable[Glimpse]) -> tuple[list[Recognized], list[NearMiss]]:
        """The glimpses may be those of another recogniser with the same model."""
        events = [event for glimpse in glimpses for event in self._events(glimpse)]
        if len(self._people) > 1:
            self._forget_those_gone()
        if not events:
            return [], []
        events.sort(key=lambda event: (event.t, event.person))
        return (
            [event for event in events if not isinstance(event, NearMiss)],
            [event for event in events if isinstance(event, NearMiss)],
        )

    def _performer(self, number: int) -> _Performer:
        if (person := self._people.get(number)) is None:
            person = self._people[number] = _Performer(Detector(self._criteria))
        return person

    def _forget_those_gone(self) -> None:
        since = max(person.history.latest for person in self._people.values()) - _FORGET_AFTER
        self._people = {n: it for n, it in self._people.items() if it.history.latest >= since}

    def _events(self, glimpse: Glimpse) -> Iterator[Recognized | NearMiss]:
        person = self._performer(glimpse.person)
        person.margins = glimpse.margins[-1]
        steps = zip(
            glimpse.t, glimpse.margins.tolist(), heights(glimpse.limbs).tolist(), strict=True
        )
        for row, step in enumerate(steps):
            for found in person.detector.step(*step):
                if event := self._event(found, glimpse.limbs[row], glimpse.person, glimpse.recent):
                    yield event
        for guess in glimpse.guesses:
            fires = guess.margin >= self._criteria.thresholds[guess.gesture]
            if fires and guess.t - person.noted_hidden > _HIDDEN_NOTE_EVERY:
                person.noted_hidden = guess.t
                name, confidence = self._model.gestures[guess.gesture], self._model.confidence
                reason = f"{guess.arms} hidden"
                yield NearMiss(guess.t, name, confidence(guess.margin), glimpse.person, reason)

    def _event(
        self, found: Detection, window: Floats, person: int, recent: Track | None
    ) -> Recognized | NearMiss | None:
        names, confidence = self._model.gestures, self._model.confidence(found.margin)
        name = names[found.gesture]
        if found.kind is DetectionKind.MISSED:
            return NearMiss(found.t, name, confidence, person, "not sure enough")
        if found.kind is DetectionKind.RELEASED:
            return Release(found.t, name, person)
        if found.kind is DetectionKind.CANDIDATE:
            rivals = frozenset(names[rival] for rival in found.rivals)
            return Candidate(found.t, name, confidence, person, hand_of(name, window), rivals)
        # A paper's method was fitted before anything was taught.
        if self._model.namer and recent and name not in self._model.taught:
            name = self._model.namer(movement_until(recent, found.t))
        if name not in names:
            return None
        return Gesture(found.t, name, confidence, person, hand_of(name, window))

    def _guesses(self, windows: Windows, hidden: Flags, margins: Floats) -> list[Guess]:
        rows = np.flatnonzero(hidden[:, :2].any(axis=1) & (margins.max(axis=1) < 0))
        believed = hidden[rows]
        believed[:, :2] = False
        if_believed = window_margins(self._model, on_body(windows.raw[rows], believed))
        return [
            Guess(
                windows.t[row],
                int(its.argmax()),
                float(its.max()),
                "both arms" if hidden[row, :2].all() else LIMB_NAMES[int(hidden[row, 1])],
            )
            for row, its in zip(rows.tolist(), if_believed, strict=True)
        ]


def gestures_in(events: Iterable[Recognized]) -> list[Gesture]:
    return [event for event in events if isinstance(event, Gesture)]


def criteria_for(model: Model, sensitivity: float = DEFAULT_SENSITIVITY) -> Criteria:
    names = model.gestures
    held = names.index(RAISE_HAND) if RAISE_HAND in names else None
    patience = [model.patience.get(name, 0) for name in names]
    return Criteria([threshold(sensitivity)] * len(names), patience, held)


def sensitivity_against(model: Model, confidence: float) -> float | None:
    """The highest sensitivity, in hundredths, whose threshold is over this confidence, if any."""
    levels = (hundredths / 100 for hundredths in range(100, -1, -1))
    return next((it for it in levels if model.confidence(threshold(it)) > confidence), None)


def is_moving(limbs: Floats) -> Flags:
    recent = limbs[:, : TRUNK + 1, :, -_RECENT:]
    moving: Flags = np.abs(recent - recent[..., -1:]).max(axis=(1, 2, 3)) > _LEAST_MOVEMENT
    return moving


def window_margins(model: Model, limbs: Floats) -> Floats:
    moving = is_moving(limbs)
    margins = np.full((len(limbs), len(model.gestures)), NO_MOVEMENT, np.float32)
    if moving.any():
        rows = slice(None) if moving.all() else moving  # a slice copies nothing
        margins[rows] = model.margins(model.feature_map(describe(limbs[rows])))
    return margins
