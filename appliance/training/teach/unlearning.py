"""Teaches a model that movements were no gestures, and checks that it has learned so."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture, NearMiss
from appliance.core.names import NOT_COMMANDS
from appliance.core.skeleton import Track
from appliance.recognition.detector import DEFAULT_SENSITIVITY, threshold
from appliance.recognition.model import Model
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.recognition.traces import MappedTrack, Trace
from appliance.recordings.file import Label, Recording
from appliance.training.teach.lesson import Lesson, people_in_each
from appliance.training.teach.vetoes import Keeper

Sensitivities = Mapping[str, float]  # by gesture; the default for any that is left out

_ROUNDS = 4  # in each, a gesture may take the place of one that was held back
_SAME_EVENT = 0.7  # seconds
_REMEDY = "lower its sensitivity, or have its rules use armed_by"


def unlearn_event(
    model: Model, track: Track, gesture: str, t: float, sensitivities: Sensitivities
) -> Lesson:
    """One event or near miss of a track that may hold real gestures too. No other is held back."""
    course = _Course(model, sensitivities)
    if gesture not in model.gestures:
        raise ApplianceError(f'"{gesture}" is not one of the model\'s; there is nothing to unlearn')
    trace = MappedTrack.of(model, track).trace(model, gesture, t, course.sensitivity(gesture))
    if trace is None:
        raise ApplianceError(
            f'the model no longer takes this movement for "{gesture}"; there is nothing to unlearn'
        )
    before = course.fired(track)
    if not course.unlearn(trace):
        raise ApplianceError(f"{_too_like(trace)}; {_REMEDY}")
    events, near_misses = course.recognizer().push([track])
    for event in *events, *near_misses:
        if event.gesture == trace.gesture and trace.start <= event.t <= trace.end + _SAME_EVENT:
            raise ApplianceError(f'this movement would still count as "{gesture}"; {_REMEDY}')
    for event in gestures_in(events):
        if not any(_same(event, earlier) for earlier in before):
            raise ApplianceError(
                f'this movement would be taken for "{event.gesture}" instead; record it, and '
                "use `appliance teach none`, which holds back both"
            )
    return course.lesson([])


def unlearn_recordings(
    model: Model, recordings: Sequence[Recording], sensitivities: Sensitivities
) -> Lesson:
    """Every command in them, or none. Also whatever else fires or nearly does, where it can be."""
    course = _Course(model, sensitivities)
    for track in (track for people in people_in_each(recordings) for track in people):
        _quieten(course, track)
        for event in course.fired(track):
            if event.gesture not in NOT_COMMANDS:
                raise ApplianceError(
                    f"{_too_like(event, at=True)}; if it was meant, cut it from the recording, "
                    f"and if not, {_REMEDY}"
                )
    return course.lesson(_too_like(trace, at=True) for trace in course.left)


def unlearn_trial(model: Model, traces: Sequence[Trace], sensitivities: Sensitivities) -> Lesson:
    """As many as can be. The faintest go first: they cost a gesture least."""
    course = _Course(model, sensitivities)
    known = [trace for trace in traces if trace.gesture in model.gestures]
    for trace in sorted(known, key=lambda trace: model.margins(trace.mapped).max()):
        peaks = course.model.margins(trace.mapped).max(axis=0)
        rivals = [
            replace(trace, gesture=name)
            for name, peak in zip(model.gestures, peaks, strict=True)
            if peak >= threshold(course.sensitivity(name))
            and name not in {trace.gesture, *NOT_COMMANDS}
        ]
        course.unlearn(trace, *rivals)
    left = Counter(trace.gesture for trace in course.left)
    return course.lesson(
        f'{count} of the movements are too like a real "{name}", and still fire; {_REMEDY}'
        for name, count in left.most_common()
    )


class _Course:
    """The model, as one lesson changes it."""

    def __init__(self, model: Model, sensitivities: Sensitivities) -> None:
        self._original, self._sensitivities = model, sensitivities
        # A paper's method only renames what the detector finds.
        self.model = self._start = replace(model, method="default", namer=None)
        self.learned: list[Trace] = []
        self.left: list[Trace] = []
        self._keepers: dict[str, Keeper] = {}

    def sensitivity(self, gesture: str) -> float:
        return self._sensitivities.get(gesture, DEFAULT_SENSITIVITY)

    def recognizer(self) -> Recognizer:
        return Recognizer(self.model, sensitivities=self._sensitivities)

    def fired(self, track: Track) -> list[Gesture]:
        return gestures_in(self.recognizer().push([track])[0])

    def unlearn(self, trace: Trace, *rivals: Trace) -> bool:
        """All of them, or none."""
        model: Model | None = self.model
        for each in trace, *rivals:
            if (name := each.gesture) not in self._keepers:
                self._keepers[name] = Keeper(self._start, name, self.sensitivity(name))
            model = model and self._keepers[name].held_back(model, each.mapped)
        (self.learned if model else self.left).append(trace)
        self.model = model or self.model
        return model is not None

    def lesson(self, warnings: Iterable[str]) -> Lesson:
        warnings = list(warnings)
        if not self.learned:
            raise ApplianceError(
                "; ".join(warnings)
                or "this model takes nothing here for a gesture; there is nothing to unlearn"
            )
        marked = sorted(self.learned, key=lambda trace: trace.t)
        return Lesson(
            replace(self._original, vetoes=self.model.vetoes),
            [Label(trace.gesture, trace.t, trace.t) for trace in marked],
            warnings,
        )


def _quieten(course: _Course, track: Track) -> None:
    mapped, tried = MappedTrack.of(course.model, track), list[Trace]()
    for _ in range(_ROUNDS):
        events, near_misses = course.recognizer().push([track])
        eager = gestures_in(Recognizer(course.model, 1).push([track])[0])
        nearly: list[Gesture | NearMiss] = [*near_misses, *eager]
        nearly = [it for it in nearly if it.gesture not in NOT_COMMANDS]
        count, model = len(tried), course.model
        for event in *gestures_in(events), *nearly:
            name = event.gesture
            trace = mapped.trace(model, name, event.t, course.sensitivity(name))
            if trace and not any(_overlap(trace, earlier) for earlier in tried):
                tried.append(trace)
                course.unlearn(trace)
        if len(tried) == count:
            return


def _overlap(one: Trace, other: Trace) -> bool:
    return one.gesture == other.gesture and one.start <= other.end and other.start <= one.end


def _same(one: Gesture, other: Gesture) -> bool:
    return one.gesture == other.gesture and abs(one.t - other.t) < _SAME_EVENT


def _too_like(event: Trace | Gesture, at: bool = False) -> str:
    movement = f"the movement at {event.t:.1f} s" if at else "this movement"
    return f'{movement} is too like a real "{event.gesture}", which would be missed too often'
