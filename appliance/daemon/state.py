"""What outlasts a restart: small files in the state folder."""

import json
import logging
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from appliance.core.errors import ApplianceError
from appliance.core.storage import replacing

log = logging.getLogger(__name__)
T = TypeVar("T")

RETRY_SECONDS = 5.0
MAX_APPENDED = 4 * 2**20  # bytes in a log, which then takes the place of the one before it
_MAX_LINES_WAITING = 1000
_LOCK_TRIES = 20


def in_use(folder: Path) -> bool:
    """Whether a daemon has it. Changes nothing."""
    try:
        handle = os.open(folder, os.O_RDONLY)
    except OSError:
        return False
    try:
        return not _lock(handle, shared=True)
    finally:
        os.close(handle)


def _lock(handle: int, shared: bool = False) -> bool:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(handle, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def appended_files(path: Path) -> tuple[Path, Path]:
    """The two halves of a log, the older first."""
    return path.with_suffix(f".old{path.suffix}"), path


class StateFolder:
    """Writes on a thread of its own. A disk that is slow, full or read-only stops nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem: str | None = None
        self._unwritten: dict[str, Any] = {}
        self._lines: dict[str, deque[bytes]] = {}
        self._callbacks: deque[Callable[[], None]] = deque(maxlen=_MAX_LINES_WAITING)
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
            return parse(msgspec.json.decode(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, RecursionError, ApplianceError) as error:
            log.warning("%s cannot be used (%s); it is kept as %s.unread", path, error, name)
            with suppress(OSError):
                path.replace(path.with_name(f"{name}.unread"))
            return None

    def save(self, name: str, contents: Any, then: Callable[[], None] | None = None) -> None:
        """`then` is called on the folder's thread, once the write has been tried."""
        self._unwritten[name] = contents
        if then:
            self._callbacks.append(then)
        self._due.set()

    def append(self, name: str, line: bytes) -> None:
        """Add to a log."""
        self._lines.setdefault(name, deque(maxlen=_MAX_LINES_WAITING)).append(line)
        self._due.set()

    def _take(self) -> None:
        self._lock = os.open(self.path, os.O_RDONLY)
        for _ in range(_LOCK_TRIES):  # `in_use` has it for a moment
            if _lock(self._lock):
                return
            time.sleep(0.05)
        raise ApplianceError(
            f"another daemon is running with the state folder {self.path}; stop it "
            "(systemctl stop gesture-appliance), or give this one its own state_dir"
        )

    def _run(self) -> None:
        last = False
        while not last:
            self._due.wait(RETRY_SECONDS if self.problem else None)
            self._due.clear()
            last, problem = self._stopping, None
            callbacks = [self._callbacks.popleft() for _ in range(len(self._callbacks))]
            writes = [partial(self._replace, name) for name in list(self._unwritten)]
            for write in *writes, *(partial(self._extend, name) for name in list(self._lines)):
                try:
                    write()
                except OSError as error:
                    problem = (
                        f"cannot write to {self.path} ({error.strerror}), so a restart would "
                        "forget the latest changes; free some space, or check state_dir"
                    )
            for callback in callbacks:
                callback()
            if problem and problem != self.problem:
                log.warning("%s", problem)
            self.problem = problem

    def _replace(self, name: str) -> None:
        contents = self._unwritten.pop(name)
        try:
            with replacing(self.path / name) as file:
                file.write(json.dumps(contents).encode())
        except OSError:
            self._unwritten.setdefault(name, contents)
            raise

    def _extend(self, name: str) -> None:
        older, path = appended_files(self.path / name)
        if not (lines := self._lines[name].copy()):
            return
        with path.open("a+b") as file:
            torn = file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
            file.write(b"\n" * bool(torn) + b"".join(line + b"\n" for line in lines))
            full = file.tell() > MAX_APPENDED
        for _ in lines:
            self._lines[name].popleft()
        if full:
            path.replace(older)
