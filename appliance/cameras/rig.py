"""A room's cameras as one source of frames, on one clock."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from appliance.cameras.base import Camera
from appliance.cameras.kinect import KinectCamera
from appliance.cameras.mqtt import MqttCamera
from appliance.cameras.realsense import RealSenseCamera
from appliance.cameras.replay import ReplayCamera
from appliance.cameras.settings import CameraSettings
from appliance.cameras.simulated import SimulatedCamera
from appliance.cameras.video import VideoCamera
from appliance.core.inbox import Inbox
from appliance.core.skeleton import Frame
from appliance.fusion.clock import SenderClock
from appliance.simulation.scene import Scene

log = logging.getLogger(__name__)

MAX_WAITING = 64  # frames a camera
MAX_WAIT = 2.0  # seconds; a frame that waited longer would act on something that is over
OFFLINE_AFTER = 2.0  # seconds without a frame
WATCHING_WITHIN = 0.5  # seconds since a frame, for a camera to vouch for this very moment
STARTING = 10.0  # seconds for which a new camera may be silent without a warning
SILENT = "no frames; check that it is on and sending"
OUT_OF_STEP = 'its frames are late, or their "t" keeps no time; send them live, with t in seconds'
_RATE_FRAMES = 60


@dataclass(slots=True)
class _Slot:
    settings: CameraSettings
    camera: Camera
    made: float
    clock: SenderClock = field(default_factory=SenderClock)
    arrivals: deque[float] = field(default_factory=lambda: deque(maxlen=_RATE_FRAMES))
    late: int = 0
    last_late: float = -math.inf
    logged: str | None = None


class Rig:
    """One thread takes the frames and reads the status. `wakeup` is set when frames wait."""

    def __init__(
        self, wakeup: threading.Event, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.scene: Scene | None = None
        self.earliest_arrival = math.inf  # of the frames last taken
        self._clock = clock
        self._inbox: Inbox[tuple[float, Frame]] = Inbox(MAX_WAITING, wakeup)
        self._slots: dict[str, _Slot] = {}

    def configure(self, cameras: Mapping[str, CameraSettings]) -> Callable[[], None]:
        """Keeps the unchanged cameras. Returns the slow part, which stops and starts the others."""
        old = self._slots
        kept = {name: slot for name, slot in old.items() if slot.settings == cameras.get(name)}
        if any(settings.source == "simulated" for settings in cameras.values()):
            self.scene = self.scene or Scene()
        else:
            self.scene = None
        self._slots = slots = {
            name: kept.get(name) or _Slot(settings, self._camera(name, settings), self._clock())
            for name, settings in cameras.items()
        }

        def switch() -> None:
            with ThreadPoolExecutor() as pool:
                list(pool.map(lambda name: old[name].camera.stop(), old.keys() - kept))
            for name in slots.keys() - kept:
                slots[name].camera.start(self.arrive)

        return switch

    def stop(self) -> None:
        self.configure({})()

    def mqtt_cameras(self) -> dict[str, MqttCamera]:
        cameras = ((name, slot.camera) for name, slot in self._slots.items())
        return {name: camera for name, camera in cameras if isinstance(camera, MqttCamera)}

    def arrive(self, frame: Frame) -> None:
        """The cameras' sink."""
        self._inbox.put(frame.camera, (self._clock(), frame))

    def hurry(self, urgent: bool) -> None:
        """Whether frames set `wakeup`, as they do at first."""
        self._inbox.urgent = urgent

    def take(self) -> list[Frame]:
        """What has arrived, in time order, less what is stale, repeated or out of order."""
        frames, now = [], self._clock()
        self.earliest_arrival = math.inf
        for name, arrived in self._inbox.take().items():
            if (slot := self._slots.get(name)) is None:
                continue
            for arrival, frame in arrived:
                if now - arrival > MAX_WAIT or (t := slot.clock.place(frame.t, arrival)) is None:
                    slot.late += 1
                    slot.last_late = now
                    continue
                slot.arrivals.append(arrival)
                frames.append(Frame(t, name, frame.bodies, frame.floor))
                self.earliest_arrival = min(self.earliest_arrival, arrival)
        frames.sort(key=attrgetter("t"))
        return frames

    def all_watching(self) -> bool:
        """Whether there is a camera, and each sees now: only then does "nobody" mean nobody."""
        lately = self._clock() - WATCHING_WITHIN
        for slot in self._slots.values():
            if not slot.arrivals or slot.arrivals[-1] < lately or slot.camera.status().problem:
                return False
        return bool(self._slots)

    def starting(self) -> list[str]:
        """The cameras that have yet to show whether they work."""
        return [name for name, slot in self._slots.items() if slot.camera.status().starting]

    def status(self) -> dict[str, dict[str, Any]]:
        """Plain data for each camera. Changes are logged."""
        return {name: self._status(name, slot) for name, slot in self._slots.items()}

    def _status(self, name: str, slot: _Slot) -> dict[str, Any]:
        now, own, arrivals = self._clock(), slot.camera.status(), slot.arrivals
        online = bool(arrivals) and now - arrivals[-1] < OFFLINE_AFTER and not own.problem
        span = arrivals[-1] - arrivals[0] if online else 0
        silence = OUT_OF_STEP if now - slot.last_late < OFFLINE_AFTER else SILENT
        problem = None if online else own.problem or silence
        news = problem or "online"
        if news != slot.logged and (arrivals or own.problem or now - slot.made > STARTING):
            level = logging.INFO if online or own.starting else logging.WARNING
            log.log(level, "camera %s: %s", name, news)
            slot.logged = news
        if not online:
            arrivals.clear()
        return {
            "online": online,
            "rate": round((len(arrivals) - 1) / span, 1) if span else 0.0,
            "dropped": own.dropped + slot.late + self._inbox.overflowed(name),
            "skipped": own.skipped,
            "restarts": own.restarts,
            "problem": problem,
        }

    def _camera(self, name: str, settings: CameraSettings) -> Camera:
        match settings.source:
            case "kinect":
                return KinectCamera(name, settings)
            case "realsense":
                return RealSenseCamera(name, settings)
            case "video":
                return VideoCamera(name, settings)
            case "mqtt":
                return MqttCamera(name, self._clock)
            case "replay":
                return ReplayCamera(name, settings)
            case "simulated":
                assert self.scene
                return SimulatedCamera(name, self.scene, settings.angle, settings.people)
