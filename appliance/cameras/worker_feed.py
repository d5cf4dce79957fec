"""Between a device and a tracker that may be slower: images are dropped rather than queued."""

import threading
import time
from collections.abc import Callable, Generator
from typing import Any, Protocol

from numpy.typing import NDArray

from appliance.cameras.worker import Shot
from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Body

Image = NDArray[Any]

_EMPTY_ROOM_INTERVAL = 0.09  # every third image of 30 a second is enough to see someone come in


class Tracker(Protocol):
    def track(self, t: float, image: Image) -> tuple[Body, ...]: ...


class Feed:
    """Holds the newest image only. A thread of its own reads the device and offers them."""

    def __init__(self, silence: float, silence_problem: str) -> None:
        self.closed = False
        self._silence = silence
        self._silence_problem = silence_problem
        self._changed = threading.Condition()
        self._newest: tuple[float, Image] | None = None
        self._error: Exception | None = None
        self._dropped = 0
        self._resting_until = 0.0

    def offer(self, make_image: Callable[[], Image]) -> None:
        """Never waits for the tracker. The image is made only if it is wanted."""
        if (t := time.monotonic()) < self._resting_until:
            return
        image = make_image()
        with self._changed:
            self._dropped += self._newest is not None
            self._newest = t, image
            self._changed.notify()

    def shots(self, read_device: Callable[[], None], tracker: Tracker) -> Generator[Shot]:
        """`read_device` offers images until the feed is closed, and then closes the device."""
        reader = threading.Thread(target=self._read, args=(read_device,), daemon=True)
        reader.start()
        try:
            while True:
                t, image, dropped = self._take()
                bodies = tracker.track(t, image)
                self._resting_until = 0 if bodies else t + _EMPTY_ROOM_INTERVAL
                yield Shot(t, bodies, dropped)
        finally:
            self.closed = True
            reader.join(1)

    def _read(self, read_device: Callable[[], None]) -> None:
        try:
            read_device()
        except Exception as error:
            with self._changed:
                self._error = error
                self._changed.notify()

    def _take(self) -> tuple[float, Image, int]:
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._error, self._silence)
            if self._newest is None:
                raise self._error or ApplianceError(self._silence_problem)
            taken = *self._newest, self._dropped
            self._newest, self._dropped = None, 0
            return taken
