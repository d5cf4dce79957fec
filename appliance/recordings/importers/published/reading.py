"""What the collections' readers share."""

import warnings
from collections.abc import Iterable

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import ALL_TRACKED, Body, Floats, Frame
from appliance.recordings.file import DEFAULT_CAMERA
from appliance.recordings.importers.files import File
from appliance.recordings.lines import MAX_METRES

MAX_BYTES = 32 * 2**20  # the longest published file has about 5 MB


def damaged(what: str) -> ApplianceError:
    return ApplianceError(f"{what}; download it again")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise damaged("is far longer than the published file")


def lines_of(file: File) -> list[str]:
    check_size(file.size)
    with file.lines() as text:
        return [line.strip() for line in text]


def numbers(lines: Iterable[str], columns: int) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        try:
            rows = np.loadtxt(lines, ndmin=2)
        except ValueError:
            rows = np.empty((0, 0))
    if rows.shape[1] != columns or not np.isfinite(rows).all():
        raise damaged(f"not {columns} numbers on every line")
    return rows


def in_blocks(rows: Floats, size: int) -> Floats:
    if len(rows) % size:
        raise damaged("ends in the middle of a frame")
    return rows.reshape(-1, size, rows.shape[1])


def frames(t: Floats, joints: Floats) -> list[Frame]:
    """All zeros is nobody."""
    if not np.abs(joints).max() <= MAX_METRES:
        raise damaged("has a joint that is no place in a room")
    return [
        Frame(time, DEFAULT_CAMERA, (Body(1, body, ALL_TRACKED),) if body.any() else ())
        for time, body in zip(t.tolist(), joints.astype(np.float32), strict=True)
    ]
