"""Users' recordings, fused and sorted into each person's labelled movement."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

import numpy as np

from appliance.core.names import NO_GESTURE
from appliance.core.skeleton import Frame, Track
from appliance.fusion import Fusion
from appliance.recognition.limbs import raw_vectors
from appliance.recordings.file import Label, Recording
from appliance.training.data.clip import Clip
from appliance.training.data.corpus import OUR_NAMES
from appliance.training.data.datasets import Take
from appliance.training.score.scoring import reach

_CHUNK = 2048  # frames


class Spellings:
    """Makes "Two hand wave" and "two_hand_wave" one label, spelt as it was first met."""

    def __init__(self, known: Collection[str] = ()) -> None:
        """The public collections' names for any of the `known` gestures are taken for those."""
        theirs = {self._key(name): ours for name, ours in OUR_NAMES.items() if ours in known}
        self._spelt = theirs | {self._key(name): name for name in (NO_GESTURE, *known)}

    def tidied(self, recording: Recording) -> Recording:
        labels = [replace(label, label=self._spell(label.label)) for label in recording.labels]
        return replace(recording, labels=labels)

    def _spell(self, name: str) -> str:
        return self._spelt.setdefault(self._key(name), "_".join(name.split()))

    @staticmethod
    def _key(name: str) -> str:
        return "_".join(name.replace("-", " ").casefold().split())


def people_in(frames: Iterable[Frame]) -> list[Track]:
    fusion, remaining = Fusion(), iter(frames)
    pieces = defaultdict(list)
    while chunk := list(itertools.islice(remaining, _CHUNK)):
        for track in fusion.push(chunk):
            pieces[track.person].append(track)
    return [Track.joined(pieces.pop(person)) for person in list(pieces)]


def takes_in(recording: Recording) -> list[Take]:
    """A label belongs to whoever moves most during it."""
    people = people_in(recording.frames)
    during = _finder(people)
    labels = defaultdict(list)
    for label in recording.labels:
        if pieces := during(label):
            labels[max(pieces, key=_movement).person].append(label)
    return [Take(recording.name, it, labels[it.person], recording.subject) for it in people]


def clips_in(recording: Recording, takes: list[Take]) -> list[tuple[Label, Clip | None]]:
    """Each label's span, or None where nobody was in view."""
    cameras = recording.cameras if recording.labels else ()
    views: list[dict[str, Track]] = [{} for _ in recording.labels]
    for name in cameras if len(cameras) > 1 else ():
        during = _finder(people_in(frame for frame in recording.frames if frame.camera == name))
        for label, seen in zip(recording.labels, views, strict=True):
            if view := busiest(during(label)):
                seen[name] = view
    during = _finder([take.track for take in takes])
    return [
        (label, Clip(track, seen) if (track := busiest(during(label))) else None)
        for label, seen in zip(recording.labels, views, strict=True)
    ]


def span(label: Label) -> tuple[float, float]:
    # Label times are often rounded to milliseconds, and frame times not.
    return reach(label) if label.start == label.end else (label.start - 1e-3, label.end + 1e-3)


def _finder(people: list[Track]) -> Callable[[Label], list[Track]]:
    """Gives what each person did during a label, without asking all who came and went."""
    firsts, lasts = (np.array([track.t[end] for track in people]) for end in (0, -1))

    def during(label: Label) -> list[Track]:
        start, end = span(label)
        near = np.flatnonzero((firsts <= end) & (lasts >= start))
        return [piece for index in near if (piece := people[index].between(start, end))]

    return during


def busiest(pieces: list[Track]) -> Track | None:
    """Whoever moves most, with what comes before and after if the tracker lost them meanwhile."""
    chosen: list[Track] = []
    for piece in sorted(pieces, key=_movement, reverse=True):
        if all(piece.t[0] > other.t[-1] or piece.t[-1] < other.t[0] for other in chosen):
            chosen.append(piece)
    return Track.joined(sorted(chosen, key=lambda piece: piece.t[0])) if chosen else None


def _movement(track: Track) -> float:
    return float(raw_vectors(track.joints)[:, :8].std(axis=0).sum())
