"""Scores a model on labelled recordings, through the daemon's own pipeline."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.fusion import Fusion
from appliance.recognition.model import Model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.recordings.file import Recording
from appliance.training.data.takes import Spellings, clips_in, takes_in
from appliance.training.methods import Clip, restore
from appliance.training.score.scoring import NONE, Score, spans_between


def score_streams(
    model: Model, recordings: Iterable[Recording], sensitivities: Sequence[float]
) -> tuple[list[Score], Counter[str]]:
    """A score for each sensitivity, and the labels that name none of the model's gestures.

    Time that no label of one of its gestures reaches counts as everyday movement.
    """
    scores = [Score() for _ in sensitivities]
    unknown: Counter[str] = Counter()
    for recording in map(Spellings(model.gestures).tidied, recordings):
        labels = [label for label in recording.labels if label.label in model.gestures]
        unknown.update(it.label for it in recording.labels if it.label not in model.gestures)
        times = [frame.t for frame in recording.frames]
        everyday = spans_between(labels, min(times), max(times))
        for sensitivity, score in zip(sensitivities, scores, strict=True):
            events = list(Pipeline(Fusion(), Recognizer(model, sensitivity)).run(recording.frames))
            score.add(events, labels)
            score.add_everyday(events, everyday)
    return scores, unknown


def score_clips(
    model: Model, recordings: Iterable[Recording]
) -> tuple[Counter[tuple[str, str]], Counter[str]]:
    """How often each label got each name, and the labels that name none of the gestures."""
    labels: list[str] = []
    clips: list[Clip] = []
    confusion: Counter[tuple[str, str]] = Counter()
    unknown: Counter[str] = Counter()
    for recording in map(Spellings(model.gestures).tidied, recordings):
        for label, clip in clips_in(recording, takes_in(recording)):
            if label.label not in model.gestures:
                unknown[label.label] += 1
            elif clip is None:
                confusion[label.label, NONE] += 1
            else:
                labels.append(label.label)
                clips.append(clip)
    if not clips:
        raise ApplianceError(
            "no labelled span shows one of the model's gestures "
            f"({', '.join(model.gestures)}); check the labels and --model"
        )
    confusion.update(zip(labels, _names(model, clips), strict=True))
    return confusion, unknown


def _names(model: Model, clips: list[Clip]) -> list[str]:
    names = [model.gestures[0]] * len(clips)
    if model.clip_classifier:
        classifier = restore(model.method, dict(model.clip_classifier))
        forgotten = ~np.isin(classifier.classes_, model.gestures)
        best = np.where(forgotten, -np.inf, classifier.decision_function(clips)).argmax(axis=1)
        names = classifier.classes_[best].tolist()
    # Only the live detector knows the gestures that were taught after training.
    for index, clip in enumerate(clips if model.taught else ()):
        for event in Recognizer(model).push([clip.track])[0]:
            if event.gesture in model.taught:
                names[index] = event.gesture
    return names
