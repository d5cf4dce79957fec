"""MiniRocket as the live classifier, through the same windows, detector and scorer as ours."""

import time

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from sklearn.linear_model import RidgeClassifier

from appliance.core.skeleton import Floats
from appliance.recognition.limbs import VECTOR_COUNT
from appliance.training.data import corpus
from appliance.training.fit.train import examples_of_fourteen
from benchmarks._models import model_without, public_takes
from benchmarks._streams import Tally, Watched, seen_by, tally, watch
from benchmarks._tables import print_table, share

_WINDOWS = 20_000  # of 10,000 features each: about what a ridge fit can hold in 4 GB


def main() -> None:
    strangers = [take for take in public_takes() if corpus.fold(take) == 0]
    examples = examples_of_fourteen([take for take in public_takes() if corpus.fold(take)])
    batch = examples.draw(_WINDOWS, np.random.default_rng(0), _as_series)
    count = len(corpus.GESTURES)
    clear = (batch.kinds < count) | ~batch.excused.any(axis=1)
    peer = MiniRocketClassifier(estimator=RidgeClassifier(alpha=1e3), random_state=0)
    peer.fit(batch.features[clear], np.minimum(batch.kinds, count)[clear])

    def margins(limbs: Floats) -> Floats:
        scores: Floats = peer.pipeline_.decision_function(_as_series(limbs))[:, :count]
        return scores

    started = time.process_time()
    watched = [Watched(take, margins) for take in strangers]
    peer_seconds = time.process_time() - started
    started = time.process_time()
    model = model_without(fold=0)
    ours = tally(seen_by(model, watch(model, strangers)))
    rows = [_row("ours, default threshold", ours, time.process_time() - started)]
    for level in (-0.4, -0.2, 0, 0.2):
        seen = [(it.take, it.events(np.asarray, corpus.GESTURES, level)) for it in watched]
        rows.append(_row(f"MiniRocket, threshold {level}", tally(seen), peer_seconds))
    header = ["", "mean recall", "false triggers an hour", "near misses that fire %", "CPU s"]
    print_table("People left out", header, rows)


def _as_series(limbs: Floats) -> Floats:
    return limbs.reshape(len(limbs), VECTOR_COUNT * 3, -1)


def _row(name: str, result: Tally, seconds: float) -> list[str]:
    near_misses = share(result.fired, result.near_misses)
    return [name, f"{result.score.mean_recall:.3f}", result.everyday, near_misses, f"{seconds:.0f}"]


if __name__ == "__main__":
    main()
