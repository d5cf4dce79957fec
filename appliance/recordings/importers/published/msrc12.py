"""MSRC-12 (Fothergill, Mentis, Kohli and Nowozin, 2012): streams, each with a file of points."""

import re

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import JOINT_COUNT
from appliance.recordings.file import Label, Recording
from appliance.recordings.importers.files import File
from appliance.recordings.importers.published.reading import frames, lines_of, numbers
from appliance.recordings.mending import Note

NAME = re.compile(r"(P\d_\d_\d\d?A?_p(\d\d))\.csv", re.IGNORECASE)
LABEL_SUFFIX = ".tagstream"

_GESTURES = (
    "lift_arms", "duck", "push_right", "goggles", "wind_up", "shoot", "bow", "throw",
    "had_enough", "change_weapon", "beat_both", "kick",
)  # fmt: skip
_TAG = re.compile(r"(\d{1,18})\s*;\s*G([1-9]|1[012])\b.*", re.IGNORECASE)
_TICKS_A_SECOND = 49_875_000  # of the tags' clock. The frames' counts microseconds from its start


def read_stream(file: File, name: re.Match[str], tags: File | None, note: Note) -> Recording:
    stream, subject = name.groups()
    rows = numbers(lines_of(file), 1 + 4 * JOINT_COUNT)
    t, first_of_each = np.unique(rows[:, 0] / 1e6, return_index=True)
    joints = rows[first_of_each, 1:].reshape(-1, JOINT_COUNT, 4)[..., :3]
    if not (labels := _labels(tags, float(t[0])) if tags else []):
        note(f"has no labels; put {stream}{LABEL_SUFFIX} beside it")
    return Recording(stream, frames(t - t[0], joints), labels, str(int(subject)))


def _labels(tags: File, start: float) -> list[Label]:
    labels = []
    for number, line in enumerate(lines_of(tags), 1):
        if tag := _TAG.fullmatch(line):
            t = int(tag[1]) / _TICKS_A_SECOND - start
            labels.append(Label(_GESTURES[int(tag[2]) - 1], t, t))
        elif line and line.lower() != "xqpctick;tag":
            raise ApplianceError(
                f'line {number} of {tags.path.name} is not like "107712924102;G12 Kick"; mend it'
            )
    return labels
