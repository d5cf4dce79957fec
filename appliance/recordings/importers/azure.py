"""The JSON that the offline processor among Azure Kinect's body tracking samples writes."""

import math

import msgspec
import numpy as np

from appliance.core.errors import ApplianceError
from appliance.recordings.file import Recording
from appliance.recordings.importers.bodies import Points, bodies_of
from appliance.recordings.importers.files import File, check_row_count
from appliance.recordings.importers.frames import frames_of
from appliance.recordings.importers.joints import ORDERS, best_spellings, joint_in
from appliance.recordings.importers.options import Options
from appliance.recordings.mending import Note

MAX_BYTES = 256 * 2**20  # JSON is read whole; indented, this is ten minutes of one person


class _AzureBody(msgspec.Struct):
    body_id: int
    joint_positions: msgspec.Raw


class _Frame(msgspec.Struct):
    timestamp_usec: int
    bodies: list[_AzureBody] = []


class _Document(msgspec.Struct):
    frames: list[_Frame]
    joint_names: list[str] = []


_NOBODY = _AzureBody(0, msgspec.Raw())  # gives an empty frame its row


def read_azure(file: File, options: Options, note: Note) -> Recording:
    if file.size > MAX_BYTES:
        raise ApplianceError(f"is JSON of over {MAX_BYTES >> 20} MB; split it, or export CSV")
    try:
        with file.text(options.encoding) as text:
            whole = text.read()
        check_row_count(max(whole.count("timestamp_usec"), whole.count("body_id")))
        document = msgspec.json.decode(whole, type=_Document)
        names = [joint_in(name) for name in document.joint_names] or ORDERS["Azure Kinect"]
        kept = best_spellings(names)
        rows = [(frame, body) for frame in document.frames for body in frame.bodies or [_NOBODY]]
        positions = np.full((len(rows), len(kept), 3), math.nan, np.float32)
        for row, (_, body) in zip(positions, rows, strict=True):
            if body is not _NOBODY:
                row[:] = np.array(msgspec.json.decode(body.joint_positions))[[*kept.values()]]
    except (msgspec.DecodeError, ValueError, IndexError, TypeError, RecursionError) as error:
        raise ApplianceError(
            f"is not Azure Kinect's body tracking JSON ({error}); export CSV, or name it .jsonl "
            "if it is a recording"
        ) from None
    if not any(frame.bodies for frame in document.frames):
        return Recording(file.path.stem, [], [])
    t = np.array([frame.timestamp_usec - rows[0][0].timestamp_usec for frame, _ in rows]) / 1e6
    if (np.diff(t) < 0).any():
        raise ApplianceError("time runs back; sort the frames, or split the file")
    ids = np.unique(np.array([body.body_id for _, body in rows]), return_inverse=True)[1]
    bodies = bodies_of(Points([*kept], positions), options, note)
    return Recording(file.path.stem, frames_of(bodies, t, ids, note), [])
