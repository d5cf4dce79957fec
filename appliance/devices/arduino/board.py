"""A board on its serial port, kept in conversation by a thread of its own."""

import math
import os
import select
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import serial

from appliance.core.errors import ApplianceError
from appliance.devices.arduino.link import RESEND_S, BoardLink
from appliance.devices.arduino.ports import PortFinder, open_port

REOPEN_S = 0.5
WIND_DOWN_S = 0.5
HUNG_TRIES = round(8 / RESEND_S)


class Board:
    def __init__(self, finder: PortFinder, changed: Callable[[], None]) -> None:
        self.finder = finder
        self._changed = changed
        self._session = BoardLink(finder.pattern, time.monotonic())
        self._lock = threading.Lock()
        self._port: serial.Serial | None = None
        self._stopping = threading.Event()
        self._stop_by = math.inf
        self._thread = threading.Thread(target=self._run, name="board", daemon=True)

    def start(self) -> None:
        """Slow: it tries the port."""
        self._open()
        self._thread.start()

    def stop(self) -> None:
        """Returns at once."""
        with self.session() as session:
            session.wind_down(time.monotonic())
        self._stop_by = time.monotonic() + WIND_DOWN_S
        self._stopping.set()

    def join(self) -> None:
        if self._thread.is_alive():
            self._thread.join(timeout=2)

    def alive(self) -> bool:
        return self._thread.ident is None or self._thread.is_alive()

    def status(self) -> dict[str, object]:
        with self.session() as session:
            return {key: getattr(session, key) for key in ("online", "problem", "resets", "failed")}

    @contextmanager
    def session(self) -> Iterator[BoardLink]:
        """Borrow the conversation. What it then has to say is written at once, by this thread."""
        with self._lock:
            revision = self._session.revision
            yield self._session
            if self._port and (data := self._session.poll(time.monotonic())):
                with suppress(OSError):  # it is sent again, and reading notices a lost port
                    os.write(self._port.fileno(), data)
            changed = self._session.revision != revision
        if changed:
            self._changed()

    def _open(self) -> None:
        try:
            port = open_port(self.finder.find())
        except ApplianceError as error:
            with self.session() as session:
                session.closed(str(error), time.monotonic())
            return
        with self.session() as session:
            self._port = port
            session.opened(time.monotonic())

    def _run(self) -> None:
        while True:
            if port := self._port:
                with port:
                    self._converse(port)
            if self._stopping.wait(REOPEN_S):
                break
            self._open()
        with self.session() as session:
            session.abandon(time.monotonic())

    def _converse(self, port: serial.Serial) -> None:
        incoming = select.poll()
        incoming.register(port, select.POLLIN)
        remembered, pace = False, 0.0
        while time.monotonic() < self._stop_by:
            data = _read(port) if incoming.poll(pace * 1000) else b""
            with self.session() as session:
                if data is None:
                    self._port = None
                    session.closed("it was unplugged; plug it in again", time.monotonic())
                    return
                session.feed(data, time.monotonic())
                if self._stopping.is_set() and session.idle:
                    break
                pace = session.pace
            if session.online and not remembered:
                self.finder.remember(str(port.port))
                remembered = True
            if session.unanswered > HUNG_TRIES:
                with suppress(OSError):
                    port.dtr = False  # opening raises it again, which resets the board
                break
        with self.session() as session:
            session.hang_up(time.monotonic())
        with self._lock:
            self._port = None


def _read(port: serial.Serial) -> bytes | None:
    """None if the port is gone: it then says that it is ready, and gives nothing."""
    try:
        return os.read(port.fileno(), 1024) or None
    except BlockingIOError:
        return b""
    except OSError:
        return None
