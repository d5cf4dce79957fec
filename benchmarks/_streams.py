"""Scores a stream of events on the public collections."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from appliance.core.events import Gesture
from appliance.core.skeleton import Floats
from appliance.fusion import Fusion
from appliance.recognition.detector import DEFAULT_SENSITIVITY, Criteria, DetectionKind, Detector
from appliance.recognition.features import describe
from appliance.recognition.hands import heights
from appliance.recognition.limbs import hidden_parts, on_body
from appliance.recognition.model import Model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import NO_MOVEMENT, Recognizer, criteria_for, is_moving
from appliance.recognition.windows import WindowBuffer
from appliance.recordings.file import Label
from appliance.training.data import corpus
from appliance.training.data.datasets import Take
from appliance.training.score.scoring import Score, commands, reach

Seen = Iterable[tuple[Take, list[Gesture]]]


@dataclass
class Tally:
    score: Score = field(default_factory=Score)
    by_source: dict[str, Score] = field(default_factory=lambda: defaultdict(Score))
    alone: Counter[str] = field(default_factory=Counter)  # by source: hits with no other command
    seconds_once: float = 0.0  # of everyday movement, counting one camera of several
    false_triggers: Counter[tuple[str, str]] = field(default_factory=Counter)
    stray: list[Gesture] = field(default_factory=list)  # wrong, in takes with none of our gestures
    near_misses: int = 0
    fired: int = 0  # near misses that fired any command
    fired_unlike: int = 0  # and a command that they do not look like

    @property
    def judged(self) -> list[tuple[Gesture, bool]]:
        return [*self.score.judged, *((event, False) for event in self.stray)]

    @property
    def everyday(self) -> str:
        score = self.score
        return (
            f"{score.false_triggers_per_hour:.1f} ({score.false_triggers} in {score.hours:.2f} h, "
            f"{self.seconds_once / 3600:.2f} distinct; "
            f"at most {score.false_triggers_upper_bound:.1f})"
        )


def tally(seen: Seen) -> Tally:
    result = Tally()
    for take, events in seen:
        if labels := [label for label in take.labels if label.label in corpus.GESTURES]:
            result.score.add(events, labels)
            result.by_source[take.source].add(events, labels)
            result.alone[take.source] += _hits_alone(events, labels)
        else:
            alike = {name for it in take.labels for name in corpus.LOOKALIKES.get(it.label, ())}
            result.stray += [event for event in events if event.gesture not in alike]
        for label in take.labels:
            if corpus.is_everyday(take, label):
                result.score.add_everyday(events, [(label.start, label.end)])
                result.seconds_once += (label.end - label.start) * (
                    take.details.get("view", 1) == 1
                )
                fired = commands(events, label.start, label.end)
                result.false_triggers.update((label.label, event.gesture) for event in fired)
            elif label.label not in corpus.GESTURES:
                names = {event.gesture for event in commands(events, *reach(label))}
                result.near_misses += 1
                result.fired += bool(names)
                result.fired_unlike += bool(names - corpus.LOOKALIKES.get(label.label, set()))
    return result


def _hits_alone(events: list[Gesture], labels: list[Label]) -> int:
    score = Score()
    score.add(events, labels)
    errors = [event for event, right in score.judged if not right]
    return sum(not commands(errors, *reach(label)) for label, _ in score.delays)


def through_pipeline(model: Model, takes: Iterable[Take]) -> Seen:
    for take in takes:
        yield take, list(Pipeline(Fusion(), Recognizer(model)).run(take.recording().frames))


class Watched:
    """A take's windows, described once, for trying many thresholds or SVMs on them."""

    def __init__(self, take: Take, describe_limbs: Callable[[Floats], Floats]) -> None:
        self.take = take
        self._times: list[float] = []
        self._heights: list[list[float]] = []
        self._moving: list[bool] = []
        described = []
        for windows in WindowBuffer().push(take.track):
            limbs = on_body(windows.raw, hidden_parts(windows.raw, windows.seen))
            moving = is_moving(limbs)
            self._times += windows.t
            self._heights += heights(limbs).tolist()
            self._moving += moving.tolist()
            described += [describe_limbs(limbs[moving])] if moving.any() else []
        self._described = np.concatenate(described) if described else None

    def events(
        self, margins_of: Callable[[Floats], Floats], names: Sequence[str], criteria: Criteria
    ) -> list[Gesture]:
        """Each with its margin in the place of a confidence."""
        if self._described is None:
            return []
        margins = np.full((len(self._times), len(names)), NO_MOVEMENT)
        margins[self._moving] = margins_of(self._described)
        detector = Detector(criteria)
        return [
            Gesture(found.t, names[found.gesture], found.margin, 1)
            for step in zip(self._times, margins.tolist(), self._heights, strict=True)
            for found in detector.step(*step)
            if found.kind is DetectionKind.FIRED
        ]


def watch(model: Model, takes: Iterable[Take]) -> list[Watched]:
    return [Watched(take, lambda limbs: model.feature_map(describe(limbs))) for take in takes]


def seen_by(model: Model, watched: list[Watched], sensitivity: float = DEFAULT_SENSITIVITY) -> Seen:
    criteria = criteria_for(model, sensitivity)
    return [(each.take, each.events(model.margins, model.gestures, criteria)) for each in watched]
