"""Section 3.4: affinity propagation on sparse similarities, with the cross-class penalty."""

import numpy as np

from appliance.core.skeleton import Floats, Ints

NEIGHBOURS = 128  # links kept for each posture; clusters are far smaller
_DAMPING = 0.8
_MOST_ROUNDS, _STEADY_ROUNDS = 400, 20


def similarities(rows: Floats, others: Floats) -> Floats:
    """(9): (rows, others), minus the mean squared difference."""
    result: Floats = 2 * rows @ others.T
    result -= np.vecdot(rows, rows)[:, None] + np.vecdot(others, others)
    result /= rows.shape[1]
    return result


def penalised(
    similarity: Floats, classes: Ints, other_classes: Ints, beta: float, gamma: float
) -> Floats:
    """(12, 14): choosing an exemplar of another action costs -beta ln(gamma)."""
    across = classes[:, None] != other_classes
    result: Floats = similarity + across * np.float32(beta * np.log(gamma))
    return result


def strongest_links(similarity: Floats, selves: Ints, median: float) -> tuple[Ints, Floats]:
    """Each row's nearest columns and their similarities, which below the median are -inf.

    A row's first link is to itself, the column in `selves`, and holds the preference: the median.
    """
    similarity[np.arange(len(selves)), selves] = np.inf
    count = min(NEIGHBOURS, similarity.shape[1])
    links = np.argpartition(-similarity, (0, count - 1), axis=1)[:, :count]
    strengths = np.take_along_axis(similarity, links, axis=1)
    strengths[strengths < median] = -np.inf
    strengths[:, 0] = median
    return links, strengths


def exemplars(links: Ints, strengths: Floats) -> Ints:
    """(10-14): the points that choose themselves, by Frey and Dueck's messages along the links.

    scikit-learn's version needs four dense matrices, which for MSRAction3D is 17 GB.
    """
    rows = np.arange(len(links))
    # A finite stand-in for -inf keeps the arithmetic defined, and noise parts equal postures.
    size = np.abs(strengths[:, 0]).max() + 1e-9
    noise = 1e-4 * np.random.default_rng(0).random(strengths.shape, np.float32)
    strengths = np.maximum(strengths / size, -1e3) + noise
    responsibility, availability = np.zeros_like(strengths), np.zeros_like(strengths)
    chosen, steady = rows[:0], 0
    for _ in range(_MOST_ROUNDS):
        offers = strengths + availability
        best = offers.argmax(axis=1)
        update = strengths - offers[rows, best, None]
        offers[rows, best] = -np.inf
        update[rows, best] = strengths[rows, best] - offers.max(axis=1)
        responsibility += (1 - _DAMPING) * (update - responsibility)

        support = np.maximum(responsibility, 0)
        support[:, 0] = responsibility[:, 0]
        update = np.bincount(links.ravel(), support.ravel()).astype(np.float32)[links] - support
        np.minimum(update[:, 1:], 0, out=update[:, 1:])
        availability += (1 - _DAMPING) * (update - availability)

        evidence = responsibility[:, 0] + availability[:, 0]
        before, chosen = chosen, np.flatnonzero(evidence > 0)
        steady = steady + 1 if len(chosen) and np.array_equal(before, chosen) else 0
        if steady == _STEADY_ROUNDS:
            break
    return chosen if len(chosen) else evidence.argmax(keepdims=True)
