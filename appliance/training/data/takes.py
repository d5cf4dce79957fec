"""Users' recordings, fused and sorted into each person's labelled movement."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.names import NAME_PATTERN, NAME_RULE
from appliance.core.skeleton import Frame, Track
from appliance.fusion import Fusion
from appliance.recognition.limbs import raw_vectors
from appliance.recordings.file import Label, Recording
from appliance.training.data.corpus import OUR_NAMES
from appliance.training.data.datasets import Take
from appliance.training.methods import Clip
from appliance.training.score.scoring import reach

NO_GESTURE = "none"  # a label for movement that must fire nothing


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


def check_name(name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ApplianceError(f'"{name}" cannot name a gesture; {NAME_RULE}')
    if name.casefold() == NO_GESTURE:
        raise ApplianceError(f'"{name}" stands for no gesture; choose another name')


def people_in(frames: list[Frame]) -> list[Track]:
    pieces = defaultdict(list)
    for track in Fusion().push(frames):
        pieces[track.person].append(track)
    return [Track.joined(each) for each in pieces.values()]


def takes_in(recording: Recording) -> list[Take]:
    """A label belongs to whoever moves most during it."""
    people = people_in(recording.frames)
    labels = defaultdict(list)
    for label in recording.labels if people else ():
        spans = [track.between(*span(label)) for track in people]
        labels[int(np.argmax([_movement(each) for each in spans]))].append(label)
    return [
        Take(recording.name, track, labels[index], recording.subject)
        for index, track in enumerate(people)
    ]


def clips_in(recording: Recording, takes: list[Take]) -> list[tuple[Label, Clip | None]]:
    """Each label's span, or None where nobody was in view."""
    by_camera = defaultdict(list)
    for frame in recording.frames:
        by_camera[frame.camera].append(frame)
    people = [take.track for take in takes]
    views = {name: people_in(frames) for name, frames in by_camera.items() if len(by_camera) > 1}
    clips: list[tuple[Label, Clip | None]] = []
    for label in recording.labels:
        seen = {name: view for name, each in views.items() if (view := _performer(each, label))}
        track = _performer(people, label)
        clips.append((label, Clip(track, seen) if track else None))
    return clips


def span(label: Label) -> tuple[float, float]:
    # Label times are often rounded to milliseconds, and frame times not.
    return reach(label) if label.start == label.end else (label.start - 1e-3, label.end + 1e-3)


def _performer(people: list[Track], label: Label) -> Track | None:
    return busiest([piece for track in people if (piece := track.between(*span(label)))])


def busiest(pieces: list[Track]) -> Track | None:
    """Whoever moves most, with what comes before and after if the tracker lost them meanwhile."""
    chosen: list[Track] = []
    for piece in sorted(pieces, key=_movement, reverse=True):
        if all(piece.t[0] > other.t[-1] or piece.t[-1] < other.t[0] for other in chosen):
            chosen.append(piece)
    return Track.joined(sorted(chosen, key=lambda piece: piece.t[0])) if chosen else None


def _movement(track: Track) -> float:
    return float(raw_vectors(track.joints)[:, :8].std(axis=0).sum()) if len(track) else -1.0
