"""What both kinds of lesson take and give."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Track
from appliance.recognition.model import Model
from appliance.recordings.file import Label, Recording
from appliance.training.data.takes import people_in

MAX_SECONDS = 20 * 60  # of movement in one lesson


@dataclass(frozen=True, slots=True)
class Lesson:
    model: Model
    repetitions: list[Label]  # or the movements that are no longer gestures
    warnings: list[str]


def people_in_each(recordings: Sequence[Recording]) -> list[list[Track]]:
    people, seconds = [], 0.0
    for recording in recordings:
        people.append(people_in(recording.frames))
        seconds += sum(float(np.ptp(track.t)) for track in people[-1])
        if seconds > MAX_SECONDS:
            raise ApplianceError(
                f"a lesson takes up to {MAX_SECONDS // 60} minutes of movement; cut the recording "
                "down to the part that matters, or use `appliance train`"
            )
    return people
