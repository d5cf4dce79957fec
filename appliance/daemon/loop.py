"""Wires the parts together; the only place that knows them all.

One thread takes frames through the pipeline to the devices. Cameras, boards, the broker, the page
and the disk each have a thread of their own, and reach this one through bounded queues.
"""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar

from appliance.cameras.rig import Rig
from appliance.config.file import Config, Loaded, load
from appliance.core.errors import ApplianceError
from appliance.core.room import Room
from appliance.daemon import health
from appliance.daemon.announcer import Announcer
from appliance.daemon.control import Control
from appliance.daemon.event_log import EventLog
from appliance.daemon.jobs import STOPPING, Jobs
from appliance.daemon.kept_features import FeatureKeeper, Kept, read_kept
from appliance.daemon.report import DAYS, report
from appliance.daemon.state import StateFolder
from appliance.devices.bank import DeviceBank
from appliance.devices.remote.parcel import Parcel
from appliance.fusion import Fusion
from appliance.mqtt.room import RoomLink
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.simulation.scene import Scene
from appliance.web.history import History

log = logging.getLogger(__name__)
T = TypeVar("T")

TICK = 0.2  # seconds between looks at cameras and timers, at most
BATCH = 0.1  # seconds for which frames may gather: waking for each costs more than its work
HEALTH_EVERY = 5.0
STORE_EVERY = 30.0
CALIBRATION = "calibration.json"


