"""The daemon's state as the plain data that the page draws."""

import time
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from appliance.core.events import Gesture
from appliance.core.skeleton import TRACKED, Track, resampled
from appliance.fusion import CameraView, Person, ViewedBody
from appliance.recognition.model import Model
from appliance.simulation import figure
from appliance.simulation.figure.picture import flattened
from appliance.simulation.scene import Scene
from appliance.web.history import Entry
from appliance.web.host import Host

Json = dict[str, Any]

_FPS = 15  # of animations
_NEAREST = 0.2  # m; a joint any nearer the lens is drawn as if it were this far


@dataclass(frozen=True, slots=True, eq=False)
class LiveState:
    """Taken between two frames, so it only gathers: the work is left to the page's thread."""

    status: Json
    views: dict[str, CameraView]
    people: list[Person]
    poses: Json
    scores: dict[int, dict[str, float]]
    threshold: float
    latest_entry: int

    @classmethod
    def at(cls, host: Host) -> Self:
        fusion, recognizer = host.pipeline.fusion, host.pipeline.recognizer
        return cls(
            host.status(),
            fusion.views(),
            fusion.people(),
            fusion.poses(),
            recognizer.scores(),
            recognizer.threshold,
            host.history.latest,
        )

    def data(self) -> Json:
        online = {name for name, camera in self.status["cameras"].items() if camera["online"]}
        people = [person for person in self.people if online & set(person.cameras)]
        return {
            "status": self.status,
            "bodies": {
                name: [_body(body) for body in view.bodies]
                for name, view in self.views.items()
                if name in online
            },
            "people": people,
            "poses": self.poses["cameras"],
            "scores": [self.scores[person.id] for person in people if person.id in self.scores],
            "threshold": self.threshold,
            "latest": self.latest_entry,
        }


def scene_state(scene: Scene | None) -> Json | None:
    if scene is None:
        return None
    return {"doing": scene.figures[0].doing, "blocked": scene.blocked, "unplugged": scene.unplugged}


def catalogue(host: Host) -> Json:
    """What changes only with the config."""
    config, model = host.config, host.model
    devices = {name: device.abilities for name, device in config.devices.items()}
    return {
        "name": config.name,
        "gestures": [{"name": name, "taught": name in model.taught} for name in model.gestures],
        "rules": [rule.model_dump() for rule in config.rules],
        "devices": {
            name: {"words": can.words, "levels": can.no_levels is None}
            for name, can in devices.items()
        },
        "cameras": list(config.cameras),
        "simulated": [n for n, camera in config.cameras.items() if camera.source == "simulated"],
        "moves": {"gestures": figure.GESTURES, "untaught": figure.UNTAUGHT},
    }


def entry_summary(entry: Entry) -> Json:
    event = entry.event
    return {
        "id": entry.id,
        "gesture": event.gesture,
        "confidence": float(event.confidence),
        "person": int(event.person),
        "fired": isinstance(event, Gesture),
        "outcomes": entry.outcomes,
        "age": time.monotonic() - entry.noted,
    }


def animation(track: Track) -> Json:
    t = np.arange(track.t[0], track.t[-1] + 1e-6, 1 / _FPS)
    state = track.state[np.searchsorted(track.t, t, "right") - 1]
    return {
        "fps": _FPS,
        "points": flattened(resampled(track.t, track.joints, t)),
        "guessed": [np.flatnonzero(row != TRACKED).tolist() for row in state],
    }


def demonstration(model: Model, name: str) -> Json | None:
    """How a gesture is done: as it was taught, or else by our figure."""
    if (example := model.example(name)) is not None:
        return {"fps": _FPS, "points": flattened(example)}
    return animation(figure.perform(name)[0]) if name in figure.GESTURES else None


def _body(viewed: ViewedBody) -> Json:
    """As the lens sees it, in thousandths of the distance from the middle of the picture."""
    joints = viewed.body.joints
    points = joints[:, :2] * [1000, -1000] / np.maximum(joints[:, 2:], _NEAREST)
    return {
        "points": np.rint(points).astype(int).tolist(),
        "guessed": np.flatnonzero(viewed.body.state != TRACKED).tolist(),
        "person": viewed.person,
        "weight": float(viewed.weight),
        "swapped": bool(viewed.swapped),
    }
