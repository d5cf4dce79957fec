"""Any CSV whose header names Kinect v1 or v2 joints."""

import csv
import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import (
    JOINT_COUNT,
    NOT_TRACKED,
    TRACKED,
    Body,
    Floats,
    Frame,
    Joint,
    States,
    bones,
)
from appliance.recordings.file import DEFAULT_CAMERA, MAX_BODIES, Label, Recording
from appliance.recordings.importers.cells import clock_seconds, is_blank
from appliance.recordings.importers.files import File
from appliance.recordings.importers.header import squashed, stated_time_unit
from appliance.recordings.importers.rows import Rows, read_header, read_rows

MAX_METRES = 100  # what a recording admits
LENGTH_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001}
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9}
KINECT_FPS = 30
_ARM = 0.28, 0.85  # m from shoulder to wrist, from a small child to a badly tracked giant
_FPS = 4, 125
_LONGEST = 1e9  # s

Note = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class Options:
    """What settles a file that cannot be told by itself."""

    encoding: str = "utf-8-sig"
    units: str | None = None
    axes: Sequence[str] = ("x", "y", "z")  # the file's axis for each of ours, perhaps after a minus
    fps: float | None = None
    time_unit: str | None = None
    time_column: str | None = None
    body_column: str | None = None
    label_column: str | None = None


def read_table(file: File, options: Options, note: Note) -> Recording:
    try:
        with file.text(options.encoding) as text:
            header = read_header(text)
            time = None if options.fps else header.time_column(options.time_column)
            frame = header.frame_column()
            body = header.body_column(options.body_column)
            label = header.label_column(options.label_column)
            rows = read_rows(text, header, [c for c in (time, frame, body, label) if c is not None])
    except csv.Error as error:
        raise ApplianceError(f"not CSV ({error}); check its quotes, or save it as CSV") from None
    joints, state = _bodies(rows, options)
    ids = [""] * len(joints) if body is None else rows.column(body)
    if time is not None:
        t = _stamped_times(rows, time, ids, options.time_unit)
    else:
        t = _counted_frames(rows, frame, ids) / (options.fps or KINECT_FPS)
        if not options.fps:
            note(f"has no time column, so was taken as {KINECT_FPS} frames a second; see --fps")
    labels = [] if label is None else _spans(t, rows.column(label), ids)
    return Recording(file.path.stem, _frames(t, ids, joints, state, note), labels)


def _bodies(rows: Rows, options: Options) -> tuple[Floats, States]:
    named = rows.header.joints
    given = np.frombuffer(rows.coordinates, np.float32).reshape(-1, len(named), 3)
    joints = np.zeros((len(given), JOINT_COUNT, 3), np.float32)
    for ours, theirs in enumerate(options.axes):
        joints[:, named, ours] = given[..., "xyz".index(theirs[-1])] * (-1) ** ("-" in theirs)
    state = np.full((len(given), JOINT_COUNT), TRACKED, np.uint8)
    if rows.states:
        state[:, named] = np.frombuffer(rows.states, np.uint8).reshape(len(given), -1)
        if state[:, named].max() < TRACKED:
            state *= TRACKED  # yes and no, written as 1 and 0
    absent = ~np.isfinite(joints).all(axis=2) | ~joints.any(axis=2)
    joints[absent], state[absent] = 0, NOT_TRACKED
    upper = joints[state[:, Joint.SHOULDER_CENTER : Joint.HIP_LEFT].all(axis=1)]
    if not len(upper):
        raise ApplianceError("no row has the head and both arms; check what was exported")

    joints *= LENGTH_UNITS[options.units or _length_unit(upper)]
    if (too_far := np.abs(joints).max(axis=(1, 2)) > MAX_METRES).any():
        raise ApplianceError(
            f"line {rows.lines[too_far.argmax()]} has a joint more than {MAX_METRES} m away; mend "
            "the line, or give the right --units"
        )
    shoulders = upper[:, [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]].mean(axis=1)
    neck = np.median(upper[:, Joint.HEAD] - shoulders, axis=0)
    if options.axes == Options().axes and neck[1] < np.linalg.norm(neck) / 4:
        raise ApplianceError(
            "the head is not above the shoulders, so y is not up; say which way the axes point, "
            "such as --axes=-x,-y,z"
        )
    return joints, state


def _length_unit(joints: Floats) -> str:
    arms = [[Joint.ELBOW_LEFT, Joint.WRIST_LEFT], [Joint.ELBOW_RIGHT, Joint.WRIST_RIGHT]]
    arm = np.median(np.linalg.norm(bones(joints.astype(float))[:, arms], axis=-1).sum(axis=-1))
    for name, metres in LENGTH_UNITS.items():
        if _ARM[0] < arm * metres < _ARM[1]:
            return name
    raise ApplianceError(
        f"the arms are {arm:.4g} long, which fits neither m, cm nor mm; export positions in space "
        "rather than pixels, or give --units"
    )


