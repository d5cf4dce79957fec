"""UTKinect (Xia, Chen and Aggarwal, 2012): uncut streams, and one file of labels for all."""

import re

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import JOINT_COUNT
from appliance.recordings.file import Label, Recording
from appliance.recordings.importers.files import File
from appliance.recordings.importers.published.reading import frames, lines_of, numbers
from appliance.recordings.mending import Note

NAME = re.compile(r"joints_(s(\d\d)_e\d\d)\.txt", re.IGNORECASE)
LABEL_FILES = ("actionLabel_modified.txt", "actionLabel.txt")  # the corrected one first
_COUNTS_A_SECOND = 60
_MAX_SPANS = 1000  # of a stream, which has ten; each is held against all others

Spans = dict[str, list[Label]]  # by stream, in frame numbers


def read_stream(file: File, name: re.Match[str], labels: Spans, note: Note) -> Recording:
    stream, subject = name.groups()
    rows = numbers(lines_of(file), 1 + 3 * JOINT_COUNT)
    counts, first_of_each = np.unique(rows[:, 0], return_index=True)
    joints = rows[first_of_each, 1:].reshape(-1, JOINT_COUNT, 3)
    if not (spans := labels.get(stream.lower(), [])):
        note(f"has no labels; name {LABEL_FILES[1]} too")
    timed = []
    for span in spans:
        if any(span.start < other.start and other.end < span.end for other in spans):
            note(f'left out the label "{span.label}": it spans other actions, so is mistyped')
        else:
            start, end = (np.array([span.start, span.end]) - counts[0]) / _COUNTS_A_SECOND
            timed.append(Label(span.label, start, end))
    t = (counts - counts[0]) / _COUNTS_A_SECOND
    return Recording(stream, frames(t, joints), timed, str(int(subject)))


def read_labels(file: File) -> Spans:
    labels: Spans = {}
    spans: list[Label] = []
    for number, line in enumerate(lines_of(file), 1):
        span = re.fullmatch(r"(\w{1,64})\s*:\s*(\d{1,9})\s+(\d{1,9})", line)
        if re.fullmatch(r"s\d\d_e\d\d", line.lower()):
            spans = labels.setdefault(line.lower(), [])
        elif span and int(span[2]) <= int(span[3]):
            if len(spans) == _MAX_SPANS:
                raise ApplianceError(f"a stream has over {_MAX_SPANS} labels; download it again")
            spans.append(Label(span[1], int(span[2]), int(span[3])))
        elif line and "nan" not in line.lower().split():
            raise ApplianceError(f'line {number} is not like "walk: 252 390"; mend it')
    return labels
