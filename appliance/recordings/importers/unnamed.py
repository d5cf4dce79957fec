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
] + [
    ("head", joint + side, metres)
    for side in ("left", "right")
    for joint, metres in [("shoulder", 0.32), ("hip", 0.7)]
]  # fmt: skip
_WORST_MISFIT = 0.26  # nearly all public clips stay under it, and few in a wrong order do
_MOST_A_JOINT = 13  # columns
_USUAL_STRIDES = 3, 4, 7, 8  # a position, with or without a state and a quaternion
_MOST_OTHERS = 16
# CAD-60, from OpenNI: a frame number, eleven joints with a rotation matrix, and four without.
_CORNELL = [
    "head", "neck", "torso", "leftshoulder", "leftelbow", "rightshoulder", "rightelbow", "lefthip",
    "leftknee", "righthip", "rightknee", "lefthand", "righthand", "leftfoot", "rightfoot",
]  # fmt: skip
_CORNELL_FIRSTS = np.r_[11:155:14, 155:171:4]
_CORNELL_WIDTH = 171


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


def joints_in_turn(numbers: Floats) -> int | None:
    """How many lines make a body, if each begins with one joint's x, y and z."""

    def misfit(order: list[str]) -> float:
        bodies = numbers[: len(numbers) // len(order) * len(order), :3].reshape(-1, len(order), 3)
        if len(bodies) < 2:
            return math.inf
        # One joint's path can have a body's proportions, but it does not come round with each.
        across, along = (np.nansum(np.diff(bodies, axis=axis) ** 2) for axis in (0, 1))
        return _misfit(bodies, order) if across < along / 2 else math.inf

    if not 3 <= numbers.shape[1] <= _MOST_A_JOINT:
        return None
    best = min(ORDERS.values(), key=misfit)
    return len(best) if misfit(best) <= _WORST_MISFIT else None


def headerless_layout(numbers: Floats, names: Sequence[str], note: Note) -> Layout | None:
    """`numbers` is a sample of the cells, with NaN for text."""
    width = numbers.shape[1]
    if width in (_CORNELL_WIDTH, _CORNELL_WIDTH + 1) and (layout := _cornell(numbers, names)):
        note("names no joints, so was read as CAD-60's 15")
        return layout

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


def _cornell(numbers: Floats, names: Sequence[str]) -> Layout | None:
    if _misfit(numbers[:, _CORNELL_FIRSTS[:, None] + np.arange(3)], _CORNELL) > _WORST_MISFIT:
        return None
    kept = best_spellings(_CORNELL)
    firsts = _CORNELL_FIRSTS[[*kept.values()]].tolist()
    columns = [JointColumns(range(first, first + 3), first + 3) for first in firsts]
    return Layout(names, [*kept], columns, {*range(1, _CORNELL_WIDTH)})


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
