"""Any CSV of skeletons: its bodies, times and labels."""

import csv
import itertools
import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Floats, Ints
from appliance.recordings.file import Label, Recording
from appliance.recordings.importers import layout as roles
from appliance.recordings.importers.bodies import bodies_of
from appliance.recordings.importers.cells import Notation, clock_seconds, is_blank, is_number
from appliance.recordings.importers.detection import Table, open_table
from appliance.recordings.importers.files import File
from appliance.recordings.importers.frames import frames_of
from appliance.recordings.importers.header import ORIENTATION
from appliance.recordings.importers.joints import squashed
from appliance.recordings.importers.options import Options
from appliance.recordings.importers.rows import Column, Rows
from appliance.recordings.mending import KINECT_FPS, TIME_UNITS, Note, units_fitting
from appliance.recordings.survey import MAX_LABELS

_LONGEST = 1e9  # s
_DAY = 86_400


@dataclass(frozen=True, slots=True)
class _Roles:
    time: int | None
    frame: int | None
    body: int | None
    label: int | None
    subject: int | None

    @property
    def columns(self) -> list[int]:
        each = self.time, self.frame, self.body, self.label, self.subject
        return [column for column in each if column is not None]


def read_table(file: File, options: Options, note: Note) -> Recording:
    try:
        with file.lines(options.encoding) as lines:
            table = open_table(lines, note)
            found = _roles(table, options, note)
            rows = Rows(table, found.columns, _keys(table, found))
    except csv.Error as error:
        raise ApplianceError(f"not CSV ({error}); check its quotes, or save it as CSV") from None
    if not rows.lines:
        raise ApplianceError("no row has the head and both arms; check what was exported")
    bodies = bodies_of(rows.points(), options, note)
    ids = np.zeros(len(rows.lines), int) if found.body is None else rows.others[found.body].codes
    if found.time is not None and not options.fps:
        t = _stamped_times(rows, found.time, found.frame, ids, options.time_unit)
    else:
        t = _counted_frames(rows, found, ids) / (options.fps or KINECT_FPS)
        if not options.fps:
            note(f"has no time column, so was taken as {KINECT_FPS} frames a second; see --fps")
    labels = [] if found.label is None else _spans(t, rows.others[found.label], ids)
    subjects = [] if found.subject is None else rows.others[found.subject].values
    if len(subjects) > 1:
        note(f"has {len(subjects)} subjects, and a recording has one; split it to keep them")
    subject = subjects[0] or None if len(subjects) == 1 else None
    return Recording(file.path.stem, frames_of(bodies, t, ids, note), labels, subject)


def _roles(table: Table, options: Options, note: Note) -> _Roles:
    layout = table.layout
    width = max(len(cells) for _, cells in table.sample)
    spare = {
        column: [cells[column].strip() for _, cells in table.sample if column < len(cells)]
        for column in range(width)
        if column not in layout.understood
    }
    time, frame = layout.find(roles.TIME, options.time_column), layout.find(roles.FRAME)
    body = layout.find(roles.BODY, options.body_column)
    if not any(name[:1].isalpha() for name in layout.names):
        steps = {column: _step(table, cells) for column, cells in spare.items() if column != body}
        frame = next((column for column, step in steps.items() if step == 1), None)
        if time is None:
            time = next((column for column, step in steps.items() if step not in (0, 1)), None)
    bare_id = layout.find(["id"])
    if body is None and bare_id in spare and 2 * len({*spare[bare_id]}) <= len(spare[bare_id]):
        body = bare_id
    label = layout.find(roles.LABEL, options.label_column)
    found = _Roles(time, frame, body, label, layout.find(roles.SUBJECT))
    if passed := [
        layout.describe(column)
        for column, cells in spare.items()
        if column not in found.columns
        and not all(map(is_blank, cells))
        and not ORIENTATION.search(squashed("".join(layout.names[column : column + 1])))
    ]:
        more = f" and {len(passed) - 8} more" if len(passed) > 8 else ""
        note(
            f"passed over {', '.join(passed[:8])}{more}; --time-column, --body-column and "
            "--label-column put one to use"
        )
    return found


def _step(table: Table, cells: list[str]) -> float:
    """By how much a column usually rises, if it never falls; or else 0."""
    steps = np.diff([_stamp(table.notation, cell) for cell in dict.fromkeys(cells)])
    in_runs = len([*itertools.groupby(cells)]) == len(steps) + 1
    return float(np.median(steps)) if len(steps) and in_runs and (steps > 0).all() else 0


