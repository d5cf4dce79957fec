"""How other threads hand work to the daemon's."""

import threading
from collections import Counter, deque
from typing import Generic, TypeVar

T = TypeVar("T")


class Inbox(Generic[T]):
    """A bounded lane for each sender, so that a flood pushes out only its own oldest items.

    Lanes must come from a bounded set.
    """

    def __init__(self, limit: int, wakeup: threading.Event) -> None:
        self.urgent = True  # whether an item wakes the taker
        self._limit = limit
        self._wakeup = wakeup
        self._lanes: dict[str, deque[T]] = {}
        self._overflow: Counter[str] = Counter()
        self._lock = threading.Lock()

    def put(self, lane: str, item: T) -> None:
        with self._lock:
            items = self._lanes.setdefault(lane, deque(maxlen=self._limit))
            if len(items) == self._limit:
                self._overflow[lane] += 1
            items.append(item)
        if self.urgent:
            self._wakeup.set()

    def take(self) -> dict[str, deque[T]]:
        with self._lock:
            lanes, self._lanes = self._lanes, {}
        return lanes

    def overflowed(self, lane: str | None = None) -> int:
        """How many items were pushed out of one lane, or of all."""
        with self._lock:
            return self._overflow.total() if lane is None else self._overflow[lane]
