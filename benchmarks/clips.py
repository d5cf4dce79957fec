"""The default clip classifier beside Kuo's method, DTW and MiniRocket."""

import numpy as np
from sklearn.base import BaseEstimator

from appliance.training.methods import estimator
from benchmarks._clips import ACTION_SETS, KUO_TEN, Outcome, Split, collection, outcome
from benchmarks._data import skipping_missing_data
from benchmarks._peers import peers
from benchmarks._tables import print_table, share

Methods = dict[str, BaseEstimator]
HEADER = ["method", "accuracy, % (clips; 95% interval)", "training, CPU s", "naming, ms a clip"]


def msraction3d(methods: Methods) -> None:
    msr = collection("msraction3d")
    sets = [msr.only(actions) for actions in ACTION_SETS.values()]
    compare("MSRAction3D, Kuo's ten", [msr.only(KUO_TEN).odd_subjects_train()], methods)
    compare("MSRAction3D, all 20", [msr.odd_subjects_train()], methods)
    compare("MSRAction3D, AS1-3", [each.odd_subjects_train() for each in sets], methods)
    halves = [split for each in sets for split in each.random_halves()]
    compare("MSRAction3D, AS1-3, ten random halves of the people", halves, methods)


def utkinect(methods: Methods) -> None:
    clips = collection("utkinect")
    compare("UTKinect", [clips.odd_subjects_train()], methods)
    compare("UTKinect, each clip left out", clips.each_left_out(np.arange(len(clips))), methods)


def utd_mhad(methods: Methods) -> None:
    compare("UTD-MHAD", [collection("utd_mhad").odd_subjects_train()], methods)


def compare(title: str, splits: list[Split], methods: Methods) -> dict[str, Outcome]:
    tested = np.mean([len(test) for _, test in splits])
    results = {name: outcome(method, splits) for name, method in methods.items()}
    rows = (
        (name, result.accuracy(), f"{result.training:.2f}", f"{1000 * result.naming / tested:.2f}")
        for name, result in results.items()
    )
    print_table(title, HEADER, rows)
    return results


def nw_ucla(methods: Methods) -> None:
    ucla = collection("nw_ucla")
    training, test = ucla.split(ucla.views < 3)
    results = compare("Northwestern-UCLA, view 3", [(training, test)], methods)
    known = {frame.tobytes() for clip in training.clips for frame in clip.track.joints}
    fresh = [known.isdisjoint(f.tobytes() for f in clip.track.joints) for clip in test.clips]
    rows = ((name, share(r.right[fresh].sum(), sum(fresh))) for name, r in results.items())
    print_table("The same, less clips that share frames with views 1 and 2", HEADER[:2], rows)


def main() -> None:
    methods = {name: estimator(name) for name in ("default", "kuo")} | peers()
    for protocols in (msraction3d, utkinect, utd_mhad, nw_ucla):
        with skipping_missing_data():
            protocols(methods)
