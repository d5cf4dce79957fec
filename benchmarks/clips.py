"""The default clip classifier beside both papers' methods, DTW and MiniRocket."""

from collections.abc import Iterator

import numpy as np
from sklearn.base import BaseEstimator

from appliance.training.methods import METHODS, estimator
from benchmarks._clips import ACTION_SETS, KUO_TEN, Outcome, Split, collection, outcome
from benchmarks._peers import peers
from benchmarks._tables import print_table, share

Methods = dict[str, BaseEstimator]
HEADER = ["method", "accuracy, % (clips; 95% interval)", "training, CPU s", "naming, ms a clip"]


def odd_subject_protocols() -> Iterator[tuple[str, list[Split]]]:
    msr = collection("msraction3d")
    yield "MSRAction3D, Kuo's ten", [msr.only(KUO_TEN).odd_subjects_train()]
    yield "MSRAction3D, all 20", [msr.odd_subjects_train()]
    yield "MSRAction3D, AS1-3", [msr.only(s).odd_subjects_train() for s in ACTION_SETS.values()]
    yield "UTKinect", [collection("utkinect").odd_subjects_train()]
    yield "UTD-MHAD", [collection("utd_mhad").odd_subjects_train()]


def repeated_protocols() -> Iterator[tuple[str, list[Split]]]:
    """Hundreds of fits. The part `jiang` has that method's figures for the like of these."""
    msr, utkinect = collection("msraction3d"), collection("utkinect")
    halves = [split for each in ACTION_SETS.values() for split in msr.only(each).random_halves()]
    yield "MSRAction3D, AS1-3, ten random halves of the people", halves
    yield "UTKinect, each clip left out", utkinect.each_left_out(np.arange(len(utkinect)))


def compare(title: str, splits: list[Split], methods: Methods) -> dict[str, Outcome]:
    tested = np.mean([len(test) for _, test in splits])
    results = {name: outcome(method, splits) for name, method in methods.items()}
    rows = (
        (name, result.accuracy(), f"{result.training:.2f}", f"{1000 * result.naming / tested:.1f}")
        for name, result in results.items()
    )
    print_table(title, HEADER, rows)
    return results


def compare_across_views(methods: Methods) -> None:
    ucla = collection("nw_ucla")
    training, test = ucla.split(ucla.views < 3)
    results = compare("Northwestern-UCLA, view 3", [(training, test)], methods)
    known = {frame.tobytes() for clip in training.clips for frame in clip.track.joints}
    fresh = [known.isdisjoint(f.tobytes() for f in clip.track.joints) for clip in test.clips]
    rows = ((name, share(r.right[fresh].sum(), sum(fresh))) for name, r in results.items())
    print_table("The same, less clips that share frames with views 1 and 2", HEADER[:2], rows)


def main() -> None:
    methods = {name: estimator(name) for name in METHODS} | peers()
    for title, splits in odd_subject_protocols():
        compare(title, splits, methods)
    compare_across_views(methods)
    del methods["jiang"]
    for title, splits in repeated_protocols():
        compare(title, splits, methods)


if __name__ == "__main__":
    main()
