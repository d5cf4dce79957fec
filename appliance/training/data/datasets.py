"""The public skeleton collections, from a folder of NAME.npz and NAME.jsonl."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import INFERRED, JOINT_COUNT, TRACKED, Track
from appliance.recordings.file import DEFAULT_CAMERA, Label, Recording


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
    if not (folder / f"{source}.npz").is_file():
        raise ApplianceError(f"{folder} has no {source}.npz; name the folder of public recordings")
    with np.load(folder / f"{source}.npz") as arrays:
        joints = arrays["mm"].astype(np.float32) / 1000
        t = arrays["ms"] / 1000
        state = np.full((len(t), JOINT_COUNT), TRACKED, np.uint8)
        if "tracked" in arrays:
            state[~arrays["tracked"]] = INFERRED
    takes = []
    for line in (folder / f"{source}.jsonl").read_text(encoding="utf-8").splitlines():
        entry = json.loads(line)
        first = entry.pop("first")
        track = Track(1, t, joints, state)[first : first + entry.pop("frames")]
        track = track[np.flatnonzero(track.joints.any(axis=(1, 2)))]
        if len(track):
            track = track[np.unique(track.t, return_index=True)[1]]
            labels = [Label(**label) for label in entry.pop("labels")]
            name, subject = entry.pop("name"), str(entry.pop("subject"))
            takes.append(Take(name, track, labels, subject, source, entry))
    return takes
