"""aeon's DTW and MiniRocket, with their usual settings, as classifiers of our clips."""

import warnings
from collections.abc import Sequence

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from appliance.core.skeleton import Floats, Joint, bones, resampled
from appliance.recognition.pose import facing
from appliance.training.data.clip import Clip

FRAMES = 32


def series(clips: Sequence[Clip]) -> Floats:
    """(clips, 60, FRAMES): centred on the hips, scaled to one size, turned to face the camera."""
    rows = []
    for track in (clip.track for clip in clips):
        joints = resampled(track.t, track.joints, np.linspace(track.t[0], track.t[-1], FRAMES))
        size = np.median(np.linalg.norm(bones(joints), axis=-1).sum(axis=-1))
        rows.append(facing(joints - joints[:, None, Joint.HIP_CENTER]).reshape(FRAMES, -1).T / size)
    return np.array(rows)


def peers() -> dict[str, Pipeline]:
    """Already compiled, so that numba's work is not timed."""
    warnings.filterwarnings("ignore", module="aeon")  # of the hip centre, which is always zero
    classifiers = {
        "DTW": KNeighborsTimeSeriesClassifier(distance="dtw"),
        "MiniRocket": MiniRocketClassifier(random_state=0),
    }
    made = {name: make_pipeline(FunctionTransformer(series), c) for name, c in classifiers.items()}
    noise = np.random.default_rng(0).random((20, 3 * len(Joint), FRAMES), np.float32)
    for peer in classifiers.values():
        peer.fit(noise, np.arange(len(noise)) % 2).predict(noise)
    return made
