"""Frames from the cameras of a config, for commands other than the daemon."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager

from appliance.cameras.rig import MAX_WAIT, Rig
from appliance.cameras.settings import CameraSettings
from appliance.core.errors import ApplianceError
from appliance.core.names import suggestion
from appliance.core.skeleton import Frame

_TICK = 0.2


def chosen(
    cameras: Mapping[str, CameraSettings], names: Collection[str]
) -> dict[str, CameraSettings]:
    """The cameras named, or all if none is."""
    for name in names:
        if name not in cameras:
            raise ApplianceError(f'the config has no camera "{name}"; {suggestion(name, cameras)}')
    if not cameras:
        raise ApplianceError("the config has no camera; add a [cameras.NAME] table")
    return {name: cameras[name] for name in names or cameras}


class LiveCameras:
    """Inside `running`, `frames` yields them as they come. Cameras' problems are logged."""

    def __init__(self, cameras: Mapping[str, CameraSettings]) -> None:
        self._wakeup = threading.Event()
        self.rig = Rig(self._wakeup)
        self._start = self.rig.configure(cameras)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._start()
        try:
            yield
        finally:
            self.rig.stop()

    def frames(
        self, until: Callable[[], bool], troubled: Callable[[str, str], object] = lambda *_: None
    ) -> Iterator[Frame]:
        """`troubled` is told, again and again, of each camera that has a problem."""
        next_look = 0.0
        while not until():
            self._wakeup.wait(_TICK)
            self._wakeup.clear()
            yield from self.rig.take()
            if (now := time.monotonic()) >= next_look:
                next_look = now + _TICK
                for name, status in self.rig.status().items():
                    if status["problem"]:
                        troubled(name, status["problem"])


def in_time_order(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Holds each frame back until no slower camera can still send an earlier one."""
    waiting: list[tuple[float, int, Frame]] = []
    for number, frame in zip(itertools.count(), frames):
        heapq.heappush(waiting, (frame.t, number, frame))
        while waiting[0][0] < frame.t - 2 * MAX_WAIT:
            yield heapq.heappop(waiting)[2]
    yield from (frame for *_, frame in sorted(waiting))
