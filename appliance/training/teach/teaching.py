"""Adds a gesture, or a movement that is none, to a model from one short recording."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.names import check_gesture_name
from appliance.core.skeleton import Floats, Track, resampled
from appliance.recognition.detector import DEFAULT_SENSITIVITY
from appliance.recognition.features import RATE
from appliance.recognition.model import Model, Taught, Veto
from appliance.recognition.pose import facing, retargeted
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.recognition.svm import Linear, Radial
from appliance.recordings.file import Label, Recording
from appliance.simulation import figure
from appliance.training.data import synthetic
from appliance.training.data.datasets import Take
from appliance.training.data.takes import busiest, people_in
from appliance.training.fit.examples import Examples
from appliance.training.fit.fitting import fit_radial
from appliance.training.teach.repetitions import find_repetitions

LEAST_REPETITIONS = 3
MAX_SECONDS = 20 * 60  # of recording in one lesson
_WINDOWS = 3000  # drawn from the teacher, and again from each kind of contrast
_OTHERS_WEIGHT = 10.0  # a cluster stands for many windows
# A gesture is like everyday movement if its SVM lets that in, or gives up much to keep it out.
_MOST_LET_IN, _MOST_GIVEN_UP = 0.002, 0.3
_NEARLY, _SAFELY_UNDER = 0.95, 0.7  # sensitivities: near misses fire too, or just the nearest


@dataclass(frozen=True, slots=True)
class Lesson:
    model: Model
    repetitions: list[Label]
    warnings: list[str]


def teach(model: Model, name: str, recordings: Sequence[Recording]) -> Lesson:
    """Teaching a taught gesture again replaces it."""
    check_gesture_name(name)
    if name in model.taught:
        model = model.without(name)
    if name.casefold() in map(str.casefold, model.gestures):
        raise ApplianceError(
            f'the model already has "{name}"; choose another name, or `appliance forget` it first'
        )
    takes = [take for people in _people(recordings) if (take := _teacher(people, name))]
    repetitions = [label for take in takes for label in take.labels]
    if len(repetitions) < LEAST_REPETITIONS:
        raise ApplianceError(
            f"repetitions found: {len(repetitions)}, and {LEAST_REPETITIONS} are needed; face "
            "a camera and make the gesture five times, resting for a second after each"
        )
    rng = np.random.default_rng(0)
    positives, lead_in = _windows(model, takes, name, rng)
    office = _windows(model, synthetic.office_life(8, rng), name, rng, 2 * _WINDOWS)[1]
    known = {gesture: _examples_of(model, gesture, rng, 250) for gesture in model.gestures}
    everyday = np.concatenate([office, model.clusters.of("")])
    negatives = np.concatenate([everyday, lead_in, *known.values()])
    svm = fit_radial(positives, negatives, _OTHERS_WEIGHT)

    warnings, vetoes = [], []
    taken_for = _fired(model, takes)
    for old in _fired(model, takes, _NEARLY) | taken_for:
        mistaken = lead_in[model.margins(lead_in)[:, model.gestures.index(old)] > -0.5]
        vetoes.append(Veto(old, name, _ceiling(model, old, np.vstack([positives, mistaken]), rng)))
        if taken_for[old] >= len(repetitions) / 3:
            warnings.append(
                f'"{name}" is very like "{old}", so each may be taken for the other; '
                "a more distinct movement would be safer"
            )
    if np.mean(svm(everyday) > 0) > _MOST_LET_IN or np.mean(svm(positives) < 0) > _MOST_GIVEN_UP:
        warnings.append(
            f'"{name}" is like everyday movement and may fire by itself; a larger or more '
            "unusual movement would be safer"
        )
    taught = replace(
        model,
        taught={**model.taught, name: Taught(svm, _mean_movement(takes))},
        vetoes=(*model.vetoes, *vetoes),
    )
    if (found := _fired(taught, takes)[name]) < 0.7 * len(repetitions):
        warnings.append(
            f"only {found} of the {len(repetitions)} repetitions are recognised; make them "
            "more alike, and less like other movement"
        )
    return Lesson(taught, repetitions, warnings)


def teach_not_a_gesture(
    model: Model, recordings: Sequence[Recording], final_seconds: float = math.inf
) -> Lesson:
    """Holds back whatever fires, or nearly fires, in the final seconds of each recording."""
    tracks = [track for people in _people(recordings) for track in people]
    mistakes = [it for track in tracks for it in _events(model, track, _NEARLY, final_seconds)]
    if not mistakes:
        raise ApplianceError(
            "this model takes nothing in the recording for a gesture; there is nothing to unlearn"
        )
    warnings = []
    for name in sorted({mistake.label for mistake in mistakes}):
        model, warning = _held_back(model, name, tracks, final_seconds)
        warnings += [warning] if warning else []
    return Lesson(model, mistakes, warnings)


def _held_back(
    model: Model, name: str, tracks: list[Track], final_seconds: float
) -> tuple[Model, str | None]:
    """Vetoes the moments at which a gesture fires, more firmly each time that it still does."""
    rng = np.random.default_rng(0)
    takes = [Take(name, track, []) for track in tracks]
    vetoed, sensitivity, warning = model, _NEARLY, None
    for leniency in (1, 0.5, 0.2, 0.05, None):
        points = [
            [replace(it, label="mistake") for it in events if it.label == name]
            for events in (_events(vetoed, track, sensitivity, final_seconds) for track in tracks)
        ]
        if not any(points):
            return vetoed, warning
        if leniency is not None:
            for take, labels in zip(takes, points, strict=True):
                take.labels.extend(labels)
            movement = _windows(model, takes, "mistake", rng)[0]
            ceiling = _ceiling(model, name, movement, rng, leniency)
            vetoed = replace(model, vetoes=(*model.vetoes, Veto(name, "", ceiling)))
            sensitivity = _SAFELY_UNDER
            if np.mean(ceiling(_examples_of(model, name, rng, _WINDOWS // 3)) < 0) > 0.1:
                warning = f'this movement is very like "{name}", which will be missed more often'
    return vetoed, f'"{name}" may still fire on this movement; have its rules use armed_by'


def _people(recordings: Sequence[Recording]) -> list[list[Track]]:
    people = [people_in(recording.frames) for recording in recordings]
    if sum(np.ptp(track.t) for each in people for track in each) > MAX_SECONDS:
        raise ApplianceError(
            f"a lesson takes up to {MAX_SECONDS // 60} minutes of movement; cut the recording "
            "down to the part that matters, or use `appliance train`"
        )
    return people


def _teacher(people: list[Track], name: str) -> Take | None:
    """The one who repeats something most often; the others are bystanders."""
    takes = [
        Take(name, track, [Label(name, *span) for span in find_repetitions(track)])
        for track in filter(None, [*people, busiest(people)])
    ]
    return max(takes, key=lambda take: len(take.labels), default=None)


def _events(model: Model, track: Track, sensitivity: float, final_seconds: float) -> list[Label]:
    events = gestures_in(Recognizer(model, sensitivity).push([track])[0])
    return [Label(e.gesture, e.t, e.t) for e in events if e.t >= track.t[-1] - final_seconds]


def _windows(
    model: Model, takes: Sequence[Take], name: str, rng: np.random.Generator, count: int = _WINDOWS
) -> tuple[Floats, Floats]:
    """Mapped windows in which the named movement has just been made, and windows clear of it."""
    examples = Examples(takes, [name], mirrored_share=0.3)
    batch = examples.draw(count, rng)
    mapped = model.feature_map(batch.features)
    return mapped[batch.kinds == 0], mapped[(batch.kinds != 0) & ~batch.excused[:, 0]]


def _examples_of(model: Model, gesture: str, rng: np.random.Generator, count: int) -> Floats:
    if gesture in model.taught:
        return model.taught[gesture].svm.centres.repeat(count // 100, axis=0)
    centres = model.clusters.of(gesture)
    if gesture not in figure.GESTURES:
        return centres.repeat(count // 100, axis=0)
    takes = synthetic.performed([gesture], count // 25, rng)
    return np.concatenate([centres, _windows(model, takes, gesture, rng, count)[0]])


def _ceiling(
    model: Model, gesture: str, movement: Floats, rng: np.random.Generator, leniency: float = 1
) -> Radial:
    """Low on the movement, and out of the way on the gesture's side of the boundary."""
    svm = fit_radial(movement, _examples_of(model, gesture, rng, _WINDOWS // 2), leniency)
    return replace(svm, linear=Linear(-2 * svm.linear.weights, 0.3 - 2 * svm.linear.bias))


def _fired(
    model: Model, takes: Sequence[Take], sensitivity: float = DEFAULT_SENSITIVITY
) -> Counter[str]:
    events = (_events(model, take.track, sensitivity, math.inf) for take in takes)
    return Counter(event.label for each in events for event in each)


def _mean_movement(takes: Sequence[Take]) -> Floats:
    spans = [take.track.between(label.start, label.end) for take in takes for label in take.labels]
    samples = round(RATE * float(np.median([np.ptp(span.t) for span in spans]))) + 1
    movements = [
        resampled(span.t, facing(span.joints), np.linspace(span.t[0], span.t[-1], samples))
        for span in spans
    ]
    return retargeted(np.mean(movements, axis=0))
