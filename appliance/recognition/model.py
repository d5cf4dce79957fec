"""A trained model: a feature map, an SVM for each gesture, and what teaching needs."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from appliance.core.errors import ApplianceError
from appliance.core.names import NAME_PATTERN, suggestion
from appliance.core.skeleton import JOINT_COUNT, Floats, Track
from appliance.recognition.array_file import read_arrays, write_arrays
from appliance.recognition.features import FEATURE_COUNT, WINDOW
from appliance.recognition.svm import FeatureMap, Linear, Radial

# Covers the meaning of the features as well as the layout of the file.
FORMAT_VERSION = 1
METHODS = ("default", "kuo", "jiang")
_FORMAT = "gesture-appliance model"


@dataclass(frozen=True, slots=True, eq=False)
class Taught:
    svm: Radial
    example: Floats  # the mean movement, (samples, 20, 3) at 15 a second


@dataclass(frozen=True, slots=True, eq=False)
class Veto:
    """A ceiling on a gesture's margin, low only near a movement that was taught apart from it."""

    gesture: str
    taught_with: str  # the gesture whose removal lifts it, or "" for "not a gesture"
    ceiling: Radial


@dataclass(frozen=True, slots=True, eq=False)
class Clusters:
    """Means of many training windows in the mapped space: all that is kept of them."""

    centres: Floats  # (clusters, mapped features)
    gestures: tuple[str, ...]  # what each is of; "" for other movement

    def of(self, gesture: str) -> Floats:
        return self.centres[np.flatnonzero(np.array(self.gestures) == gesture)]


@dataclass(frozen=True, eq=False)
class Model:
    trained: tuple[str, ...]
    feature_map: FeatureMap
    svm: Linear  # one output for each trained gesture
    clusters: Clusters
    calibration: tuple[float, float]  # slope and offset from margin to log-odds
    method: str = "default"
    clip_classifier: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    taught: Mapping[str, Taught] = field(default_factory=dict)
    vetoes: tuple[Veto, ...] = ()
    namer: Callable[[Track], str] | None = None  # a paper's classifier, once it is restored
    # Windows for which a gesture must stay ahead of its rivals before it fires, if any.
    patience: Mapping[str, int] = field(default_factory=dict)
    # A paper's classifier again, fitted to movements as the detector cuts them.
    live_classifier: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    @property
    def needs_namer(self) -> bool:
        return self.method != "default" and self.namer is None

    @cached_property
    def gestures(self) -> tuple[str, ...]:
        return (*self.trained, *self.taught)

    def margins(self, mapped: Floats) -> Floats:
        """(windows, gestures): positive on the gesture's side of its SVM."""
        taught = [each.svm(mapped) for each in self.taught.values()]
        margins: Floats = np.concatenate([self.svm(mapped), *taught], axis=1)
        for veto in self.vetoes:
            column = margins[:, self.gestures.index(veto.gesture)]
            np.minimum(column, veto.ceiling(mapped)[:, 0], out=column)
        return margins

    def confidence(self, margin: float) -> float:
        slope, offset = self.calibration
        return float(0.5 + 0.5 * np.tanh((slope * margin + offset) / 2))

    def example(self, name: str) -> Floats | None:
        return self.taught[name].example if name in self.taught else None

    def without(self, name: str) -> Self:
        if name not in self.gestures:
            raise ApplianceError(f'the model has no "{name}"; {suggestion(name, self.gestures)}')
        if len(self.gestures) == 1:
            raise ApplianceError(f'"{name}" is the last gesture; teach another before removing it')
        kept = [index for index, gesture in enumerate(self.trained) if gesture != name]
        return replace(
            self,
            trained=tuple(self.trained[index] for index in kept),
            svm=Linear(self.svm.weights[:, kept], self.svm.bias[kept]),
            # It stays known as a movement that nothing taught later should be taken for.
            clusters=replace(
                self.clusters,
                gestures=tuple("" if of == name else of for of in self.clusters.gestures),
            ),
            patience={gesture: it for gesture, it in self.patience.items() if gesture != name},
            taught={gesture: it for gesture, it in self.taught.items() if gesture != name},
            vetoes=tuple(v for v in self.vetoes if name not in (v.gesture, v.taught_with)),
        )


