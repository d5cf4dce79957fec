"""Counting hits, errors and false triggers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from scipy.special import gammaincinv

from appliance.core.events import Gesture
from appliance.core.names import NOT_COMMANDS
from appliance.recordings.file import Label

NONE = ""  # in the confusion table: no event for a label, or no label for an event


def reach(label: Label) -> tuple[float, float]:
    """When an event may come to count for a label."""
    if label.start == label.end:
        return label.start - 1.5, label.end + 1.0
    return label.start, label.end + 0.5


@dataclass(slots=True)
class Score:
    labels: Counter[str] = field(default_factory=Counter)
    hits: Counter[str] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)
    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)  # (labelled, reported)
    delays: list[tuple[Label, float]] = field(default_factory=list)  # from the label's end
    judged: list[tuple[Gesture, bool]] = field(default_factory=list)
    false_triggers: int = 0
    everyday_seconds: float = 0.0

    def add(self, events: Sequence[Gesture], labels: Sequence[Label]) -> None:
        """One recording's events, against its labels of the model's gestures."""
        ordered = sorted(labels, key=reach)
        hit: set[int] = set()
        mistaken: dict[int, str] = {}
        first = 0
        for event in events:
            while first < len(ordered) and reach(ordered[first])[1] < event.t:
                first += 1
            near = list(_covering(ordered, first, event.t))
            right = [i for i in near if ordered[i].label == event.gesture and i not in hit]
            self.events[event.gesture] += 1
            self.judged.append((event, bool(right)))
            if right:
                hit.add(right[0])
                self.delays.append((ordered[right[0]], event.t - ordered[right[0]].end))
            elif not near:
                self.confusion[NONE, event.gesture] += 1
            elif ordered[near[0]].label != event.gesture:
                mistaken.setdefault(near[0], event.gesture)
        for index, label in enumerate(ordered):
            self.labels[label.label] += 1
            self.hits[label.label] += index in hit
            reported = label.label if index in hit else mistaken.get(index, NONE)
            self.confusion[label.label, reported] += 1

    def add_everyday(self, events: Sequence[Gesture], spans: Iterable[tuple[float, float]]) -> None:
        for start, end in spans:
            self.everyday_seconds += end - start
            self.false_triggers += len(commands(events, start, end))

    @property
    def recall(self) -> float | None:
        return _share(self.hits.total(), self.labels.total())

    @property
    def mean_recall(self) -> float | None:
        """Each gesture weighs the same."""
        return _share(sum(self.recalls().values()), len(self.labels))

    @property
    def precision(self) -> float | None:
        return _share(self.hits.total(), self.events.total())

    @property
    def f1(self) -> float | None:
        return _share(2 * self.hits.total(), self.labels.total() + self.events.total())

    @property
    def hours(self) -> float:
        return self.everyday_seconds / 3600

    @property
    def false_triggers_per_hour(self) -> float | None:
        return _share(self.false_triggers, self.hours)

    @property
    def false_triggers_upper_bound(self) -> float | None:
        """The one-sided 95% Poisson bound on the rate."""
        return _share(float(gammaincinv(self.false_triggers + 1, 0.95)), self.hours)

    def recalls(self) -> dict[str, float]:
        return {name: self.hits[name] / count for name, count in sorted(self.labels.items())}


def commands(events: Iterable[Gesture], start: float, end: float) -> list[Gesture]:
    return [e for e in events if start <= e.t <= end and e.gesture not in NOT_COMMANDS]


def spans_between(labels: Iterable[Label], start: float, end: float) -> list[tuple[float, float]]:
    """The parts of a recording that none of these labels reaches."""
    spans = []
    for begins, ends in [*sorted(map(reach, labels)), (end, end)]:
        if min(begins, end) > start:
            spans.append((start, min(begins, end)))
        start = max(start, ends)
    return spans


def _covering(ordered: Sequence[Label], first: int, t: float) -> Iterable[int]:
    for index in range(first, len(ordered)):
        begins, ends = reach(ordered[index])
        if begins > t:
            return
        if t <= ends:
            yield index


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
