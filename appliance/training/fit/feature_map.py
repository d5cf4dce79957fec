"""Learns the space in which the SVMs work.

It is the hidden layers of a small network, trained to tell every labelled kind of movement apart.
The network's own answers are thrown away.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from sklearn.neural_network import MLPClassifier

from appliance.core.skeleton import Floats, Ints
from appliance.recognition.svm import FeatureMap, Linear
from appliance.training.fit.examples import Examples

Progress = Callable[[Sequence[int], str], Iterable[int]]

ROUND = 12288  # fresh windows a round
_LAYERS = (320, 128)
_LEARNING_RATE = 2e-3
_WEIGHT_DECAY = 0.05
_BLUR = 0.5  # the most that a window is blended with some other, so that none is learned by heart


def fit_feature_map(
    examples: Examples, rounds: int, rng: np.random.Generator, progress: Progress
) -> FeatureMap:
    sample = examples.draw(ROUND // 2, rng).features
    mean, deviation = sample.mean(axis=0), sample.std(axis=0) + 0.03
    network = MLPClassifier(_LAYERS, alpha=_WEIGHT_DECAY, batch_size=256, random_state=0)
    kinds, gestures = np.arange(len(examples.kinds)), len(examples.gestures)
    recent: list[tuple[Floats, Ints]] = []
    for done in progress(range(rounds), "Learning features"):
        batch = examples.draw(ROUND, rng)
        clear = (batch.kinds < kinds[-1]) | ~batch.excused.any(axis=1)
        inputs, truth = (batch.features[clear] - mean) / deviation, batch.kinds[clear]
        if done >= rounds // 4 and done % 2:
            fired = network.predict(inputs) < gestures
            examples.dwell_on(batch.rows[clear][fired & (truth >= gestures)])
        recent = [*recent[-1:], (inputs, truth)]  # drawing costs as much as learning: use twice
        for inputs, truth in recent:
            blur = _BLUR * rng.random((len(inputs), 1), np.float32)
            blended = inputs + blur * (inputs[rng.permutation(len(inputs))] - inputs)
            network.partial_fit(blended, truth, classes=kinds)
        # partial_fit has no schedule, and a rate that falls to nothing steadies the result.
        share = min(1, 1.5 * (1 - (done + 1) / rounds))
        network._optimizer.learning_rate_init = _LEARNING_RATE * share
    first, second, _ = network.coefs_
    # Weights that need only half precision pack into little more than half the space.
    first, second = (
        layer.astype(np.float16).astype(np.float32)
        for layer in (first / deviation[:, None], second)
    )
    first_bias, second_bias, _ = network.intercepts_
    return FeatureMap((Linear(first, first_bias - mean @ first), Linear(second, second_bias)))
