"""The default clip classifier beside both papers' methods, DTW and MiniRocket."""

from collections.abc import Iterator

import numpy as np

from appliance.training.methods import METHODS, estimator
from benchmarks._clips import ACTION_SETS, KUO_TEN, Collection, Split, collection, outcome
from benchmarks._peers import peers
from benchmarks._tables import print_table

HEADER = ["method", "accuracy, % (clips; 95% interval)", "training, CPU s", "naming, ms a clip"]


def protocols() -> Iterator[tuple[str, list[Split]]]:
    msr, utkinect, ucla = map(collection, ("msraction3d", "utkinect", "nw_ucla"))
    subsets = [msr.only(actions) for actions in ACTION_SETS.values()]
    views_1_and_2, view_3 = ucla.split(ucla.views < 3)
    yield "MSRAction3D, Kuo's ten", [msr.only(KUO_TEN).odd_subjects_train()]
    yield "MSRAction3D, all 20", [msr.odd_subjects_train()]
    yield "MSRAction3D, AS1-3", [subset.odd_subjects_train() for subset in subsets]
    yield "UTKinect", [utkinect.odd_subjects_train()]
    yield "UTD-MHAD", [collection("utd_mhad").odd_subjects_train()]
    yield "Northwestern-UCLA, view 3", [(views_1_and_2, view_3)]
    unshared = view_3[~shares_frames(view_3, views_1_and_2)]
    yield "Northwestern-UCLA, view 3 less clips that share frames", [(views_1_and_2, unshared)]


def repeated_protocols() -> Iterator[tuple[str, list[Split]]]:
    """Hundreds of fits. The part `jiang` has that method's figures for the like of these."""
    msr, utkinect = collection("msraction3d"), collection("utkinect")
    halves = [split for each in ACTION_SETS.values() for split in msr.only(each).random_halves()]
    yield "MSRAction3D, AS1-3, ten random halves of the people", halves
    yield "UTKinect, each clip left out", utkinect.each_left_out(np.arange(len(utkinect)))


def shares_frames(test: Collection, training: Collection) -> np.ndarray:
    known = {frame.tobytes() for clip in training.clips for frame in clip.track.joints}
    return np.array([any(f.tobytes() in known for f in clip.track.joints) for clip in test.clips])


def compare(title: str, splits: list[Split], methods: dict[str, object]) -> None:
    tested = np.mean([len(test) for _, test in splits])
    results = ((name, outcome(method, splits)) for name, method in methods.items())
    rows = (
        (name, result.accuracy(), f"{result.training:.2f}", f"{1000 * result.naming / tested:.1f}")
        for name, result in results
    )
    print_table(title, HEADER, rows)


def main() -> None:
    methods = {name: estimator(name) for name in METHODS} | peers()
    for title, splits in protocols():
        compare(title, splits, methods)
    del methods["jiang"]
    for title, splits in repeated_protocols():
        compare(title, splits, methods)


if __name__ == "__main__":
    main()
