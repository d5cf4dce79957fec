"""Signals as flags, to be looked at between two pieces of work."""

import signal

STOP = ("SIGINT", "SIGTERM")


class Signal:
    """A handler may interrupt the holder of any lock, so this one takes none."""

    def __init__(self, *names: str) -> None:
        self._came = False
        for name in names:
            if hasattr(signal, name):  # Windows has no SIGHUP
                signal.signal(getattr(signal, name), self._note)

    def came(self) -> bool:
        """Whether one has come since this last said so."""
        if not self._came:
            return False
        self._came = False
        return True

    def _note(self, *_: object) -> None:
        self._came = True
