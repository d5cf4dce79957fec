"""Depth pictures of three cameras in, commands out. For a test, and for a benchmark."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from appliance.core.events import Gesture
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
from appliance.simulation.rendering.stage import Performer, Rig, office, workplace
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
    rigs: dict[str, Rig]

    def tracked(self, step: int = 1) -> list[Frame]:
        """What the three cameras' workers would send."""
        numbers, frames = range(0, len(self.performers[0].joints), step), []
        for seed, (name, rig) in enumerate(self.rigs.items()):
            pictures = rig.film(self.things, self.performers, numbers, np.random.default_rng(seed))
            frames += track(pictures, rig.lens, FPS / step, name)
        return sorted(frames, key=lambda frame: frame.t)

    def true(self, camera: str = "a") -> list[Frame]:
        """The skeletons that were rendered, as if one camera saw through everything."""
        rig = self.rigs[camera]
        joints = rig.sees(np.stack([performer.joints for performer in self.performers], 1))
        bodies = ([Body(n, each, ALL_TRACKED) for n, each in enumerate(now, 1)] for now in joints)
        return [Frame(n / FPS, camera, tuple(now), rig.floor) for n, now in enumerate(bodies)]


def track(pictures: Iterable[Ints], lens: Lens, fps: float = FPS, name: str = "a") -> list[Frame]:
    """From a cold start."""
    tracker = DepthTracker(lens)
    return [
        Frame(n / fps, name, tracker.push(picture, n / fps), tracker.floor)
        for n, picture in enumerate(pictures)
    ]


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
    rigs = {}
    for n, name in enumerate("abc"):
        x, _, z = placement(yaw=2 * np.pi * n / 3 + rng.normal(0, 0.1))[:3, 2] * -3.3
        rigs[name] = Rig.aimed((x, rng.uniform(1.9, 2.4), z), (0, 1.05, 0))
    return Office(things, performers, labels, rigs)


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
