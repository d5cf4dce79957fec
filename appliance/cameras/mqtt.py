"""`source = "mqtt"`: skeletons that another computer sends through the broker."""

import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import msgspec

from appliance.cameras.base import CameraStatus, FrameSink
from appliance.core.errors import ApplianceError
from appliance.core.settings import Settings
from appliance.core.skeleton import Frame
from appliance.recordings.file import MAX_LINE, decode_frame

log = logging.getLogger(__name__)

_LONGEST_PROBLEM = 400  # characters
_LEAPS_TO_BE_SURE = 4


class MqttCameraSettings(Settings):
    source: Literal["mqtt"]


class _Complaint(msgspec.Struct):
    """What a sender publishes in place of frames, while its camera cannot see."""

    problem: str


def encode_problem(problem: str) -> bytes:
    return msgspec.json.encode(_Complaint(problem))


class MqttCamera:
    """Whoever holds the broker connection hands it the messages of its topic."""

    def __init__(self, name: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._name = name
        self._clock = clock
        self._sink: FrameSink | None = None
        self._status = CameraStatus()
        self._last_t = 0.0
        self._leaps: deque[tuple[float, float]] = deque(maxlen=_LEAPS_TO_BE_SURE)

    def start(self, sink: FrameSink) -> None:
        self._sink = sink

    def stop(self) -> None:
        self._sink = None

    def status(self) -> CameraStatus:
        return self._status

    def receive(self, payload: bytes, retained: bool) -> None:
        try:
            if retained:
                raise ApplianceError("it was retained, so it may be old; publish without retain")
            frame = decode_frame(payload)
            self._check_unit(frame.t)
        except ApplianceError as error:
            if not retained and (problem := _complaint(payload)):
                self._status = CameraStatus(problem, dropped=self._status.dropped)
                return
            problem = f"dropped a frame: {error}"
            if problem != self._status.problem:
                log.warning("camera %s: %s", self._name, problem)
            self._status = CameraStatus(problem, dropped=self._status.dropped + 1)
            return
        if self._status.problem:
            self._status = CameraStatus(dropped=self._status.dropped)
        if sink := self._sink:
            # The topic names the camera: an ACL can guard that, and cannot guard the payload.
            sink(Frame(frame.t, self._name, frame.bodies, frame.floor))

    def _check_unit(self, t: float) -> None:
        """In a backlog t also outruns the clock, but by a fraction of a second a frame."""
        step, self._last_t = t - self._last_t, t
        if step < 1:
            self._leaps.clear()
            return
        self._leaps.append((t, now := self._clock()))
        first_t, since = self._leaps[0]
        if len(self._leaps) == _LEAPS_TO_BE_SURE and t - first_t > 2 * (now - since):
            unit = "frame numbers" if step < 5 else "milliseconds, or a smaller unit"
            raise ApplianceError(f'its "t" counts {unit}; send seconds, such as 12.033')


def _complaint(payload: bytes) -> str:
    """As one line of text, for the log. Empty if the payload is something else."""
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        problem = msgspec.json.decode(payload[:MAX_LINE], type=_Complaint).problem
        return "".join(filter(str.isprintable, problem[:_LONGEST_PROBLEM]))
    return ""
