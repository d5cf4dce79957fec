"""Tables whose header says which joint each column is of, by name or by number."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence

from appliance.core.errors import ApplianceError
from appliance.recordings.importers.cells import starts_as_number
from appliance.recordings.importers.joints import (
    NAME,
    PREFIX,
    best_spellings,
    spoken,
    squashed,
)
from appliance.recordings.importers.layout import JointColumns, Layout

# Kinect v2's HandRightState is open or closed, so one of these counts only if every joint has it.
CONFIDENCES = (
    "trackingstate", "tracking", "tracked", "istracked", "state", "status", "confidencelevel",
    "confidence", "conf", "c", "visibility", "vis", "v", "score", "likelihood", "probability",
    "presence",
)  # fmt: skip
_PACKED = ""  # in place of an axis: one column holds all three
_KIND = "|".join(["[xyz]", *CONFIDENCES])
_SPACE = r"(?:position|pos|camera|world|real|3d|joint|coord|coordinate|p){0,4}"
_LENGTH = r"(?:in)?(?:[cm]?m|(?:milli|centi)?met(?:re|er)s)?"
_COLUMN = re.compile(
    rf"{PREFIX}(?P<before>{_KIND})??{PREFIX}\d*?(?P<name>{NAME}|\d+){_SPACE}(?P<after>{_KIND})?"
    f"{_SPACE}{_LENGTH}"
)
_FIELD = re.compile(rf"{PREFIX}{_SPACE}({_KIND}){_SPACE}{_LENGTH}\d*")
ORIENTATION = re.compile(
    r"orient|rot(ation)?[wxyz]?\d*$|quat|q[wxyz]\d*$|^q[wxyz]|^w\d*$|ori[wxyz]$"
)

Named = dict[str, dict[str, list[int]]]  # by joint and then by kind: columns


def named_columns(names: Sequence[str]) -> Named:
    found: Named = defaultdict(lambda: defaultdict(list))
    for column, name in enumerate(names):
        if len(name) < 80 and (match := _COLUMN.fullmatch(squashed(name))):
            kind = match["after"] or match["before"] or _PACKED
            if kind or not match["name"].isdigit():
                found[match["name"]][kind].append(column)
    for kinds in found.values():
        for kind, columns in kinds.items():
            kinds[kind] = in_space(names, columns)
    return found


def in_space(names: Sequence[str], columns: list[int]) -> list[int]:
    """Where a file has a joint both in the picture and in space, the latter."""
    return [i for i in columns if re.search("world|real|camera|3d", names[i].lower())] or columns


def with_subheader(names: list[str], below: Sequence[str]) -> list[str]:
    """Joins a joint's name, repeated or merged over its columns, to the X, Y and Z under it."""
    if sum(field_of(cell) == "x" for cell in below) < 3 or any(map(starts_as_number, below)):
        return names
    joined, joint = [], ""
    for name, cell in itertools.zip_longest(names, below, fillvalue=""):
        joint = name or joint
        joined.append(
            f"{joint} {cell}" if field_of(cell) or (cell and not name and joint) else name or cell
        )
    return joined


def field_of(name: str) -> str | None:
    """The axis, or the kind of confidence, in a name such as PositionX that gives no joint."""
    match = _FIELD.fullmatch(squashed(name)) if len(name) < 80 else None
    return match[1] if match else None


def header_layout(names: Sequence[str], named: Named) -> Layout:
    """`named` has the joints' spellings for its keys."""
    axes = "xyz" if any("x" in kinds for kinds in named.values()) else [_PACKED]
    placed = [name for name, kinds in named.items() if any(axis in kinds for axis in axes)]
    best = {point: named[placed[i]] for point, i in best_spellings(placed).items()}
    if missing := [
        spoken(p) + a.upper() for p, kinds in best.items() for a in axes if a not in kinds
    ]:
        raise ApplianceError(
            f"the header lacks {', '.join(missing[:6])}; add or rename the columns, and export "
            "positions in space, with x, y and z"
        )
    for found in (kinds[axis] for kinds in best.values() for axis in axes):
        if len(found) > 1:
            raise ApplianceError(
                f'columns {found[0] + 1} and {found[1] + 1} are both "{names[found[1]]}"; drop '
                "one, and give each body a row of its own"
            )
    triples = [[kinds[axis][0] for axis in axes] for kinds in best.values()]
    if axes == [_PACKED] and not any("".join(names[i + 1 : i + 3]) for (i,) in triples):
        triples = [[first, first + 1, first + 2] for (first,) in triples]  # merged cells
    sure = next((it for it in CONFIDENCES if all(it in kinds for kinds in best.values())), None)
    columns = [
        JointColumns(triple, kinds[sure][0] if sure else None)
        for triple, kinds in zip(triples, best.values(), strict=True)
    ]
    understood = {
        column
        for name in placed
        for kind, found in named[name].items()
        if sure or kind in axes
        for column in found
    }
    return Layout(names, [*best], columns, understood.union(*triples))
