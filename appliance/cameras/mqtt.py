"""`source = "mqtt"`: skeletons that another computer sends through the broker."""

import logging
from typing import Literal

from appliance.cameras.base import CameraStatus, FrameSink
from appliance.core.errors import ApplianceError
from appliance.core.settings import Settings
from appliance.core.skeleton import Frame
from appliance.recordings.file import decode_frame

log = logging.getLogger(__name__)


class MqttCameraSettings(Settings):
    source: Literal["mqtt"]


class MqttCamera:
    """Whoever holds the broker connection hands it the messages of its topic."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._sink: FrameSink | None = None
        self._dropped = 0
        self._problem: str | None = None

    def start(self, sink: FrameSink) -> None:
        self._sink = sink

    def stop(self) -> None:
        self._sink = None

    def status(self) -> CameraStatus:
        return CameraStatus(self._problem, dropped=self._dropped)

    def receive(self, payload: bytes, retained: bool) -> None:
        try:
            if retained:
                raise ApplianceError("it was retained, so it may be old; publish without retain")
            frame = decode_frame(payload)
        except ApplianceError as error:
            self._dropped += 1
            self._problem = f"dropped a frame: {error}"
            log.warning("camera %s: %s", self._name, self._problem)
            return
        self._problem = None
        if sink := self._sink:
            # The topic names the camera: an ACL can guard that, and cannot guard the payload.
            sink(Frame(frame.t, self._name, frame.bodies))
