"""Clips, from labelled recordings or from a caller's arrays."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from appliance.core.errors import ApplianceError
from appliance.core.names import NO_GESTURE
from appliance.core.skeleton import ALL_TRACKED, Track
from appliance.library.frames import PathName, checked_skeletons
from appliance.recordings.file import find_recordings, read_recording
from appliance.training.data.clip import Clip
from appliance.training.data.takes import Spellings, clips_in, takes_in


class LabelledClips(NamedTuple):
    """Three lists of one length."""

    clips: list[Clip]
    labels: list[str]
    subjects: list[str | None]


def read_clips(*paths: PathName) -> LabelledClips:
    """Each labelled span of these recordings or folders, cut as `appliance train` cuts it."""
    found = LabelledClips([], [], [])
    recordings = map(read_recording, find_recordings(map(Path, paths)))
    for recording in map(Spellings().tidied, recordings):
        for label, clip in clips_in(recording, takes_in(recording)):
            if clip is None:
                warnings.warn(
                    f'{recording.name}: left out "{label.label}" at {label.start:g} s, since '
                    "nobody is in view",
                    stacklevel=2,
                )
            elif label.label != NO_GESTURE:
                found.clips.append(clip)
                found.labels.append(label.label)
                found.subjects.append(recording.subject)
    return found


def make_clip(joints: ArrayLike, times: ArrayLike | None = None) -> Clip:
    """One person's movement, (frames, 20, 3) in metres. Without `times`, frames are evenly spaced.

    A frame that is all zeros or all NaN is left out.
    """
    skeletons, tracked = checked_skeletons(joints)
    t = np.arange(len(skeletons)) / 30 if times is None else np.asarray(times, float)
    if t.shape != (len(skeletons),) or not np.isfinite(t).all() or (np.diff(t) <= 0).any():
        raise ApplianceError(
            f"the times do not suit {len(skeletons)} frames; give one for each, in rising order"
        )
    if not len(tracked):
        raise ApplianceError("nobody is tracked in this clip; leave it out")
    return Clip(Track(1, t, skeletons, np.tile(ALL_TRACKED, (len(t), 1)))[tracked])
