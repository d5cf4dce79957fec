"""Tracks in, gestures out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from appliance.core.events import Gesture, NearMiss
from appliance.core.skeleton import Flags, Floats, Track
from appliance.recognition.detector import DEFAULT_SENSITIVITY, Detection, Detector, threshold
from appliance.recognition.features import describe
from appliance.recognition.limbs import LIMB_NAMES, TRUNK, hidden_parts, on_body
from appliance.recognition.model import Model
from appliance.recognition.naming import movement_until, with_past
from appliance.recognition.windows import WindowBuffer, Windows

_FORGET_AFTER = 5.0  # seconds unseen
_RECENT = 20  # samples, within which something must have moved
_LEAST_MOVEMENT = 0.1  # limb lengths; a small wave spans twice that
NO_MOVEMENT = -3.0  # the margin of every gesture for someone who keeps still
_HIDDEN_NOTE_EVERY = 3.0  # seconds


@dataclass(slots=True)
class _Person:
    detector: Detector
    history: WindowBuffer = field(default_factory=WindowBuffer)
    margins: Floats | None = None
    recent: Track | None = None  # kept only for a namer
    noted_hidden: float = -math.inf


class Recognizer:
    def __init__(self, model: Model, sensitivity: float = DEFAULT_SENSITIVITY) -> None:
        self._model = model
        self._margin = threshold(sensitivity)
        self._people: dict[int, _Person] = {}
        if model.needs_namer:
            raise ValueError(f"a {model.method} model must be opened with open_model")

    @property
    def threshold(self) -> float:
        """The confidence at which a gesture fires."""
        return self._model.confidence(self._margin)

    def scores(self) -> dict[int, dict[str, float]]:
        """Each person's latest confidence in each gesture."""
        names, confidence = self._model.gestures, self._model.confidence
        return {
            number: dict(zip(names, map(confidence, person.margins.tolist()), strict=True))
            for number, person in self._people.items()
            if person.margins is not None
        }

    def push(self, tracks: Sequence[Track]) -> tuple[list[Gesture], list[NearMiss]]:
        events = [event for track in tracks for event in self._follow(track)]
        if tracks:
            now = max(self._people[track.person].history.latest for track in tracks)
            for number, person in list(self._people.items()):
                if now - person.history.latest > _FORGET_AFTER:
                    del self._people[number]
        events.sort(key=lambda event: (event.t, event.person))
        return (
            [event for event in events if isinstance(event, Gesture)],
            [event for event in events if isinstance(event, NearMiss)],
        )

    def _follow(self, track: Track) -> list[Gesture | NearMiss]:
        if (person := self._people.get(track.person)) is None:
            person = self._people[track.person] = _Person(Detector(self._margin))
        if self._model.namer:
            person.recent = with_past(track, person.recent)
        events: list[Gesture | NearMiss] = []
        for windows in person.history.push(track):
            hidden = hidden_parts(windows.raw, windows.seen)
            margins = window_margins(self._model, on_body(windows.raw, hidden))
            person.margins = margins[-1]
            found = person.detector.push(windows.t, margins)
            events += filter(
                None, (self._event(each, track.person, person.recent) for each in found)
            )
            if hidden[:, :2].any():
                events += self._hidden_gestures(windows, hidden, margins, person, track.person)
        return events

    def _event(
        self, found: Detection, person: int, recent: Track | None
    ) -> Gesture | NearMiss | None:
        name, confidence = self._model.gestures[found.gesture], self._model.confidence(found.margin)
        if not found.fired:
            return NearMiss(found.t, name, confidence, person, "not sure enough")
        # A paper's method was fitted before anything was taught.
        if self._model.namer and recent and name not in self._model.taught:
            name = self._model.namer(movement_until(recent, found.t))
        return Gesture(found.t, name, confidence, person) if name in self._model.gestures else None

    def _hidden_gestures(
        self, windows: Windows, hidden: Flags, margins: Floats, person: _Person, number: int
    ) -> list[NearMiss]:
        """What would have fired if a guessed arm were believed, so that people can be told."""
        rows = np.flatnonzero(hidden[:, :2].any(axis=1) & (margins.max(axis=1) < 0))
        believed = hidden[rows]
        believed[:, :2] = False
        guesses = window_margins(self._model, on_body(windows.raw[rows], believed))
        misses = []
        for row, guess in zip(rows.tolist(), guesses, strict=True):
            t = windows.t[row]
            if guess.max() >= self._margin and t - person.noted_hidden > _HIDDEN_NOTE_EVERY:
                person.noted_hidden = t
                arms = "both arms" if hidden[row, :2].all() else LIMB_NAMES[int(hidden[row, 1])]
                name, confidence = self._model.gestures[guess.argmax()], guess.max()
                misses.append(
                    NearMiss(t, name, self._model.confidence(confidence), number, f"{arms} hidden")
                )
        return misses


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
