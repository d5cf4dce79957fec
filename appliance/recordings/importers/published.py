"""MSRAction3D and UTKinect, as their authors publish them."""

import itertools
import re
import warnings

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import ALL_TRACKED, JOINT_COUNT, Body, Floats, Frame
from appliance.recordings.file import DEFAULT_CAMERA, Label, Recording
from appliance.recordings.importers.files import File
from appliance.recordings.lines import MAX_METRES
from appliance.recordings.mending import Note

MSR_CLIP = re.compile(r"(a(\d\d)_s(\d\d)_e\d\d)_skeleton(3D)?\.txt", re.IGNORECASE)
UT_STREAM = re.compile(r"joints_(s(\d\d)_e\d\d)\.txt", re.IGNORECASE)
UT_LABEL_FILES = ("actionLabel_modified.txt", "actionLabel.txt")  # the corrected one first

_MSR_FPS = 15
_MSR_ORDER = [6, 3, 2, 19, 0, 7, 9, 11, 1, 8, 10, 12, 4, 13, 15, 17, 5, 14, 16, 18]
_MSR_ACTIONS = (
    "high_arm_wave", "horizontal_arm_wave", "hammer", "hand_catch", "forward_punch", "high_throw",
    "draw_x", "draw_tick", "draw_circle", "hand_clap", "two_hand_wave", "side_boxing", "bend",
    "forward_kick", "side_kick", "jogging", "tennis_swing", "tennis_serve", "golf_swing",
    "pickup_throw",
)  # fmt: skip
_UT_COUNTS_A_SECOND = 60
_MAX_LINES = 50_000  # the longest published file has under 3,000

UtLabels = dict[str, list[Label]]  # by stream, in frame numbers


def read_msr_clip(file: File, name: re.Match[str], _note: Note) -> Recording:
    clip, action, subject, in_metres = name.groups()
    if not in_metres:
        raise ApplianceError("holds screen coordinates; use MSRAction3DSkeletonReal3D instead")
    if not 1 <= int(action) <= len(_MSR_ACTIONS):
        raise ApplianceError(f"MSRAction3D has no action {action}; restore the published name")
    rows = _numbers(file, 4)
    if len(rows) % JOINT_COUNT:
        raise ApplianceError("ends in the middle of a frame; download it again")
    # The fourth column is a confidence, but is mostly 0 for five joints that do have positions.
    joints = rows.reshape(-1, JOINT_COUNT, 4)[:, _MSR_ORDER, :3]
    t = np.arange(len(joints)) / _MSR_FPS
    label = Label(_MSR_ACTIONS[int(action) - 1], 0, t[-1])
    return Recording(clip, _frames(t, joints), [label], str(int(subject)))


def read_ut_stream(file: File, name: re.Match[str], labels: UtLabels, note: Note) -> Recording:
    stream, subject = name.groups()
    rows = _numbers(file, 1 + 3 * JOINT_COUNT)
    counts, first_of_each = np.unique(rows[:, 0], return_index=True)
    joints = rows[first_of_each, 1:].reshape(-1, JOINT_COUNT, 3)
    if not (spans := labels.get(stream.lower(), [])):
        note(f"has no labels; name {UT_LABEL_FILES[1]} too")
    timed = []
    for span in spans:
        if any(span.start < other.start and other.end < span.end for other in spans):
            note(f'left out the label "{span.label}": it spans other actions, so is mistyped')
        else:
            start, end = (np.array([span.start, span.end]) - counts[0]) / _UT_COUNTS_A_SECOND
            timed.append(Label(span.label, start, end))
    t = (counts - counts[0]) / _UT_COUNTS_A_SECOND
    return Recording(stream, _frames(t, joints), timed, str(int(subject)))


def read_ut_labels(file: File) -> UtLabels:
    labels: UtLabels = {}
    spans: list[Label] = []
    with file.lines() as text:
        for number, line in enumerate(map(str.strip, itertools.islice(text, _MAX_LINES)), 1):
            span = re.fullmatch(r"(\w{1,64})\s*:\s*(\d{1,9})\s+(\d{1,9})", line)
            if re.fullmatch(r"s\d\d_e\d\d", line.lower()):
                spans = labels.setdefault(line.lower(), [])
            elif span and int(span[2]) <= int(span[3]):
                spans.append(Label(span[1], int(span[2]), int(span[3])))
            elif line and "nan" not in line.lower().split():
                raise ApplianceError(f'line {number} is not like "walk: 252 390"; mend it')
    return labels


def _numbers(file: File, columns: int) -> Floats:
    with file.lines() as text, warnings.catch_warnings(action="ignore"):
        try:
            rows = np.loadtxt(itertools.islice(text, _MAX_LINES), ndmin=2)
        except ValueError:
            rows = np.empty((0, 0))
        if next(text, None) and len(rows):
            raise ApplianceError("is far longer than the published file; download it again")
    if rows.shape[1] != columns or not np.isfinite(rows).all():
        raise ApplianceError(f"not {columns} numbers on every line; download it again")
    return rows


def _frames(t: Floats, joints: Floats) -> list[Frame]:
    if np.abs(joints).max() > MAX_METRES:
        raise ApplianceError("not in metres, as the published files are; download it again")
    return [
        Frame(time, DEFAULT_CAMERA, (Body(1, body, ALL_TRACKED),) if body.any() else ())
        for time, body in zip(t.tolist(), joints.astype(np.float32), strict=True)
    ]
