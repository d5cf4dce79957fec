"""Kuo's Tables I to III and confusion matrices: MSRAction3D, seen by three simulated cameras."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from appliance.core.skeleton import Track
from appliance.recordings.file import Label, Recording
from appliance.simulation.views import simulate, three_cameras
from appliance.training.data.clip import Clip
from appliance.training.data.takes import clips_in, takes_in
from appliance.training.methods import estimator
from appliance.training.methods.kuo import KuoClassifier
from benchmarks._clips import KUO_TEN, Collection, Outcome, collection, outcome
from benchmarks._peers import peers
from benchmarks._plots import draw_confusions
from benchmarks._tables import print_table

OCCLUDED = 1 / 3  # of the time, in each view
CAMERAS = ("front", "right", "left")
SUBSETS = [CAMERAS, CAMERAS[:2], CAMERAS[::2], CAMERAS[1:], *((name,) for name in CAMERAS)]
READINGS = {
    "as printed": KuoClassifier(scaled=False),
    "as printed, without the variance filter": KuoClassifier(scaled=False, threshold=0.0),
    "axes scaled, without the variance filter": KuoClassifier(threshold=0.0),
    "axes scaled (`--method kuo`)": KuoClassifier(),
}


def filmed(track: Track, rng: np.random.Generator) -> Clip:
    """As `appliance train` would cut it. Filmed again if a camera never saw the person."""
    while True:
        frames = simulate([track], three_cameras(OCCLUDED), rng)
        recording = Recording("", frames, [Label("", track.t[0], track.t[-1])])
        [(_, clip)] = clips_in(recording, takes_in(recording))
        if clip and len(clip.views) == len(CAMERAS):
            return clip


def through(cameras: Sequence[str], clips: Collection) -> Collection:
    """With no trace of the other cameras: the first view takes the fused track's place."""
    if cameras == CAMERAS:
        return clips
    views = [{name: clip.views[name] for name in cameras} for clip in clips.clips]
    return replace(clips, clips=np.array([Clip(each[cameras[0]], each) for each in views]))


def scored(method: object, clips: Collection) -> Outcome:
    return outcome(method, [clips.odd_subjects_train()])


def cells(result: Outcome) -> list[str]:
    """The paper's mAP is the mean and standard deviation of the ten actions' recalls."""
    recalls = list(result.recalls().values())
    spread = f"{np.mean(recalls):.1f} ± {np.std(recalls, ddof=1):.1f}"
    return [spread, result.accuracy(), f"{result.training:.2f}", f"{result.naming:.2f}"]


def main() -> None:
    real = collection("msraction3d").only(KUO_TEN)
    rng = np.random.default_rng(0)
    seen = replace(real, clips=np.array([filmed(clip.track, rng) for clip in real.clips]))
    rivals = peers()
    header = ["mAP, %", "accuracy, %", "modelling, CPU s", "classification, CPU s"]

    compared = {
        **{f"MiniRocket, {c}": scored(rivals["MiniRocket"], through([c], seen)) for c in CAMERAS},
        "MiniRocket, fused": scored(rivals["MiniRocket"], seen),
        "DTW, fused": scored(rivals["DTW"], seen),
        "kuo, three views": scored(KuoClassifier(), seen),
        "default, fused": scored(estimator("default"), seen),
    }
    rows = ([name, *cells(result)] for name, result in compared.items())
    print_table("Tables I and II", ["method", *header], rows)

    subsets = {" + ".join(names): through(names, seen) for names in SUBSETS}
    weighted = {name: scored(KuoClassifier(), clips) for name, clips in subsets.items()}
    rows = (
        [name, *cells(weighted[name]), cells(scored(KuoClassifier(weighted=False), clips))[0]]
        for name, clips in subsets.items()
    )
    print_table("Table III", ["views", *header, "mAP without weights"], rows)

    alternate = seen.split(np.arange(len(seen)) % 2 == 0)
    rows = (
        [
            name,
            *(
                r.accuracy()
                for r in (scored(kuo, real), scored(kuo, seen), outcome(kuo, [alternate]))
            ),
        ]
        for name, kuo in READINGS.items()
    )
    columns = ["the real view", "three views", "three views, people shared"]
    print_table("Readings of the paper: accuracy, %", ["reading", *columns], rows)

    drawn = {name: compared[name] for name in ("MiniRocket, front", "DTW, fused")}
    draw_confusions(
        drawn | {f"kuo, {name}": r for name, r in weighted.items()}, "kuo-confusion.png"
    )
