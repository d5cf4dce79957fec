"""The arithmetic of a fitted model, on plain arrays."""

from dataclasses import dataclass

import numpy as np

from appliance.core.skeleton import Floats


@dataclass(frozen=True, slots=True, eq=False)
class Linear:
    weights: Floats  # (inputs, outputs)
    bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self.weights
        outputs += self.bias
        return outputs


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
