"""What settles a file that cannot be told by itself."""

from collections.abc import Sequence
from dataclasses import dataclass

LENGTH_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001}


@dataclass(frozen=True, slots=True)
class Options:
    encoding: str = "utf-8-sig"
    units: str | None = None
    axes: Sequence[str] | None = None  # the file's axis for each of ours, perhaps after a minus
    fps: float | None = None
    time_unit: str | None = None
    time_column: str | None = None
    body_column: str | None = None
    label_column: str | None = None
