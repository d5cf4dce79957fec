"""Logs that suit the journal, never flood it, and never hold up a frame."""

import logging
import os
import queue
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from logging.handlers import QueueHandler, QueueListener

WINDOW = 60.0  # seconds
# Lines a window from one place in the code. Gestures are INFO, and --verbose's traffic is DEBUG.
BURST = {logging.INFO: 120, logging.DEBUG: 12_000}
BURST_OTHERWISE = 10
_MAX_WAITING = 1000
_SYSLOG_PRIORITY = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3}


@dataclass(slots=True)
class _Window:
    start: float
    lines: int = 0


class RateLimit(logging.Filter):
    """Lets each place in the code speak so often, and later says how much was left out."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__()
        self._clock = clock
        self._windows: dict[tuple[str, int], _Window] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        now, burst = self._clock(), BURST.get(record.levelno, BURST_OTHERWISE)
        window = self._windows.setdefault((record.pathname, record.lineno), _Window(now))
        if now - window.start >= WINDOW:
            if window.lines > burst:
                record.msg = f"{record.msg} ({window.lines - burst} more like this were left out)"
            window.start, window.lines = now, 0
        window.lines += 1
        return window.lines <= burst


class _JournalFormatter(logging.Formatter):
    """The journal adds the time, and reads each line's priority from its prefix."""

    def format(self, record: logging.LogRecord) -> str:
        prefix = f"<{_SYSLOG_PRIORITY.get(record.levelno, 2)}>"
        return "\n".join(prefix + line for line in super().format(record).splitlines())


class _DroppingHandler(QueueHandler):
    def enqueue(self, record: logging.LogRecord) -> None:
        with suppress(queue.Full):
            super().enqueue(record)


def _stderr_is_the_journal() -> bool:
    # A terminal started by systemd inherits the variable, so it must name this very stream.
    if not (stream := os.environ.get("JOURNAL_STREAM")):
        return False
    stderr = os.fstat(sys.stderr.fileno())
    return stream == f"{stderr.st_dev}:{stderr.st_ino}"


@contextmanager
def logging_to_stderr(level: int = logging.INFO) -> Iterator[None]:
    """Our lines from `level` up, and libraries' errors, written by a thread of their own."""
    writer = logging.StreamHandler()
    writer.setFormatter(
        _JournalFormatter()
        if _stderr_is_the_journal()
        else logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S")
    )
    waiting: queue.Queue[logging.LogRecord] = queue.Queue(_MAX_WAITING)
    handler, listener = _DroppingHandler(waiting), QueueListener(waiting, writer)
    handler.addFilter(RateLimit())
    root = logging.getLogger()
    root.setLevel(logging.ERROR)
    logging.getLogger("appliance").setLevel(level)
    root.addHandler(handler)
    listener.start()
    try:
        yield
    finally:
        root.removeHandler(handler)
        with suppress(queue.Full):
            listener.stop()
