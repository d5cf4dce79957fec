"""Telling a table's separator, header and layout from its first lines."""

import csv
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Floats
from appliance.recordings.importers.cells import (
    Notation,
    confidence_in,
    is_number,
    starts_as_number,
    unpacked,
    with_triples_joined,
)
from appliance.recordings.importers.header import (
    CONFIDENCES,
    Named,
    field_of,
    header_layout,
    in_space,
    named_columns,
    with_subheader,
)
from appliance.recordings.importers.joints import ORDERS, best_spellings, joint_in, squashed
from appliance.recordings.importers.layout import JointColumns, Layout, Row
from appliance.recordings.importers.unnamed import headerless_layout, joints_in_turn, order_of
from appliance.recordings.mending import Note

SEPARATORS = "\t;|, "  # a comma may be the decimal mark, and a space may follow any of them
TITLE_LINES = 50  # that may stand above the header
MAX_COLUMNS = 5000
_SAMPLE_CELLS = 60_000
_LEAST_JOINTS = 5
_ASIDE = re.compile(r"# |(total|sum|mean|average)s?\W*$", re.IGNORECASE)
_JOINT_COUNTS = {len(order) for order in ORDERS.values()}


@dataclass(frozen=True, slots=True)
class Table:
    layout: Layout
    notation: Notation
    sample: list[Row]
    rows: Iterator[Row]  # all of them, the sample too


def open_table(lines: Iterator[str], note: Note) -> Table:
    lines = map(with_triples_joined, lines)
    top = list(itertools.islice(lines, TITLE_LINES + 10))
    if not any(map(str.strip, top)):
        raise ApplianceError("is empty; export the file again")
    separator = max(SEPARATORS, key=lambda it: _worth(top, it))
    split = [_cells(line, separator) for line in top]
    start, names = _header(split)
    rows = _data_rows(itertools.chain(top[start:], lines), separator, start)
    sample, cells = [], 0
    while cells < _SAMPLE_CELLS and (row := next(rows, None)):
        sample.append(row)
        cells += len(row[1])
    if not sample and named_columns(names):
        raise ApplianceError("there are no rows below the header; export the file again")
    width = Counter(len(cells) for _, cells in sample).most_common(1)[0][0] if sample else 0
    whole = [cells[:width] for _, cells in sample if len(cells) >= width]
    notation = Notation.of(cell for cells in whole for cell in cells if is_number(cell))
    layout = _layout(names, whole, notation, note) if whole else None
    if whole and not layout and (count := joints_in_turn(_numbers(whole, notation))):
        note(f"numbers no joints, so each {count} lines were taken for one body")
        rows = _side_by_side(itertools.chain(sample, rows), count, width)
        sample = list(itertools.islice(rows, len(sample) // count))
        layout = headerless_layout(_numbers([it for _, it in sample[:50]], notation), [], note)
    if not layout:
        raise ApplianceError(
            "no line near the top names Kinect joints, and the numbers make no body in a "
            "tracker's order; add a header with names such as HandRightX or hand_right_x"
        )
    return Table(layout, notation, sample, itertools.chain(sample, rows))


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))[:MAX_COLUMNS]


def _header(lines: Sequence[list[str]]) -> tuple[int, list[str]]:
    """How many lines stand above the data, and the columns' names if one of them has those."""
    worths = [_header_worth(cells) if not _is_data(cells) else (0, 0) for cells in lines]
    data = next((i for i, cells in enumerate(lines) if _is_data(cells)), len(lines))
    best = max(range(len(lines)), key=worths.__getitem__, default=0)
    if not lines or worths[best][0] < 3:
        best = max(range(data), key=lambda i: worths[i][1], default=0)
        if data in (0, len(lines)) or worths[best][1] < 0.75 * sum(map(bool, lines[data])):
            return data, []  # a title at most
    below = lines[best + 1] if best + 1 < len(lines) else []
    return best + 1, with_subheader([name.strip() for name in lines[best]], below)


def _worth(lines: Sequence[str], separator: str) -> tuple[int, int]:
    """How many joints' columns a header then names, or else how many cells are numbers."""
    rows = [_cells(line, separator) for line in lines]
    headers = (cells for cells in rows if sum(is_number(it.rstrip(",;")) for it in cells[:9]) < 2)
    named = max((_header_worth(cells)[0] for cells in headers), default=0)
    if named >= 3:
        return named, 0
    return 0, sum(is_number(cell) for cells in rows[::6] + rows[-3:] for cell in cells)


def _header_worth(cells: Sequence[str]) -> tuple[int, int]:
    named = sum(map(len, named_columns(cells).values()))
    return named + len({*map(field_of, cells)} - {None}), sum(map(bool, cells))


