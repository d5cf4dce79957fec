"""Wires the parts together; the only place that knows them all.

One thread takes frames through the pipeline to the devices. Cameras, boards, the broker, the page
and the disk each have a thread of their own, and reach this one through bounded queues.
"""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, TypeVar

from appliance.cameras.rig import Rig
from appliance.cameras.simulated import Scene
from appliance.config.file import Config, load
from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture
from appliance.daemon import health
from appliance.daemon.control import Control
from appliance.daemon.state import StateFolder
from appliance.fusion import Fusion
from appliance.mqtt.room import RoomLink
from appliance.recognition.model import Model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.web.history import History

log = logging.getLogger(__name__)
T = TypeVar("T")

TICK = 0.2  # seconds between looks at cameras and timers, at most
HEALTH_EVERY = 5.0
CALIBRATION_EVERY = 30.0
CALIBRATION = "calibration.json"
MAX_JOBS = 256
STOPPING = "the appliance is stopping; wait for it to return"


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
        self._jobs: queue.Queue[tuple[Callable[[], Any], Future[Any]]] = queue.Queue(MAX_JOBS)
        self._reloader = ThreadPoolExecutor(1, "reload")
        self._state = StateFolder(self.state_dir)
        self.rig = Rig(self._wakeup, self._clock)
        self._link = self._new_link(self.config)
        self._control = Control(self.config, self._state, self._publish, self._wakeup.set)
        self._delays = health.Delays()
        self._cameras: dict[str, dict[str, Any]] = {}
        self._people: int | None = None
        self._shown: object = None
        self._held = self._stopped = False
        self.gestures = 0  # since the start
        self._reload_problem: str | None = None
        self._next_look = self._next_health = self._next_calibration = -math.inf

    def __enter__(self) -> Self:
        with ExitStack() as started:
            self._state.start()
            started.callback(self._state.stop)
            fusion = self._state.load(CALIBRATION, Fusion) or Fusion()
            self._poses = fusion.poses()
            self.pipeline = Pipeline(fusion, Recognizer(self.model, self.config.sensitivity))
            started.callback(self._store_calibration)
            started.callback(lambda: self._link.broker.stop() if self._link else None)
            started.callback(self.rig.stop)
            self._control.start()
            started.callback(self._control.stop)
            started.callback(self._refuse_jobs)
            self._configure_parts()()
            if self._link:
                self._link.broker.start()
            self._started = started.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._started.close()

    def step(self, timeout: float = TICK) -> None:
        """Wait for work, that long at most, and do it. Frames come first."""
        self._wakeup.wait(timeout)
        self._wakeup.clear()
        if frames := self.rig.take():
            step = self.pipeline.push(frames)
            outcomes = [self._control.gesture(gesture) for gesture in step.gestures]
            self._delays.add(self._clock() - self.rig.earliest_arrival)
            self.history.saw(step.tracks)
            for gesture, outcome in zip(step.gestures, outcomes, strict=True):
                self._report(gesture, outcome)
            for near_miss in step.near_misses:
                self.history.add(near_miss)
        if self._link:
            self._link.deliver(self._control)
        self._run_jobs()
        now = self._clock()
        # No timer may act on an empty room in the moment before the next look.
        entered = not self._people and any(frame.bodies for frame in frames)
        changed = (entered or now >= self._next_look) and self._look(now)
        if (self._control.tick(now, self._people) or changed) and self._link:
            self._link.show(self.status())

    def alive(self) -> bool:
        return self._control.alive()

    @property
    def model_path(self) -> Path:
        return self.config.model

    @property
    def scene(self) -> Scene | None:
        return self.rig.scene

    def call(self, job: Callable[[], T]) -> Future[T]:
        """Run a short job on the daemon's thread, between two frames."""
        future: Future[T] = Future()
        try:
            self._jobs.put_nowait((job, future))
        except queue.Full:
            future.set_exception(ApplianceError("the appliance is too busy; try again"))
        self._wakeup.set()
        if self._stopped:
            self._run_jobs()
        return future

    def reload(self) -> Future[None]:
        """Apply config.toml and its model; fails with ApplianceError and keeps the old ones."""
        try:
            return self._reloader.submit(self._reload)
        except RuntimeError:  # it has been shut down
            raise ApplianceError(STOPPING) from None

    def status(self) -> dict[str, Any]:
        """The health message."""
        status = self._control.status() | {
            "people": self._people,
            "cameras": self._cameras,
            "broker": self._link and self._link.status(),
            "uptime": round(self._clock()),
            "gestures": self.gestures,
            "delay_ms": self._delays.milliseconds(),
        }
        own = filter(None, [self._state.problem, self._reload_problem])
        return status | {
            "errors": health.errors(status),
            "problems": [*health.problems(status), *own],
        }

    def command(self, device: str, text: str) -> None:
        log.info("asked on the page: %s", self._control.command(device, text))

    def pause(self, paused: bool) -> None:
        self._control.pause(paused)

    def hold(self, held: bool) -> None:
        self._held = held
        self._control.hold(held)

    def _report(self, gesture: Gesture, outcomes: list[str]) -> None:
        self.gestures += 1
        # Automations are gesture control too, so they pause with the rules.
        if self._link and not (self._control.paused or self._held):
            self._link.gesture(gesture)
        self.history.add(gesture, outcomes)
        log.info("%s (%.2f): %s", gesture.gesture, gesture.confidence, ", ".join(outcomes))

    def _look(self, now: float) -> bool:
        """Take stock of cameras and people. True if there is news to publish."""
        self._next_look = now + TICK
        self._cameras = self.rig.status()
        online = {name for name, camera in self._cameras.items() if camera["online"]}
        seen = sum(not online.isdisjoint(one.cameras) for one in self.pipeline.fusion.people())
        # A room is known to be empty only if every camera says so.
        self._people = seen if seen or 0 < len(online) == len(self._cameras) else None
        if now >= self._next_calibration:
            self._next_calibration = now + CALIBRATION_EVERY
            self._store_calibration()
        shown = online, self._people, self._link and self._link.broker.online
        if shown == self._shown and now < self._next_health:
            return False
        self._shown, self._next_health = shown, now + HEALTH_EVERY
        return True

    def _store_calibration(self) -> None:
        if (poses := self.pipeline.fusion.poses()) != self._poses:
            self._poses = poses
            self._state.save(CALIBRATION, poses)

    def _publish(self, topic: str, payload: str) -> bool:
        return self._link is not None and self._link.broker.send(topic, payload)

    def _run_jobs(self) -> None:
        for _ in range(self._jobs.qsize()):
            try:
                job, future = self._jobs.get_nowait()
            except queue.Empty:
                return
            if future.set_running_or_notify_cancel():
                try:
                    if self._stopped:
                        raise ApplianceError(STOPPING)
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)

    def _refuse_jobs(self) -> None:
        self._stopped = True
        self._run_jobs()
        self._reloader.shutdown(cancel_futures=True)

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
        config, model, old_link = loaded.config, loaded.model, self._link
        recognizer = Recognizer(model, config.sensitivity)
        switch_cameras = self.call(lambda: self._apply(config, model, recognizer)).result()
        if self._link is not old_link:
            if old_link:
                old_link.broker.stop()
            if self._link:
                self._link.broker.start()
        switch_cameras()
        log.info("reloaded %s", self.config_path)

    def _apply(self, config: Config, model: Model, recognizer: Recognizer) -> Callable[[], None]:
        if (config.name, config.mqtt) != (self.config.name, self.config.mqtt):
            old, self._link = self._link, self._new_link(config)
            if old and self._link and old.identity != self._link.identity:
                old.withdraw()
        self.config, self.model, self._reload_problem = config, model, None
        self.pipeline = Pipeline(self.pipeline.fusion, recognizer)
        self._control.reconfigure(config)
        return self._configure_parts()

    def _configure_parts(self) -> Callable[[], None]:
        """Returns the slow part, which stops and starts cameras."""
        switch_cameras = self.rig.configure(self.config.cameras)
        self._look(self._clock())
        if self._link:
            self._link.configure(
                self.config,
                self.config.cameras,
                self.model.gestures,
                self.rig.mqtt_cameras(),
                self._control.state_topics(),
            )
            self._link.show(self.status())
        return switch_cameras
