"""What outlasts a restart: small JSON files in the state folder."""

import json
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from appliance.core.errors import ApplianceError
from appliance.core.storage import replacing

log = logging.getLogger(__name__)
T = TypeVar("T")

RETRY_SECONDS = 5.0


class StateFolder:
    """Writes on a thread of its own. A disk that is slow, full or read-only stops nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem: str | None = None
        self._unwritten: dict[str, Any] = {}
        self._due = threading.Event()
        self._stopping = False
        self._lock: int | None = None
        self._thread = threading.Thread(target=self._run, name="state", daemon=True)

    def start(self) -> None:
        """Raises ApplianceError if another daemon has the folder."""
        with suppress(OSError):  # the first write reports it
            self.path.mkdir(parents=True, exist_ok=True)
            self._take()
            for draft in self.path.glob(".*.json.*.part"):  # left by a power cut
                draft.unlink()
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._due.set()
        self._thread.join(timeout=5)
        if self._lock is not None:
            os.close(self._lock)

    def load(self, name: str, parse: Callable[[Any], T]) -> T | None:
        """None if there is no such file. One that cannot be used is set aside, not overwritten."""
        path = self.path / name
        try:
            return parse(json.loads(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, RecursionError, ApplianceError) as error:
            log.warning("%s cannot be used (%s); it is kept as %s.unread", path, error, name)
            with suppress(OSError):
                path.replace(path.with_name(f"{name}.unread"))
            return None

    def save(self, name: str, contents: Any) -> None:
        self._unwritten[name] = contents
        self._due.set()

    def _take(self) -> None:
        if sys.platform != "win32":
            import fcntl

            self._lock = os.open(self.path, os.O_RDONLY)
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ApplianceError(
                    f"another daemon is running with the state folder {self.path}; stop it "
                    "(systemctl stop gesture-appliance), or give this one its own state_dir"
                ) from None

    def _run(self) -> None:
        last = False
        while not last:
            self._due.wait(RETRY_SECONDS if self.problem else None)
            self._due.clear()
            last, problem = self._stopping, None
            for name in list(self._unwritten):
                contents = self._unwritten.pop(name)
                try:
                    with replacing(self.path / name) as file:
                        file.write(json.dumps(contents).encode())
                except OSError as error:
                    self._unwritten.setdefault(name, contents)
                    problem = (
                        f"cannot write to {self.path} ({error.strerror}), so a restart would "
                        "forget the latest changes; free some space, or check state_dir"
                    )
            if problem and problem != self.problem:
                log.warning("%s", problem)
            self.problem = problem
