"""A trained model: a feature map, a linear SVM for each gesture, and what teaching needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from appliance.errors import ApplianceError
from appliance.names import suggestion
from appliance.recognition.array_file import read_arrays, write_arrays
from appliance.recognition.features import FEATURE_COUNT
from appliance.skeleton import JOINT_COUNT, Floats

# Covers the meaning of the features as well as the layout of the file.
FORMAT_VERSION = 1
METHODS = ("default", "kuo", "jiang")


@dataclass(frozen=True, slots=True, eq=False)
class Linear:
    weights: Floats  # (inputs, outputs)
    bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self.weights
        outputs += self.bias
        return outputs

    def only(self, outputs: list[int]) -> Self:
        return type(self)(self.weights[:, outputs], self.bias[outputs])

    def beside(self, other: Self) -> Self:
        weights = np.concatenate([self.weights, other.weights], axis=1)
        return type(self)(weights, np.concatenate([self.bias, other.bias]))


@dataclass(frozen=True, slots=True, eq=False)
class FeatureMap:
    """Layers that are rectified in turn. The SVMs read the outputs of all."""

    layers: tuple[Linear, ...]

    def __call__(self, features: Floats) -> Floats:
        outputs = [features]
        for layer in self.layers:
            outputs.append(np.maximum(layer(outputs[-1]), 0))
        return np.concatenate(outputs[1:], axis=1)


@dataclass(frozen=True, slots=True, eq=False)
class Veto:
    """An SVM that holds a gesture back where a movement that was taught apart from it lies."""

    gesture: str
    taught_with: str  # the gesture whose removal lifts it, or "" for "not a gesture"
    svm: Linear


@dataclass(frozen=True, slots=True, eq=False)
class Clusters:
    """Means of many training windows in the mapped space: all that is kept of them."""

    centres: Floats  # (clusters, mapped features)
    gestures: tuple[str, ...]  # what each is of; "" for other movement


@dataclass(frozen=True, eq=False)
class Model:
    gestures: tuple[str, ...]
    feature_map: FeatureMap
    svm: Linear
    clusters: Clusters
    calibration: tuple[float, float]  # slope and offset from margin to log-odds
    method: str = "default"
    clip_classifier: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    vetoes: tuple[Veto, ...] = ()
    taught: Mapping[str, Floats] = field(default_factory=dict)

    def margins(self, mapped: Floats) -> Floats:
        """(windows, gestures): positive on the gesture's side of its SVM."""
        margins = self.svm(mapped)
        for veto, column in zip(self.vetoes, self._vetoed_columns, strict=True):
            margins[:, column] = np.minimum(margins[:, column], -veto.svm(mapped)[:, 0])
        return margins

    def confidence(self, margin: float) -> float:
        slope, offset = self.calibration
        return float(0.5 + 0.5 * np.tanh((slope * margin + offset) / 2))

    def example(self, name: str) -> Floats | None:
        """A taught gesture's mean movement, (samples, 20, 3) at 15 a second."""
        return self.taught.get(name)

    def without(self, name: str) -> Self:
        if name not in self.gestures:
            raise ApplianceError(f'the model has no "{name}"; {suggestion(name, self.gestures)}')
        kept = [index for index, gesture in enumerate(self.gestures) if gesture != name]
        if not kept:
            raise ApplianceError(f'"{name}" is the last gesture; teach another before removing it')
        # A trained gesture is still a movement that no other should be taken for.
        labels = self.clusters.gestures
        rows = [i for i, label in enumerate(labels) if label != name or name not in self.taught]
        return replace(
            self,
            gestures=tuple(self.gestures[index] for index in kept),
            svm=self.svm.only(kept),
            clusters=Clusters(
                self.clusters.centres[rows],
                tuple("" if labels[row] == name else labels[row] for row in rows),
            ),
            vetoes=tuple(v for v in self.vetoes if name not in (v.gesture, v.taught_with)),
            taught={gesture: mean for gesture, mean in self.taught.items() if gesture != name},
        )

    @cached_property
    def _vetoed_columns(self) -> list[int]:
        return [self.gestures.index(veto.gesture) for veto in self.vetoes]


def save_model(model: Model, path: Path) -> None:
    write_arrays(
        path,
        {
            "format": "gesture-appliance model",
            "version": FORMAT_VERSION,
            "method": model.method,
            "gestures": list(model.gestures),
            "feature_map": [[layer.weights, layer.bias] for layer in model.feature_map.layers],
            "svm": [model.svm.weights, model.svm.bias],
            "calibration": [float(value) for value in model.calibration],
            "centres": model.clusters.centres.astype(np.float16),
            "centre_gestures": list(model.clusters.gestures),
            "clip_classifier": dict(model.clip_classifier),
            "vetoes": [[v.gesture, v.taught_with, v.svm.weights, v.svm.bias] for v in model.vetoes],
            "taught": dict(model.taught),
        },
    )


def load_model(path: Path) -> Model:
    try:
        stored = read_arrays(path)
        if stored["format"] != "gesture-appliance model":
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
    gestures, labels = tuple(stored["gestures"]), tuple(stored["centre_gestures"])
    slope, offset = _numbers(np.array(stored["calibration"]), 2).tolist()
    vetoes = tuple(Veto(g, by, _linear(w, b, width, 1)) for g, by, w, b in stored["vetoes"])
    named = {*labels, *stored["taught"], *(v.taught_with for v in vetoes)} - {""}
    if not (
        layers
        and gestures
        and all(isinstance(name, str) and name for name in gestures)
        and named | {veto.gesture for veto in vetoes} <= set(gestures)
        and stored["method"] in METHODS
        and all(isinstance(array, np.ndarray) for array in stored["clip_classifier"].values())
    ):
        raise ValueError("inconsistent")
    return Model(
        gestures,
        FeatureMap(tuple(layers)),
        _linear(stored["svm"][0], stored["svm"][1], width, len(gestures)),
        Clusters(_numbers(stored["centres"], len(labels), width), labels),
        (slope, offset),
        stored["method"],
        stored["clip_classifier"],
        vetoes,
        {
            name: _numbers(mean, len(mean), JOINT_COUNT, 3)
            for name, mean in stored["taught"].items()
        },
    )


def _linear(weights: Floats, bias: Floats, inputs: int, outputs: int) -> Linear:
    return Linear(_numbers(weights, inputs, outputs), _numbers(bias, outputs))


def _numbers(array: Floats, *shape: int) -> Floats:
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError("not the numbers expected")
    return np.ascontiguousarray(array, np.float32)
