"""Scores a model on labelled recordings, through the daemon's own pipeline."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture
from appliance.core.names import NO_GESTURE
from appliance.fusion import Fusion
from appliance.recognition.model import Model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.recordings.file import Label, Recording
from appliance.training.data.clip import Clip
from appliance.training.data.takes import Spellings, clips_in, takes_in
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
        labels = _known(recording.labels, model.gestures, unknown)
        add_stream(scores, model, replace(recording, labels=labels), sensitivities)
    return scores, unknown


def add_stream(
    scores: Sequence[Score], model: Model, recording: Recording, sensitivities: Sequence[float]
) -> None:
    """The recording is read, fused and described once, however many sensitivities there are."""
    first, *others = (Recognizer(model, sensitivity) for sensitivity in sensitivities)
    found: list[list[Gesture]] = [[] for _ in sensitivities]
    for step in Pipeline(Fusion(), first).steps(recording.frames):
        found[0] += step.gestures
        for events, recognizer in zip(found[1:], others, strict=True):
            events += gestures_in(recognizer.judge(step.glimpses)[0])
    everyday = spans_between(recording.labels, *recording.span)
    for score, events in zip(scores, found, strict=True):
        score.add(events, recording.labels)
        score.add_everyday(events, everyday)


def _known(labels: list[Label], gestures: Collection[str], unknown: Counter[str]) -> list[Label]:
    unknown.update(it.label for it in labels if it.label not in (*gestures, NO_GESTURE))
    return [label for label in labels if label.label in gestures]


def score_clips(
    model: Model, recordings: Iterable[Recording]
) -> tuple[Counter[tuple[str, str]], Counter[str]]:
    """How often each label got each name, and the labels that name none of the gestures."""
    labels: list[str] = []
    clips: list[Clip] = []
    confusion: Counter[tuple[str, str]] = Counter()
    unknown: Counter[str] = Counter()
    for recording in map(Spellings(model.gestures).tidied, recordings):
        known = replace(recording, labels=_known(recording.labels, model.gestures, unknown))
        for label, clip in clips_in(known, takes_in(known)) if known.labels else ():
            if clip is None:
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
        from appliance.training.methods import restore  # scikit-learn, which streams do without

        classifier = restore(model.method, dict(model.clip_classifier))
        forgotten = ~np.isin(classifier.classes_, model.gestures)
        best = np.where(forgotten, -np.inf, classifier.decision_function(clips)).argmax(axis=1)
        names = classifier.classes_[best].tolist()
    # Only the live detector knows the gestures that were taught after training.
    for index, clip in enumerate(clips if model.taught else ()):
        for event in gestures_in(Recognizer(model).push([clip.track])[0]):
            if event.gesture in model.taught:
                names[index] = event.gesture
    return names
