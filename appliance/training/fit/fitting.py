"""Fits the live detector: a feature map first, then an SVM for each gesture."""

from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.svm import LinearSVC

from appliance.core.skeleton import Floats, Ints
from appliance.recognition.model import Clusters, Model
from appliance.recognition.svm import Linear, Radial, squared_distances
from appliance.training.fit.examples import Examples
from appliance.training.fit.feature_map import ROUND, Progress, fit_feature_map

FULL_ROUNDS = 18  # more learn the training people by heart, and find fewer strangers
CALIBRATION = (4.08, 0.48)  # as `scripts/benchmark tuning` fits it
_SVM_ROUNDS = 5
_SVM_COST = 0.0003
# What a mistake costs beside a miss: firing in the office is far worse than at a near miss.
_EVERYDAY_WEIGHT, _UNTIMELY_WEIGHT, _NEAR_MISS_WEIGHT = 10.0, 3.0, 1.0
_RADIAL_CENTRES, _RADIAL_SHARPNESS, _RADIAL_COST = 32, 0.45, 3.0
_CLUSTERS_A_GESTURE, _OTHER_CLUSTERS, _LEAST_IN_A_CLUSTER = 24, 1000, 5


def quietly(items: Sequence[int], _description: str) -> Iterable[int]:
    return items


def fit_detector(
    examples: Examples, rounds: int, progress: Progress = quietly, seed: int = 0
) -> Model:
    rng = np.random.default_rng(seed)
    feature_map = fit_feature_map(examples, rounds, rng, progress)
    batches = []
    for _ in progress(range(min(_SVM_ROUNDS, rounds // 3)), "Drawing cases"):
        batch = examples.draw(ROUND, rng)
        batches.append((feature_map(batch.features), batch.kinds, batch.excused, batch.everyday))
    mapped, kinds, excused, everyday = map(np.concatenate, zip(*batches, strict=True))
    svms = []
    skipped = len(feature_map.layers[0].bias)
    last = mapped[:, skipped:]
    for index in progress(range(len(examples.gestures)), "Fitting the SVMs"):
        against = (kinds != index) & ~excused[:, index]
        untimely = np.isin(kinds, examples.phases_of(index))
        weights = np.select(
            [everyday, untimely], [_EVERYDAY_WEIGHT, _UNTIMELY_WEIGHT], _NEAR_MISS_WEIGHT
        )
        svms.append(_fit_linear(last[kinds == index], last[against], _SVM_COST, weights[against]))
    # The first layer is for gestures taught later, which the last was not fitted to.
    normals = np.pad(np.hstack([svm.weights for svm in svms]), ((skipped, 0), (0, 0)))
    svm = Linear(normals, np.hstack([svm.bias for svm in svms]))
    clear = (kinds < len(svms)) | ~excused.any(axis=1)
    clusters = _clusters(mapped[clear], kinds[clear], examples.gestures)
    return Model(tuple(examples.gestures), feature_map, svm, clusters, CALIBRATION)


def fit_radial(positives: Floats, negatives: Floats, weight: float) -> Radial:
    """For a movement known from a few tries: a plane through those would let much else in."""
    centres = _centres(positives, _RADIAL_CENTRES)
    distances = [squared_distances(each, centres) for each in (positives, negatives)]
    gamma = _RADIAL_SHARPNESS / float(np.median(distances[0].min(axis=1)))
    inside, outside = (np.exp(-gamma * each) for each in distances)
    return Radial(centres, gamma, _fit_linear(inside, outside, _RADIAL_COST, weight))


def _fit_linear(
    positives: Floats, negatives: Floats, cost: float, weight: Floats | float
) -> Linear:
    """A linear SVM, in which a mistake on a negative costs `weight` times one on a positive."""
    centre = positives.mean(axis=0)  # so that the bias, which liblinear shrinks, stays small
    inputs = np.concatenate([positives, negatives]) - centre
    truth = np.arange(len(inputs)) < len(positives)
    weights = np.ones(len(inputs))
    weights[~truth] = weight
    # The dual is several times quicker where the cost is low, and may not converge where it is not.
    dual, tolerance = (True, 0.1) if cost < 1 else (False, 1e-4)
    fitted = LinearSVC(C=cost, dual=dual, tol=tolerance, intercept_scaling=5, random_state=0)
    normal = fitted.fit(inputs, truth, sample_weight=weights).coef_.T.astype(np.float32)
    return Linear(normal, (fitted.intercept_ - centre @ normal).astype(np.float32))


def _centres(mapped: Floats, most: int) -> Floats:
    count = max(1, min(most, len(mapped) // (4 * _LEAST_IN_A_CLUSTER)))
    means = MiniBatchKMeans(count, init="random", n_init=1, max_iter=3, random_state=0).fit(mapped)
    centres: Floats = means.cluster_centers_
    return centres[np.bincount(means.labels_, minlength=count) >= _LEAST_IN_A_CLUSTER]


def _clusters(mapped: Floats, kinds: Ints, gestures: Sequence[str]) -> Clusters:
    groups = {
        name: _centres(mapped[kinds == index], _CLUSTERS_A_GESTURE)
        for index, name in enumerate(gestures)
    }
    groups[""] = _centres(mapped[kinds >= len(gestures)], _OTHER_CLUSTERS)
    names = tuple(name for name, centres in groups.items() for _ in centres)
    return Clusters(np.concatenate(list(groups.values())), names)
