"""What a model saw of one movement: its own features, which hold no skeleton."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.core.skeleton import Floats, Track
from appliance.recognition.detector import ARMED, threshold
from appliance.recognition.features import describe
from appliance.recognition.limbs import hidden_parts, on_body
from appliance.recognition.model import Model
from appliance.recognition.recognizer import is_moving
from appliance.recognition.windows import WindowBuffer

# Seconds.
_BEFORE, _AFTER = 1.0, 0.1  # round an event, within which lies what caused it
_PAUSE = 0.8  # parts two movements
_SLACK = 0.1  # of margin


@dataclass(frozen=True, slots=True, eq=False)
class Trace:
    """The windows for which one movement was anything like a gesture."""

    gesture: str
    t: float  # of the event
    start: float
    end: float
    mapped: Floats  # (windows, mapped features)


@dataclass(frozen=True, slots=True, eq=False)
class MappedTrack:
    """Every window in which a person moves, in time order."""

    t: Floats
    mapped: Floats

    @classmethod
    def of(cls, model: Model, track: Track) -> Self:
        """With the windows that frames a tick later would give, and with guessed arms believed."""
        times: list[Floats] = [np.empty(0)]
        mapped: list[Floats] = [np.empty((0, len(model.svm.weights)), np.float32)]
        for shifted in filter(None, (track, track[1:])):
            for windows in WindowBuffer().push(shifted):
                hidden = hidden_parts(windows.raw, windows.seen)
                guessed = hidden[:, :2].any(axis=1)
                believed = hidden[guessed] & (np.arange(hidden.shape[1]) >= 2)
                limbs = on_body(
                    np.concatenate([windows.raw, windows.raw[guessed]]),
                    np.concatenate([hidden, believed]),
                )
                if (moving := is_moving(limbs)).any():
                    times.append(np.append(windows.t, np.compress(guessed, windows.t))[moving])
                    mapped.append(model.feature_map(describe(limbs[moving])))
        order = np.argsort(t := np.concatenate(times))
        return cls(t[order], np.concatenate(mapped)[order])

    def trace(self, model: Model, gesture: str, t: float, sensitivity: float) -> Trace | None:
        """Of the movement that gave this event. None if the model finds it nothing like that."""
        margins = model.margins(self.mapped)
        near = np.flatnonzero((t - _BEFORE <= self.t) & (self.t <= t + _AFTER))
        if not len(near):
            return None
        column = model.gestures.index(gesture)
        if model.namer:  # which may have renamed what the detector found
            column = int(margins[near[-4:]].max(axis=0).argmax())
        peak = near[margins[near, column].argmax()]
        alike = np.flatnonzero(margins[:, column] >= quiet_level(sensitivity))
        runs = np.split(alike, np.flatnonzero(np.diff(self.t[alike]) > _PAUSE) + 1)
        if (rows := next((run for run in runs if peak in run), None)) is None:
            return None
        start, end = self.t[rows[[0, -1]]].tolist()
        return Trace(model.gestures[column], t, start, end, self.mapped[rows])


def quiet_level(sensitivity: float) -> float:
    """A margin that is no candidate and no near miss, and fires at no other sensitivity either."""
    return min(threshold(sensitivity) - ARMED, threshold(1)) - _SLACK


def feature_space(model: Model) -> str:
    """Shared by the models whose features mean the same, as after teaching or forgetting."""
    arrays = (it for layer in model.feature_map.layers for it in (layer.weights, layer.bias))
    return hashlib.sha256(b"".join(it.tobytes() for it in arrays)).hexdigest()[:16]
