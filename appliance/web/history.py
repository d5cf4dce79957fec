"""Recent movement, and what came of it. Bounded, and never written to disk."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from appliance.core.events import Gesture, NearMiss
from appliance.core.skeleton import Track

MAX_ENTRIES = 50  # of gestures, and as many near misses, so that neither crowds out the other
REPLAY_SECONDS = 4.0
_RECENT_PIECES = 1000  # five seconds of six people, a sample at a time


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    id: int
    event: Gesture | NearMiss
    outcomes: tuple[str, ...]
    replay: Track | None
    noted: float = field(default_factory=time.monotonic)


class History:
    """The daemon's thread writes it; the page reads it through `Host.call`."""

    def __init__(self) -> None:
        self.listener: Callable[[Sequence[Track]], None] | None = None  # must not block
        self.latest = 0  # the newest entry's id
        self._recent: deque[Track] = deque(maxlen=_RECENT_PIECES)
        self._gestures: deque[Entry] = deque(maxlen=MAX_ENTRIES)
        self._near_misses: deque[Entry] = deque(maxlen=MAX_ENTRIES)

    def saw(self, tracks: Sequence[Track]) -> None:
        self._recent.extend(tracks)
        if tracks and (listener := self.listener):
            listener(tracks)

    def add(self, event: Gesture | NearMiss, outcomes: Sequence[str] = ()) -> None:
        """Note an event with what came of it, in words. A near miss brings its own reason."""
        start = event.t - REPLAY_SECONDS
        pieces = [p for p in self._recent if p.person == event.person and p.t[-1] >= start]
        replay = Track.joined(pieces).between(start, event.t) if pieces else None
        self.latest += 1
        if isinstance(event, NearMiss):
            self._near_misses.append(Entry(self.latest, event, (event.reason,), replay))
        else:
            self._gestures.append(Entry(self.latest, event, tuple(outcomes), replay))

    def entries(self) -> list[Entry]:
        """Newest first."""
        return sorted([*self._gestures, *self._near_misses], key=lambda entry: -entry.id)
