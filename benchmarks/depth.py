"""The depth tracker against the SDK's skeletons, on real Kinect clips of people it never saw."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from appliance.core.skeleton import TRACKED, Frame, Ints, Joint
from appliance.fusion import Fusion
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.training.data.corpus import GESTURES
from appliance.training.data.datasets import Take
from appliance.training.depth import real
from appliance.training.score.scoring import Score
from benchmarks import DATA
from benchmarks._depth import SCORING, Split, cached, shipped_model, takes_of
from benchmarks._tables import print_table, share
from tests.support.depth_office import FPS, track

HELD = 15  # the first and last pictures are held this long, as someone stands before and after
SDK_LEAD = 2  # frames: in most clips the SDK's skeleton is this far ahead of the depth picture
GROUPS = {
    "wrists": [Joint.WRIST_LEFT, Joint.WRIST_RIGHT],
    "elbows": [Joint.ELBOW_LEFT, Joint.ELBOW_RIGHT],
    "shoulders": [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT],
    "ankles": [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT],
}
ROOMS = {"background removed": None, "set in a real room": real.SCORING_ROOMS[0]}


def held(count: int) -> Ints:
    return np.arange(-HELD, count + HELD).clip(0, count - 1)


@cached
def tracked(name: str, room: str | None) -> list[Frame]:
    """From a cold start with the person in view."""
    pictures = real.clip(DATA, name)
    if room:  # enlarged, so that its furniture begins just behind the person
        behind = (real.room(DATA, room)[::2, ::2] * 1.9).astype(np.uint16)
        pictures = np.where(pictures > 0, pictures, behind)
    return track(pictures[held(len(pictures))], real.CLIP_LENS, start=-HELD / FPS)


def sdk_frames(take: Take) -> list[Frame]:
    rows = held(len(take.track))
    return replace(take.track[rows], t=(np.arange(len(rows)) - HELD) / FPS).frames("sdk")


def recognised(takes: Sequence[Take], streams: Iterable[list[Frame]]) -> Score:
    score = Score()
    for take, frames in zip(takes, streams, strict=True):
        events = list(Pipeline(Fusion(), Recognizer(shipped_model())).run(frames))
        score.add(events, [label for label in take.labels if label.label in GESTURES])
    return score


def _print_errors(takes: Sequence[Take]) -> None:
    frames = [frame for take in takes for frame in tracked(take.name, None)[HELD:-HELD]]
    ours = np.array([f.bodies[0].joints if f.bodies else np.full((20, 3), np.inf) for f in frames])
    sdk, aligned = (
        np.concatenate([t.track.joints[(np.arange(len(t.track)) - lead).clip(0)] for t in takes])
        for lead in (0, SDK_LEAD)
    )
    plain, in_step = (100 * np.linalg.norm(ours - joints, axis=2) for joints in (sdk, aligned))
    chosen = {name: np.s_[:, joints] for name, joints in GROUPS.items()}
    is_wrist = np.isin(np.arange(len(Joint)), GROUPS["wrists"])
    chosen["wrists above the hips"] = is_wrist & (sdk[..., 1] > sdk[:, :1, 1])
    print_table(
        f"Distance from the SDK's joints in 3D ({len(takes)} clips, {len(frames)} frames)",
        ["joints", "median, cm", "within 15 cm, %", "median with the SDK's lead removed"],
        [
            [name, f"{np.median(plain[at]):.1f}", f"{100 * np.mean(plain[at] < 15):.0f}",
             f"{np.median(in_step[at]):.1f}"]
            for name, at in chosen.items()
        ],
    )  # fmt: skip
    states = np.array([frame.bodies[0].state[GROUPS["wrists"]] for frame in frames if frame.bodies])
    alone = sum(len(frame.bodies) == 1 for frame in frames)
    print(f"\nFrames with exactly one person: {share(alone, len(frames))}")
    print(f"\nWrists marked tracked: {100 * np.mean(states == TRACKED):.1f}%")


def _print_recall(takes: Sequence[Take]) -> None:
    gestures = [take for take in takes if take.labels[0].label in GESTURES]
    others = [take for take in takes if take not in gestures]
    sources = {"the SDK": sdk_frames}
    for setting, room in ROOMS.items():
        sources[f"ours, {setting}"] = lambda take, room=room: tracked(take.name, room)
    rows = []
    for name, frames_of in sources.items():
        score, rest = (recognised(some, map(frames_of, some)) for some in (gestures, others))
        hits = score.hits.total()
        wrong = score.events.total() - hits
        rows.append([name, share(hits, len(gestures)), wrong, rest.events.total()])
    header = ["skeletons", "recall, %", "wrong events", f"events in {len(others)} other movements"]
    print_table("Gestures, through the shipped model", header, rows)


def main(split: Split = SCORING) -> None:
    filmed = {take.name for take in real.filmed_takes(DATA, split.subjects)}
    takes = [take for take in takes_of(split) if take.name in filmed]
    _print_errors(takes)
    _print_recall(takes)
