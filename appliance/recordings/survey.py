"""A quick first pass over a recording, for what must be known before its frames are used."""

import gzip
import itertools
import math
import shutil
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import cast

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Frame
from appliance.recordings.lines import MAX_LINE, Header, Label, Skimmed, decode, skim

MAX_CAMERAS = 64
MAX_LABELS = 200_000
_SAMPLE_CHARACTERS = 2_000_000  # for each camera: about two minutes of one person


@dataclass(slots=True)
class CameraSurvey:
    first: float
    last: float
    frames: int = 0
    times: list[float] = field(default_factory=list)  # of its first frames with someone in them
    lines: list[str] = field(default_factory=list)  # those frames
    characters: int = 0

    def sample(self, about: int | None = None) -> list[Frame]:
        """About this many of those frames, evenly spread; or else all."""
        frames = []
        for line in self.lines[:: max(len(self.lines) // about, 1) if about else 1]:
            with suppress(ApplianceError):  # the full pass reports it, with its line
                frames.append(cast(Frame, decode(line)))
        return [frame for frame in frames if frame.bodies]


class Survey:
    """Of the lines before the first fault, which `check` raises."""

    def __init__(self, path: Path, max_lines: float = math.inf) -> None:
        self.path = path
        self.cameras: dict[str, CameraSurvey] = {}
        self.labels: list[Label] = []
        self.subject: str | None = None
        self.disorder = 0.0  # the furthest that a frame lies behind an earlier line's
        self.turns = 0  # how often a frame is of another camera than the one before
        self._source = path if path.is_file() else self._spooled(path)
        self._good_lines = 0
        self._fault: ApplianceError | None = None
        try:
            self._skim(max_lines)
        except ApplianceError as error:
            self._fault = error

    def check(self) -> None:
        if self._fault:
            raise self._fault
        if not self.cameras:
            raise ApplianceError(
                f"{self.path} holds no frames; make a recording with `appliance record`"
            )

    def frames(self, camera: str | None = None) -> Iterator[Frame]:
        """As the file has them."""
        for number, line in enumerate(itertools.islice(self._lines(), self._good_lines), 1):
            if line.isspace() or (camera and getattr(skim(line), "camera", None) != camera):
                continue
            try:
                item = decode(line)
            except ApplianceError as error:
                raise self._at(number, error) from None
            if isinstance(item, Frame):
                yield item

    def _skim(self, max_lines: float) -> None:
        latest, previous = -math.inf, None
        for number, line in enumerate(self._lines(), 1):
            try:
                if number > max_lines:
                    raise ApplianceError(f"the limit is {max_lines:,} lines; split the file")
                item = None if line.isspace() else skim(line)
                if isinstance(item, Skimmed):
                    self._add_frame(item, line)
                    if item.t > latest:
                        latest = item.t
                    elif latest - item.t > self.disorder:
                        self.disorder = latest - item.t
                    self.turns += item.camera != previous
                    previous = item.camera
                elif item:
                    self._add_other(item)
            except ApplianceError as error:
                raise self._at(number, error) from None
            self._good_lines = number

    def _add_frame(self, frame: Skimmed, line: str) -> None:
        if (camera := self.cameras.get(frame.camera)) is None:
            if len(self.cameras) == MAX_CAMERAS:
                raise ApplianceError(f"over {MAX_CAMERAS} cameras; give each camera one name")
            camera = self.cameras[frame.camera] = CameraSurvey(frame.t, frame.t)
        if frame.t < camera.last:
            raise ApplianceError(
                f"time runs back from {camera.last} to {frame.t}; sort the frames by t, or keep "
                "each recording in a file of its own"
            )
        camera.last = frame.t
        camera.frames += 1
        if camera.characters < _SAMPLE_CHARACTERS and not frame.is_empty:
            camera.times.append(frame.t)
            camera.lines.append(line)
            camera.characters += len(line)

    def _add_other(self, item: Header | Label) -> None:
        if isinstance(item, Header):
            self.subject = item.subject if self.subject is None else self.subject
        elif len(self.labels) < MAX_LABELS:
            self.labels.append(item)
        else:
            raise ApplianceError(f"over {MAX_LABELS:,} labels; label spans, not frames")

    def _lines(self) -> Iterator[str]:
        opener = gzip.open if is_compressed(self.path) else open
        try:
            with opener(self._source, "rt", encoding="utf-8-sig") as file:
                yield from iter(partial(file.readline, MAX_LINE + 1), "")
        except UnicodeDecodeError:
            raise ApplianceError(
                f"{self.path} is not UTF-8 text; save it as UTF-8, or name it .jsonl.gz if it is "
                "compressed"
            ) from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise ApplianceError(
                f"{self.path} is cut off or is not gzip; copy it again, or name it .jsonl if it "
                "is text"
            ) from None

    def _spooled(self, pipe: Path) -> Path:
        """A pipe can be read only once."""
        with pipe.open("rb") as source, tempfile.NamedTemporaryFile(delete=False) as copy:
            weakref.finalize(self, Path(copy.name).unlink)
            shutil.copyfileobj(source, copy)
        return Path(copy.name)

    def _at(self, number: int, error: ApplianceError) -> ApplianceError:
        return ApplianceError(f"{self.path}, line {number}: {error}")


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"