def _is_data(cells: Sequence[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    counts_columns = len(filled) > 9 and filled == [*map(str, range(len(filled)))]
    numbers = sum(all(map(is_number, unpacked(cell) if " " in cell else [cell])) for cell in filled)
    return not counts_columns and numbers >= max(3, len(filled) / 4)


def _data_rows(lines: Iterable[str], separator: str, start: int) -> Iterator[Row]:
    """Less comments, totals, and what has no number: empty rows, units, the header again."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if len(cells) > MAX_COLUMNS:
            raise ApplianceError(
                f"line {start + reader.line_num} has over {MAX_COLUMNS} columns; give each frame "
                "a line of its own"
            )
        if any(map(starts_as_number, cells)) and not _ASIDE.match(cells[0]):
            yield start + reader.line_num, cells


def _side_by_side(rows: Iterator[Row], count: int, width: int) -> Iterator[Row]:
    while body := list(itertools.islice(rows, count)):
        if len(body) < count or any(len(cells) < width for _, cells in body):
            raise ApplianceError(
                f"the body from line {body[0][0]} on is not {count} whole lines; it is cut off, "
                "so remove it"
            )
        yield body[0][0], [cell for _, cells in body for cell in cells[:width]]


def _numbers(rows: list[list[str]], how: Notation) -> Floats:
    return np.array([[how.number_or_nan(cell) for cell in cells] for cells in rows])


def _layout(names: list[str], rows: list[list[str]], how: Notation, note: Note) -> Layout | None:
    named = named_columns(names)
    spelt = {name: kinds for name, kinds in named.items() if not name.isdigit()}
    if len(spelt) >= _LEAST_JOINTS:
        return header_layout(names, spelt)
    columns = list(zip(*rows, strict=True))
    naming = [
        i
        for i, cells in enumerate(columns)
        if 2 * sum(map(bool, map(joint_in, cells))) > len(cells)
    ]
    if len(naming) >= _LEAST_JOINTS:
        return _names_in_cells(names, rows, naming)
    numbers = _numbers(rows, how)
    counting = (i for i in range(len(columns)) if _counts_joints(numbers[:, i]))
    if len(columns) < 40 and (column := next(itertools.chain(naming, counting), None)) is not None:
        return _row_a_joint(names, rows, numbers, column, note)
    numbered = {int(name): kinds for name, kinds in named.items() if name.isdigit()}
    if sum("x" in kinds for kinds in numbered.values()) >= _LEAST_JOINTS:
        return _numbered_columns(names, numbered, numbers, note)
    if spelt:
        return header_layout(names, spelt)
    return headerless_layout(numbers[:: len(numbers) // 50 + 1], names, note)


def _numbered_columns(
    names: list[str], numbered: dict[int, dict[str, list[int]]], numbers: Floats, note: Note
) -> Layout:
    joints = [kinds for _, kinds in sorted(numbered.items()) if {*"xyz"} <= kinds.keys()]
    if len(joints) > max(_JOINT_COUNTS):
        joints = joints[: len(ORDERS["MediaPipe"])]  # its hands and face follow
    columns = np.array([[kinds[axis][0] for axis in "xyz"] for kinds in joints], int).reshape(-1, 3)
    order = order_of(numbers[:, np.minimum(columns, numbers.shape[1] - 1)], note)
    named: Named = dict(zip(order, joints, strict=True))
    return header_layout(names, named)


def _names_in_cells(names: list[str], rows: list[list[str]], naming: list[int]) -> Layout:
    cells = next((row for row in rows if all(joint_in(row[i]) for i in naming)), rows[0])
    stride = naming[1] - naming[0]
    best = best_spellings([joint_in(cells[i]) for i in naming])
    groups = [(naming[i], range(naming[i] + 1, naming[i] + stride)) for i in best.values()]
    columns = [_beside(names, cells, name, others) for name, others in groups]
    return Layout(names, [*best], columns, {*range(naming[0], naming[-1] + stride)})


def _counts_joints(cells: Floats) -> bool:
    """Whether they go round and round the numbers of some tracker's joints."""
    count = len(np.unique(cells))
    if count not in _JOINT_COUNTS or cells[0] not in (0, 1):
        return False
    return bool((cells[:count] == cells[0] + np.arange(count)).all())


def _row_a_joint(
    names: list[str], rows: list[list[str]], numbers: Floats, column: int, note: Note
) -> Layout:
    width = len(rows[0])
    others = range(0 if names else column + 1, width)
    columns = _beside(names, rows[0], column, [i for i in others if i != column])
    found = list(dict.fromkeys(squashed(row[column]) for row in rows))
    spellings: Sequence[str | None]
    if not math.isnan(numbers[0, column]):
        cycles = numbers[: len(rows) // len(found) * len(found), columns.coordinates]
        spellings = order_of(cycles.reshape(-1, len(found), 3), note)
    else:
        spellings = [*map(joint_in, found)]
        if unknown := [it for it in found if it and not joint_in(it)]:
            note(
                f"passed over the rows of {', '.join(unknown[:8]):.200}, which name no known joint"
            )
    best = best_spellings(spellings)
    by_row = {found[position]: index for index, position in enumerate(best.values())}
    understood = {column, *columns.coordinates, columns.confidence or column}
    understood |= {
        i for i, name in enumerate(names) if squashed(name).startswith(("joint", "landmark"))
    }
    return Layout(names, [*best], [columns], understood, by_row)


def _beside(names: list[str], cells: list[str], name: int, others: Iterable[int]) -> JointColumns:
    """The columns that go with a cell that names a joint: by the header, or else by their order."""
    others = [i for i in others if i < len(cells)]
    named = [i for i in others if i < len(names) and field_of(names[i])]
    fields = {field_of(names[i]): i for i in reversed([*in_space(names, named), *named])}
    if {*"xyz"} <= fields.keys():
        sure = next((fields[kind] for kind in CONFIDENCES if kind in fields), None)
        return JointColumns([fields[axis] for axis in "xyz"], sure, name)
    others = [i for i in others if i > name and cells[i].strip()]
    numeric = [i for i in others if is_number(cells[i])]
    if len(numeric) > 3 and cells[numeric[0]] in "012" and not cells[numeric[3]].isdecimal():
        numeric = [*numeric[1:], numeric[0]]  # the state stands first
    if len(numeric) < 3:
        raise ApplianceError(
            f'"{cells[name]}" is not followed by three numbers; export x, y and z of each joint'
        )
    words = (i for i in others if i not in numeric and confidence_in(cells[i]) is not None)
    last = numeric[-1] if len(numeric) in (4, 8) and cells[numeric[-1]][:1] in "0123" else None
    return JointColumns(numeric[:3], next(words, last), name)
