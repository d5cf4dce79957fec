"""Depth pictures of three cameras in, commands out. For a test, and for a benchmark."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from appliance.core.events import Gesture
from appliance.core.geometry import body_frame
from appliance.core.skeleton import ALL_TRACKED, Body, Floats, Frame, Ints, Joint
from appliance.fusion import Fusion
from appliance.recognition.model import Model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.recordings.file import Label
from appliance.rules.rehearsal import rehearse
from appliance.rules.settings import RoomSettings
from appliance.simulation.figure import perform
from appliance.simulation.rendering.meshes import Mesh, placement, transformed
from appliance.simulation.rendering.stage import Performer, Tripod, office, workplace
from appliance.training.depth.poses import grounded, is_seated, tidied
from appliance.vision.depth import DepthTracker, Lens

FPS = 30
_BLEND = 15  # frames from one clip's last pose to the next one's first
Clip = tuple[str, Floats]  # a gesture's name or "", and its (n, 20, 3) joints


@dataclass(frozen=True, eq=False)
class Office:
    things: list[Mesh]
    performers: list[Performer]
    labels: list[list[Label]]  # of each performer
    tripods: dict[str, Tripod]
    walker: Performer  # who goes round alone first, so that the cameras learn where they stand

    def tracked(self, step: int = 1) -> list[Frame]:
        """What the three cameras' workers would send. The performers come in at time 0."""
        frames, start = [], len(self.walker.joints) / FPS
        for seed, (name, tripod) in enumerate(self.tripods.items()):
            rng = np.random.default_rng(seed)
            pictures = itertools.chain.from_iterable(
                tripod.film(self.things, people, range(0, len(people[0].joints), step), rng)
                for people in ([self.walker], self.performers)
            )
            frames += track(pictures, tripod.lens, FPS / step, name, -start)
        return sorted(frames, key=lambda frame: frame.t)

    def true(self, camera: str = "a") -> list[Frame]:
        """The skeletons that were rendered, as if one camera saw through everything."""
        tripod = self.tripods[camera]
        joints = tripod.sees(np.stack([performer.joints for performer in self.performers], 1))
        bodies = ([Body(n, each, ALL_TRACKED) for n, each in enumerate(now, 1)] for now in joints)
        return [Frame(n / FPS, camera, tuple(now), tripod.floor) for n, now in enumerate(bodies)]


def track(
    pictures: Iterable[Ints], lens: Lens, fps: float = FPS, name: str = "a", start: float = 0
) -> list[Frame]:
    """From a cold start."""
    tracker = DepthTracker(lens)
    timed = ((start + n / fps, picture) for n, picture in enumerate(pictures))
    return [Frame(t, name, tracker.push(picture, t), tracker.floor) for t, picture in timed]


def staffed_office(rng, parts: Sequence[Sequence[Clip]], shapes: range) -> Office:
    """People a metre or two apart, each facing anywhere. Whoever sits has a desk."""
    things, performers, labels = office(rng), [], []
    lengths = [max(len(joints) for _, joints in turn) for turn in zip(*parts, strict=True)]
    first = rng.uniform(0, 7)
    for n, clips in enumerate(parts):
        joints, spans = in_a_row(clips, lengths)
        outward = first + 2 * np.pi * n / len(parts)
        seated = is_seated(joints[0])
        # A desk goes away from the others.
        yaw = outward + np.pi + rng.uniform(-1, 1) if seated else rng.uniform(0, 2 * np.pi)
        stand = placement(placement(yaw=outward)[:3, 2] * rng.uniform(0.8, 1.1), yaw)
        if seated:
            things.append(workplace(rng, joints[0]).moved(stand))
        performers.append(Performer.cast(transformed(joints, stand), rng, shapes))
        labels.append(spans)
    tripods = {}
    for n, name in enumerate("abc"):
        x, _, z = placement(yaw=2 * np.pi * n / 3 + rng.normal(0, 0.1))[:3, 2] * -3.3
        tripods[name] = Tripod.aimed((x, rng.uniform(1.9, 2.4), z), (0, 1.05, 0))
    away_from_desk = placement(yaw=first + 2 * np.pi / len(parts)) @ placement((0, 0, -0.4))
    walker = Performer.cast(transformed(_lap(), away_from_desk), rng, shapes)
    return Office(things, performers, labels, tripods, walker)


def _lap(seconds: float = 9, radius: float = 0.85) -> Floats:
    """A walk round the origin."""
    gait = tidied(perform("walk")[0].joints)[np.arange(int(seconds * FPS)) % 100 + 30]
    gait = grounded(gait @ body_frame(gait)[1].mT)
    turns = np.linspace(0, 0.8 * seconds / radius, len(gait))
    stands = (placement(yaw=turn) @ placement((radius, 0, 0)) for turn in turns)
    return np.array([transformed(*each) for each in zip(gait, stands, strict=True)])


def on_the_spot(joints: Floats, seated: bool = False) -> Floats:
    """A recording made to start on the origin; if `seated`, its upper half on a sitter's legs."""
    ready = tidied(joints)
    if seated:
        legs = tidied(perform("swivel")[0].joints)[0, Joint.HIP_LEFT :]
        ready[:, Joint.HIP_LEFT :] = legs
    else:
        ready += ((joints[:, :1] - joints[:1, :1]) * [1, 0, 1]).astype(np.float32)
    return grounded(ready)


def in_a_row(clips: Sequence[Clip], lengths: Sequence[int]) -> tuple[Floats, list[Label]]:
    """Each clip is held at its end until it has that length, and then blends into the next."""
    pieces, labels, start = [], [], 0
    ease = (1 - np.cos(np.linspace(0, np.pi, _BLEND, dtype=np.float32)))[:, None, None] / 2
    for (name, joints), length in zip(clips, lengths, strict=True):
        last = pieces[-1][-1] if pieces else joints[0]
        pieces += [
            last + ease * (joints[0] - last),
            joints[np.arange(length).clip(0, len(joints) - 1)],
        ]
        start += _BLEND
        if name:
            labels.append(Label(name, start / FPS, (start + len(joints)) / FPS))
        start += length
    return np.concatenate([*pieces, pieces[-1][[-1] * _BLEND]]), labels


def commanded(model: Model, frames: Sequence[Frame], gestures: Iterable[str]) -> list[Gesture]:
    """The gestures that sent a command, in a room where each toggles a lamp of its own."""
    lamps = {name: {"type": "mqtt", "topic": f"lamps/{name}"} for name in gestures}
    rules = [{"when": name, "do": {name: "toggle"}} for name in lamps]
    settings = RoomSettings.model_validate({"devices": lamps, "rules": rules})
    steps = Pipeline(Fusion(), Recognizer(model)).steps(frames)
    decisions = rehearse(settings, (room for step in steps for room in step.rooms), datetime.now())
    return [decision.gesture for decision in decisions if decision.gesture and decision.commands]
