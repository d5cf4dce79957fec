"""Whether arming stays with one person, and a lagging camera doubles or loses a gesture.

Real people's clips (UTD-MHAD), staged before simulated cameras whose places are unknown. The
shipped model has learned from them: this measures who is credited, not what is recognised.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np

from appliance.core.resources import SHIPPED_MODEL
from appliance.core.skeleton import Frame, Track, resampled
from appliance.fusion import Fusion
from appliance.recognition.model import Model, load_model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.rules.rehearsal import rehearse
from appliance.rules.settings import RoomSettings
from appliance.simulation.views import Viewpoint, simulate, three_cameras
from appliance.training.data import datasets
from benchmarks import DATA
from benchmarks._tables import print_table

LAGS = (0, 0.25, 0.5, 0.9, 1.5, 3)
ARMED = RoomSettings.model_validate(
    {
        "devices": {"lamp": {"type": "mqtt", "topic": "lamp/set"}},
        "rules": [{"when": "swipe_right", "armed_by": "wave", "do": {"lamp": "on"}}],
    }
)
_SECOND_AT, _END = 4.5, 8.0  # s
Clips = dict[str, Track]  # one person's, by label
Staging = Callable[[Clips, Clips], list[Frame]]


def performers(folder: Path, subjects: Sequence[int], take: int) -> list[Clips]:
    people: dict[int, Clips] = {subject: {} for subject in subjects}
    for it in datasets.load(folder, "utd_mhad"):
        if int(it.subject or 0) in people and it.details["take"] == take:
            people[int(it.subject or 0)][it.labels[0].label] = it.track
    return list(people.values())


def acting(clips: dict[float, Track], x: float = 0, person: int = 1, end: float = _END) -> Track:
    """Clips at their starting times, in one spot. Between them the person keeps still."""
    spot = np.array([x, 0, 3], np.float32)
    whole = Track.joined(
        [replace(c, t=c.t + t, joints=c.joints - c.joints[0, 0] + spot) for t, c in clips.items()]
    )
    t = np.arange(round(30 * end)) / 30
    return Track(person, t, resampled(whole.t, whole.joints, t), whole.state[[0] * len(t)])


def seen(tracks: Sequence[Track], *views: Viewpoint) -> list[Frame]:
    return simulate(tracks, views, np.random.default_rng(abs(hash(tracks[0].joints.sum()))))


def in_two_cameras(one: Clips, other: Clips, errors: float = 0) -> list[Frame]:
    frames = seen([acting({1: one["wave"]})], Viewpoint("a", errors=errors))
    frames += seen([acting({_SECOND_AT: other["swipe_right"]})], Viewpoint("b", 30, errors=errors))
    return sorted(frames, key=lambda frame: frame.t)


def one_after_another(one: Clips, other: Clips, x: float = 1.4) -> list[Frame]:
    """The tracker loses the first, and gives the second the same id a second later."""
    waver = acting({0: one["wave"]}).between(0, _SECOND_AT - 1.5)
    swiper = acting({_SECOND_AT: other["swipe_right"]}, x).between(_SECOND_AT - 0.5, _END)
    return Track.joined([waver, swiper]).frames("a")


def honest(one: Clips, _other: Clips, occluded: float = 0) -> list[Frame]:
    track = acting({1: one["wave"], _SECOND_AT: one["swipe_right"]})
    return seen([track], *three_cameras(occluded))


def armed_and_fired(model: Model, frames: list[Frame]) -> tuple[bool, bool]:
    """Whether both gestures were recognised, and whether the armed rule fired."""
    rooms = Pipeline(Fusion(), Recognizer(model)).push(frames).rooms
    decisions = list(rehearse(ARMED, rooms, datetime.now()))
    both = {"wave", "swipe_right"} <= {it.gesture.gesture for it in decisions if it.gesture}
    return both, any(it.commands for it in decisions)


def lagging(clip: Track, views: Sequence[Viewpoint], late: str, lag: float) -> list[Frame]:
    """One camera stamps its frames as they arrive, that long after it took them."""
    frames = seen([acting({1 + lag: clip}, end=4.5 + 2 * lag)], *views)
    stamped = (replace(it, t=it.t + lag * (it.camera == late)) for it in frames)
    return sorted((it for it in stamped if it.t < 4.5 + 2 * lag), key=lambda frame: frame.t)


def count(model: Model, frames: list[Frame], gesture: str) -> int:
    return sum(it.gesture == gesture for it in Pipeline(Fusion(), Recognizer(model)).run(frames))


def arming_rows(model: Model, groups: Sequence[list[Clips]]) -> Iterator[Sequence[object]]:
    pairs = [pair for people in groups for pair in itertools.permutations(people, 2)]
    alone = [(one, one) for people in groups for one in people]
    scenes: dict[str, tuple[Staging, list[tuple[Clips, Clips]]]] = {
        "two people, a camera each": (in_two_cameras, pairs),
        "the same, with tracking errors": (partial(in_two_cameras, errors=1), pairs),
        "one camera; another appears 1.4 m away": (one_after_another, pairs),
        "one camera; another appears in the same spot": (
            partial(one_after_another, x=0),
            pairs,
        ),
        "one person, three cameras": (honest, alone),
        "the same, each occluded a third of the time": (partial(honest, occluded=1 / 3), alone),
    }
    for name, (stage, casts) in scenes.items():
        both, fired = np.sum([armed_and_fired(model, stage(*cast)) for cast in casts], axis=0)
        yield name, len(casts), both, fired


def lag_rows(model: Model, people: Sequence[Clips]) -> Iterator[Sequence[object]]:
    clips = [(one[name], name) for one in people for name in ("swipe_left", "clap", "wave")]
    clips = [(clip, name) for clip, name in clips if count(model, clip.frames("a"), name) == 1]
    for cameras, errors in (2, 0), (2, 1), (3, 1):
        views = [replace(view, errors=errors) for view in three_cameras()[:cameras]]
        cells = []
        for lag in LAGS:
            late = itertools.cycle(view.name for view in views)
            found = Counter(
                min(count(model, lagging(clip, views, next(late), lag), name), 2)
                for clip, name in clips
            )
            cells.append(f"{found[0]} / {found[1]} / {found[2]}")
        yield cameras, "yes" if errors else "no", *cells


def main(subjects: Sequence[int] = (2, 4, 6, 8)) -> None:
    """Settings were chosen on the people with odd numbers."""
    model = load_model(SHIPPED_MODEL)
    groups = [performers(DATA, subjects, take) for take in (1, 2, 3, 4)]
    print_table(
        "One waves to arm a rule, and then one swipes",
        ["scene", "trials", "both recognised", "rule fired"],
        arming_rows(model, groups),
    )
    print_table(
        "One camera lags: gestures that gave no event / one / more",
        ["cameras", "tracking errors", *(f"{lag} s" for lag in LAGS)],
        lag_rows(model, groups[0] + groups[1]),
    )
