"""Adds a gesture to a model from one short recording."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.names import NO_GESTURE, check_gesture_name
from appliance.core.skeleton import Floats, Track, resampled
from appliance.recognition.features import RATE
from appliance.recognition.model import Model, Taught, Veto
from appliance.recognition.pose import facing, retargeted
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.recognition.svm import Linear, Radial
from appliance.recognition.traces import MappedTrack
from appliance.recordings.file import Label, Recording
from appliance.training.data import synthetic
from appliance.training.data.datasets import Take
from appliance.training.data.takes import busiest
from appliance.training.fit.fitting import fit_radial
from appliance.training.teach.lesson import Lesson, people_in_each
from appliance.training.teach.repetitions import find_repetitions, moments
from appliance.training.teach.stand_ins import stand_ins, varied_windows

LEAST_REPETITIONS = 3
_WINDOWS = 3000  # drawn from the teacher; twice as many of office life
_STAND_INS = 200  # for each gesture that the model has
_OTHERS_WEIGHT = 10.0  # a cluster stands for many windows
_PATIENCE = 3  # windows for which the new gesture must stay ahead before it fires
# A gesture is like everyday movement if its SVM lets that in, or gives up much to keep it out.
_MOST_LET_IN, _MOST_GIVEN_UP = 0.002, 0.3
_NEARLY = -0.4  # the margin from which another gesture is held back from the new one


def teach(model: Model, name: str, recordings: Sequence[Recording]) -> Lesson:
    """Teaching a taught gesture again replaces it."""
    check_gesture_name(name)
    if name in model.taught:
        model = model.without(name)
    if name.casefold() in map(str.casefold, model.gestures):
        raise ApplianceError(
            f'the model already has "{name}"; choose another name, or `appliance forget` it first'
        )
    takes = [take for people in people_in_each(recordings) if (take := _teacher(people, name))]
    repetitions = [label for take in takes for label in take.labels]
    if len(repetitions) < LEAST_REPETITIONS:
        raise ApplianceError(
            f"repetitions found: {len(repetitions)}, and {LEAST_REPETITIONS} are needed; face "
            "a camera and make the gesture five times, resting for a second after each"
        )
    rng = np.random.default_rng(0)
    own = varied_windows(model, list(map(_at_moments, takes)), [name], _WINDOWS, rng)
    everyday, known = _contrasts(model)
    svm = fit_radial(own.named, np.concatenate([everyday, own.clear, known]), _OTHERS_WEIGHT)

    shown = np.concatenate([_repeated(model, take) for take in takes])
    around = np.concatenate([own.clear, own.between, shown])
    margins = model.margins(around)
    vetoes = [
        Veto(
            old, name, _ceiling(model, old, [own.named, around[margins[:, column] > _NEARLY]], rng)
        )
        for column, old in enumerate(model.gestures)
        if margins[-len(shown) :, column].max() > _NEARLY
    ]
    taught = replace(
        model,
        taught={**model.taught, name: Taught(svm, _mean_movement(takes))},
        vetoes=(*model.vetoes, *vetoes),
        patience={**model.patience, name: _PATIENCE},
    )
    warnings = [
        f'"{name}" is very like "{old}", so each may be taken for the other; '
        "a more distinct movement would be safer"
        for old, count in _fired(model, takes).items()
        if count >= len(repetitions) / 3
    ]
    if np.mean(svm(everyday) > 0) > _MOST_LET_IN or np.mean(svm(own.named) < 0) > _MOST_GIVEN_UP:
        warnings.append(
            f'"{name}" is like everyday movement and may fire by itself; a larger or more '
            "unusual movement would be safer"
        )
    if (found := _fired(taught, takes)[name]) < 0.7 * len(repetitions):
        warnings.append(
            f"only {found} of the {len(repetitions)} repetitions are recognised; make them "
            "more alike, and less like other movement"
        )
    return Lesson(taught, repetitions, warnings)


def _teacher(people: list[Track], name: str) -> Take | None:
    """The one who repeats something most often; the others are bystanders."""
    takes = [
        Take(name, track, [Label(name, *span) for span in find_repetitions(track)])
        for track in filter(None, [*people, busiest(people)])
    ]
    return max(takes, key=lambda take: len(take.labels), default=None)


def _contrasts(model: Model) -> tuple[Floats, Floats]:
    """Everyday movement, and the gestures that it has."""
    rng = np.random.default_rng(1)
    office = varied_windows(
        model, synthetic.office_life(4, rng), [NO_GESTURE], 2 * _WINDOWS, rng
    ).clear
    known = [stand_ins(model, gesture, _STAND_INS, rng) for gesture in model.gestures]
    return np.concatenate([office, model.clusters.of("")]), np.concatenate(known)


def _at_moments(take: Take) -> Take:
    points = ((it, t) for it in take.labels for t in moments(take.track, it.start, it.end))
    return replace(take, labels=[Label(it.label, t, t) for it, t in points])


def _repeated(model: Model, take: Take) -> Floats:
    """The windows of its repetitions just as they were, each with the second that follows."""
    windows = MappedTrack.of(model, take.track)
    within = np.zeros(len(windows.t), bool)
    for label in take.labels:
        within |= (label.start <= windows.t) & (windows.t <= label.end + 1)
    repeated: Floats = windows.mapped[within]
    return repeated


def _ceiling(
    model: Model, gesture: str, movement: list[Floats], rng: np.random.Generator
) -> Radial:
    """Low on the movement, and out of the way on the gesture's side of the boundary."""
    svm = fit_radial(np.concatenate(movement), stand_ins(model, gesture, _WINDOWS // 3, rng), 1)
    return replace(svm, linear=Linear(-2 * svm.linear.weights, 0.3 - 2 * svm.linear.bias))


def _fired(model: Model, takes: Sequence[Take]) -> Counter[str]:
    events = (Recognizer(model).push([take.track])[0] for take in takes)
    return Counter(event.gesture for each in events for event in gestures_in(each))


def _mean_movement(takes: Sequence[Take]) -> Floats:
    spans = [take.track.between(label.start, label.end) for take in takes for label in take.labels]
    samples = round(RATE * float(np.median([np.ptp(span.t) for span in spans]))) + 1
    movements = [
        resampled(span.t, facing(span.joints), np.linspace(span.t[0], span.t[-1], samples))
        for span in spans
    ]
    return retargeted(np.mean(movements, axis=0))
