"""Scores as figures for programs, and as text for people."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from appliance.training.score.scoring import Score

Summary = tuple[dict[str, Any], str]


def of_streams(score: Score) -> Summary:
    delays = [delay for _, delay in score.delays]
    median, late = np.quantile(delays, [0.5, 0.95]).tolist() if delays else (None, None)
    figures = {
        "recall": score.recall,
        "precision": score.precision,
        "false_triggers_per_hour": score.false_triggers_per_hour,
        "false_triggers": score.false_triggers,
        "false_triggers_upper_bound": score.false_triggers_upper_bound,
        "everyday_hours": score.hours,
        "f1": score.f1,
        "mean_recall": score.mean_recall,
        "labels": score.labels.total(),
        "hits": score.hits.total(),
        "events": score.events.total(),
        "delay_median": median,
        "delay_95": late,
        "recall_by_gesture": score.recalls(),
    }
    lines = [
        *_by_gesture(score.hits, score.labels),
        _line("recall", score.hits.total(), score.labels.total()),
        _line("precision", score.hits.total(), score.events.total()),
    ]
    if score.hours:
        lines.append(
            f"{'false triggers':<20}{score.false_triggers_per_hour:6.1f} an hour "
            f"({score.false_triggers} in {score.hours:.3g} h outside the gestures' labels; "
            f"95% upper bound {score.false_triggers_upper_bound:.1f})"
        )
    if delays:
        lines.append(f"{'delay':<20}{median:6.2f} s after a label's end (median; 95%: {late:.2f})")
    return figures, "\n".join(lines)


def of_clips(confusion: Counter[tuple[str, str]]) -> Summary:
    labels: Counter[str] = Counter()
    for (label, _), count in confusion.items():
        labels[label] += count
    right = Counter({label: confusion[label, label] for label in labels})
    figures = {
        "accuracy": right.total() / labels.total(),
        "clips": labels.total(),
        "correct": right.total(),
        "accuracy_by_gesture": {label: right[label] / labels[label] for label in sorted(labels)},
    }
    lines = [*_by_gesture(right, labels), _line("accuracy", right.total(), labels.total())]
    return figures, "\n".join(lines)


def with_folds(
    pooled: Summary, folds: Sequence[tuple[Sequence[str], Summary]], figure: str
) -> Summary:
    """Adds each fold's figures, and a line with the one that is named."""
    each = [{"subjects": [*subjects], **figures} for subjects, (figures, _) in folds]
    lines = [
        f"{figure} {'-' if it[figure] is None else format(it[figure], '.1%')} on "
        f"{', '.join(it['subjects'])}, trained on the others"
        for it in each
    ]
    return pooled[0] | {"folds": each}, "\n".join([*lines, "", pooled[1]])


def _by_gesture(right: Counter[str], labels: Counter[str]) -> list[str]:
    return [_line(f"  {name}", right[name], labels[name]) for name in sorted(labels)]


def _line(name: str, count: int, total: int) -> str:
    share = f"{count / total:7.1%}" if total else f"{'-':>7}"
    return f"{name:<20}{share} ({count} of {total})"
