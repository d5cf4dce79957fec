"""Frames in, gestures out: the path that the daemon, replay and evaluate share."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from appliance.events import Gesture, NearMiss
from appliance.fusion import Fusion
from appliance.recognition.recognizer import Recognizer
from appliance.skeleton import Frame, Track

_OFFLINE_CHUNK = 2048  # frames: enough to spread numpy's cost per call, little memory


@dataclass(frozen=True, slots=True)
class Step:
    tracks: list[Track]
    gestures: list[Gesture]
    near_misses: list[NearMiss]


@dataclass(slots=True)
class Pipeline:
    """Does no I/O and reads no clock. How the frames are cut into chunks changes no event."""

    fusion: Fusion
    recognizer: Recognizer

    def push(self, frames: Sequence[Frame]) -> Step:
        tracks = self.fusion.push(frames)
        return Step(tracks, *self.recognizer.push(tracks))

    def run(self, frames: Iterable[Frame]) -> Iterator[Gesture]:
        """The gestures in a whole recording."""
        remaining = iter(frames)
        while chunk := list(itertools.islice(remaining, _OFFLINE_CHUNK)):
            yield from self.push(chunk).gestures
