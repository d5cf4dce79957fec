"""The arithmetic of a fitted model, on plain arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from appliance.core.skeleton import Floats, Ints


@dataclass(frozen=True, slots=True, eq=False)
class Linear:
    weights: Floats  # (inputs, outputs)
    bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self.weights
        outputs += self.bias
        return outputs


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """Layers that are rectified in turn. The SVMs read the outputs of all."""

    layers: tuple[Linear, ...]

    @cached_property
    def _pruned(self) -> tuple[Ints, tuple[Linear, ...]]:
        """The features that have any weight, and layers that read only those.

        Weights that fit the processor's cache make all of a step quicker.
        """
        first, *others = self.layers
        used = np.flatnonzero(first.weights.any(axis=1))
        return used, (Linear(first.weights[used], first.bias), *others)

    def __call__(self, features: Floats) -> Floats:
        used, layers = self._pruned
        outputs = [features.take(used, axis=1)]
        for layer in layers:
            outputs.append(np.maximum(layer(outputs[-1]), 0))
        return np.concatenate(outputs[1:], axis=1)


@dataclass(frozen=True, slots=True, eq=False)
class Radial:
    """An SVM on a Gaussian kernel about a few centres. Far from them, it always says no."""

    centres: Floats
    gamma: float
    linear: Linear

    def __call__(self, mapped: Floats) -> Floats:
        """(windows, 1)"""
        return self.linear(np.exp(-self.gamma * squared_distances(mapped, self.centres)))


def squared_distances(points: Floats, centres: Floats) -> Floats:
    norms = np.vecdot(points, points)[:, None] + np.vecdot(centres, centres)
    distances: Floats = norms - 2 * points @ centres.T
    return distances
