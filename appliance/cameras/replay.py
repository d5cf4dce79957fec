"""`source = "replay"`: a recording, played at the pace at which it was made."""

import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from appliance.cameras.base import CameraStatus, FrameSink
from appliance.core.errors import ApplianceError
from appliance.core.names import suggestion
from appliance.core.settings import Settings
from appliance.core.skeleton import Frame
from appliance.recordings.file import Recording, open_recording

EMPTY_INTERVAL = 0.1  # seconds between frames of the empty room that follows the recording
LOOP_GAP = 2.0  # seconds of it between two rounds, so that the jump back is no movement


class ReplaySettings(Settings):
    source: Literal["replay"]
    file: Path
    camera: str | None = None  # of the recording; default: the one of this name, or the only one
    loop: bool = False


class ReplayCamera:
    def __init__(self, name: str, settings: ReplaySettings) -> None:
        self._name = name
        self._settings = settings
        self._problem: str | None = None
        self._stopping = threading.Event()

    def start(self, sink: FrameSink) -> None:
        threading.Thread(target=self._play, args=(sink,), name=self._name, daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def status(self) -> CameraStatus:
        return CameraStatus(self._problem)

    def _play(self, sink: FrameSink) -> None:
        try:
            recording = open_recording(self._settings.file)
            start = time.monotonic()
            for frame in self._frames(recording):
                if self._stopping.wait(start + frame.t - time.monotonic()):
                    return
                sink(frame)
        except ApplianceError as error:
            self._problem = str(error)
        except OSError as error:
            self._problem = f"{self._settings.file}: {error.strerror}; check the camera's file"

    def _frames(self, recording: Recording) -> Iterator[Frame]:
        """Endless, from t = 0. Cameras that play one file stay in step."""
        camera, t = recorded_camera(self._name, self._settings, recording), 0.0
        while True:
            shift = None
            for frame in recording.frames:
                shift = t - frame.t if shift is None else shift
                t = frame.t + shift
                if frame.camera == camera:
                    yield Frame(t, self._name, frame.bodies, frame.floor)
            again = t + LOOP_GAP
            while not self._settings.loop or t < again:
                yield Frame(t + EMPTY_INTERVAL / 2, self._name, ())
                t += EMPTY_INTERVAL


def recorded_camera(name: str, settings: ReplaySettings, recording: Recording) -> str:
    """Which of the recording's cameras to play. Raises ApplianceError if that is unclear."""
    wanted, cameras = settings.camera or name, recording.cameras
    if wanted in cameras:
        return wanted
    if settings.camera is None and len(cameras) == 1:
        return next(iter(cameras))
    raise ApplianceError(
        f'{settings.file} has no camera "{wanted}"; set camera ({suggestion(wanted, cameras)})'
    )
