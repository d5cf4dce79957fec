"""The public skeleton collections: a folder of recordings each, or NAME.npz and NAME.jsonl."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import INFERRED, JOINT_COUNT, TRACKED, Frame, Track
from appliance.recordings.file import (
    DEFAULT_CAMERA,
    Label,
    Recording,
    find_recordings,
    read_recording,
)

# What the authors' file names tell, as in a01_s02_e03_v01.
_IN_NAMES = {"subject": "s", "take": "[et]", "view": "v"}


class MissingDataError(ApplianceError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is missing; docs/data.md says where to get it")


@dataclass(frozen=True, slots=True, eq=False)
class Take:
    """One person's labelled movement."""

    name: str
    track: Track
    labels: list[Label]
    subject: str | None = None
    source: str = ""  # the collection
    details: dict[str, Any] = field(default_factory=dict)  # take, view, scene, person, degrees

    def recording(self, camera: str = DEFAULT_CAMERA) -> Recording:
        return Recording(self.name, self.track.frames(camera), self.labels, self.subject)


def load(folder: Path, source: str) -> list[Take]:
    """A collection under its own labels, less the frames in which nobody was tracked."""
    if (folder / f"{source}.npz").is_file():
        takes = _packed(folder, source)
    elif (folder / source).is_dir():
        takes = _imported(folder / source)
    else:
        raise MissingDataError(folder / source)
    tidied = (replace(take, track=_tracked_once(take.track), source=source) for take in takes)
    return [take for take in tidied if len(take.track)]


def only_track(frames: Sequence[Frame]) -> Track:
    """The first body of each frame, just as the camera gave it."""
    seen = [frame for frame in frames if frame.bodies]
    joints = np.array([frame.bodies[0].joints for frame in seen], np.float32)
    state = np.array([frame.bodies[0].state for frame in seen], np.uint8)
    t = np.array([frame.t for frame in seen])
    return Track(1, t, joints.reshape(-1, JOINT_COUNT, 3), state.reshape(-1, JOINT_COUNT))


def _imported(folder: Path) -> Iterator[Take]:
    for path in find_recordings([folder]):
        recording, name = read_recording(path), path.name.partition(".")[0]
        details = {
            detail: int(found[1])
            for detail, letter in _IN_NAMES.items()
            if (found := re.search(rf"(?:^|_){letter}(\d+)(?=_|$)", name))
        }
        numbered = details.pop("subject", "")
        if not (subject := recording.subject or str(numbered)).isdecimal():
            raise ApplianceError(
                f"{path} does not number its person; import it with --subject, such as --subject 3"
            )
        yield Take(name, only_track(recording.frames), recording.labels, subject, details=details)


def _packed(folder: Path, source: str) -> Iterator[Take]:
    with np.load(folder / f"{source}.npz") as arrays:
        joints = arrays["mm"].astype(np.float32) / 1000
        t = arrays["ms"] / 1000
        state = np.full((len(t), JOINT_COUNT), TRACKED, np.uint8)
        if "tracked" in arrays:
            state[~arrays["tracked"]] = INFERRED
    for line in (folder / f"{source}.jsonl").read_text(encoding="utf-8").splitlines():
        entry = json.loads(line)
        first = entry.pop("first")
        track = Track(1, t, joints, state)[first : first + entry.pop("frames")]
        labels = [Label(**label) for label in entry.pop("labels")]
        yield Take(entry.pop("name"), track, labels, str(entry.pop("subject")), details=entry)


def _tracked_once(track: Track) -> Track:
    track = track[np.flatnonzero(track.joints.any(axis=(1, 2)))]
    return track[np.unique(track.t, return_index=True)[1]]
