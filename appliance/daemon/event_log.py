"""What happened, and how long people were there for it to happen: a line each, for the report."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec

from appliance.core.events import Place
from appliance.daemon.state import StateFolder, appended_files
from appliance.rules.outcomes import Decision
from appliance.rules.words import message

FILE = "events.jsonl"


class LogLine(msgspec.Struct, frozen=True):
    """A decision, or else a stretch of presence. The log holds more keys than are read."""

    at: Annotated[datetime, msgspec.Meta(tz=True)]
    mode: str
    gesture: str | None = None
    confidence: float = 0.0
    position: Place | None = None
    zone: str | None = None
    cause: str | None = None
    commands: list[dict[str, str]] = []
    present: float = 0.0  # seconds in which anyone was in the room
    zones: dict[str, float] = {}  # and in each zone


class EventLog:
    def __init__(self, folder: StateFolder) -> None:
        self._folder = folder
        self._mode = ""
        self._present = 0.0
        self._zones: Counter[str] = Counter()
        self._began = _now()

    def decided(self, decision: Decision, mode: str) -> None:
        self._write(_now(), mode, message(decision))

    def occupied(self, seconds: float, zones: Iterable[str], mode: str) -> None:
        """Someone was there for this long."""
        now = _now()
        if mode != self._mode or now.hour != self._began.hour:
            self.flush()
        if not self._present:
            self._began, self._mode = now, mode
        self._present += seconds
        self._zones.update(dict.fromkeys(zones, seconds))

    def flush(self) -> None:
        """Write down the presence so far."""
        if self._present:
            zones = {zone: round(seconds, 1) for zone, seconds in self._zones.items()}
            self._write(
                self._began, self._mode, {"present": round(self._present, 1), "zones": zones}
            )
        self._present, self._zones = 0.0, Counter()

    def _write(self, at: datetime, mode: str, contents: dict[str, Any]) -> None:
        self._folder.append(FILE, msgspec.json.encode({"at": at, "mode": mode, **contents}))


def read_log(folder: Path) -> Iterator[LogLine]:
    """Oldest first, less any line that a power cut has torn."""
    decoder = msgspec.json.Decoder(LogLine)
    files = (path.read_bytes() for path in appended_files(folder / FILE) if path.exists())
    for line in itertools.chain.from_iterable(map(bytes.splitlines, files)):
        with suppress(msgspec.DecodeError, UnicodeError):
            yield decoder.decode(line)


def _now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)
