"""Marks real people's false triggers as no gesture, one at a time, as the page does."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable

from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture
from appliance.recognition.model import Model
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.training.data import corpus
from appliance.training.data.datasets import Take
from appliance.training.score.scoring import Score, commands
from appliance.training.teach.unlearning import unlearn_event
from appliance.web.history import AFTER, BEFORE
from benchmarks._models import model_without, public_takes
from benchmarks._streams import Watched, seen_by, watch
from benchmarks._tables import print_table, share

_EAGER = 0.9  # the default gives too few
_SAME_EVENT = 1.0  # seconds

Mistake = tuple[Watched, Gesture]


def main() -> None:
    strangers = [take for take in public_takes() if corpus.fold(take) == 0]
    report([(model_without(fold=0), strangers)])


def report(turns: Iterable[tuple[Model, list[Take]]]) -> None:
    counts: Counter[str] = Counter()
    losses: list[tuple[float, float]] = []
    for model, takes in turns:
        watched = watch(model, takes)
        for mistakes in _by_person_and_name(model, watched):
            _lesson(model, mistakes, watched, counts, losses)
    taught, rows = len(losses), []
    for name, lost in zip(("default", _EAGER), zip(*losses, strict=True), strict=True):
        rows += [
            (f"the gesture's loss at sensitivity {name}, points: mean, most",
             f"{sum(lost) / taught:.2f}, {max(lost):.1f}"),
            ("lessons in which it is over 2, %", share(sum(it > 2 for it in lost), taught)),
        ]  # fmt: skip
    print_table(
        f"Not a gesture (false triggers at sensitivity {_EAGER})",
        ["", "measured"],
        [
            ("refused as too like the gesture, %", share(counts["too like"], counts["lessons"])),
            ("refused for another reason, %", share(counts["other"], counts["lessons"])),
            ("the marked movement gives that name again, %", share(counts["again"], taught)),
            ("that person's others of that name stop, %", share(counts["stop"], counts["others"])),
            ("those in other recordings, %", share(counts["stop apart"], counts["apart"])),
            *rows,
            ("CPU s a lesson", f"{counts['ms'] / taught / 1000:.1f}"),
        ],
    )


def _false_triggers(model: Model, watched: list[Watched]) -> list[Mistake]:
    return [
        (each, event)
        for each, (take, events) in zip(watched, seen_by(model, watched, _EAGER), strict=True)
        for label in take.labels
        if corpus.is_everyday(take, label)
        for event in commands(events, label.start, label.end)
    ]


def _by_person_and_name(model: Model, watched: list[Watched]) -> Iterable[list[Mistake]]:
    groups = defaultdict(list)
    for each, event in _false_triggers(model, watched):
        groups[each.take.source, each.take.subject, event.gesture].append((each, event))
    return groups.values()


def _lesson(
    model: Model,
    mistakes: list[Mistake],
    watched: list[Watched],
    counts: Counter[str],
    losses: list[tuple[float, float]],
) -> None:
    """From the first of a person's false triggers of one name."""
    (marked, event), *others = mistakes
    track, name = marked.take.track, event.gesture
    counts["lessons"] += 1
    started = time.process_time()
    try:
        replay = track.between(event.t - BEFORE, event.t + AFTER)
        eager = dict.fromkeys(model.gestures, _EAGER)
        taught = unlearn_event(model, replay, name, event.t, eager).model
    except ApplianceError as error:
        counts["too like" if "too like" in str(error) else "other"] += 1
        return
    counts["ms"] += round(1000 * (time.process_time() - started))
    again = gestures_in(Recognizer(taught, _EAGER).push([track])[0])
    counts["again"] += any(it.gesture == name and abs(it.t - event.t) < _SAME_EVENT for it in again)
    left = _false_triggers(taught, list({each for each, _ in others}))
    for each, other in others:
        stopped = not any(it is each and abs(e.t - other.t) < _SAME_EVENT for it, e in left)
        apart = each is not marked
        counts.update({"others": 1, "stop": stopped, "apart": apart, "stop apart": apart * stopped})
    tries = [it for it in watched if any(label.label == name for label in it.take.labels)]
    default, eager_loss = (
        _recall(model, tries, name, sensitivity) - _recall(taught, tries, name, sensitivity)
        for sensitivity in (0.5, _EAGER)
    )
    losses.append((default, eager_loss))


def _recall(model: Model, tries: list[Watched], name: str, sensitivity: float) -> float:
    """In points. A veto lowers one gesture's margin, so no other can lose."""
    score = Score()
    for take, events in seen_by(model, tries, sensitivity):
        score.add(events, [label for label in take.labels if label.label == name])
    return 100 * (score.recall or 0)
