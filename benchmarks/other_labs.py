"""Recall on a whole collection that was left out of training."""

import numpy as np

from appliance.training.data import corpus
from appliance.training.score.scoring import Score
from benchmarks._models import model_without, public_takes
from benchmarks._streams import through_pipeline
from benchmarks._tables import print_table, share


def main() -> None:
    shown = {(t.source, label.label) for t in public_takes() for label in t.labels}
    total, rows = Score(), []
    for source in corpus.SOURCES:
        covered = {name for other, name in shown if other != source} & set(corpus.GESTURES)
        takes = [
            take
            for take in public_takes()
            if take.source == source and corpus.fold(take) == 0
            if any(label.label in covered for label in take.labels)
        ]
        if not takes:
            continue
        score = Score()
        for take, events in through_pipeline(model_without(source=source), takes):
            for each in (score, total):
                each.add(events, [label for label in take.labels if label.label in covered])
        rows.append(_row(source, score))
    print_table(
        "Each collection left out in turn, on its people who had no part in tuning",
        ["left out", "mean recall %", "all repetitions %", "by gesture"],
        [*rows, _row("all", total)],
    )


def _row(name: str, score: Score) -> list[str]:
    return [
        name,
        f"{100 * np.mean(list(score.recalls().values())):.1f}",
        share(score.hits.total(), score.labels.total()),
        ", ".join(f"{it} {score.hits[it]}/{score.labels[it]}" for it in sorted(score.labels)),
    ]


if __name__ == "__main__":
    main()