def _stamped_times(rows: Rows, column: int, ids: Sequence[str], unit: str | None) -> Floats:
    where = rows.header.describe(column)
    instead = "or ignore the column with --fps"
    cells = rows.column(column)
    is_clock = any(":" in cell for cell in cells)
    stamps = []
    for line, cell in zip(rows.lines, cells, strict=True):
        try:
            stamps.append(clock_seconds(cell) if is_clock else rows.notation.number(cell))
        except ValueError:
            stamps.append(math.nan)
        if not math.isfinite(stamps[-1]):
            raise ApplianceError(
                f'line {line}, {where}: "{cell[:40]}" is not a time; mend it, choose another '
                f"--time-column, {instead}"
            )
    t: Floats = np.array(stamps) - stamps[0]
    steps = np.diff(t)
    if (steps < 0).any():
        line = rows.lines[(steps < 0).argmax() + 1]
        raise ApplianceError(
            f"line {line}, {where}: time runs back; sort the rows or split the file, {instead}"
        )
    if len(set(zip(stamps, ids, strict=True))) < 0.6 * len(t):
        raise ApplianceError(
            f"{where} repeats itself; name the column that tells people apart with --body-column, "
            f"{instead}"
        )
    if not steps.any():
        return t
    step = np.median(steps[steps > 0])
    fitting = [name for name, s in TIME_UNITS.items() if _FPS[0] <= 1 / (step * s) <= _FPS[1]]
    stated = (
        stated_time_unit(rows.header.names[column]) if column < len(rows.header.names) else None
    )
    unit = "s" if is_clock else unit or stated or (fitting[0] if len(fitting) == 1 else None)
    if unit is None or t[-1] * TIME_UNITS[unit] > _LONGEST:
        raise ApplianceError(
            f"{where} goes up by {step:g} a row and {t[-1]:g} in all, which does not tell its "
            f"unit; give --time-unit, {instead}"
        )
    return t * TIME_UNITS[unit]


def _counted_frames(rows: Rows, column: int | None, ids: Sequence[str]) -> Floats:
    """Frame numbers, if there are any, keep the gaps where frames were dropped."""
    try:
        numbers = np.array([] if column is None else rows.notation.numbers(rows.column(column)))
    except ValueError:
        numbers = np.array([])
    steps = np.diff(numbers)
    if steps.any() and ((steps >= 0) & (steps < _LONGEST)).all():
        counted: Floats = (numbers - numbers[0]) / np.median(steps[steps > 0])
        return counted
    if sum(one != other for one, other in itertools.pairwise(ids)) > len(ids) / 4:
        raise ApplianceError(
            "rows of several bodies are mixed, with nothing to say which are one frame; name a "
            "--time-column, or export each body by itself"
        )
    return np.arange(len(ids), dtype=float)


def _frames(
    t: Floats, ids: Sequence[str], joints: Floats, state: States, note: Note
) -> list[Frame]:
    numbers: dict[str, int] = {}
    frames: dict[float, dict[int, Body]] = {}
    repeats = 0
    for row, (time, id) in enumerate(zip(t.tolist(), ids, strict=True)):
        bodies = frames.setdefault(time, {})
        if state[row].any():
            number = numbers.setdefault(id, len(numbers) + 1)
            repeats += number in bodies
            bodies.setdefault(number, Body(number, joints[row], state[row]))
        if len(bodies) > MAX_BODIES:
            raise ApplianceError(
                f"a frame has over {MAX_BODIES} bodies; choose another --body-column"
            )
    if repeats:
        note(f"left out {repeats} rows that repeat the time of an earlier one")
    return [Frame(time, DEFAULT_CAMERA, tuple(bodies.values())) for time, bodies in frames.items()]


def _spans(t: Floats, names: Sequence[str], ids: Sequence[str]) -> list[Label]:
    rarest_first = [name for name, _ in reversed(Counter(names).most_common())]
    usual = {squashed(name): name for name in rarest_first}
    spelling = {name: usual[squashed(name)] for name in rarest_first}
    labels = []
    by_body = sorted(range(len(t)), key=ids.__getitem__)
    for (_, name), run in itertools.groupby(by_body, lambda row: (ids[row], spelling[names[row]])):
        if not is_blank(name) and name != "0":
            rows = list(run)
            labels.append(Label(name[:200], t[rows[0]], t[rows[-1]]))
    return labels
