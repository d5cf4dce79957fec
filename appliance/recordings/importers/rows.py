"""A table's text, read into arrays with a row for each body. Units are still the file's."""

import itertools
import math
from array import array
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import INFERRED, TRACKED, Ints, States
from appliance.recordings.importers.bodies import Points
from appliance.recordings.importers.cells import confidence_in, is_blank, starts_as_number, unpacked
from appliance.recordings.importers.detection import Table
from appliance.recordings.importers.files import check_row_count
from appliance.recordings.importers.joints import joint_in, squashed

_LONGEST_CELL = 200  # characters of a time, id or label


class Column:
    """Text, of which each different cell is kept once."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}
        self._rows = array("I")

    def append(self, cell: str) -> None:
        self._rows.append(self._codes.setdefault(cell.strip()[:_LONGEST_CELL], len(self._codes)))

    @property
    def values(self) -> list[str]:
        """In the order of their first rows."""
        return [*self._codes]

    @property
    def codes(self) -> Ints:
        """Each row's position in `values`."""
        return np.array(self._rows, np.int64)


class Rows:
    def __init__(self, table: Table, wanted: Sequence[int], keys: Sequence[int]) -> None:
        """Where each joint has a line, those that agree in the `keys` columns are one row."""
        layout = self.layout = table.layout
        self.notation = table.notation
        self.lines = array("I")
        self.others = {column: Column() for column in wanted}
        self._coordinates = array("f")  # NaN where blank
        self._confidences = array("f")
        self._positions = [column for it in layout.columns for column in it.coordinates]
        self._sure = [it.confidence for it in layout.columns if it.confidence is not None]
        self._naming = [it.name for it in layout.columns if it.name is not None]
        self._is_packed = len(layout.columns[0].coordinates) == 1
        self._width = max(self._positions + self._sure + self._naming) + 1
        self._pick = itemgetter(*self._positions)
        self._keys = keys
        self._open_rows: dict[tuple[str, ...], int] = {}
        self._point_of = lru_cache(256)(lambda cell: layout.by_row.get(squashed(cell)))
        self._names: list[str] = []
        usual = Counter(len(cells) for _, cells in table.sample).most_common(1)[0][0]
        self._widest = max(self._width, len(layout.names) or usual)
        add = self._add_joint if layout.by_row else self._add_body
        for line, cells in table.rows:
            add(line, self._whole(line, cells))

    def points(self) -> Points:
        shape = len(self.lines), len(self.layout.points)
        positions = np.frombuffer(self._coordinates, np.float32).reshape(*shape, 3)
        state = self._states().reshape(shape) if self._sure else None
        return Points(self.layout.points, positions, state, self.lines)

    def _add_body(self, line: int, cells: list[str]) -> None:
        coordinates = self._numbers(line, cells)
        if self._naming and (names := [cells[i] for i in self._naming]) != self._names:
            self._check_names(line, names)
        self._coordinates.extend(coordinates)
        self._confidences.extend(self._confidence(line, cells))
        self._begin_row(line, cells)

    def _add_joint(self, line: int, cells: list[str]) -> None:
        if (point := self._point_of(cells[self._naming[0]])) is None:
            return
        count = len(self.layout.points)
        key = tuple([cells[column] for column in self._keys])
        row = self._open_rows.get(key)
        if row is None or self._confidences[row * count + point] >= 0:
            row = self._open_rows[key] = len(self.lines)
            self._coordinates.extend([math.nan] * 3 * count)
            self._confidences.extend([-1] * count)
            self._begin_row(line, cells)
        at = row * count + point
        self._coordinates[3 * at : 3 * at + 3] = array("f", self._numbers(line, cells))
        self._confidences[at] = max([0, *self._confidence(line, cells)])

    def _begin_row(self, line: int, cells: list[str]) -> None:
        self.lines.append(line)
        check_row_count(len(self.lines))
        for number, column in self.others.items():
            column.append(cells[number] if number < len(cells) else "")

    def _whole(self, line: int, cells: list[str]) -> list[str]:
        if len(cells) < self._width:
            if sum(map(starts_as_number, cells)) > 3 or self._is_packed:
                raise ApplianceError(
                    f"line {line} has {len(cells)} of {self._width} columns; it is cut off, so "
                    "remove it"
                )
        elif not self._is_packed and not all(map(is_blank, cells[self._widest :])):
            raise ApplianceError(
                f"line {line} has more columns than the header or the other lines, so they may be "
                "shifted; name every column, and with decimal commas separate the columns by "
                "semicolons"
            )
        return cells + [""] * (self._widest - len(cells)) if len(cells) < self._widest else cells

    def _check_names(self, line: int, names: list[str]) -> None:
        if not self._names and all(map(joint_in, names)):
            self._names = names
        for column, name, first in zip(self._naming, names, self._names, strict=False):
            if name.strip() and joint_in(name) != joint_in(first):
                raise self._bad(line, column, name, f"{first}; keep the joints in one order")

    def _numbers(self, line: int, cells: list[str]) -> list[float]:
        texts: Sequence[str] = self._pick(cells)
        if self._is_packed:
            triples = [unpacked(text) for text in texts]
            for column, triple in zip(self._positions, triples, strict=True):
                if len(triple) != 3:
                    remedy = "give each joint three numbers, or three columns such as HeadX"
                    raise self._bad(line, column, cells[column], f'"x y z"; {remedy}')
            texts = list(itertools.chain.from_iterable(triples))
        try:
            return self.notation.numbers(texts)
        except ValueError as error:
            position = error.args[0]
            column = self._positions[position // 3 if self._is_packed else position]
            remedy = "a number; mend it, or leave it empty"
            raise self._bad(line, column, texts[position], remedy) from None

    def _confidence(self, line: int, cells: list[str]) -> list[float]:
        found = [confidence_in(cells[column]) for column in self._sure]
        if None in found:
            column = self._sure[found.index(None)]
            remedy = "write 0 (not tracked), 1 (inferred) or 2 (tracked), or a share from 0 to 1"
            raise self._bad(line, column, cells[column], f"a joint's state; {remedy}")
        return found  # type: ignore[return-value]

    def _states(self) -> States:
        """The SDKs count 0, 1 and 2 (Azure Kinect's to 3); others give a share, or a percentage."""
        given = np.frombuffer(self._confidences, np.float32)
        most = given.max()
        doubtful = 50 if most > 3 else 1 if most > 1 else 0.5
        states: States = (given > 0) * np.uint8(INFERRED)
        states[given > doubtful] = TRACKED
        return states

    def _bad(self, line: int, column: int, cell: str, what: str) -> ApplianceError:
        where = self.layout.describe(column)
        return ApplianceError(f'line {line}, {where}: "{cell[:40]}" is not {what}')
