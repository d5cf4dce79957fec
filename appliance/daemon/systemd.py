"""The messages of sd_notify(3). Outside systemd they go nowhere."""

import os
import socket
import time
from contextlib import suppress


class Systemd:
    def __init__(self) -> None:
        # Taken out of the environment, so that no camera worker can feed the watchdog.
        self._address = os.environ.pop("NOTIFY_SOCKET", "")
        self._feed_every = int(os.environ.pop("WATCHDOG_USEC", 0)) / 1e6 / 4
        self._fed = -float("inf")

    def ready(self, status: str) -> None:
        self._notify("READY=1", f"STATUS={' '.join(status.split())}")

    def reloading(self) -> None:
        self._notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")

    def stopping(self) -> None:
        self._notify("STOPPING=1")

    def progressed(self) -> None:
        """Feed the watchdog, if it is time to."""
        if self._feed_every and (now := time.monotonic()) - self._fed >= self._feed_every:
            self._fed = now
            self._notify("WATCHDOG=1")

    def _notify(self, *lines: str) -> None:
        if not self._address:
            return
        address = "\0" + self._address[1:] if self._address[0] == "@" else self._address
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            link.sendto("\n".join(lines).encode(), socket.MSG_DONTWAIT, address)
