"""Frames, from a file or from a caller's arrays."""

import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import ALL_TRACKED, JOINT_COUNT, Body, Floats, Frame, Ints
from appliance.recordings import file

PathName = str | PathLike[str]
_WIDEST_BODY = 10.0  # m; a body in centimetres is wider, and even a tracker's failure is not


def read_recording(path: PathName) -> file.Recording:
    """A .jsonl or .jsonl.gz file's frames, labels and subject."""
    return file.read_recording(Path(path))


def make_frame(
    t: float,
    joints: ArrayLike,
    *,
    ids: Sequence[int] | None = None,
    camera: str = file.DEFAULT_CAMERA,
) -> Frame:
    """What a camera saw at `t` seconds: one body (20, 3), or any number (n, 20, 3), in metres.

    `ids` tells the bodies apart from frame to frame. Without it, their order does.
    """
    skeletons, tracked = checked_skeletons(joints)
    ids = range(len(skeletons)) if ids is None else ids
    if not len(ids) == len(set(ids)) == len(skeletons):
        raise ApplianceError(f"the ids do not suit {len(skeletons)} bodies; give each its own")
    if len(tracked) > file.MAX_BODIES:
        raise ApplianceError(
            f"a frame holds at most {file.MAX_BODIES} bodies; make a frame for each moment"
        )
    if not math.isfinite(t):
        raise ApplianceError(f"the time is {t}; give it in seconds")
    bodies = (Body(int(ids[row]), skeletons[row], ALL_TRACKED) for row in tracked.tolist())
    return Frame(float(t), camera, tuple(bodies))


def checked_skeletons(joints: ArrayLike) -> tuple[Floats, Ints]:
    """A copy as (n, 20, 3), and the rows that show somebody: those not all zeros or NaN."""
    skeletons = np.array(joints, np.float32)
    if skeletons.size and (skeletons.shape[-2:] != (JOINT_COUNT, 3) or skeletons.ndim > 3):
        raise ApplianceError(
            f"the joints have the shape {skeletons.shape}; give (n, 20, 3), in the order of "
            "appliance.Joint (`appliance import` converts other skeletons)"
        )
    skeletons = skeletons.reshape(-1, JOINT_COUNT, 3)
    tracked = np.flatnonzero((np.abs(skeletons) > 0).any(axis=(1, 2)))
    if not np.isfinite(skeletons[tracked]).all():
        raise ApplianceError(
            "a skeleton lacks some joints; fill them in, or set all of its joints to NaN"
        )
    if len(tracked) and np.ptp(skeletons[tracked], axis=1).max(axis=1).min() > _WIDEST_BODY:
        raise ApplianceError(f"the body is over {_WIDEST_BODY:g} m across; give joints in metres")
    return skeletons, tracked
