"""A room with our animated figure in it, and cameras that watch the figure."""

import itertools
import math
import threading
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from appliance.cameras.base import CameraStatus, FrameSink
from appliance.core.skeleton import (
    ALL_TRACKED,
    INFERRED,
    JOINT_COUNT,
    Body,
    Floats,
    Frame,
    Joint,
    Track,
    resampled,
)
from appliance.fusion.geometry import Pose
from appliance.simulation.figure import FPS, perform

STANDING = "standing"
SCRIPT = (
    *("check_watch", "punch", "walk", "wave", "swipe_right", "drink", "circle", "talk"),
    *("wave", "swipe_left", "phone", "clap", "scratch_head", "raise_arms", "read"),
)
_YIELD_SECONDS = 30.0  # the script stays out of the way of someone who is pressing buttons
_BLEND_SECONDS = 1.2  # out of an interrupted move, slowly enough not to look like a gesture
_DISTANCE, _HEIGHT = 2.8, 0.4  # of a camera from the figure's hips
_JITTER, _GUESSWORK = 0.003, 0.015  # m, for a tracked and an inferred joint
_LIMBS = slice(Joint.SHOULDER_LEFT, None)


class Scene:
    """The figure follows a script unless it is told what to do. Any thread may use it."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.blocked: frozenset[str] = frozenset()
        self.unplugged: frozenset[str] = frozenset()
        self.doing = STANDING
        self._lock = threading.Lock()
        self._still = perform("wave")[0][:2]  # every take starts at rest
        self._script = itertools.cycle(SCRIPT)
        self._script_resumes = -math.inf
        self._asked: deque[tuple[str, Track]] = deque()
        self._take, self._began = self._still, -math.inf
        self.rest: Floats = self._still.joints[0]

    def joints(self, t: float) -> Floats:
        with self._lock:
            if t - self._began > self._take.t[-1]:
                self.doing, self._take = self._next(t)
                self._began = t
            return self._at(t)

    def perform(self, name: str, times: int = 1) -> None:
        """Break off whatever is going on, and do this instead."""
        take, _ = perform(name)
        with self._lock:
            self._break_off(_YIELD_SECONDS + times * take.t[-1])
            self._asked.extend([(name, take)] * times)

    def stand_by(self, seconds: float) -> None:
        """Keep the script from playing for a while."""
        with self._lock:
            self._break_off(seconds)

    def block(self, camera: str, blocked: bool) -> None:
        self.blocked = self.blocked | {camera} if blocked else self.blocked - {camera}

    def unplug(self, camera: str, unplugged: bool) -> None:
        self.unplugged = self.unplugged | {camera} if unplugged else self.unplugged - {camera}

    def _at(self, t: float) -> Floats:
        pose: Floats = resampled(self._take.t, self._take.joints, np.array([t - self._began]))[0]
        return pose

    def _next(self, t: float) -> tuple[str, Track]:
        if self._asked:
            return self._asked.popleft()
        if t < self._script_resumes:
            return STANDING, self._still
        name = next(self._script)
        return name, perform(name)[0]

    def _break_off(self, seconds: float) -> None:
        now = self.clock()
        pose = self._at(now)
        away = min(float(np.abs(pose - self.rest).max()) / 0.5, 1)
        t = np.array([0, 0.01 + away * _BLEND_SECONDS])
        self._take = Track(1, t, np.stack([pose, self.rest]), self._still.state[:2])
        self._began, self.doing = now, STANDING
        self._script_resumes = now + seconds
        self._asked.clear()


class SimulatedCamera:
    """Stands `angle` degrees round the figure: 0 faces it, and positive is to its right."""

    def __init__(self, name: str, scene: Scene, angle: float = 0.0) -> None:
        self._name, self._scene = name, scene
        hips, bearing = scene.rest[Joint.HIP_CENTER], math.radians(angle)
        away = [_DISTANCE * math.sin(bearing), _HEIGHT, -_DISTANCE * math.cos(bearing)]
        self._pose = Pose.looking(hips + np.array(away), hips)
        self._rng = np.random.default_rng(list(name.encode()))
        self._stopping = threading.Event()

    def start(self, sink: FrameSink) -> None:
        self._stopping.clear()
        threading.Thread(target=self._run, args=(sink,), name=self._name, daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def status(self) -> CameraStatus:
        if self._name in self._scene.unplugged:
            return CameraStatus("unplugged in the simulation; plug it back in")
        return CameraStatus()

    def frame(self, t: float) -> Frame | None:
        """What it sees at `t`. Blocked, it can only guess where the limbs are."""
        joints, state = self._scene.joints(t), ALL_TRACKED
        if self._name in self._scene.unplugged:
            return None
        if self._name in self._scene.blocked:
            state = state.copy()
            state[_LIMBS] = INFERRED
        error = np.where(state == INFERRED, _GUESSWORK, _JITTER)[:, None]
        seen = self._pose.to_camera(joints) + self._rng.normal(0, error, (JOINT_COUNT, 3))
        return Frame(t, self._name, (Body(1, seen.astype(np.float32), state),))

    def _run(self, sink: FrameSink) -> None:
        clock = self._scene.clock
        phase = self._rng.random() / FPS  # cameras share no shutter
        while not self._stopping.wait((phase - clock()) % (1 / FPS)):
            if frame := self.frame(clock()):
                sink(frame)
