"""Labelled movements as the live detector cuts them, which is mostly before they have ended."""

from collections.abc import Iterable, Iterator

import numpy as np

from appliance.recognition.model import Model
from appliance.recognition.naming import movement_until
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.training.data.clip import Clip
from appliance.training.data.datasets import Take
from appliance.training.score.scoring import reach


def live_cuts(detector: Model, takes: Iterable[Take]) -> Iterator[tuple[str, Clip]]:
    """A clip for each label that the detector finds, under whatever name."""
    for take in takes:
        events, _ = Recognizer(detector).push([take.track])
        times = np.array([event.t for event in gestures_in(events)] + [np.inf])
        for label in take.labels:
            start, end = reach(label)
            if label.label in detector.gestures and (t := times[times.searchsorted(start)]) <= end:
                yield label.label, Clip(movement_until(take.track, t))
