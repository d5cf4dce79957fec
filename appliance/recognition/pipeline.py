"""Frames in, the room out: the path that the daemon, replay and evaluate share."""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from appliance.core.events import Event, Gesture, NearMiss, Release
from appliance.core.room import Occupant, Room
from appliance.core.skeleton import Frame, Track
from appliance.fusion import Fusion
from appliance.fusion.reports import Census
from appliance.recognition.custody import Custody
from appliance.recognition.pointing import Pointer
from appliance.recognition.recognizer import Glimpse, Recognizer

_OFFLINE_CHUNK = 2048  # frames: enough to spread numpy's cost per call, little memory


@dataclass(frozen=True, slots=True)
class Step:
    tracks: list[Track]
    rooms: list[Room]  # in time order
    near_misses: list[NearMiss]
    glimpses: list[Glimpse]

    @property
    def gestures(self) -> list[Gesture]:
        return [it for room in self.rooms for it in room.events if isinstance(it, Gesture)]


@dataclass(slots=True)
class Pipeline:
    """Does no I/O and reads no clock. How the frames are cut into chunks changes no room."""

    fusion: Fusion
    recognizer: Recognizer
    _people: dict[int, tuple[Custody, Pointer]] = field(default_factory=dict)

    def push(self, frames: Sequence[Frame]) -> Step:
        """A room at each event, whenever somebody comes or goes, and ten times a second."""
        fused = self.fusion.watch(frames)
        glimpses = [*self.recognizer.look(fused.tracks)]
        events, near_misses = self.recognizer.judge(glimpses)
        counted = set(fused.counted)
        happenings: dict[int, list[Event]] = {row: [] for row in counted}
        times = {track.person: track.t for track in fused.tracks}
        for event in events:
            # It belongs to the frame that brought the sample on which it was decided.
            rows = fused.made_by.get(event.person, [0])
            sample = bisect.bisect_left(times.get(event.person, ()), event.t, hi=len(rows) - 1)
            happenings.setdefault(rows[sample], []).append(event)
        rooms = [
            self._room(fused.times[row], fused.censuses[row], there, row in counted)
            for row, there in sorted(happenings.items())
        ]
        return Step(fused.tracks, rooms, near_misses, glimpses)

    def steps(self, frames: Iterable[Frame]) -> Iterator[Step]:
        """A whole recording, a chunk at a time."""
        remaining = iter(frames)
        while chunk := list(itertools.islice(remaining, _OFFLINE_CHUNK)):
            if self.fusion.first_camera not in {*self.fusion.views(), *(f.camera for f in chunk)}:
                self.fusion.first_camera = None  # it was recorded with other cameras
            yield self.push(chunk)

    def run(self, frames: Iterable[Frame]) -> Iterator[Gesture]:
        """The gestures in a whole recording."""
        for step in self.steps(frames):
            yield from step.gestures

    def _room(self, t: float, census: Census, events: list[Event], counted: bool) -> Room:
        gestured = {it.person: it.t for it in reversed(events) if not isinstance(it, Release)}
        known, self._people, people = self._people, {}, []
        for one in census.people:
            at = gestured.get(one.person)
            # No position is better than that of a bystander, whose lamp would be switched.
            position = one.position if at is None or one.traced else None
            followers = known.get(one.person) or (Custody(at or t, one.mover), Pointer())
            custody, pointer = self._people[one.person] = followers
            if counted and (pointing := pointer.see(t, one)):
                events.append(pointing)
                at = at or t
            custody.follow(t, one, at)
            people.append(Occupant(one.person, position, custody.sure_since))
        return Room(t, tuple(people), tuple(events), census.unmapped)
