"""A table's text, read into arrays. Units and times are still as the file has them."""

import csv
import itertools
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from appliance.core.errors import ApplianceError
from appliance.recordings.importers.cells import Notation, is_blank, joint_state, unpacked
from appliance.recordings.importers.header import TableHeader, find_header

_TITLE_LINES = 50  # that may stand above the header
_SAMPLE_ROWS = 2000  # from which the decimal mark is told

_Row = tuple[int, list[str]]  # with its line number


@dataclass(slots=True)
class Rows:
    header: TableHeader
    notation: Notation
    lines: list[int] = field(default_factory=list)
    coordinates: "array[float]" = field(default_factory=lambda: array("f"))  # NaN where blank
    states: bytearray = field(default_factory=bytearray)
    others: list[dict[int, str]] = field(default_factory=list)

    def column(self, column: int) -> list[str]:
        return [cells.get(column, "").strip() for cells in self.others]


def read_header(text: TextIO) -> TableHeader:
    header = find_header(list(itertools.islice(text, _TITLE_LINES)))
    text.seek(0)
    return header


def read_rows(text: TextIO, header: TableHeader, wanted: Sequence[int]) -> Rows:
    """The joints, and the text of the columns wanted."""
    lines = _data_rows(text, header)
    sample = list(itertools.islice(lines, _SAMPLE_ROWS))
    rows = Rows(header, Notation.of(c for row in sample for c in _coordinates(row, header)))
    for line, cells in itertools.chain(sample, lines):
        coordinates = _coordinates((line, cells), header)
        try:
            rows.coordinates.extend(rows.notation.numbers(coordinates))
        except ValueError as error:
            position = error.args[0]
            column = header.describe(
                header.coordinates[position // 3 if header.packed else position]
            )
            raise ApplianceError(
                f'line {line}, {column}: "{coordinates[position][:40]}" is not a number; '
                "mend it, or leave it empty"
            ) from None
        for column_number in header.states:
            try:
                rows.states.append(joint_state(cells[column_number]))
            except KeyError:
                raise ApplianceError(
                    f'line {line}, {header.describe(column_number)}: "{cells[column_number][:40]}" '
                    "is no joint state; write 0 (not tracked), 1 (inferred) or 2 (tracked)"
                ) from None
        rows.lines.append(line)
        rows.others.append({column: cells[column] for column in wanted if column < len(cells)})
    if not rows.lines:
        raise ApplianceError("there are no rows below the header; export the file again")
    return rows


def _data_rows(text: TextIO, header: TableHeader) -> Iterator[_Row]:
    """Less empty rows, notes, units and repeats of the header, none of which has a number."""
    below = itertools.islice(text, header.line, None)
    reader = csv.reader(below, delimiter=header.separator, skipinitialspace=True)
    width = max(header.coordinates + header.states) + 1
    named = max(width, *(i + 1 for i, name in enumerate(header.names) if name))
    for cells in reader:
        line = header.line + reader.line_num
        if not any(map(_starts_as_number, cells)) or cells[0].startswith("# "):
            continue
        if len(cells) < width:
            if sum(map(_starts_as_number, cells)) > 3 or header.packed:
                raise ApplianceError(
                    f"line {line} has {len(cells)} of {width} columns; it is cut off, so remove it"
                )
            cells += [""] * (width - len(cells))
        if not header.packed and not all(map(is_blank, cells[max(named, len(header.names)) :])):
            raise ApplianceError(
                f"line {line} has more columns than the header, so they may be shifted; name "
                "every column, and with decimal commas separate the columns by semicolons"
            )
        yield line, cells


def _starts_as_number(cell: str) -> bool:
    return cell.lstrip("-+\N{MINUS SIGN}.,([ ")[:1].isdigit()


def _coordinates(row: _Row, header: TableHeader) -> list[str]:
    line, cells = row
    if not header.packed:
        return [cells[column] for column in header.coordinates]
    triples = [unpacked(cells[column]) for column in header.coordinates]
    for column, triple in zip(header.coordinates, triples, strict=True):
        if len(triple) != 3:
            raise ApplianceError(
                f'line {line}, {header.describe(column)}: "{cells[column][:40]}" is not "x y z"; '
                "give each joint three numbers, or three columns such as HeadX, HeadY, HeadZ"
            )
    return list(itertools.chain.from_iterable(triples))
