"""Holds a gesture back from some movements, as widely as its own tries can bear."""

from dataclasses import replace

import numpy as np
from scipy.stats import rankdata
from sklearn.linear_model import Ridge

from appliance.core.skeleton import Floats
from appliance.recognition.detector import DEFAULT_SENSITIVITY, threshold
from appliance.recognition.model import Model, Veto
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.recognition.svm import Linear, Radial, squared_distances
from appliance.recognition.traces import quiet_level
from appliance.simulation import figure
from appliance.training.teach.stand_ins import stand_ins

MOST_LOST = 0.02  # of a gesture's tries, in one lesson
# From wide to narrow: how much like everyday movement weighs beside the marked one, and where the
# veto begins, on the way from the gesture (-1) to the movement (1).
_WIDTHS = (0.5, 0.12), (0.25, 0.25), (0.0, 0.45)
_LIKE_EVERYDAY = 30  # clusters
_STAND_INS = 1500
_CLEARANCE = 0.1  # on that way, from where the veto begins to where it is whole
_FIRES = threshold(DEFAULT_SENSITIVITY)


class Keeper:
    """Stands for one gesture through one lesson."""

    def __init__(self, model: Model, gesture: str, sensitivity: float) -> None:
        rng = np.random.default_rng(0)
        self._gesture, self._sensitivity = gesture, sensitivity
        self._column = model.gestures.index(gesture)
        fitted, checked = (stand_ins(model, gesture, _STAND_INS, rng) for _ in range(2))
        self._fitted = fitted[self._margins(model, fitted) > _FIRES - 0.3]
        self._checked = checked[self._margins(model, checked) >= _FIRES]
        self._worked_as_shown = self._works_as_shown(model)

    def held_back(self, model: Model, movement: Floats) -> Model | None:
        """A model in which these windows count for nothing. None if the gesture would suffer."""
        quiet = quiet_level(self._sensitivity)
        movement = movement[self._margins(model, movement) >= quiet]
        if not len(movement):
            return model
        for share, begins in _WIDTHS if len(self._checked) else ():
            plane = self._plane(model, movement, share)
            begins = min(begins, plane(movement).min() - _CLEARANCE)
            steepness = (_FIRES - quiet) / (0.8 * _CLEARANCE)
            ceiling = _sloping(
                Linear(-steepness * plane.weights, steepness * (begins - plane.bias)), movement
            )
            vetoed = replace(model, vetoes=(*model.vetoes, Veto(self._gesture, "", ceiling)))
            if (
                self._margins(vetoed, movement).max() < quiet
                and np.mean(self._margins(vetoed, self._checked) < _FIRES) <= MOST_LOST
                and self._works_as_shown(vetoed) >= self._worked_as_shown
            ):
                return vetoed
        return None

    def _plane(self, model: Model, movement: Floats, share: float) -> Linear:
        """A least-squares SVM. The person's other mistakes lie towards everyday movement."""
        everyday = model.clusters.of("")
        far = rankdata(squared_distances(everyday, movement).min(axis=1))
        unlike = rankdata(-self._margins(model, everyday))
        groups = movement, everyday[np.argsort(far + unlike)[:_LIKE_EVERYDAY]], self._fitted
        sizes = list(map(len, groups))
        weights = np.repeat(np.array([1 - share, share, 1]) / np.maximum(sizes, 1), sizes)
        inputs = np.concatenate(groups)
        offsets = inputs - np.average(inputs, axis=0, weights=weights)
        ridge = Ridge(alpha=np.mean(weights @ offsets**2))
        ridge.fit(inputs, np.repeat([1, 1, -1], sizes), sample_weight=weights)
        return Linear(ridge.coef_[:, None], np.array([ridge.intercept_]))

    def _works_as_shown(self, model: Model) -> bool:
        if self._gesture not in figure.GESTURES:
            return False
        events, _ = Recognizer(model, self._sensitivity).push([figure.perform(self._gesture)[0]])
        return any(event.gesture == self._gesture for event in gestures_in(events))

    def _margins(self, model: Model, mapped: Floats) -> Floats:
        return model.margins(mapped)[:, self._column]


def _sloping(plane: Linear, near: Floats) -> Radial:
    """The plane, raised to the threshold, in a model file's terms.

    Two wide Gaussians of opposite sign cancel on the plane midway between them, and slope evenly
    across it.
    """
    slope = float(np.linalg.norm(plane.weights))
    normal, middle = plane.weights[:, 0] / slope, near.mean(axis=0)
    middle = middle - normal * plane(middle) / slope
    apart = float(np.linalg.norm(near, axis=1).mean())
    gamma = 0.02 / apart**2
    centres = np.array([middle + apart * normal, middle - apart * normal], np.float32)
    weights = np.array([[1], [-1]], np.float32) * (slope / (4 * gamma * apart))
    return Radial(centres, gamma, Linear(weights, np.array([_FIRES], np.float32)))
