"""The depth tracker against the SDK's skeletons, on real clips set in a simulated office.

Subjects 1 to 3 chose the tracker's settings, so only 4 to 6 are scored.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256

import joblib
import numpy as np

from appliance.core.skeleton import TRACKED, Floats, Frame, Joint
from appliance.fusion import Fusion
from appliance.recognition.model import Model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.training.data.corpus import GESTURES, load_corpus
from appliance.training.data.datasets import Take
from appliance.training.score.scoring import Score
from appliance.vision.colour.weights import fetch_weights
from appliance.vision.depth.tracker import DepthTracker
from benchmarks import CACHE, DATA, ROOT
from benchmarks._models import model_without
from benchmarks._tables import print_table, share
from tests.support.depth_room import Room, load_clip

SCORED = ("4", "5", "6")
HELD = 15  # the first and last images are held this long, as someone stands before and after
GROUPS = {
    "wrists": [Joint.WRIST_LEFT, Joint.WRIST_RIGHT],
    "elbows": [Joint.ELBOW_LEFT, Joint.ELBOW_RIGHT],
    "shoulders": [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT],
    "ankles": [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT],
}
SDK_LEAD = 2  # frames: in most clips the SDK's skeleton is this far ahead of the depth image
VIEWS = {  # camera height and tilt; the person's shift in x and z, and turn
    "as recorded": (1.42, 7, 0, 0, 0),
    "camera at 2.1 m, tilted 22°": (2.1, 22, 0.3, 0.2, 0),
    "person turned 30°": (1.42, 7, 0, 0, 30),
}


@cache
def _room(height: float, tilt: float) -> Room:
    return Room(height=height, tilt=tilt)


def _track(name: str, view: Sequence[float], source_hash: str) -> list[Frame]:
    """From a cold start with the person already in view: no empty room is ever shown."""
    room, tracker = _room(*view[:2]), DepthTracker(fetch_weights())
    images = list(load_clip(DATA, name))
    if view != VIEWS["as recorded"]:
        images = [room.person(image, *view[2:]) for image in images]
    numbers = range(-HELD, len(images) + HELD)
    raws = (room.raw(images[np.clip(n, 0, len(images) - 1)]) for n in numbers)
    return [
        Frame(n / 30, "depth", tracker.track(n / 30, raw))
        for n, raw in zip(numbers, raws, strict=True)
    ]


def tracked(take: Take, view: str = "as recorded") -> list[Frame]:
    """Cached until the tracker's source changes."""
    sources = [*(ROOT / "appliance/vision").glob("*.py"), ROOT / "tests/support/depth_room.py"]
    digest = sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()
    return joblib.Memory(CACHE, verbose=0).cache(_track)(take.name, VIEWS[view], digest)


def sdk_frames(take: Take) -> list[Frame]:
    numbers = np.arange(-HELD, len(take.track) + HELD)
    return replace(take.track[numbers.clip(0, len(take.track) - 1)], t=numbers / 30).frames("sdk")


def takes_of(subjects: Sequence[str]) -> list[Take]:
    takes = load_corpus(DATA, "utd_mhad")
    return [take for take in takes if take.subject in subjects and take.details["take"] == 1]


def errors(takes: Sequence[Take], lead: int = 0) -> Floats:
    """(frames, 20) in centimetres. A frame without a skeleton counts as infinitely wrong."""
    rows = []
    for take in takes:
        for n, frame in enumerate(tracked(take)[HELD:-HELD]):
            ours = frame.bodies[0].joints if frame.bodies else np.inf
            rows.append(100 * np.linalg.norm(ours - take.track.joints[max(n - lead, 0)], axis=1))
    return np.array(rows)


def recognised(model: Model, takes: Sequence[Take], streams: Iterable[list[Frame]]) -> Score:
    score = Score()
    for take, frames in zip(takes, streams, strict=True):
        events = list(Pipeline(Fusion(), Recognizer(model)).run(frames))
        score.add(events, [label for label in take.labels if label.label in GESTURES])
    return score


def _print_errors(takes: Sequence[Take]) -> None:
    plain, aligned = errors(takes), errors(takes, SDK_LEAD)
    sdk = np.concatenate([take.track.joints for take in takes])
    chosen = {name: np.s_[:, joints] for name, joints in GROUPS.items()}
    is_wrist = np.isin(np.arange(len(Joint)), GROUPS["wrists"])
    chosen["wrists above the hips"] = is_wrist & (sdk[..., 1] > sdk[:, :1, 1])
    print_table(
        f"Distance from the SDK's joints in 3D ({len(takes)} clips, {len(plain)} frames)",
        ["joints", "median, cm", "within 15 cm, %", "median with the SDK's lead removed"],
        [
            [name, f"{np.median(plain[at]):.1f}", f"{100 * np.mean(plain[at] < 15):.0f}",
             f"{np.median(aligned[at]):.1f}"]
            for name, at in chosen.items()
        ],
    )  # fmt: skip
    counts = [frame.bodies for take in takes for frame in tracked(take)[HELD:-HELD]]
    states = np.array([bodies[0].state[GROUPS["wrists"]] for bodies in counts if bodies])
    print(
        f"\nFrames with exactly one person: {share(sum(len(b) == 1 for b in counts), len(counts))}"
    )
    print(f"\nWrists marked tracked: {100 * np.mean(states == TRACKED):.1f}%")


def _print_recall(takes: Sequence[Take], model: Model) -> None:
    gestures = [take for take in takes if take.labels[0].label in GESTURES]
    others = [take for take in takes if take not in gestures]

    def row(
        name: str, ours: Iterable[list[Frame]], rest: Iterable[list[Frame]] | None
    ) -> list[str]:
        score = recognised(model, gestures, ours)
        fired = "" if rest is None else str(recognised(model, others, rest).events.total())
        hits = score.hits.total()
        return [name, share(hits, len(gestures)), str(score.events.total() - hits), fired]

    rows = [row("the SDK", map(sdk_frames, gestures), map(sdk_frames, others))]
    for view in VIEWS:
        rest = map(tracked, others) if view == "as recorded" else None
        rows.append(row(f"ours, {view}", (tracked(take, view) for take in gestures), rest))
    header = ["skeletons", "recall, %", "wrong events", f"events in {len(others)} other movements"]
    print_table("Gestures, with UTD-MHAD left out of training", header, rows)


def main() -> None:
    takes = takes_of(SCORED)
    _print_errors(takes)
    _print_recall(takes, model_without(source="utd_mhad"))


if __name__ == "__main__":
    main()
