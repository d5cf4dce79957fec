"""Sections 3.3 and 3.4: from postures to a vocabulary of exemplars, and to words of it."""

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array, vstack
from scipy.spatial.transform import Rotation

from appliance.core.skeleton import Flags, Floats, Ints
from appliance.training.methods.jiang import affinity
from appliance.training.methods.jiang.contexts import SCALE_STARTS, Votes, chi_square_points

KEPT_VARIANCE = 0.99
TURNS = Rotation.from_euler("y", [[0], [-10], [10]], degrees=True).as_matrix().astype(np.float32)
_POSTURES_FOR_AXES = 600
_BATCH = 256


def principal_axes(rows: Floats) -> Floats:
    """(axes, columns): the fewest that keep KEPT_VARIANCE of these centred rows."""
    wide = rows.shape[1] > len(rows)
    variances, vectors = eigh(rows @ rows.T if wide else rows.T @ rows, driver="evd")
    kept = variances.cumsum() > (1 - KEPT_VARIANCE) * variances.sum()
    axes: Floats = vectors[:, kept].T
    return axes @ rows / np.sqrt(variances[kept, None]) if wide else axes


def learn(postures: Floats, informative: Flags, classes: Ints, gamma: float) -> tuple[Ints, Floats]:
    """The rows of the exemplars, and their skeleton contexts as PCA left them.

    `informative` and `classes` have a row for each posture.
    """
    points = _at_each_turn(postures, informative)
    sample = np.random.default_rng(0).permutation(len(postures))[:_POSTURES_FOR_AXES]
    scales = [_compact(points[:, a:b], sample) for a, b in pairwise(2 * SCALE_STARTS)]
    turned = np.hstack(scales).reshape(len(TURNS), len(postures), -1)
    chosen = _cluster(turned, classes, sample, gamma)
    return chosen, turned[0, chosen]


class Vocabulary:
    """Exemplar postures, each with the informative joints that describe it."""

    def __init__(self, exemplars: Floats, informative: Flags) -> None:
        points = _at_each_turn(exemplars, informative)
        self._columns = np.unique(points.indices)
        self._points = points[:, self._columns].T.toarray(order="C")
        self._half_norms = np.vecdot(self._points.T, self._points.T) / 2

    def words(self, postures: Floats, informative: Flags) -> Ints:
        """The exemplar nearest each posture, at its best turn."""
        nearest = []
        for rows in _batches(postures):
            points = chi_square_points(Votes.cast(postures[rows]).histograms(informative[rows]))
            closeness = points[:, self._columns] @ self._points - self._half_norms
            nearest.append(closeness.argmax(axis=1))
        words: Ints = np.concatenate(nearest) % (len(self._half_norms) // len(TURNS))
        return words


def _batches(rows: Floats | Ints) -> Iterator[slice]:
    return (slice(start, start + _BATCH) for start in range(0, len(rows), _BATCH))


def _at_each_turn(postures: Floats, informative: Flags) -> csr_array:
    counts = [
        Votes.cast(postures[rows] @ turn).histograms(informative[rows])
        for turn in TURNS
        for rows in _batches(postures)
    ]
    return chi_square_points(vstack(counts, format="csr"))


def _compact(points: csr_array, sample: Ints) -> Floats:
    points = points[:, np.unique(points[sample].indices)]
    rows = points[sample].toarray()
    compact: Floats = points @ principal_axes(rows - rows.mean(axis=0)).T
    compact -= compact[sample].mean(axis=0)
    return compact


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
