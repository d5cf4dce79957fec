"""Real gestures by people left out of training, seen by three simulated cameras."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from appliance.core.skeleton import Frame
from appliance.fusion import Fusion
from appliance.fusion.blending import NO_WEIGHTS, Weights
from appliance.recognition.model import Model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.recordings.file import Label
from appliance.simulation.views import simulate, three_cameras
from appliance.training.data import corpus
from appliance.training.data.datasets import Take
from appliance.training.score.scoring import Score, commands
from benchmarks import DATA
from benchmarks._models import model_without, public_takes
from benchmarks._tables import print_table, share
from benchmarks._two_kinects import FRONT, SIDE, load_scenes

SOURCES = ("msraction3d", "utd_mhad", "utkinect", "precog", "msrc12")
REPETITIONS = 3  # of MSRC-12's ten, which would otherwise outweigh the rest


class Trial:
    """Each recording starts afresh, with the cameras' positions unknown."""

    def __init__(self, model: Model, takes: Sequence[Take], occluded: float) -> None:
        rng = np.random.default_rng(0)
        viewpoints = three_cameras(occluded)
        self._model, self._takes = model, takes
        self._frames = [simulate([take.track], viewpoints, rng) for take in takes]

    def score(self, cameras: Sequence[str], weights: Weights | None = None) -> Score:
        chosen = ([f for f in frames if f.camera in cameras] for frames in self._frames)
        return _score(self._model, self._takes, chosen, weights)


def main() -> None:
    model = model_without(fold=0)
    left_out = [take for take in public_takes() if corpus.fold(take) == 0]
    takes = [_shortened(take) for take in left_out if take.source in SOURCES and _gestures(take)]
    cameras = [viewpoint.name for viewpoint in three_cameras()]
    clear = Trial(model, takes, occluded=0)
    print_table(
        "Nothing occluded",
        ["view", "recall, % (wrong events)"],
        [
            ["as recorded", _cell(_score(model, takes, (t.recording().frames for t in takes)))],
            ["front", _cell(clear.score(["front"]))],
            ["all three", _cell(clear.score(cameras))],
        ],
    )
    occluded = Trial(model, takes, occluded=1 / 3)
    print_table(
        "Each view occluded a third of the time: recall, % (wrong events)",
        ["cameras", "no weights", "ours"],
        _subsets(occluded, cameras),
    )
    print_table(
        "All three cameras, with one of our weights turned off",
        ["without", "recall, % (wrong events)"],
        (
            [name, _cell(occluded.score(cameras, Weights(**{name: False})))]
            for name in ("joint", "continuity", "movement")
        ),
    )
    subjects = {take.subject for take in left_out if take.source == "two_kinects"}
    print_table(
        "False triggers on the real two-camera recordings",
        ["cameras", "false triggers", "minutes"],
        _false_triggers(model, subjects),
    )


def _gestures(take: Take) -> list[Label]:
    return [label for label in take.labels if label.label in corpus.GESTURES]


def _shortened(take: Take) -> Take:
    if take.source != "msrc12":
        return take
    labels = take.labels[:REPETITIONS]
    return replace(take, track=take.track.between(0, labels[-1].end + 1), labels=labels)


def _score(
    model: Model,
    takes: Sequence[Take],
    recordings: Iterable[Sequence[Frame]],
    weights: Weights | None = None,
) -> Score:
    score = Score()
    for take, frames in zip(takes, recordings, strict=True):
        pipeline = Pipeline(Fusion(weights=weights), Recognizer(model))
        score.add(list(pipeline.run(frames)), _gestures(take))
    return score


def _cell(score: Score) -> str:
    hits = score.hits.total()
    return f"{share(hits, score.labels.total())} ({score.events.total() - hits})"


def _subsets(trial: Trial, cameras: Sequence[str]) -> Iterator[Sequence[str]]:
    for camera in cameras:
        yield camera, *[_cell(trial.score([camera]))] * 2
    yield "all three", *(_cell(trial.score(cameras, weights)) for weights in (NO_WEIGHTS, None))


def _false_triggers(model: Model, subjects: set[str | None]) -> Iterator[Sequence[object]]:
    scenes = [scene.frames() for scene in load_scenes(DATA) if str(scene.subject) in subjects]
    minutes = sum(frames[-1].t for frames in scenes) / 60
    for cameras in [FRONT], [SIDE], [FRONT, SIDE]:
        count = 0
        for frames in scenes:
            pipeline = Pipeline(Fusion(), Recognizer(model))
            events = pipeline.run(frame for frame in frames if frame.camera in cameras)
            count += len(commands(events, 0, frames[-1].t))
        yield " + ".join(cameras), count, f"{minutes:.0f}"
