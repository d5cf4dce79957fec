"""Fits the live detector: a feature map first, then an SVM for each gesture."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from appliance.recognition.model import Clusters, FeatureMap, Linear, Model
from appliance.skeleton import Floats, Ints
from appliance.training.examples import Examples

Progress = Callable[[Sequence[int], str], Iterable[int]]

FULL_ROUNDS = 36
CALIBRATION = (3.0, 1.0)  # as `scripts/benchmark tuning` fits it
_ROUND = 12288  # fresh windows a round
_LAYERS = (320, 128)
_LEARNING_RATE = 1.5e-3
_WEIGHT_DECAY = 0.05
_SVM_ROUNDS = 5
_SVM_COST = 0.0004
# What a mistake costs beside a miss: firing in the office is far worse than at a near miss.
_EVERYDAY_WEIGHT, _NEAR_MISS_WEIGHT = 10.0, 0.5
_CLUSTERS_A_GESTURE, _OTHER_CLUSTERS, _LEAST_IN_A_CLUSTER = 24, 1000, 5


def quietly(items: Sequence[int], _description: str) -> Iterable[int]:
    return items


def fit_detector(examples: Examples, rounds: int, progress: Progress = quietly) -> Model:
    rng = np.random.default_rng(0)
    feature_map = _fit_feature_map(examples, rounds, rng, progress)
    batches = []
    for _ in progress(range(min(_SVM_ROUNDS, rounds // 3)), "Drawing cases"):
        batch = examples.draw(_ROUND, rng)
        batches.append((feature_map(batch.features), batch.kinds, batch.excused, batch.everyday))
    mapped, kinds, excused, everyday = map(np.concatenate, zip(*batches, strict=True))
    weights = np.where(everyday, _EVERYDAY_WEIGHT, _NEAR_MISS_WEIGHT)
    svms = []
    last = mapped[:, -_LAYERS[-1] :]
    for index in progress(range(len(examples.gestures)), "Fitting the SVMs"):
        against = (kinds != index) & ~excused[:, index]
        svm = fit_svm(last[kinds == index], last[against], _SVM_COST, weights[against])
        # The earlier layers are for gestures taught later, which the last was not fitted to.
        svms.append(replace(svm, weights=np.pad(svm.weights, ((sum(_LAYERS[:-1]), 0), (0, 0)))))
    clear = (kinds < len(svms)) | ~excused.any(axis=1)
    clusters = _clusters(mapped[clear], kinds[clear], examples.gestures)
    return Model(
        tuple(examples.gestures), feature_map, reduce(Linear.beside, svms), clusters, CALIBRATION
    )


def fit_svm(positives: Floats, negatives: Floats, cost: float, weight: Floats | float) -> Linear:
    """A linear SVM, in which a mistake on a negative costs `weight` times one on a positive."""
    centre = positives.mean(axis=0)  # so that the bias, which liblinear shrinks, stays small
    inputs = np.concatenate([positives, negatives]) - centre
    truth = np.arange(len(inputs)) < len(positives)
    weights = np.ones(len(inputs))
    weights[~truth] = weight
    fitted = LinearSVC(C=cost, dual=True, tol=0.1, intercept_scaling=5, random_state=0)
    normal = fitted.fit(inputs, truth, sample_weight=weights).coef_.T.astype(np.float32)
    return Linear(normal, (fitted.intercept_ - centre @ normal).astype(np.float32))


def cluster_centres(mapped: Floats, most: int = _CLUSTERS_A_GESTURE) -> Floats:
    count = max(1, min(most, len(mapped) // (4 * _LEAST_IN_A_CLUSTER)))
    means = MiniBatchKMeans(count, init="random", n_init=1, max_iter=3, random_state=0).fit(mapped)
    centres: Floats = means.cluster_centers_
    return centres[np.bincount(means.labels_, minlength=count) >= _LEAST_IN_A_CLUSTER]


def _clusters(mapped: Floats, kinds: Ints, gestures: Sequence[str]) -> Clusters:
    groups = {name: cluster_centres(mapped[kinds == index]) for index, name in enumerate(gestures)}
    groups[""] = cluster_centres(mapped[kinds >= len(gestures)], _OTHER_CLUSTERS)
    names = tuple(name for name, centres in groups.items() for _ in centres)
    return Clusters(np.concatenate(list(groups.values())), names)


def _fit_feature_map(
    examples: Examples, rounds: int, rng: np.random.Generator, progress: Progress
) -> FeatureMap:
    """The hidden layers of a small network that tells every labelled kind of movement apart."""
    sample = examples.draw(_ROUND // 2, rng).features
    mean, deviation = sample.mean(axis=0), sample.std(axis=0) + 0.03
    network = MLPClassifier(_LAYERS, alpha=_WEIGHT_DECAY, batch_size=256, random_state=0)
    kinds, gestures = np.arange(len(examples.kinds)), len(examples.gestures)
    recent: list[tuple[Floats, Ints]] = []
    for done in progress(range(rounds), "Learning features"):
        batch = examples.draw(_ROUND, rng)
        clear = (batch.kinds < kinds[-1]) | ~batch.excused.any(axis=1)
        inputs, truth = (batch.features[clear] - mean) / deviation, batch.kinds[clear]
        if done >= rounds // 4 and done % 2:
            fired = network.predict(inputs) < gestures
            examples.dwell_on(batch.rows[clear][fired & (truth >= gestures)])
        if done:
            # partial_fit has no schedule, and a rate that falls to nothing steadies the result.
            rate = _LEARNING_RATE * min(1, 1.5 * (1 - done / rounds))
            network._optimizer.learning_rate_init = rate
        recent = [*recent[-1:], (inputs, truth)]  # drawing costs as much as learning: use twice
        for inputs, truth in recent:
            network.partial_fit(inputs, truth, classes=kinds)
    weights, biases = network.coefs_[:-1], network.intercepts_[:-1]
    weights[0] = weights[0] / deviation[:, None]
    # Weights that need only half precision pack into half the space.
    weights = [layer.astype(np.float16).astype(np.float32) for layer in weights]
    biases[0] = biases[0] - mean @ weights[0]
    return FeatureMap(tuple(map(Linear, weights, biases)))
