"""Frames in, the room out: the path that the daemon, replay and evaluate share."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from appliance.core.events import Gesture, NearMiss
from appliance.core.room import Occupant, Room
from appliance.core.skeleton import Frame, Track
from appliance.fusion import Fusion
from appliance.recognition.recognizer import Recognizer

_OFFLINE_CHUNK = 2048  # frames: enough to spread numpy's cost per call, little memory


@dataclass(frozen=True, slots=True)
class Step:
    tracks: list[Track]
    rooms: list[Room]  # in time order
    near_misses: list[NearMiss]

    @property
    def gestures(self) -> list[Gesture]:
        return [it for room in self.rooms for it in room.events if isinstance(it, Gesture)]


@dataclass(slots=True)
class Pipeline:
    """Does no I/O and reads no clock. How the frames are cut into chunks changes no event."""

    fusion: Fusion
    recognizer: Recognizer

    def push(self, frames: Sequence[Frame]) -> Step:
        tracks = self.fusion.push(frames)
        events, near_misses = self.recognizer.push(tracks)
        people = tuple(Occupant(person.id) for person in self.fusion.people())
        rooms = [Room(event.t, people, (event,)) for event in events]
        return Step(tracks, rooms + [Room(frame.t, people) for frame in frames[-1:]], near_misses)

    def steps(self, frames: Iterable[Frame]) -> Iterator[Step]:
        """A whole recording, a chunk at a time."""
        remaining = iter(frames)
        while chunk := list(itertools.islice(remaining, _OFFLINE_CHUNK)):
            yield self.push(chunk)

    def run(self, frames: Iterable[Frame]) -> Iterator[Gesture]:
        """The gestures in a whole recording."""
        for step in self.steps(frames):
            yield from step.gestures
