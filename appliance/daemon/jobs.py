"""Short jobs that other threads have the daemon's run, between two frames."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from appliance.core.errors import ApplianceError

T = TypeVar("T")

MAX_JOBS = 256
STOPPING = "the appliance is stopping; wait for it to return"


class Jobs:
    def __init__(self, wakeup: threading.Event) -> None:
        self._wakeup = wakeup
        self._waiting: queue.Queue[tuple[Callable[[], Any], Future[Any]]] = queue.Queue(MAX_JOBS)
        self._stopped = False

    def add(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        try:
            self._waiting.put_nowait((job, future))
        except queue.Full:
            future.set_exception(ApplianceError("the appliance is too busy; try again"))
        self._wakeup.set()
        if self._stopped:
            self.run()
        return future

    def run(self) -> None:
        for _ in range(self._waiting.qsize()):
            try:
                job, future = self._waiting.get_nowait()
            except queue.Empty:
                return
            if future.set_running_or_notify_cancel():
                try:
                    if self._stopped:
                        raise ApplianceError(STOPPING)
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)

    def stop(self) -> None:
        """Refuse those that wait, and all that come."""
        self._stopped = True
        self.run()
