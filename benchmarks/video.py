"""Colour video: arm gestures by rendered people, and real people who make none of ours."""

import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256

import cv2
import joblib
import numpy as np

from appliance.cameras.footage import open_footage
from appliance.cameras.video_settings import FIELD_OF_VIEW
from appliance.core.names import NOT_COMMANDS
from appliance.core.skeleton import Floats, Frame, Joint, Track, resampled
from appliance.fusion import Fusion
from appliance.recognition.model import Model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.training.data import corpus
from appliance.training.data.datasets import Take
from appliance.training.score.scoring import Score
from appliance.vision.colour.tracker import VideoTracker
from appliance.vision.colour.weights import fetch_weights
from appliance.vision.depth import Lens
from benchmarks import CACHE, DATA, ROOT
from benchmarks._colour import Sitter
from benchmarks._models import model_without
from benchmarks._tables import print_table, share

ARM_GESTURES = (
    "wave", "two_hand_wave", "raise_arms", "raise_hand", "swipe_left", "swipe_right", "circle",
    "clap", "throw", "punch", "side_punch",
)  # fmt: skip
SOURCES = ("utd_mhad", "kard", "msraction3d", "kinder_gator")
CLIPS_EACH = 4
WEBCAM = Lens(640, 480, 320 / math.tan(math.radians(FIELD_OF_VIEW) / 2))
HIPS = np.array([0, -0.25, 2.2])  # from the camera
HELD = 0.5  # seconds of standing, before and after
RATE = 30
EMPTY_ROOM = DATA / "video/one-by-one-person-detection.mp4", 47


def clips(fold: int, count: int = CLIPS_EACH) -> Iterator[Take]:
    """For each gesture, first takes before second ones, and collections and people in turn."""
    takes = [take for source in SOURCES for take in corpus.load_corpus(DATA, source)]
    for gesture in ARM_GESTURES:
        turns: dict[tuple[str, str | None], list[Take]] = {}
        for take in takes:
            if corpus.fold(take) == fold and [it.label for it in take.labels] == [gesture]:
                turns.setdefault((take.source, take.subject), []).append(take)
        people = sorted(turns, key=lambda it: (int(it[1] or 0), it[0]))
        rounds = itertools.zip_longest(*(turns[person] for person in people))
        yield from itertools.islice(filter(None, itertools.chain(*rounds)), count)


def staged(track: Track) -> Track:
    t = np.arange(track.t[0] - HELD, track.t[-1] + HELD, 1 / RATE)
    joints = resampled(track.t, track.joints, t)
    joints += HIPS - np.median(joints[:, Joint.HIP_CENTER], axis=0)
    return replace(track[np.zeros(len(t), int)], t=t, joints=joints)


def _filmed(t: Floats, joints: Floats, seed: int, source_hash: str) -> list[Frame]:
    capture = cv2.VideoCapture(str(EMPTY_ROOM[0]))
    capture.set(cv2.CAP_PROP_POS_FRAMES, EMPTY_ROOM[1])
    room = cv2.resize(capture.read()[1], (WEBCAM.width, WEBCAM.height))
    sitter, tracker = (
        Sitter(np.random.default_rng(seed)),
        VideoTracker(fetch_weights(), FIELD_OF_VIEW),
    )
    return [
        Frame(when, "video", tracker.push(sitter.picture(pose, WEBCAM, room), when))
        for when, pose in zip(t.tolist(), joints, strict=True)
    ]


def filmed(track: Track, seed: int) -> list[Frame]:
    """Cached until the tracker's or the renderer's source changes."""
    sources = [*ROOT.glob("appliance/vision/colour/*.py"), ROOT / "benchmarks/_colour.py"]
    sources += ROOT.glob("appliance/simulation/rendering/bodies.py")
    digest = sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()
    return joblib.Memory(CACHE, verbose=0).cache(_filmed)(track.t, track.joints, seed, digest)


def print_rendered(model: Model, takes: list[Take]) -> None:
    true, video = scores = Score(), Score()
    for seed, take in enumerate(takes):
        track = staged(take.track)
        for score, frames in zip(scores, (track.frames("true"), filmed(track, seed)), strict=True):
            score.add(list(Pipeline(Fusion(), Recognizer(model)).run(frames)), take.labels)
    rows: list[list[object]] = [
        [name, true.labels[name], true.hits[name], video.hits[name]] for name in true.labels
    ]
    rows.append(["all, %", len(takes), *(share(it.hits.total(), len(takes)) for it in scores)])
    rows.append(["wrong commands", "", *map(_wrong_commands, scores)])
    header = ["gesture", "clips", "from the true skeletons", "from the video"]
    print_table("Arm gestures on rendered colour video, people left out", header, rows)


def _wrong_commands(score: Score) -> int:
    return sum(not right and it.gesture not in NOT_COMMANDS for it, right in score.judged)


def print_real(model: Model) -> None:
    rows = []
    for path in sorted((DATA / "video").iterdir()):
        started = time.process_time()
        frames = list(open_footage(path).frames)
        cost = f"{1000 * (time.process_time() - started) / len(frames):.0f}"
        counts = [len(frame.bodies) for frame in frames]
        events = Pipeline(Fusion(), Recognizer(model)).run(frames)
        said = ", ".join(f"{event.gesture} at {event.t:.1f} s" for event in events) or "none"
        rows.append(
            [path.name, len(frames), counts.count(1), sum(n > 1 for n in counts), cost, said]
        )
    header = ["clip", "frames", "with one person", "with more", "CPU ms a frame", "gestures"]
    print_table("Real people who make none of our gestures", header, rows)


def main() -> None:
    model = model_without(0)
    print_real(model)
    print_rendered(model, list(clips(fold=0)))
