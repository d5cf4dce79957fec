"""Which of a table's columns hold what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from appliance.core.errors import ApplianceError
from appliance.core.names import suggestion
from appliance.recordings.importers.joints import squashed

Row = tuple[int, list[str]]  # with its line number, counted from 1

_UNIT = (
    r"(?P<unit>s|secs?|seconds|ms|msecs?|millis|millisecs?|milliseconds|us|usecs?|\u03bcs|micros|"
    r"microseconds|ns|nsecs?|nanoseconds|ticks)"
)
# For each role, the likeliest names first.
TIME = (
    r"(?:t|ts|(?:relative|elapsed|frame|date|unix|kinect)?time(?:stamp)?|elapsed)?(?:in)?"
    f"{_UNIT}?",
    r"\w*(?:time(?:stamp|span|code|elapsed)?|stamp|clock|epoch)" + f"(?:in)?{_UNIT}?",
    r"time\w*",
)
FRAME = (r"(?:frames?|event|sample)(?:number|num|no|nr|n|id|index|idx|count|counter)?",)
BODY = (
    r"(?:body|skeleton|skel|track|tracking|user|player|person|bodytracking)"
    r"(?:id|index|idx|no|nr|num|number)|body|skeleton",
    r"user|player|person",
)
LABEL = (r"(?:label|gesture|action|activity|class)(?:name|label|id)?|pose(?:name|label|class)",)
SUBJECT = (r"(?:subject|participant|performer)(?:id|name|no)?",)


@dataclass(frozen=True, slots=True)
class JointColumns:
    coordinates: Sequence[int]  # x, y and z, or one column that holds all three
    confidence: int | None = None
    name: int | None = None  # the column that names the joint in each row


@dataclass(frozen=True, slots=True)
class Layout:
    names: Sequence[str]  # of the columns; none without a header
    points: list[str]
    columns: list[JointColumns]  # one for each point, or one for all if each has a row
    understood: set[int]  # other columns of joints, which are left out with no word
    by_row: dict[str, int] = field(default_factory=dict)  # a name cell's point, if a row a joint

    def describe(self, column: int) -> str:
        name = self.names[column] if column < len(self.names) else ""
        return f'column "{name}"' if name else f"column {column + 1}"

    def find(self, role: Sequence[str], chosen: str | None = None) -> int | None:
        names = [squashed(name) for name in self.names]
        others = [i for i, name in enumerate(names) if name and i not in self.understood]
        if chosen is None:
            return next((i for it in role for i in others if re.fullmatch(it, names[i])), None)
        if squashed(chosen) in names:
            return names.index(squashed(chosen))
        if chosen.isdecimal() and int(chosen) > 0:
            return int(chosen) - 1
        remedy = suggestion(chosen, (self.names[i] for i in others))
        raise ApplianceError(f'no column is called "{chosen}"; {remedy}')

    def stated_time_unit(self, column: int) -> str | None:
        """The unit in a column's name, such as "Time (ms)"."""
        name = squashed("".join(self.names[column : column + 1]))
        match = re.fullmatch(TIME[0], name) or re.fullmatch(TIME[1], name)
        if not match or not (unit := match["unit"]) or unit == "s":  # as likely a plural
            return None
        starts = {"se": "s", "ms": "ms", "mil": "ms", "n": "ns", "t": "ticks"}
        return next((short for start, short in starts.items() if unit.startswith(start)), "us")
