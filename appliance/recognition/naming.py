"""Lets one of the papers' methods name the movements that the detector finds."""

from appliance.recognition.model import Model
from appliance.skeleton import Track

_CLIP_SECONDS = 2.0
_FORGET_AFTER = 5.0


class Namer:
    def __init__(self, model: Model) -> None:
        # Brings scikit-learn with it, which the default method does without.
        from appliance.training.methods import Clip, restore

        self._clip = Clip
        self._classifier = restore(model.method, dict(model.clip_classifier))
        self._taught = set(model.taught)
        self._recent: dict[int, Track] = {}

    def remember(self, track: Track) -> None:
        start = float(track.t[0])
        self._recent = {
            person: past
            for person, past in self._recent.items()
            if person == track.person or past.t[-1] > start - _FORGET_AFTER
        }
        if past := self._recent.get(track.person):
            track = Track.joined([past.between(start - _CLIP_SECONDS, start), track])
        self._recent[track.person] = track

    def name(self, person: int, t: float, found: str) -> str:
        if found in self._taught:  # the paper's method was fitted before it was taught
            return found
        clip = self._clip(self._recent[person].between(t - _CLIP_SECONDS, t))
        return str(self._classifier.predict([clip])[0])
