"""Recent movement, and what came of it. Bounded, and never written to disk."""

import itertools
import secrets
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from appliance.core.events import Gesture, NearMiss
from appliance.core.room import Room
from appliance.core.skeleton import Track
from appliance.rules.outcomes import Cause, Decision, Outcome

MAX_ENTRIES = 50  # of each kind, so that none crowds out another
BEFORE, AFTER = 4.0, 2.0  # seconds of movement kept round an event
_RECENT_PIECES = 1500  # eight seconds of six people, a sample at a time


@dataclass(slots=True, eq=False)
class Entry:
    id: int
    event: Gesture | NearMiss | Cause
    outcomes: Sequence[Outcome]  # the decision's own list, which follows the devices' answers
    replay: Track | None = None
    noted: float = field(default_factory=time.monotonic)


class History:
    """The daemon's thread writes it; the page reads it through `Host.call`."""

    def __init__(self) -> None:
        self.listener: Callable[[Sequence[Track], Sequence[Room]], None] | None = None
        # An id from before a restart must not name another event.
        self._ids = itertools.count(secrets.randbits(48))
        self._recent = deque[Track](maxlen=_RECENT_PIECES)
        self._unfinished = deque[tuple[Entry, Gesture | NearMiss]](maxlen=MAX_ENTRIES)
        self._kinds = {
            kind: deque[Entry](maxlen=MAX_ENTRIES) for kind in (Gesture, NearMiss, Cause)
        }

    def saw(self, tracks: Sequence[Track], rooms: Sequence[Room] = ()) -> None:
        self._recent.extend(tracks)
        while self._unfinished and rooms and rooms[-1].t >= self._unfinished[0][1].t + AFTER:
            self._record(*self._unfinished.popleft())
        if listener := self.listener:
            listener(tracks, rooms)

    def decided(self, decision: Decision) -> None:
        self._note(decision.gesture or decision.cause, decision.outcomes)

    def add(self, near_miss: NearMiss) -> None:
        self._note(near_miss, ())

    def entries(self) -> list[Entry]:
        """Newest first."""
        return sorted(itertools.chain(*self._kinds.values()), key=lambda entry: -entry.id)

    def stamp(self) -> str:
        """Changes whenever an entry comes, or an outcome changes."""
        entries = itertools.chain(*self._kinds.values())
        return str(hash(tuple((entry.id, *entry.outcomes) for entry in entries)))

    def movement(self, person: int, start: float, end: float) -> Track | None:
        pieces = [it for it in self._recent if it.person == person and it.t[-1] >= start]
        return Track.joined(pieces).between(start, end) if pieces else None

    def _note(self, event: Gesture | NearMiss | Cause, outcomes: Sequence[Outcome]) -> None:
        self._kinds[type(event)].append(entry := Entry(next(self._ids), event, outcomes))
        if not isinstance(event, Cause):
            self._record(entry, event)
            self._unfinished.append((entry, event))

    def _record(self, entry: Entry, event: Gesture | NearMiss) -> None:
        entry.replay = (
            self.movement(event.person, event.t - BEFORE, event.t + AFTER) or entry.replay
        )
