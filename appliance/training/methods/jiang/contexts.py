"""Section 3.3: skeleton contexts, the histograms of where joints lie around each joint."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from appliance.core.skeleton import JOINT_COUNT, Flags, Floats, Ints

SCALES = (3, 5, 7)  # bins along each axis
SCALE_STARTS = np.cumsum([0, *(JOINT_COUNT * bins**3 for bins in SCALES)])
COLUMNS = int(SCALE_STARTS[-1])  # by scale, then reference joint, then x, y and z
LEAST_PROBABILITY = 0.12
SIDE = 2.0  # m, of the cube that the bins divide

# The cube's diagonal over three times the bins along an axis is this many bin widths.
_SIGMA = 3**0.5 / 3
# The chances of two neighbouring bins, for a joint at each small step from middle to middle.
_STEPS = 1000
_BELOW_EDGES = ndtr((np.array([[-0.5], [0.5], [1.5]]) - np.linspace(0, 1, _STEPS + 1)) / _SIGMA)
_CHANCES = np.diff(_BELOW_EDGES, axis=0).astype(np.float32)
_PAIRS = np.array(np.triu_indices(JOINT_COUNT, 1), np.int32)


def axis_probabilities(offsets: Floats, bins: int) -> tuple[Ints, Floats]:
    """(4-6): the lower of the two bins nearest each offset, and (2, ...) the chance of each.

    A third bin could never reach LEAST_PROBABILITY. Bins outside the cube get no chance.
    """
    position = offsets * (bins / SIDE) + (bins - 1) / 2  # 0 is the middle of the first bin
    lower = np.floor(position)
    steps = ((position - lower) * _STEPS + 0.5).astype(np.intp)
    inside = np.array([(lower >= -step) & (lower < bins - step) for step in range(2)])
    return lower.astype(np.int32), _CHANCES.take(steps, axis=1) * inside


@dataclass(frozen=True, slots=True)
class Votes:
    """Each time that a joint counts in a bin: in which posture, which joint, and which column."""

    count: int
    postures: Ints
    voters: Ints
    columns: Ints

    @classmethod
    def cast(cls, postures: Floats) -> Self:
        """(7): a joint counts wherever the product of its three chances is above the least."""
        first, second = _PAIRS
        offsets = np.ascontiguousarray((postures[:, second] - postures[:, first]).reshape(-1, 3).T)
        found = []
        for bins, start in zip(SCALES, SCALE_STARTS.tolist(), strict=False):
            lower, chances = axis_probabilities(offsets, bins)
            strides = np.array([bins**2, bins, 1], np.int32)
            corner = strides @ lower
            for x, y, z in np.ndindex(2, 2, 2):
                chance = chances[x, 0] * chances[y, 1] * chances[z, 2]
                hits = np.flatnonzero(chance > LEAST_PROBABILITY)
                cell = corner[hits] + strides @ (x, y, z)
                posture, pair = np.divmod(hits, len(first))
                opposite = bins**3 - 1 - cell  # as seen from the other joint of the pair
                row = posture * COLUMNS + start
                found.append((row + first[pair] * bins**3 + cell) * JOINT_COUNT + second[pair])
                found.append((row + second[pair] * bins**3 + opposite) * JOINT_COUNT + first[pair])
        # Sorted once here, so that no histogram has to sort them again.
        cells, voters = np.divmod(np.sort(np.concatenate(found)), JOINT_COUNT)
        return cls(len(postures), cells // COLUMNS, voters, cells % COLUMNS)

    def histograms(self, informative: Flags) -> csr_array:
        """(8): (postures, COLUMNS), counting only the joints flagged in (20,) or (postures, 20)."""
        rows = (self.postures,) if informative.ndim == 2 else ()
        flags = informative[(*rows, self.voters)]
        kept = np.flatnonzero(flags)
        starts = np.searchsorted(self.postures[kept], np.arange(self.count + 1)).astype(np.int32)
        entries = np.ones(len(kept), np.float32), self.columns[kept].astype(np.int32), starts
        counts = csr_array(entries, (self.count, COLUMNS))
        counts.sum_duplicates()
        return counts


def chi_square_points(counts: csr_array) -> csr_array:
    """(9): two numbers for each count, such that squared distances between rows are chi-square.

    That is exact where two counts are equal or either is 0 or 1, and otherwise somewhat too
    small. In this form chi-square survives PCA, whose components can be negative.
    """
    n, columns = counts.data, 2 * counts.indices
    values = np.stack([2 * n / (n + 1), np.sqrt(n) * (n - 1) / (n + 1)], axis=1).ravel()
    entries = values, np.stack([columns, columns + 1], axis=1).ravel(), 2 * counts.indptr
    points = csr_array(entries, (counts.shape[0], 2 * counts.shape[1]))
    points.eliminate_zeros()
    return points
