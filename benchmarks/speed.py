"""The cost of one live step beside MiniRocket's, and how fast `appliance replay` runs."""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import psutil
from aeon.classification.convolution_based import MiniRocketClassifier
from threadpoolctl import threadpool_limits

from appliance.core.resources import SHIPPED_MODEL
from appliance.core.skeleton import Flags, Floats, Track
from appliance.fusion import Fusion
from appliance.recognition.features import WINDOW
from appliance.recognition.model import load_model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.recognition.svm import FeatureMap
from appliance.recordings.file import Recording, write_recording
from appliance.simulation.views import Viewpoint, simulate
from appliance.training.data.datasets import load
from benchmarks import DATA
from benchmarks._tables import print_table


def main() -> None:
    tracks = [take.track for take in load(DATA, "msrc12")]
    with threadpool_limits(1):
        (ours, judged), peer = _steps(_in_a_row(tracks, 120)), _minirocket_windows()
    print_table(
        "One step of three cameras and one busy person, ms of CPU",
        ["", "mean", "median", "99%", "MiniRocket's mean over this"],
        (
            [name, *(f"{ms:.3f}" for ms in (it.mean(), *np.quantile(it, [0.5, 0.99]))),
             f"{peer.mean() / it.mean():.1f}"]
            for name, it in {
                "every step": ours,
                "steps in which the SVM runs": ours[judged],
                "one window of MiniRocket": peer,
            }.items()
        ),
    )  # fmt: skip
    print_table(
        "`appliance replay`, start-up included",
        ["minutes", "s", "x real time", "peak MB"],
        (_replay(_in_a_row(tracks, 60 * minutes), minutes) for minutes in (1, 10, 100)),
    )


def _in_a_row(tracks: list[Track], seconds: float) -> Track:
    pieces, now = [], 0.0
    for track in tracks:
        pieces.append(replace(track, t=track.t - track.t[0] + now))
        now = pieces[-1].t[-1] + 1 / 30
    return Track.joined(pieces).between(0, seconds)


def _steps(track: Track) -> tuple[Floats, Flags]:
    """Frames are pushed one by one; a step is three of them. Also, whether the SVM ran in each."""
    cameras = [Viewpoint(str(degrees), degrees, fps=30) for degrees in (0, -45, 45)]
    model, runs = load_model(SHIPPED_MODEL), []

    def counted(features: Floats) -> Floats:
        runs.append(len(clock) - 1)
        return model.feature_map(features)

    pipeline = Pipeline(Fusion(), Recognizer(replace(model, feature_map=cast(FeatureMap, counted))))
    frames = simulate([track], cameras, np.random.default_rng(0))
    clock = [time.thread_time()]
    for frame in frames:
        pipeline.push([frame])
        clock.append(time.thread_time())
    steps = 1000 * np.diff(clock[::3])
    return steps, np.isin(np.arange(len(steps)), np.array(runs) // 3)


def _minirocket_windows() -> Floats:
    windows = np.random.default_rng(0).normal(size=(300, 60, WINDOW)).astype(np.float32)
    peer = MiniRocketClassifier(random_state=0).fit(windows[:60], np.arange(60) % 15)
    clock = []
    for window in windows:
        peer.predict(window[None])
        clock.append(time.thread_time())
    return 1000 * np.diff(clock)


def _replay(track: Track, minutes: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "long.jsonl"
        write_recording(path, Recording("", track.frames("front"), []))
        started, peak = time.perf_counter(), 0
        command = [sys.executable, "-m", "appliance", "replay", str(path)]
        replay = psutil.Popen(command, stdout=subprocess.DEVNULL)
        while replay.poll() is None:
            peak = max(peak, replay.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - started
    if replay.returncode:
        raise subprocess.CalledProcessError(replay.returncode, command)
    return [minutes, f"{seconds:.2f}", round(60 * minutes / seconds), peak >> 20]
