"""Teaches MSRC-12's other gestures from five repetitions to a model that never saw that set."""

import time
from collections import Counter, defaultdict
from dataclasses import replace

from appliance.core.errors import ApplianceError
from appliance.recognition.model import Model
from appliance.training.data import corpus
from appliance.training.data.datasets import Take
from appliance.training.score.scoring import Score, commands
from appliance.training.teach.teaching import teach
from benchmarks._models import model_without, public_takes
from benchmarks._streams import Watched, seen_by, tally, through_pipeline, watch
from benchmarks._tables import print_table, share

_TAUGHT = 5
_UNSEEN = "nw_ucla"  # the everyday movement that the model was not fitted to


def main() -> None:
    strangers = [take for take in public_takes() if corpus.fold(take) == 0]
    report(model_without(source=f"msrc12+{_UNSEEN}"), strangers)


def report(model: Model, takes: list[Take]) -> None:
    others = [take for take in takes if take.source != "msrc12"]
    watched = watch(model, others)
    before = tally(seen_by(model, watched)).score
    # One recording for each teacher and gesture, long enough to leave repetitions to score.
    lessons = {
        (take.labels[0].label, take.subject): take
        for take in takes
        if take.source == "msrc12" and len(take.labels) >= _TAUGHT + 3
        if take.labels[0].label not in corpus.GESTURES
    }
    unseen = [each for each in watched if each.take.source == _UNSEEN]
    unseen_hours = tally(seen_by(model, unseen)).score.hours
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, _), take in sorted(lessons.items()):
        counts = _lesson(model, name, take, watched, before.hits.total())
        for key in (name, "all"):
            totals[key].update(counts)
    names = sorted(totals, key="all".__eq__)
    print_table(
        "Teaching (the teacher is scored on their own later repetitions)",
        ["gesture", "lessons", "refused", "warned", "recall %", "precision %",
         "its false triggers an hour", f"those in {_UNSEEN}",
         "change in the others' recall, points", "CPU s a lesson"],
        (_row(name, totals[name], before, unseen_hours) for name in names),
    )  # fmt: skip


def _lesson(model: Model, name: str, take: Take, watched: list[Watched], hits: int) -> Counter[str]:
    cut = (take.labels[_TAUGHT - 1].end + take.labels[_TAUGHT].start) / 2
    first = replace(take, track=take.track.between(0, cut), labels=[])
    later = replace(take, track=take.track[take.track.t > cut], labels=take.labels[_TAUGHT:])
    counts = Counter(lessons=1, labels=len(later.labels))
    started = time.process_time()
    try:
        lesson = teach(model, name, [first.recording()])
    except ApplianceError:
        return counts + Counter(refused=1)
    counts["ms"] = round(1000 * (time.process_time() - started))
    score = Score()
    ((_, events),) = through_pipeline(lesson.model, [later])
    score.add(events, later.labels)
    seen = seen_by(lesson.model, watched)
    false_triggers = [
        other.source
        for other, found in seen
        for label in other.labels
        if corpus.is_everyday(other, label)
        for event in commands(found, label.start, label.end)
        if event.gesture == name
    ]
    counts.update(
        warned=bool(lesson.warnings),
        hits=score.hits.total(),
        events=score.events.total(),
        gained=tally(seen).score.hits.total() - hits,
        false_triggers=len(false_triggers),
        unseen=false_triggers.count(_UNSEEN),
    )
    return counts


def _row(name: str, counts: Counter[str], before: Score, unseen_hours: float) -> list[object]:
    taught = counts["lessons"] - counts["refused"]
    return [
        name,
        counts["lessons"],
        counts["refused"],
        counts["warned"],
        share(counts["hits"], counts["labels"]),
        share(counts["hits"], counts["events"]),
        _rate(counts["false_triggers"], taught * before.hours),
        _rate(counts["unseen"], taught * unseen_hours),
        f"{100 * counts['gained'] / taught / before.labels.total():+.2f}",
        f"{counts['ms'] / taught / 1000:.1f}",
    ]


def _rate(count: int, hours: float) -> str:
    bound = Score(false_triggers=count, everyday_seconds=3600 * hours).false_triggers_upper_bound
    return f"{count / hours:.2f} ({count} in {hours:.1f} h; at most {bound:.2f})"
