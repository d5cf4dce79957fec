"""A rule's `hours` and `days`, as people write them."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator

_DAY = 24 * 60
_ONE_PM = 13 * 60
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_RANGE = re.compile(r"\s*(?:[-\N{EN DASH}]|\bto\b)\s*")
_TIME = re.compile(r"([0-9]{1,2})(?:[:.]([0-5][0-9]))?")


@dataclass(frozen=True, slots=True)
class LocalTime:
    weekday: int  # Monday is 0
    minute: int  # of the day

    @classmethod
    def of(cls, moment: datetime) -> Self:
        return cls(moment.weekday(), moment.hour * 60 + moment.minute)


def holds(hours: str | None, days: str | None, now: LocalTime) -> bool:
    """Hours that pass midnight belong to the day on which they begin."""
    return any(
        (now.minute - start) % _DAY < length
        and (not days or (now.weekday - (now.minute < start)) % 7 in _weekdays(days))
        for start, length in _spans(hours or "0-24")
    )


@lru_cache(maxsize=1024)
def _spans(text: str) -> list[tuple[int, int]]:
    """The minute at which each starts, and its length."""
    spans = []
    for part in text.split(","):
        ends = [_TIME.fullmatch(end) for end in _RANGE.split(part.strip().lower())]
        minutes = [int(end[1]) * 60 + int(end[2] or 0) for end in ends if end]
        if len(ends) != 2 or len(set(minutes)) != 2 or max(minutes) > _DAY:
            raise ValueError(
                f'{part!r:.60} is not a span of the day; write "08:00-18:30", on the 24-hour clock'
            )
        if minutes[1] < minutes[0] < _ONE_PM and not _RANGE.split(part)[-1].startswith("0"):
            raise ValueError(
                f'{part!r:.60} would run through the night; write "09:00-17:00", on the 24-hour '
                'clock, or "09:00-05:00" if you mean the night'
            )
        spans.append((minutes[0] % _DAY, (minutes[1] - minutes[0]) % _DAY or _DAY))
    return spans


@lru_cache(maxsize=1024)
def _weekdays(text: str) -> set[int]:
    days: set[int] = set()
    for part in text.split(","):
        first, *rest = map(_weekday, _RANGE.split(part.strip().lower(), maxsplit=1))
        days |= {(first + later) % 7 for later in range(((rest or [first])[0] - first) % 7 + 1)}
    return days


def _weekday(word: str) -> int:
    if len(found := [number for number, day in enumerate(_DAYS) if day.startswith(word)]) != 1:
        raise ValueError(f'{word!r:.60} is not a day; write "mon-fri", or "sat, sun"')
    return found[0]


def _joined(value: object) -> object:
    return ", ".join(map(str, value)) if isinstance(value, list) else value


Hours = Annotated[str, BeforeValidator(_joined), AfterValidator(lambda it: _spans(it) and it)]
Days = Annotated[str, BeforeValidator(_joined), AfterValidator(lambda it: _weekdays(it) and it)]
