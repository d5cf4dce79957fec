"""NTU RGB+D's .skeleton files (Shahroudy and others, 2016; Liu and others, 2020)."""

import math
import re
from array import array
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.recordings.file import MAX_BODIES, Label, Recording
from appliance.recordings.importers.bodies import Points, bodies_of
from appliance.recordings.importers.files import File, check_row_count
from appliance.recordings.importers.frames import frames_of
from appliance.recordings.importers.joints import ORDERS, best_spellings
from appliance.recordings.importers.options import Options
from appliance.recordings.mending import KINECT_FPS, Note

_NAME = re.compile(r"S\d{3}C\d{3}P(\d{3})R\d{3}A(\d{3})", re.IGNORECASE)
_JOINTS = ORDERS["Kinect v2"]
_KEPT = best_spellings(_JOINTS)


def read_ntu(file: File, options: Options, note: Note) -> Recording:
    values, frames, ids = array("f"), array("I"), []
    with file.lines(options.encoding) as lines:
        rows = filter(None, map(str.split, lines))
        try:
            for frame, body, joints in _bodies(rows):
                frames.append(frame)
                ids.append(body)
                values.extend(joints)
                check_row_count(len(ids))
        except (ValueError, IndexError, RuntimeError) as error:
            if isinstance(error, UnicodeError):
                raise
            raise ApplianceError(
                f"is cut off or damaged after {len(ids)} bodies; download it again"
            ) from None
    if not any(ids):
        return Recording(file.path.stem, [], [])
    table = np.frombuffer(values, np.float32).reshape(len(ids), len(_KEPT), 4)
    points = Points([*_KEPT], table[..., :3], table[..., 3].astype(np.uint8))
    # Many of its people are seen from the side or behind, or lie down.
    known = replace(options, units=options.units or "m", axes=options.axes or "xyz")
    t = np.array(frames) / (options.fps or KINECT_FPS)
    bodies = bodies_of(points, known, note)
    labels, subject = [], None
    if name := _NAME.search(file.path.name):
        labels, subject = [Label(f"A{name[2]}", 0, t[-1])], str(int(name[1]))
    codes = np.unique(ids, return_inverse=True)[1]
    return Recording(file.path.stem, frames_of(bodies, t, codes, note), labels, subject)


def _bodies(rows: Iterator[list[str]]) -> Iterator[tuple[int, str, list[float]]]:
    """Frame, id, and each joint's x, y, z and state. An empty frame gives a body of nothing."""
    for frame in range(int(next(rows)[0])):
        if not 0 <= (count := int(next(rows)[0])) <= MAX_BODIES:
            raise ValueError
        if not count:
            yield frame, "", [math.nan, 0, 0, 0] * len(_KEPT)
        for _ in range(count):
            body = next(rows)[0]
            if int(next(rows)[0]) != len(_JOINTS):
                raise ValueError
            joints = [next(rows) for _ in _JOINTS]
            yield frame, body, [float(joints[j][i]) for j in _KEPT.values() for i in (0, 1, 2, 11)]
