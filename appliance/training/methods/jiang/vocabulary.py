"""Sections 3.3 and 3.4: from postures to a vocabulary of exemplars, and to words of it."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.transform import Rotation

from appliance.core.skeleton import Flags, Floats, Ints
from appliance.training.methods.jiang import affinity
from appliance.training.methods.jiang.contexts import SCALE_STARTS, Votes

KEPT_VARIANCE = 0.99
TURNS = Rotation.from_euler("y", [[0], [-10], [10]], degrees=True).as_matrix().astype(np.float32)
_POSTURES_FOR_AXES = 1200
_BATCH = 256


def principal_axes(rows: Floats) -> Floats:
    """(axes, columns): the fewest that keep KEPT_VARIANCE of these centred rows."""
    wide = rows.shape[1] > len(rows)
    variances, vectors = eigh(rows @ rows.T if wide else rows.T @ rows, driver="evd")
    kept = variances.cumsum() > (1 - KEPT_VARIANCE) * variances.sum()
    axes: Floats = vectors[:, kept].T
    return axes @ rows / np.sqrt(variances[kept, None]) if wide else axes


def learn(postures: Floats, informative: Flags, classes: Ints, gamma: float) -> tuple[Ints, Floats]:
    """The histogram columns in use, and each exemplar in those columns as PCA left it.

    `informative` and `classes` have a row for each posture.
    """
    sample = np.random.default_rng(0).permutation(len(postures))[:_POSTURES_FOR_AXES]
    counts = Votes.cast(postures[sample]).histograms(informative[sample])
    columns = np.flatnonzero(counts.any(axis=0))
    roots = np.sqrt(counts[:, columns])
    mean = roots.mean(axis=0)
    cuts = np.searchsorted(columns, SCALE_STARTS[1:-1])
    axes = [principal_axes(scale) for scale in np.hsplit(roots - mean, cuts)]

    def compact(rows: slice, turn: Floats) -> Floats:
        counts = Votes.cast(postures[rows] @ turn).histograms(informative[rows])
        scales = np.hsplit(np.sqrt(counts.take(columns, axis=1)) - mean, cuts)
        return np.hstack([scale @ kept.T for scale, kept in zip(scales, axes, strict=True)])

    turned = np.array(
        [np.vstack([compact(rows, turn) for rows in _batches(postures)]) for turn in TURNS]
    )
    chosen = turned[0, _cluster(turned, classes, sample, gamma)]
    scales = np.hsplit(chosen, np.cumsum([len(kept) for kept in axes[:-1]]))
    return columns, mean + np.hstack(list(map(np.matmul, scales, axes)))


def words(postures: Floats, joint_sets: Flags, columns: Ints, exemplars: Floats) -> Ints:
    """(joint sets, postures): the exemplar nearest each posture, at its best turn."""
    distinct, set_of = np.unique(joint_sets, axis=0, return_inverse=True)
    found = np.zeros((len(distinct), len(postures)), np.intp)
    for rows in _batches(postures):
        votes = Votes.cast((postures[rows] @ TURNS[:, None]).reshape(-1, *postures.shape[1:]))
        for nearest, informative in zip(found, distinct, strict=True):
            roots = np.sqrt(votes.histograms(informative).take(columns, axis=1))
            similarity = np.split(affinity.similarities(roots, exemplars), len(TURNS))
            nearest[rows] = np.max(similarity, axis=0).argmax(axis=1)
    return found[set_of]


def _cluster(turned: Floats, classes: Ints, sample: Ints, gamma: float) -> Ints:
    def best_turn(rows: slice | Ints, others: slice | Ints) -> Floats:
        each = (affinity.similarities(turn[rows], turned[0, others]) for turn in turned)
        return reduce(np.maximum, each)

    median = float(np.median(best_turn(sample, sample)))
    parts = []
    for rows in _batches(classes):
        similarity = best_turn(rows, slice(None))
        similarity = affinity.penalised(similarity, classes[rows], classes, -median, gamma)
        selves = np.arange(len(classes))[rows]
        parts.append(affinity.strongest_links(similarity, selves, median))
    return affinity.exemplars(*map(np.vstack, zip(*parts, strict=True)))


def _batches(rows: Floats | Ints) -> Iterator[slice]:
    return (slice(start, start + _BATCH) for start in range(0, len(rows), _BATCH))
