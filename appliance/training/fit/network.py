"""A small network, trained to tell every labelled kind of movement apart.

scikit-learn's takes one right answer for a window, and many of ours have several.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from appliance.core.skeleton import Flags, Floats
from appliance.recognition.svm import FeatureMap, Linear

_WEIGHT_DECAY = 0.1
_FORGETTING = 0.1, 0.01  # Adam's, of the gradient and of its square


class Network:
    def __init__(
        self, sample: Floats, widths: Sequence[int], kinds: int, rng: np.random.Generator
    ) -> None:
        """`sample` gives the scale of each feature."""
        self._mean, self._deviation = sample.mean(axis=0), sample.std(axis=0) + 0.03
        self._layers = [
            Linear(
                rng.standard_normal((inputs, outputs), np.float32) / inputs**0.5,
                np.zeros(outputs, np.float32),
            )
            for inputs, outputs in pairwise([sample.shape[1], *widths, kinds])
        ]
        self._values = [it for layer in self._layers for it in (layer.weights, layer.bias)]
        self._moments = [np.zeros((2, *it.shape), np.float32) for it in self._values]
        self._steps = 0

    def _forward(self, features: Floats) -> tuple[list[Floats], Floats]:
        outputs = [(features - self._mean) / self._deviation]
        for layer in self._layers[:-1]:
            outputs.append(np.maximum(layer(outputs[-1]), 0))
        chances: Floats = softmax(self._layers[-1](outputs[-1]), axis=1) + 1e-12
        return outputs, chances

    def chances(self, features: Floats) -> Floats:
        """(windows, kinds)"""
        return self._forward(features)[1]

    def learn(self, features: Floats, allowed: Flags, weights: Floats, rate: float) -> None:
        """One step towards whichever kinds are allowed for each window."""
        outputs, chances = self._forward(features)
        wanted = chances * allowed
        error = chances - wanted / wanted.sum(axis=1, keepdims=True)
        error *= (weights / len(weights))[:, None]
        gradients: list[Floats] = []
        for depth in reversed(range(len(self._layers))):
            gradients[:0] = outputs[depth].T @ error, error.sum(axis=0)
            if depth:
                error = error @ self._layers[depth].weights.T * (outputs[depth] > 0)
        self._descend(gradients, rate)

    def _descend(self, gradients: list[Floats], rate: float) -> None:
        self._steps += 1
        quick, slow = _FORGETTING
        unbiased = (1 - (1 - slow) ** self._steps) ** 0.5 / (1 - (1 - quick) ** self._steps)
        for values, (mean, square), new in zip(self._values, self._moments, gradients, strict=True):
            mean += quick * (new - mean)
            square += slow * (new * new + 1e-16 - square)
            values *= 1 - rate * _WEIGHT_DECAY
            values -= rate * unbiased * mean / np.sqrt(square)

    def feature_map(self) -> FeatureMap:
        """The hidden layers, for features as they come."""
        first, *others = self._layers[:-1]
        weights = _halved(first.weights / self._deviation[:, None])
        rest = (Linear(_halved(layer.weights), layer.bias) for layer in others)
        return FeatureMap((Linear(weights, first.bias - self._mean @ weights), *rest))

    @property
    def answer(self) -> Linear:
        """From the last hidden layer to a score for each kind."""
        return self._layers[-1]


def _halved(weights: Floats) -> Floats:
    """Weights that need only half precision pack into little more than half the space."""
    return weights.astype(np.float16).astype(np.float32)
