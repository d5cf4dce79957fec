"""Numbers and times, as spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Self

from appliance.core.skeleton import INFERRED, NOT_TRACKED, TRACKED

_BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "-nan(ind)", "\u221e", "-\u221e"}
_STATES = {
    **dict.fromkeys(["nottracked", "untracked", "false", "no", *_BLANKS], NOT_TRACKED),
    **dict.fromkeys(["inferred", "low"], INFERRED),
    **dict.fromkeys(["tracked", "true", "yes", "medium", "high"], TRACKED),
}
_NUMBER = re.compile(r"\s*[-+\N{MINUS SIGN}]?[.,]?\d+(?:[.,]\d+){0,3}\.?(?:[eE][-+]?\d+)?\s*")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{groups}\s']\d{{3}})+(?:[{mark}]\d*)?")
    for mark, groups in {".": ",", ",": "."}.items()
}
_TRIPLE = re.compile(r"[(<\[]" + ",".join([r" {0,9}([-+.\deE]{1,30})"] * 3) + r" {0,9}[)>\]]")
_CLOCK = re.compile(
    r"(?:[\d/.]{6,10}\s+)?(?:(\d+):)??(\d\d?):(\d\d?)(?:\.(\d+)|(?(1):(\d{1,3})|(?!)))?\s*([ap]m)?",
    re.IGNORECASE,
)
_EPOCH = datetime(2000, 1, 1)


@dataclass(frozen=True, slots=True)
class Notation:
    decimal_mark: str

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        """A mark is the decimal one if it stands anywhere that a thousands mark could not."""
        stripped = [cell.strip().replace("\N{MINUS SIGN}", "-") for cell in cells]
        points, commas = (
            [not _GROUPED[other].fullmatch(cell) for cell in stripped if mark in cell]
            for mark, other in (".,", ",.")
        )
        only_grouping_points = bool(points) and not any(points)
        return cls("," if sum(commas) > sum(points) or only_grouping_points else ".")

    def numbers(self, cells: Sequence[str]) -> list[float]:
        """NaN for a blank. Raises ValueError with the position of the first that is neither."""
        try:
            if self.decimal_mark == ".":
                return list(map(float, cells))
            if "." not in "".join(cells):
                return [float(cell.replace(",", ".")) for cell in cells]
        except ValueError:
            pass
        numbers: list[float] = []
        try:
            for cell in cells:
                numbers.append(self.number(cell))
        except ValueError:
            raise ValueError(len(numbers)) from None
        return numbers

    def number(self, cell: str) -> float:
        cell = unicodedata.normalize("NFKC", cell).strip().replace("\N{MINUS SIGN}", "-")
        if is_blank(cell):
            return math.nan
        if _GROUPED[self.decimal_mark].fullmatch(cell):
            cell = re.sub(rf"[^-\d{self.decimal_mark}]", "", cell)
        return float(cell.replace(",", "."))

    def number_or_nan(self, cell: str) -> float:
        try:
            return self.number(cell)
        except ValueError:
            return math.nan


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def starts_as_number(cell: str) -> bool:
    return cell.lstrip("-+\N{MINUS SIGN}.,([< ")[:1].isdigit()


def is_blank(cell: str) -> bool:
    return cell.strip().lower() in _BLANKS


def with_triples_joined(line: str) -> str:
    """Vectors are often printed as (x, y, z), unquoted, in a file that commas separate."""
    return _TRIPLE.sub(r"(\1 \2 \3)", line) if ")" in line or ">" in line or "]" in line else line


def unpacked(cell: str) -> list[str]:
    """The parts of "x y z" or "(x, y, z)"."""
    if is_blank(cell):
        return [""] * 3
    parts = re.split(r"[,;]?\s+|;", cell.strip("()[]<> "))
    return parts if len(parts) > 1 else parts[0].split(",")


@lru_cache(4096)
def confidence_in(cell: str) -> float | None:
    """A number as it is, or a state's word as the SDKs number it."""
    word = re.sub(r".*(?:state|confidence|level)|[\s_.]", "", cell.lower())
    if word in _STATES:
        return _STATES[word]
    number = Notation(".").number_or_nan(cell.replace(",", "."))
    return number if number <= 100 else None


def clock_seconds(cell: str) -> float:
    """Of a time of day or a duration such as 0:01:02.5, or of an ISO date and time."""
    cell = cell.strip().replace(",", ".")
    if match := _CLOCK.fullmatch(cell):
        hours = int(match[1] or 0)
        if match[6]:
            hours = hours % 12 + 12 * (match[6].lower() == "pm")
        seconds = float(f"{match[3]}.{match[4] or 0}") + int(match[5] or 0) / 1000
        return 3600 * hours + 60 * int(match[2]) + seconds
    moment = datetime.fromisoformat(cell)
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()
