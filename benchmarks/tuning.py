"""What the thresholds and the calibration are chosen from: folds 1 and 2, each left out in turn."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from appliance.recognition.detector import DEFAULT_SENSITIVITY
from appliance.training.data import corpus
from benchmarks._models import model_without, public_takes
from benchmarks._streams import seen_by, tally, watch
from benchmarks._tables import print_table, share


def main() -> None:
    folds = []
    for fold in (1, 2):
        model = model_without(fold=fold)
        folds.append((model, watch(model, (t for t in public_takes() if corpus.fold(t) == fold))))
    levels = {
        level: tally(each for model, watched in folds for each in seen_by(model, watched, level))
        for level in (0.4, DEFAULT_SENSITIVITY, 0.6, 0.7)
    }
    print_table(
        "Trained on two thirds of the people, scored on the other",
        ["sensitivity", "recall %", "near misses that fire %", "false triggers an hour", "which"],
        (
            [
                level,
                share(it.score.hits.total(), it.score.labels.total()),
                share(it.fired, it.near_misses),
                it.everyday,
                dict(it.false_triggers),
            ]
            for level, it in levels.items()
        ),
    )
    events, right = zip(*levels[DEFAULT_SENSITIVITY].judged, strict=True)
    margins = np.array([[event.confidence] for event in events])
    fitted = LogisticRegression(C=1e3).fit(margins, right)
    row = [f"{fitted.coef_[0, 0]:.2f}", f"{fitted.intercept_[0]:.2f}", len(events)]
    print_table("From margin to log-odds of being right", ["slope", "offset", "events"], [row])
