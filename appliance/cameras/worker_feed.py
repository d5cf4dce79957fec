"""Between a device and a tracker that may be slower: images are skipped rather than queued."""

import threading
import time
from collections.abc import Callable, Generator, Iterable
from typing import Protocol

from appliance.cameras.sight import Image, Sight
from appliance.cameras.worker import Shot
from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Body, Plane

Images = Iterable[tuple[float, Image]]  # each with its seconds from the first

_EMPTY_ROOM_INTERVAL = 0.09  # every third image of 30 a second is enough to see someone come in
_AFTER_THE_END_INTERVAL = 0.1


class Tracker(Protocol):
    @property
    def floor(self) -> Plane | None: ...

    def push(self, image: Image, t: float, /) -> tuple[Body, ...]: ...


class Feed:
    """Holds the newest image only. A thread of its own reads the device and offers them."""

    def __init__(self, silence: float, silence_problem: str) -> None:
        self.closed = False
        self._silence = silence
        self._silence_problem = silence_problem
        self._changed = threading.Condition()
        self._newest: tuple[float, Image | None] | None = None
        self._error: Exception | None = None
        self._skipped = 0
        self._resting_until = 0.0

    def offer(self, make_image: Callable[[], Image | None]) -> None:
        """Never waits for the tracker. The image is made only if it is wanted."""
        if (t := time.monotonic()) < self._resting_until:
            return
        image = make_image()
        with self._changed:
            self._skipped += self._newest is not None
            self._newest = t, image
            self._changed.notify()

    def play(self, recording: Callable[[], Images], loop: bool) -> None:
        """Offers a recording's images at their own pace. After the last, the room is empty."""
        again = True
        while again:
            start, again = time.monotonic(), False
            for t, image in recording():
                if self.closed:
                    return
                time.sleep(max(start + t - time.monotonic(), 0))
                start = max(start, time.monotonic() - t - _EMPTY_ROOM_INTERVAL)  # no rush if late
                self.offer(lambda: image)  # noqa: B023 (it is called at once)
                again = loop
        while not self.closed:
            time.sleep(_AFTER_THE_END_INTERVAL)
            self.offer(lambda: None)

    def shots(
        self, read_device: Callable[[], None], tracker: Tracker, sight: Sight
    ) -> Generator[Shot | str]:
        """`read_device` offers images until the feed is closed, and then closes the device."""
        reader = threading.Thread(target=self._read, args=(read_device,), daemon=True)
        reader.start()
        try:
            while True:
                t, image, skipped = self._take()
                if image is None:
                    yield Shot(t, ())
                    continue
                bodies = tracker.push(image, t)
                self._resting_until = 0 if bodies else t + _EMPTY_ROOM_INTERVAL
                yield sight.doubt(t, image, bool(bodies)) or Shot(t, bodies, tracker.floor, skipped)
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

    def _take(self) -> tuple[float, Image | None, int]:
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._error, self._silence)
            if self._newest is None:
                raise self._error or ApplianceError(self._silence_problem)
            taken = *self._newest, self._skipped
            self._newest, self._skipped = None, 0
            return taken