class Daemon:
    """Inside `with`, call `step` over and over. It is also the page's `Host`."""

    def __init__(self, config_path: Path, clock: Callable[[], float] = time.monotonic) -> None:
        loaded, origin = load(config_path), clock()
        self.config_path = config_path.absolute()
        self.config, self.model = loaded.config, loaded.model
        self.state_dir = self.config.state_folder
        self.history = History()
        self._clock: Callable[[], float] = lambda: clock() - origin
        self._wakeup = threading.Event()
        self._jobs = Jobs(self._wakeup)
        self._reloader = ThreadPoolExecutor(1, "reload")
        self._state = StateFolder(self.state_dir)
        self._events = EventLog(self._state)
        self._announcer = Announcer(self.history, self._events)
        self._features = FeatureKeeper(self.history)
        self.rig = Rig(self._wakeup, self._clock)
        self._link = self._new_link(self.config)
        self._devices = DeviceBank(self.config, self._state, self._post, self._wakeup.set)
        self._control = Control(self.config, self._devices, self._state, self._clock)
        self._delays = health.Delays()
        self._version = version("gesture-appliance")
        self._cameras: dict[str, dict[str, Any]] = {}
        self._online: list[bool] = []  # of each camera
        self._room = Room(0.0)  # the latest
        self._shown: object = None
        self._reload_problem: str | None = None
        self._urgent = True
        self._looked = self._ruled = 0.0
        self._next_health = self._next_store = -math.inf

    def __enter__(self) -> Self:
        with ExitStack() as started:
            self._state.start()
            started.callback(self._state.stop)
            started.callback(self._events.flush)
            self._features.start()
            started.callback(self._features.stop)
            fusion = self._state.load(CALIBRATION, Fusion) or Fusion()
            self._poses = fusion.poses()
            self.pipeline = Pipeline(fusion, Recognizer(self.model))
            started.callback(self._store_calibration)
            started.callback(lambda: self._link.broker.stop() if self._link else None)
            started.callback(self.rig.stop)
            self._control.start()
            started.callback(self._control.stop)
            started.callback(self._reloader.shutdown, cancel_futures=True)
            started.callback(self._jobs.stop)
            self._configure_parts()()
            if self._link:
                self._link.broker.start()
            self._started = started.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._started.close()

    def step(self, timeout: float = TICK) -> None:
        """Wait for work, that long at most, and do it. Frames come first."""
        self._wakeup.wait(timeout if self._urgent else min(timeout, BATCH))
        self._wakeup.clear()
        self.rig.hurry(True)  # in case this step finds that the next frame cannot wait
        due = -math.inf if self._urgent else self._clock()
        if frames := self.rig.take():
            step = self.pipeline.push(frames)
            self.history.saw(step.tracks, step.rooms)
            if step.rooms:
                self._rule(step.rooms)
            self._delays.add(self._clock() - max(self.rig.earliest_arrival, due))
            for near_miss in step.near_misses:
                self.history.add(near_miss)
        if self._link:
            self._link.deliver(self._control)
        self._jobs.run()
        now = self._clock()
        if now - self._looked >= TICK:
            self._look(now)
        if now - self._ruled >= TICK:  # timers and the guard go on while no camera sends
            self._rule([Room(now, self._room.people if any(self._online) else ())])
        for decision in self._control.settled():
            self._announcer.settled(decision, self._link, self.config.mode)
        if self._control.news() and self._link:
            self._link.show(self.status())
        self._urgent = self._control.moving or self.pipeline.recognizer.expectant(now)
        self.rig.hurry(self._urgent)
        if self._link:
            self._link.broker.urgent = self._urgent

    def alive(self) -> bool:
        return self._devices.alive()

    @property
    def gestures(self) -> int:
        """Since the start."""
        return self._announcer.gestures.total()

    @property
    def scene(self) -> Scene | None:
        return self.rig.scene

    def call(self, job: Callable[[], T]) -> Future[T]:
        """Run a short job on the daemon's thread, between two frames."""
        return self._jobs.add(job)

    def reload(self) -> Future[None]:
        """Apply config.toml and its model; fails with ApplianceError and keeps the old ones."""
        try:
            return self._reloader.submit(self._reload)
        except RuntimeError:  # it has been shut down
            raise ApplianceError(STOPPING) from None

    def status(self) -> dict[str, Any]:
        """The health message."""
        status = self._control.status() | {
            "version": self._version,
            "cameras": self._cameras,
            "broker": self._link and self._link.status(),
            "uptime": round(self._clock()),
            "gestures": self.gestures,
            "by_gesture": dict(self._announcer.gestures),
            "delay_ms": self._delays.milliseconds(),
        }
        unmapped = self._room.unmapped if self.config.uses_places else None
        own = filter(None, [unmapped, self._state.problem, self._reload_problem])
        return status | {
            "errors": health.errors(status),
            "problems": [*health.problems(status), *own],
        }

    def report(self, days: float = DAYS) -> dict[str, Any]:
        """From any thread but the daemon's: it reads the disk."""
        return report(Loaded(self.config, self.model), days)

    def kept_features(self) -> Kept:
        """From any thread but the daemon's: it reads the disk."""
        return read_kept(Loaded(self.config, self.model))

    def command(self, device: str, text: str) -> None:
        log.info("asked on the page: %s", self._control.command(device, text))

    def pause(self, paused: bool) -> None:
        self._control.pause(paused)

    def hold(self, held: bool) -> None:
        self._control.teaching = held

    def _rule(self, rooms: list[Room]) -> None:
        self._room, self._ruled = rooms[-1], self._clock()
        watched = bool(self._online) and all(self._online)
        for decision in self._control.see(rooms, watched, self.rig.all_watching()):
            self._announcer.decided(decision, self._link, self.config.mode)
            self._features.decided(decision)

    def _look(self, now: float) -> None:
        """Take stock of the cameras, and of who has been there."""
        seconds, self._looked = now - self._looked, now
        self._features.look(now)
        self._cameras = self.rig.status()
        if (online := [camera["online"] for camera in self._cameras.values()]) != self._online:
            self._online, self._ruled = online, -math.inf  # who is there may no longer be known
        if self._control.people and not self._control.paused and seconds < HEALTH_EVERY:
            self._events.occupied(seconds, self._control.occupied_zones(), self.config.mode)
        if now >= self._next_store:
            self._next_store = now + STORE_EVERY
            self._store_calibration()
            self._events.flush()
        shown = self._online, self._room.unmapped, self._link and self._link.broker.online
        if shown != self._shown or now >= self._next_health:
            self._shown, self._next_health = shown, now + HEALTH_EVERY
            self._control.refresh()

    def _store_calibration(self) -> None:
        if (poses := self.pipeline.fusion.poses()) != self._poses:
            self._poses = poses
            self._state.save(CALIBRATION, poses)

    def _post(self, parcel: Parcel) -> bool:
        return self._link is not None and self._link.broker.post(parcel)

    def _new_link(self, config: Config) -> RoomLink | None:
        return RoomLink(config.name, config.mqtt, self._wakeup) if config.mqtt else None

    def _reload(self) -> None:
        try:
            loaded = load(self.config_path)
            if loaded.config.state_folder != self.state_dir:
                raise ApplianceError(
                    f"the state folder would change to {loaded.config.state_folder}; restart the "
                    "appliance for that"
                )
        except ApplianceError as error:
            self._reload_problem = "the last reload was refused; `appliance doctor` says why"
            log.error("reload refused, and the old config and model stay: %s", error)
            raise
        old_link = self._link
        switches = self.call(lambda: self._apply(loaded)).result()
        if self._link is not old_link:
            if old_link:
                old_link.broker.stop()
            if self._link:
                self._link.broker.start()
        for switch in switches:
            switch()
        log.info("reloaded %s", self.config_path)

    def _apply(self, loaded: Loaded) -> list[Callable[[], None]]:
        """On the daemon's thread. Returns the slow parts."""
        config = loaded.config
        if (config.name, config.mqtt) != (self.config.name, self.config.mqtt):
            old, self._link = self._link, self._new_link(config)
            if old and self._link and old.identity != self._link.identity:
                old.withdraw()
        if loaded.model is not self.model:
            self.pipeline = Pipeline(self.pipeline.fusion, Recognizer(loaded.model))
        self.config, self.model, self._reload_problem = config, loaded.model, None
        return [self._control.configure(config), self._configure_parts()]

    def _configure_parts(self) -> Callable[[], None]:
        """Returns the slow part, which stops and starts cameras."""
        config = self.config
        config.tune(self.pipeline)
        self._features.configure(Loaded(config, self.model))
        switch_cameras = self.rig.configure(config.cameras)
        self._look(self._clock())
        if self._link:
            self._link.configure(
                config,
                config.cameras,
                self.model.gestures,
                self.rig.mqtt_cameras(),
                self._devices.state_topics(),
            )
            self._link.show(self.status())
        return switch_cameras
