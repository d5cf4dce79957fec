"""Fits the live detector: a feature map first, then an SVM for each gesture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.svm import LinearSVC
from sklearn.utils import gen_batches

from appliance.core.skeleton import Floats, Ints
from appliance.recognition.features import describe
from appliance.recognition.model import Clusters, Model
from appliance.recognition.svm import FeatureMap, Linear, Radial, squared_distances
from appliance.training.data.progress import Progress, quietly
from appliance.training.fit.examples import Batch, Examples
from appliance.training.fit.perceptron import Perceptron, side_by_side

ROUND = 12288  # fresh windows a round
CALIBRATION = (4.26, -1.36)  # as `scripts/benchmark tuning` fits it
_LAYERS = (256, 128)
_LEARNING_RATE, _STEP = 2e-3, 512
_SVM_ROUNDS = 4
_SVM_COST = 6.0  # shared out among the windows
_RADIAL_CENTRES, _RADIAL_SHARPNESS, _RADIAL_COST = 32, 0.45, 3.0
_CLUSTERS_A_GESTURE, _OTHER_CLUSTERS, _LEAST_IN_A_CLUSTER = 24, 1000, 5


def fit_detector(
    examples: Examples, rounds: int, rng: np.random.Generator, progress: Progress = quietly
) -> Model:
    network = fit_network(examples, rounds, rng, progress)
    return fit_svms(examples, side_by_side([network]), rng, progress)


def fit_network(
    examples: Examples,
    rounds: int,
    rng: np.random.Generator,
    progress: Progress = quietly,
    kept: int | None = None,
) -> Perceptron:
    """`kept` limits the features that it reads."""
    kinds, gestures = len(examples.kinds), len(examples.gestures)
    network = Perceptron(examples.draw(ROUND // 4, rng).features, _LAYERS, kinds, rng)
    earlier: list[Batch] = []
    for done in progress(range(rounds), "Learning features"):
        fresh = examples.draw(ROUND, rng)
        rate = _LEARNING_RATE * min(1, 1.5 * (1 - (done + 0.5) / rounds))
        if kept and done == rounds // 3:
            network.prune(kept)
        if examples.diet.dwells and done >= rounds // 6:
            wrong = network.chances(fresh.features)[:, :gestures] * ~fresh.excused
            examples.dwell_on(fresh.rows, wrong.sum(axis=1) * (fresh.kinds >= gestures))
        for batch in (*earlier, fresh):  # drawing costs as much as learning: use twice
            allowed = np.pad(batch.excused, ((0, 0), (0, kinds - gestures)))
            allowed[np.arange(ROUND), batch.kinds] = True
            weights = np.where(batch.kinds < gestures, 1, np.sqrt(batch.costs / 3))
            for rows in gen_batches(ROUND, _STEP):
                network.learn(batch.features[rows], allowed[rows], weights[rows], rate)
        earlier = [fresh]
    return network


def fit_svms(
    examples: Examples,
    feature_map: FeatureMap,
    rng: np.random.Generator,
    progress: Progress = quietly,
) -> Model:
    drawn = progress(range(_SVM_ROUNDS), "Drawing cases")
    cases = Batch.joined(
        [examples.draw(ROUND, rng, lambda it: feature_map(describe(it))) for _ in drawn]
    )
    # The first layer is for gestures taught later, which the last was not fitted to.
    skipped = len(feature_map.layers[0].bias)
    svm = fit_planes(examples, replace(cases, features=cases.features[:, skipped:]), progress)
    svm = replace(svm, weights=np.pad(svm.weights, ((skipped, 0), (0, 0))))
    clear = (cases.kinds < len(examples.gestures)) | ~cases.excused.any(axis=1)
    clusters = _clusters(cases.features[clear], cases.kinds[clear], examples.gestures, progress)
    return Model(tuple(examples.gestures), feature_map, svm, clusters, CALIBRATION)


def fit_planes(examples: Examples, cases: Batch, progress: Progress = quietly) -> Linear:
    """A linear SVM for each gesture."""
    inputs, kinds, svms = cases.features, cases.kinds, []
    for index in progress(range(len(examples.gestures)), "Fitting the SVMs"):
        against = (kinds != index) & ~cases.excused[:, index]
        costs = np.where(
            np.isin(kinds, examples.phases_of(index)), examples.diet.untimely_cost, cases.costs
        )
        cost = _SVM_COST / len(kinds)
        svms.append(_fit_linear(inputs[kinds == index], inputs[against], cost, costs[against]))
    return Linear(np.hstack([it.weights for it in svms]), np.hstack([it.bias for it in svms]))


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


def _clusters(mapped: Floats, kinds: Ints, gestures: Sequence[str], progress: Progress) -> Clusters:
    groups = {}
    for index, name in enumerate(progress([*gestures, ""], "Summing up the cases")):
        rows, most = (
            (kinds == index, _CLUSTERS_A_GESTURE) if name else (kinds >= index, _OTHER_CLUSTERS)
        )
        groups[name] = _centres(mapped[rows], most)
    names = tuple(name for name, centres in groups.items() for _ in centres)
    return Clusters(np.concatenate(list(groups.values())), names)
