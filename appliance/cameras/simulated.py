"""Cameras that watch the simulated scene."""

import math
import threading

import numpy as np

from appliance.cameras.base import CameraStatus, FrameSink
from appliance.core.skeleton import ALL_TRACKED, INFERRED, JOINT_COUNT, Body, Frame, Joint
from appliance.fusion.geometry import Pose
from appliance.simulation.figure import FPS
from appliance.simulation.scene import DESK_SPACING, Scene

_DISTANCE, _HEIGHT = 2.8, 0.4  # of a camera from a lone figure's hips
_JITTER, _GUESSWORK = 0.003, 0.015  # m, for a tracked and an inferred joint
_LIMBS = slice(Joint.SHOULDER_LEFT, None)


class SimulatedCamera:
    """Stands `angle` degrees round the figures: 0 faces them, and positive is to their right."""

    def __init__(self, name: str, scene: Scene, angle: float = 0.0, people: int = 1) -> None:
        self._name, self._scene = name, scene
        scene.seat(people)
        hips, bearing = scene.rest[Joint.HIP_CENTER], math.radians(angle)
        distance = _DISTANCE + (people - 1) * DESK_SPACING / 3
        away = [distance * math.sin(bearing), _HEIGHT, -distance * math.cos(bearing)]
        self._pose = Pose.looking(hips + np.array(away), hips)
        scene.first_camera = scene.first_camera or self._pose
        x, y, z = self._pose.rotation[1].tolist()
        self._floor = x, y, z, float(self._pose.position[1]) - scene.floor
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
        figures, state = np.array(self._scene.bodies(t)), ALL_TRACKED
        if self._name in self._scene.unplugged:
            return None
        if self._name in self._scene.blocked:
            state = state.copy()
            state[_LIMBS] = INFERRED
        error = np.where(state == INFERRED, _GUESSWORK, _JITTER)[:, None]
        noise = self._rng.normal(0, error, (len(figures), JOINT_COUNT, 3))
        seen = (self._pose.to_camera(figures) + noise).astype(np.float32)
        bodies = tuple(Body(number, joints, state) for number, joints in enumerate(seen, 1))
        return Frame(t, self._name, bodies, self._floor)

    def _run(self, sink: FrameSink) -> None:
        clock = self._scene.clock
        phase = self._rng.random() / FPS  # cameras share no shutter
        while not self._stopping.wait((phase - clock()) % (1 / FPS)):
            if frame := self.frame(clock()):
                sink(frame)
