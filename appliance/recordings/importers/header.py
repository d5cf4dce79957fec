"""Finding a table's header, and what its columns hold."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from appliance.core.errors import ApplianceError
from appliance.core.names import suggestion
from appliance.core.skeleton import Joint

SEPARATORS = ",;\t| "
_PACKED = ""  # in place of an axis: one column holds all three


def _spellings() -> dict[str, tuple[Joint, int]]:
    """Each squashed name's joint, and its rank where a file has two names for one."""
    names = {"spinebase": 0, "hipcentre": 0, "spinemid": 1, "spineshoulder": 2, "shouldercentre": 2}
    for joint in Joint:
        part, _, side = joint.name.lower().partition("_")
        for mark in (side, side[:1]):
            names[part + mark] = names[mark + part] = joint
    return {name: (Joint(joint), 0) for name, joint in names.items()} | {
        "neck": (Joint.SHOULDER_CENTER, 1)
    }


_SPELLINGS = _spellings()
_COLUMN = re.compile(
    r"(?:nui|kinect|skeleton|body|joints?|type|position|pos)*(?P<before>[xyz])?"
    rf"(?P<name>{'|'.join(sorted(_SPELLINGS, key=len, reverse=True))})(?:position|pos|camera|3d)*"
    r"(?P<after>[xyz]|trackingstate|tracking|tracked|state)?(?:position|pos)?"
    r"(?:in)?(?:[cm]?m|(?:milli|centi)?met(?:re|er)s)?"
)
_STATES = ("trackingstate", "tracking", "tracked", "state")
_TIME = re.compile(
    r"(?:t|ts|(?:relative|elapsed|frame|date|unix|kinect)?time(?:stamp)?|elapsed)?(?:in)?"
    r"(?P<unit>s|secs?|seconds|ms|msecs?|millis|milliseconds|us|\u03bcs|microseconds|ns|ticks)?"
)
_FRAME = re.compile(r"frame(?:number|num|no|nr|id|index|idx)?")
_BODY = re.compile(r"(?:body|skeleton|tracking|user|player)(?:id|index)|body|skeleton")
_LABEL = re.compile(r"label|gesture|action|activity|class")


@dataclass(frozen=True, slots=True)
class TableHeader:
    line: int  # counted from 1
    separator: str
    names: list[str]
    joints: list[Joint]
    coordinates: list[int]  # the joints' columns: x, y and z of each, or one each if packed
    states: list[int]  # one for each joint, or none

    @property
    def packed(self) -> bool:
        return len(self.coordinates) == len(self.joints)

    def describe(self, column: int) -> str:
        name = self.names[column] if column < len(self.names) else ""
        return f'column "{name}"' if name else f"column {column + 1}"

    def time_column(self, chosen: str | None) -> int | None:
        return self._column(_TIME, chosen)

    def label_column(self, chosen: str | None) -> int | None:
        return self._column(_LABEL, chosen)

    def body_column(self, chosen: str | None) -> int | None:
        return self._column(_BODY, chosen)

    def frame_column(self) -> int | None:
        return self._column(_FRAME, None)

    def _column(self, usual: re.Pattern[str], chosen: str | None) -> int | None:
        names = [squashed(name) for name in self.names]
        if chosen is None:
            return next((i for i, name in enumerate(names) if name and usual.fullmatch(name)), None)
        if squashed(chosen) in names:
            return names.index(squashed(chosen))
        if chosen.isdecimal() and int(chosen) > 0:
            return int(chosen) - 1
        others = (name for i, name in enumerate(self.names) if name and i not in self.coordinates)
        raise ApplianceError(f'no column is called "{chosen}"; {suggestion(chosen, others)}')


def find_header(lines: Sequence[str]) -> TableHeader:
    """The line, and the separator, that give the most joints."""
    readings = (
        (number, separator, [name.strip() for name in cells])
        for number, line in enumerate(lines, 1)
        for separator in SEPARATORS
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
    )
    number, separator, names = max(
        readings, key=lambda reading: len(_joint_columns(reading[2])), default=(0, "", [])
    )
    columns = _joint_columns(names)
    if not columns:
        raise ApplianceError(
            "no line near the top names Kinect joints; add a header with names "
            "such as HandRightX or hand_right_x"
        )
    for found in columns.values():
        if len(found) > 1:
            raise ApplianceError(
                f'columns {found[0] + 1} and {found[1] + 1} are both "{names[found[1]]}"; drop one'
            )
    column = {key: found[0] for key, found in columns.items()}
    axes = "xyz" if any(axis == "x" for _, axis in column) else [_PACKED]
    joints = [joint for joint in Joint if any((joint, axis) in column for axis in axes)]
    # Seated mode has no lower joints.
    needed = sorted(
        {*joints, *(j for j in Joint if Joint.SHOULDER_CENTER <= j <= Joint.HAND_RIGHT)}
    )
    if missing := [(j, axis) for j in needed for axis in axes if (j, axis) not in column]:
        listed = ", ".join(
            j.name.title().replace("_", "") + axis.upper() for j, axis in missing[:6]
        )
        raise ApplianceError(
            f"the header on line {number} lacks {listed}; add or rename the columns"
        )
    coordinates = [column[joint, axis] for joint in joints for axis in axes]
    if axes == [_PACKED] and not any("".join(names[i + 1 : i + 3]) for i in coordinates):
        coordinates = [first + axis for first in coordinates for axis in range(3)]  # merged cells
    # Kinect v2's HandRightState is open or closed, so states count only if every joint has them.
    complete = (kind for kind in _STATES if all((joint, kind) in column for joint in joints))
    states = next(([column[joint, kind] for joint in joints] for kind in complete), [])
    return TableHeader(number, separator, names, joints, coordinates, states)


def stated_time_unit(name: str) -> str | None:
    """The unit in a column's name, such as "Time (ms)"."""
    match = _TIME.fullmatch(squashed(name))
    if not match or not (unit := match["unit"]) or unit == "s":  # as likely a plural
        return None
    starts = {"se": "s", "ms": "ms", "mil": "ms", "n": "ns", "t": "ticks"}
    return next((short for start, short in starts.items() if unit.startswith(start)), "us")


def _joint_columns(names: Sequence[str]) -> dict[tuple[Joint, str], list[int]]:
    ranked: dict[tuple[Joint, str], dict[int, list[int]]] = {}
    for column, name in enumerate(names):
        if len(name) < 100 and (match := _COLUMN.fullmatch(squashed(name))):
            joint, rank = _SPELLINGS[match["name"]]
            kind = match["after"] or match["before"] or _PACKED
            ranked.setdefault((joint, kind), {}).setdefault(rank, []).append(column)
    return {key: by_rank[min(by_rank)] for key, by_rank in ranked.items()}


def squashed(name: str) -> str:
    """What is left of a name whatever its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name)).lower()
