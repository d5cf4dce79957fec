"""The daemon's state as the plain data that the page draws."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import msgspec
import numpy as np

from appliance.core.events import NearMiss
from appliance.core.names import POINT
from appliance.core.skeleton import TRACKED, Track, resampled
from appliance.devices.settings import DeviceSettings
from appliance.fusion import CameraPlace, CameraView, Person, ViewedBody
from appliance.recognition.model import Model
from appliance.rules.outcomes import Cause
from appliance.rules.settings import RuleSettings
from appliance.rules.words import in_words
from appliance.simulation import figure
from appliance.simulation.figure.picture import flattened
from appliance.simulation.scene import Scene
from appliance.web.editor import Undoing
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
    cameras: dict[str, CameraPlace]
    unmapped: str | None
    scores: dict[int, dict[str, float]]
    thresholds: dict[str, float]
    history: str

    @classmethod
    def at(cls, host: Host) -> Self:
        fusion, recognizer = host.pipeline.fusion, host.pipeline.recognizer
        return cls(
            host.status(),
            fusion.views(),
            fusion.people(),
            fusion.cameras(),
            fusion.unmapped,
            recognizer.scores(),
            recognizer.thresholds,
            host.history.stamp(),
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
            "places": self.cameras,
            "unmapped": self.unmapped,
            "scores": [self.scores[person.id] for person in people if person.id in self.scores],
            "thresholds": self.thresholds,
            "history": self.history,
        }


def scene_state(scene: Scene | None) -> Json | None:
    if scene is None:
        return None
    return {
        "doing": [[one.doing, *(name for name, _ in list(one.asked))] for one in scene.figures],
        "scripted": scene.scripted,
        "blocked": scene.blocked,
        "unplugged": scene.unplugged,
    }


def catalogue(host: Host) -> Json:
    """What changes only with the config."""
    config, model = host.config, host.model
    return {
        "name": config.name,
        "gestures": [{"name": name, "taught": name in model.taught} for name in model.gestures],
        "rules": rules(config.rules),
        "zones": {
            name: zone.model_dump(exclude_defaults=True) for name, zone in config.zones.items()
        },
        "keep_features": config.keep_features,
        "scenes": config.scenes,
        "devices": {name: _device(device) for name, device in config.devices.items()},
        "cameras": list(config.cameras),
        "simulated": [n for n, camera in config.cameras.items() if camera.source == "simulated"],
        "figures": len(host.scene.figures) if host.scene else 0,
        "moves": {"gestures": figure.GESTURES, "untaught": figure.UNTAUGHT},
    }


def rules(settings: Iterable[RuleSettings]) -> list[Json]:
    return [rule.model_dump(exclude_defaults=True) for rule in settings]


def undoing(step: Undoing | None) -> Json | None:
    if step is None:
        return None
    change = step.change
    return {"id": change.id, "what": change.what, "loses": change.added, "rules": rules(step.rules)}


def entry_summary(entry: Entry) -> Json:
    event = entry.event
    outcomes = [
        {"verdict": it.verdict, "subject": it.subject, "words": in_words(it)}
        for it in dict.fromkeys(entry.outcomes)
    ]
    summary = {"id": entry.id, "age": time.monotonic() - entry.noted, "outcomes": outcomes}
    if isinstance(event, Cause):
        return summary | {"kind": event}
    if isinstance(event, NearMiss):
        verdict = "hidden" if event.reason.endswith("hidden") else "unsure"
        missed = [{"verdict": verdict, "subject": event.gesture, "words": event.reason}]
        summary |= {"kind": "near_miss", "outcomes": missed}
    else:
        summary |= {"kind": Cause.GESTURE, "zone": event.zone, "target": event.target}
    return summary | {key: getattr(event, key) for key in ("gesture", "confidence", "person")}


def encoded(data: object) -> str:
    return msgspec.json.encode(data, enc_hook=lambda number: number.tolist()).decode()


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
    if name == POINT:
        return animation(figure.point_towards((1, 0.2, -0.4))[0])
    return animation(figure.perform(name)[0]) if name in figure.GESTURES else None


def _device(device: DeviceSettings) -> Json:
    keys = ("words", "sliders", "moves", "looks_like")
    return {key: getattr(device.abilities, key) for key in keys} | {"at": device.at}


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
