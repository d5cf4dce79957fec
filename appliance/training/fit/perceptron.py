"""A small network, trained to tell every labelled kind of movement apart.

scikit-learn's takes one right answer for a window, and many of ours have several.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.linalg import block_diag
from scipy.special import softmax

from appliance.core.skeleton import Flags, Floats
from appliance.recognition.svm import FeatureMap, Linear

_BLUR = 0.5  # the most that a window is blended with some other, so that none is learned by heart
_WEIGHT_DECAY = 0.1
_FORGETTING = 0.1, 0.01  # Adam's, of the gradient and of its square


class Perceptron:
    def __init__(
        self, sample: Floats, widths: Sequence[int], kinds: int, rng: np.random.Generator
    ) -> None:
        """`sample` gives the scale of each feature."""
        self._rng = rng
        self._mean, self._deviation = sample.mean(axis=0), sample.std(axis=0) + 0.03
        self._layers = [
            Linear(
                rng.standard_normal((inputs, outputs), np.float32) / inputs**0.5,
                np.zeros(outputs, np.float32),
            )
            for inputs, outputs in pairwise([sample.shape[1], *widths, kinds])
        ]
        self._kept = np.arange(sample.shape[1])
        self._moments = [np.zeros((2, *it.shape), np.float32) for it in self._values()]
        self._steps = 0

    def chances(self, features: Floats) -> Floats:
        """(windows, kinds)"""
        return self._forward(self._scaled(features))[1]

    def learn(self, features: Floats, allowed: Flags, weights: Floats, rate: float) -> None:
        """One step towards whichever kinds are allowed for each window."""
        scaled = self._scaled(features)
        blur = _BLUR * self._rng.random((len(scaled), 1), np.float32)
        outputs, chances = self._forward(scaled + blur * (np.roll(scaled, 1, axis=0) - scaled))
        wanted = chances * allowed
        error = chances - wanted / wanted.sum(axis=-1, keepdims=True)
        error *= (weights / len(weights))[:, None]
        gradients: list[Floats] = []
        for depth in reversed(range(len(self._layers))):
            gradients[:0] = outputs[depth].T @ error, error.sum(axis=0)
            if depth:
                error = error @ self._layers[depth].weights.T * (outputs[depth] > 0)
        self._descend(gradients, rate)

    def prune(self, count: int) -> None:
        """From now on, read only this many features: those that have gained the most weight."""
        first = self._layers[0]
        rows = np.sort(np.argsort(-np.linalg.norm(first.weights, axis=1))[:count])
        self._kept, self._moments[0] = self._kept[rows], self._moments[0].take(rows, axis=1)
        self._layers[0] = Linear(first.weights[rows], first.bias)

    def hidden_layers(self) -> list[Linear]:
        """For features as they come."""
        first, *others = self._layers[:-1]
        weights = np.zeros((len(self._mean), len(first.bias)), np.float32)
        weights[self._kept] = _halved(first.weights / self._deviation[self._kept, None])
        rest = (Linear(_halved(layer.weights), layer.bias) for layer in others)
        return [Linear(weights, first.bias - self._mean @ weights), *rest]

    def _values(self) -> list[Floats]:
        return [it for layer in self._layers for it in (layer.weights, layer.bias)]

    def _scaled(self, features: Floats) -> Floats:
        scaled = features.take(self._kept, axis=1)
        scaled -= self._mean[self._kept]
        scaled /= self._deviation[self._kept]
        return scaled

    def _forward(self, inputs: Floats) -> tuple[list[Floats], Floats]:
        outputs = [inputs]
        for layer in self._layers[:-1]:
            outputs.append(np.maximum(layer(outputs[-1]), 0))
        return outputs, softmax(self._layers[-1](outputs[-1]), axis=-1) + 1e-12

    def _descend(self, gradients: list[Floats], rate: float) -> None:
        self._steps += 1
        quick, slow = _FORGETTING
        unbiased = (1 - (1 - slow) ** self._steps) ** 0.5 / (1 - (1 - quick) ** self._steps)
        for values, (mean, square), new in zip(
            self._values(), self._moments, gradients, strict=True
        ):
            mean += quick * (new - mean)
            square += slow * (new * new + 1e-16 - square)
            values *= 1 - rate * _WEIGHT_DECAY
            values -= rate * unbiased * mean / np.sqrt(square)


def side_by_side(networks: Sequence[Perceptron]) -> FeatureMap:
    """Their hidden layers, as those of one wide network."""
    layers: list[Linear] = []
    for alike in zip(*(network.hidden_layers() for network in networks), strict=True):
        weights = [layer.weights for layer in alike]
        joined = block_diag(*weights) if layers else np.hstack(weights)
        layers.append(Linear(joined, np.hstack([layer.bias for layer in alike])))
    return FeatureMap(tuple(layers))


def _halved(weights: Floats) -> Floats:
    """Weights that need only half precision pack into little more than half the space."""
    return weights.astype(np.float16).astype(np.float32)
