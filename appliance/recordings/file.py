"""Reading and writing recordings."""

import gzip
import heapq
import itertools
import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import overload

from appliance.core.errors import ApplianceError
from appliance.core.outputs import RECORDING, Output
from appliance.core.skeleton import Frame
from appliance.recordings.lines import (
    DEFAULT_CAMERA,
    MAX_BODIES,
    MAX_LINE,
    Header,
    Label,
    decode_frame,
    encode,
)
from appliance.recordings.mending import Mending, mending_of
from appliance.recordings.survey import Survey, is_compressed

__all__ = [
    "DEFAULT_CAMERA",
    "MAX_BODIES",
    "MAX_LINE",
    "Header",
    "Label",
    "decode_frame",
    "encode",
]

SUFFIXES = RECORDING.suffixes
MAX_LINES = 10_000_000  # thirty hours of three cameras
MAX_LINES_IN_MEMORY = 3_000_000

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    name: str
    frames: Sequence[Frame]
    labels: list[Label]
    subject: str | None = None

    @property
    def cameras(self) -> Collection[str]:
        if isinstance(self.frames, LazyFrames):
            return self.frames.cameras
        return dict.fromkeys(frame.camera for frame in self.frames)

    @property
    def span(self) -> tuple[float, float]:
        """The times of the earliest and the latest frame."""
        if isinstance(self.frames, LazyFrames):
            return self.frames.span
        return min(frame.t for frame in self.frames), max(frame.t for frame in self.frames)


@dataclass(frozen=True, eq=False)
class LazyFrames(Sequence[Frame]):
    """Made anew for each pass, so that they take no memory. Indexing is a pass too."""

    make: Callable[[], Iterator[Frame]]
    length: int
    cameras: Collection[str]
    span: tuple[float, float]

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Frame]:
        return self.make()

    @overload
    def __getitem__(self, index: int) -> Frame: ...
    @overload
    def __getitem__(self, index: slice) -> list[Frame]: ...
    def __getitem__(self, index: int | slice) -> Frame | list[Frame]:
        if isinstance(index, slice):
            return list(itertools.islice(self, *index.indices(self.length)))
        return next(itertools.islice(self, range(self.length)[index], None))


def read_frames(path: Path) -> Iterator[Frame]:
    """In constant memory, whatever the length. A bad line raises after the frames before it."""
    survey = Survey(path)
    if survey.cameras:
        yield from _frames(survey, mending_of(survey, partial(_note, path)))
    survey.check()


def open_recording(path: Path, seconds_each: float | None = None) -> Recording:
    """Its frames stay on disk. `seconds_each` is the unit of its times, if that is known."""
    return _opened(Survey(path, MAX_LINES), seconds_each)


def read_recording(path: Path) -> Recording:
    recording = _opened(Survey(path, MAX_LINES_IN_MEMORY), None)
    return replace(recording, frames=list(recording.frames))


def open_labelled(path: Path) -> Recording:
    """For training and scoring, which labels outside the frames' time would falsify."""
    recording = open_recording(path)
    start, end = recording.span
    inside = [label for label in recording.labels if label.reaches(start, end)]
    if 2 * len(inside) < len(recording.labels):
        raise ApplianceError(
            f"{path}: most labels lie outside the frames' time, {start:g} to {end:g} s; give "
            "start and end in seconds on the frames' clock"
        )
    return replace(recording, labels=inside)


def _opened(survey: Survey, seconds_each: float | None) -> Recording:
    survey.check()
    mending = mending_of(survey, partial(_note, survey.path), seconds_each)
    length = sum(camera.frames for camera in survey.cameras.values())
    frames = LazyFrames(partial(_frames, survey, mending), length, [*survey.cameras], mending.span)
    return Recording(str(survey.path), frames, mending.labels, survey.subject)


def _frames(survey: Survey, mending: Mending) -> Iterator[Frame]:
    if not mending.merges:
        return map(mending.mended, survey.frames())
    each = (map(mending.mended, survey.frames(camera)) for camera in survey.cameras)
    return heapq.merge(*each, key=attrgetter("t"))


def _note(path: Path, text: str) -> None:
    _log.warning("%s: %s", path, text)


def write_recording(path: Path, recording: Recording) -> None:
    first: list[Header | Label] = [Header(recording.subject), *recording.labels]
    write_lines(Output(path, RECORDING), itertools.chain(first, recording.frames))


def write_lines(output: Output, items: Iterable[Header | Frame | Label]) -> None:
    lines = (encode(item) + b"\n" for item in items)
    with output.writing() as file:
        if is_compressed(output.path):
            with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file) as packed:
                packed.writelines(lines)
        else:
            file.writelines(lines)


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """The files named, and every recording below the folders named."""
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
        elif inside := sorted(p for p in path.rglob("*") if p.name.lower().endswith(SUFFIXES)):
            found += inside
        else:
            raise ApplianceError(
                f"{path} holds no .jsonl or .jsonl.gz file; `appliance import` converts others"
            )
    return found
