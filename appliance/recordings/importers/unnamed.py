"""Joints that have no names, told apart by the bones that each tracker's order would give."""

import math
from collections.abc import Sequence

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Floats, unit
from appliance.recordings.importers.joints import ORDERS, best_spellings
from appliance.recordings.importers.layout import JointColumns, Layout
from appliance.recordings.mending import Note

_BONES = [("shoulderleft", "shoulderright", 0.35), ("hipleft", "hipright", 0.17)] + [
    (one + side, other + side, metres)
    for side in ("left", "right")
    for one, other, metres in [
        ("shoulder", "elbow", 0.27), ("elbow", "hand", 0.32), ("elbow", "wrist", 0.25),
        ("shoulder", "hip", 0.46), ("hip", "knee", 0.43), ("knee", "foot", 0.43),
    ]
]  # fmt: skip
_WORST_MISFIT = 0.3  # the public collections stay under 0.25
_MOST_A_JOINT = 13  # columns
_USUAL_STRIDES = 3, 4, 7, 8  # a position, with or without a state and a quaternion
_MOST_OTHERS = 16


def order_of(positions: Floats, note: Note) -> list[str]:
    """The names of the numbered joints in `positions` (rows, joints, 3)."""
    count = positions.shape[1]
    fits = {name: _misfit(positions, it) for name, it in ORDERS.items() if len(it) == count}
    tracker = min(fits, key=fits.__getitem__, default=None)
    if tracker is None or fits[tracker] > _WORST_MISFIT:
        known = ", ".join(f"{name} ({len(order)})" for name, order in ORDERS.items())
        raise ApplianceError(
            f"its {count} numbered joints make no body in the order of {known}; name the joints"
        )
    note(f"numbers its joints, which were taken to be in {tracker}'s order")
    return ORDERS[tracker]


def headerless_layout(numbers: Floats, names: Sequence[str], note: Note) -> Layout | None:
    """`numbers` is a sample of the cells, with NaN for text."""
    width = numbers.shape[1]

    def misfit(reading: tuple[str, int, int]) -> float:
        tracker, stride, start = reading
        count = len(ORDERS[tracker])
        positions = numbers[:, start + stride * np.arange(count)[:, None] + np.arange(3)]
        if min(len(np.unique(positions[..., axis])) for axis in range(3)) < 4:
            return math.inf  # states
        rare: float = 0.1 * (stride not in _USUAL_STRIDES) + 0.002 * (width - count * stride)
        return _misfit(positions, ORDERS[tracker]) + rare

    readings = [
        (tracker, stride, start)
        for tracker, order in ORDERS.items()
        for stride in range(3, _MOST_A_JOINT + 1)
        if 0 <= width - len(order) * stride <= _MOST_OTHERS
        for start in range(width - (len(order) - 1) * stride - 2)
    ]
    if not readings or misfit(best := min(readings, key=misfit)) > _WORST_MISFIT:
        return None
    tracker, stride, start = best
    firsts = start + stride * np.arange(len(ORDERS[tracker]))
    beside = (it for it in (*range(3, stride), -1) if stride > 3 and 0 <= start + it < width)
    states = (
        it for it in beside if firsts[-1] + it < width and _are_states(numbers[:, firsts + it])
    )
    state = next(states, None)
    kept = best_spellings(ORDERS[tracker])
    columns = [
        JointColumns(range(first, first + 3), None if state is None else first + state)
        for first in firsts[[*kept.values()]].tolist()
    ]
    note(
        f"names no joints, so was read as {tracker}'s {len(firsts)}, {stride} columns each from "
        f"column {start + 1}"
    )
    begins = start - (state == -1)
    return Layout(names, [*kept], columns, {*range(begins, begins + stride * len(firsts))})


def _are_states(cells: Floats) -> bool:
    """Words, whole numbers to 3, or confidences that are mostly high."""
    whole = np.isin(cells, range(4)).all() and cells.mean() > 0.5
    sure = ((cells >= 0) & (cells <= 1)).all() and np.median(cells) > 0.5
    return bool(whole or sure or np.isnan(cells).all())


def _misfit(positions: Floats, order: list[str]) -> float:
    """How far, as a mean logarithm, the bones are from a person's, whatever the scale."""
    kept = best_spellings(order)
    used = positions[:, [*kept.values()]]
    positions = positions[np.isfinite(used).all(axis=(1, 2)) & used.any(axis=(1, 2))]
    at = {point: positions[:, index] for point, index in kept.items()}
    bones = [(at[a] - at[b], metres) for a, b, metres in _BONES if a in at and b in at]
    if not len(positions):
        return math.inf
    sizes = np.log(np.linalg.norm([bone / metres for bone, metres in bones], axis=-1) + 1e-9)
    if sizes.max() < -10:
        return math.inf
    uneven = np.median(np.abs(sizes - np.median(sizes)).mean(axis=0))
    # Read a column too early or late, a body keeps most of its lengths, but lies on its side.
    upright = abs(np.median(unit(at["shoulderleft"] - at["hipleft"])[:, 1]))
    return float(uneven + 0.1 * (1 - upright))