def _keys(table: Table, found: _Roles) -> list[int]:
    """The columns in which the lines of one body's joints agree. Each may have its own time."""
    if not table.layout.by_row:
        return []
    rows = [cells for _, cells in table.sample if len(cells) > max(found.columns, default=0)]
    naming = table.layout.columns[0].name or 0
    frames = max(Counter(cells[naming] for cells in rows).values(), default=0)
    steady = (
        column
        for column in (found.frame, found.time)
        if column is not None and len({cells[column] for cells in rows}) <= frames
    )
    return [column for column in (next(steady, None), found.body) if column is not None]


def _stamp(notation: Notation, cell: str) -> float:
    try:
        return clock_seconds(cell) if ":" in cell else notation.number(cell)
    except ValueError:
        return math.nan


def _stamped_times(
    rows: Rows, column: int, frame: int | None, ids: Ints, unit: str | None
) -> Floats:
    where = rows.layout.describe(column)
    instead = "or ignore the column with --fps"
    cells, codes = rows.others[column].values, rows.others[column].codes
    if frame is not None and ids.any():
        # Some programs read the clock for each body. The frame's first row has its time.
        begins = np.diff(rows.others[frame].codes, prepend=-1) != 0
        codes = codes[np.flatnonzero(begins)[np.cumsum(begins) - 1]]
    stamps = np.array([_stamp(rows.notation, cell) for cell in cells])[codes]
    if (bad := ~np.isfinite(stamps)).any():
        raise ApplianceError(
            f'line {rows.lines[bad.argmax()]}, {where}: "{cells[codes[bad.argmax()]][:40]}" is not '
            f"a time; mend it, choose another --time-column, {instead}"
        )
    is_clock = ":" in cells[0]
    t: Floats = stamps - stamps[0]
    if is_clock:
        t += _DAY * np.cumsum(np.diff(t, prepend=0) < 60 - _DAY)  # midnight
    steps = np.diff(t)
    if (steps < 0).any():
        line = rows.lines[(steps < 0).argmax() + 1]
        raise ApplianceError(
            f"line {line}, {where}: time runs back; sort the rows or split the file, {instead}"
        )
    if len(np.unique(codes << 32 | ids)) < 0.6 * len(t):
        raise ApplianceError(
            f"{where} repeats itself; name the column that tells people apart with --body-column, "
            f"{instead}"
        )
    if not steps.any():
        return t
    step = float(np.median(steps[steps > 0]))
    fitting = units_fitting(step)
    stated = rows.layout.stated_time_unit(column)
    unit = "s" if is_clock else unit or stated or (fitting[0] if len(fitting) == 1 else None)
    if unit is None or t[-1] * TIME_UNITS[unit] > _LONGEST:
        raise ApplianceError(
            f"{where} goes up by {step:g} a row and {t[-1]:g} in all, which does not tell its "
            f"unit; give --time-unit, {instead}"
        )
    return t * TIME_UNITS[unit]


def _counted_frames(rows: Rows, found: _Roles, ids: Ints) -> Floats:
    """Frame numbers, if there are any, keep the gaps where frames were dropped."""
    if found.frame is not None:
        column = rows.others[found.frame]
        numbers = np.array([*map(rows.notation.number_or_nan, column.values)])[column.codes]
        steps = np.diff(numbers)
        if steps.any() and ((steps >= 0) & (steps < _LONGEST)).all():
            counted: Floats = (numbers - numbers[0]) / np.median(steps[steps > 0])
            return counted
    if np.count_nonzero(np.diff(ids)) > max(len(ids) / 4, 1):
        raise ApplianceError(
            "rows of several bodies are mixed, with nothing to say which are one frame; name a "
            "--time-column, or export each body by itself"
        )
    return np.arange(len(ids), dtype=float)


def _spans(t: Floats, column: Column, ids: Ints) -> list[Label]:
    """Each run of one body's rows under a name, spelt in the commonest way."""
    names, codes = column.values, column.codes
    usual = {squashed(names[code]): code for code in np.bincount(codes).argsort(kind="stable")}
    spelt = [-1 if _is_no_label(name) else usual[squashed(name)] for name in names]
    rows = np.argsort(ids, kind="stable")
    codes = np.array(spelt)[codes[rows]]
    starts = np.flatnonzero(np.diff(codes, prepend=-2) | np.diff(ids[rows], prepend=-1))
    ends = np.append(starts[1:], len(rows)) - 1
    if np.count_nonzero(codes[starts] >= 0) > MAX_LABELS:
        raise ApplianceError(f"over {MAX_LABELS:,} labels; choose another --label-column")
    return [
        Label(names[codes[start]], t[rows[start]], t[rows[end]])
        for start, end in zip(starts, ends, strict=True)
        if codes[start] >= 0
    ]


def _is_no_label(name: str) -> bool:
    return (
        is_blank(name) or name.lower() == "false" or (is_number(name) and not name.strip("0.,-+"))
    )