def save_model(model: Model, path: Path) -> None:
    def radial(svm: Radial) -> list[object]:
        return [svm.centres, svm.gamma, svm.linear.weights, svm.linear.bias]

    write_arrays(
        path,
        {
            "format": _FORMAT,
            "version": FORMAT_VERSION,
            "method": model.method,
            "trained": list(model.trained),
            "feature_map": [[layer.weights, layer.bias] for layer in model.feature_map.layers],
            "svm": [model.svm.weights, model.svm.bias],
            "calibration": list(model.calibration),
            "patience": dict(model.patience),
            "centres": model.clusters.centres.astype(np.float16),
            "centre_gestures": list(model.clusters.gestures),
            "clip_classifier": dict(model.clip_classifier),
            "live_classifier": dict(model.live_classifier),
            "taught": {name: [radial(it.svm), it.example] for name, it in model.taught.items()},
            "vetoes": [[it.gesture, it.taught_with, radial(it.ceiling)] for it in model.vetoes],
        },
    )


def load_model(path: Path) -> Model:
    try:
        stored = read_arrays(path)
        if stored["format"] != _FORMAT:
            raise ValueError("another format")
        if stored["version"] != FORMAT_VERSION:
            raise ApplianceError(
                f"{path} is a model of format {int(stored['version'])}, and this release reads "
                f"format {FORMAT_VERSION}; upgrade the appliance"
            )
        return _checked(stored)
    except (ValueError, TypeError, LookupError, AttributeError):
        raise ApplianceError(
            f"{path} is cut off, damaged or not a gesture model; copy it again, or make one with "
            "`appliance train` or `appliance teach`"
        ) from None


def _checked(stored: dict[str, Any]) -> Model:
    """The model, once every part is known to fit the next."""
    layers: list[Linear] = []
    for weights, bias in stored["feature_map"]:
        inputs = len(layers[-1].bias) if layers else FEATURE_COUNT
        layers.append(_linear(weights, bias, inputs, len(bias)))
    width = sum(len(layer.bias) for layer in layers)

    def radial(centres: Floats, gamma: float, weights: Floats, bias: Floats) -> Radial:
        linear = _linear(weights, bias, len(centres), 1)
        return Radial(_numbers(centres, len(centres), width), float(gamma), linear)

    trained, labels = tuple(stored["trained"]), tuple(stored["centre_gestures"])
    slope, offset = map(float, stored["calibration"])
    model = Model(
        trained,
        FeatureMap(tuple(layers)),
        _linear(stored["svm"][0], stored["svm"][1], width, len(trained)),
        Clusters(_numbers(stored["centres"], len(labels), width), labels),
        (slope, offset),
        stored["method"],
        stored["clip_classifier"],
        {
            name: Taught(radial(*svm), _numbers(example, len(example), JOINT_COUNT, 3))
            for name, (svm, example) in stored["taught"].items()
        },
        tuple(Veto(gesture, by, radial(*svm)) for gesture, by, svm in stored["vetoes"]),
        patience=stored.get("patience", {}),
        live_classifier=stored.get("live_classifier", {}),
    )
    arrays = [*model.clip_classifier.values(), *model.live_classifier.values()]
    if not (
        layers
        and model.gestures
        and math.isfinite(slope + offset)
        and all(re.fullmatch(NAME_PATTERN, name) for name in model.gestures)
        and all(veto.gesture in model.gestures for veto in model.vetoes)
        and model.method in METHODS
        and all(windows in range(WINDOW) for windows in model.patience.values())
        and all(isinstance(array, np.ndarray) for array in arrays)
    ):
        raise ValueError("inconsistent")
    return model


def _linear(weights: Floats, bias: Floats, inputs: int, outputs: int) -> Linear:
    return Linear(_numbers(weights, inputs, outputs), _numbers(bias, outputs))


def _numbers(array: Floats, *shape: int) -> Floats:
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError("not the numbers expected")
    return np.ascontiguousarray(array, np.float32)
