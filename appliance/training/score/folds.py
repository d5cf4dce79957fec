"""Training on some people and scoring on the others."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import fields, replace

from appliance.core.errors import ApplianceError
from appliance.core.names import NO_GESTURE, suggestion
from appliance.recordings.file import Recording
from appliance.training.data.progress import Progress
from appliance.training.data.takes import Spellings, clips_in, takes_in
from appliance.training.fit.train import train
from appliance.training.methods import estimator
from appliance.training.score.evaluation import add_stream
from appliance.training.score.scoring import NONE, Score

Fold = list[str]  # the subjects who are scored together, and not trained on


def split(recordings: Sequence[Recording], tested: Iterable[str]) -> list[Fold]:
    """One fold. "02" is taken for "2", and "Anna" for "anna"."""
    subjects = {_key(subject): subject for subject in _subjects(recordings)}
    fold = []
    for name in tested:
        if _key(name) not in subjects:
            raise ApplianceError(f'no subject is "{name}"; {suggestion(name, subjects.values())}')
        fold.append(subjects[_key(name)])
    if not 0 < len({*fold}) < len(subjects):
        raise ApplianceError("name some of the subjects to score, and leave some to train on")
    return [[*dict.fromkeys(fold)]]


def dealt(recordings: Sequence[Recording], count: int) -> list[Fold]:
    """The subjects in order, dealt in turn. With too few, each is a fold."""
    subjects = _subjects(recordings)
    if len(subjects) < 2:
        raise ApplianceError("there is only one subject; add recordings of other people")
    return [subjects[first::count] for first in range(min(count, len(subjects)))]


def streams_by_fold(
    recordings: Sequence[Recording],
    folds: Sequence[Fold],
    sensitivities: Sequence[float],
    method: str,
    seed: int,
    progress: Progress,
) -> Iterator[list[Score]]:
    """A gesture that only the scored people made counts as missed."""
    tidy = [*map(Spellings().tidied, recordings)]
    for index in progress(range(len(folds)), "Folds"):
        trained_on = [it for it in tidy if not _is_in(it, folds[index])]
        model = train(trained_on, method, progress, seed)
        scores = [Score() for _ in sensitivities]
        for recording in (it for it in tidy if _is_in(it, folds[index])):
            labels = [label for label in recording.labels if label.label != NO_GESTURE]
            add_stream(scores, model, replace(recording, labels=labels), sensitivities)
        yield scores


def clips_by_fold(
    recordings: Sequence[Recording], folds: Sequence[Fold], method: str, progress: Progress
) -> Iterator[Counter[tuple[str, str]]]:
    """Fits the clip classifier alone."""
    clips = [
        (recording, label.label, clip)
        for recording in map(Spellings().tidied, progress(recordings, "Reading"))
        for label, clip in clips_in(recording, takes_in(recording))
        if label.label != NO_GESTURE
    ]
    for fold in progress(folds, "Folds"):
        taught = [(name, clip) for of, name, clip in clips if clip and not _is_in(of, fold)]
        tested = [(name, clip) for of, name, clip in clips if _is_in(of, fold)]
        seen = [(name, clip) for name, clip in tested if clip]
        if not taught or not seen:
            whose = "the others" if seen else ", ".join(fold)
            raise ApplianceError(f"no labelled movement of {whose} was found; check the labels")
        classifier = estimator(method).fit([it for _, it in taught], [it for it, _ in taught])
        named = classifier.predict([clip for _, clip in seen]).tolist()
        confusion = Counter(zip((name for name, _ in seen), named, strict=True))
        confusion.update((name, NONE) for name, clip in tested if not clip)
        yield confusion


def pooled(scores: Iterable[Score]) -> Score:
    total = Score()
    for score in scores:
        for field in fields(Score):
            setattr(total, field.name, getattr(total, field.name) + getattr(score, field.name))
    return total


def _subjects(recordings: Sequence[Recording]) -> list[str]:
    """In natural order."""
    if unnamed := [it.name for it in recordings if not it.subject]:
        raise ApplianceError(
            f"{len(unnamed)} of the recordings, such as {unnamed[0]}, name no subject; start each "
            'with a line like {"recording": 1, "subject": "anna"}, or import it with --subject'
        )
    subjects = {_key(it.subject): it.subject for it in reversed(recordings) if it.subject}
    return [subjects[key] for key in sorted(subjects)]


def _is_in(recording: Recording, fold: Collection[str]) -> bool:
    return _key(recording.subject or "") in map(_key, fold)


def _key(subject: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), subject.strip().casefold())
