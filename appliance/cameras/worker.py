"""A camera in a process of its own, so that a driver's crash or hang costs that camera alone."""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import IO

from appliance.cameras.base import CameraStatus, FrameSink
from appliance.core.skeleton import Body, Frame, Plane
from appliance.core.threads import ONE_THREAD

STOP_SECONDS = 2.0  # for a worker to close its device
_WORD_SECONDS = 30.0  # between two words from a worker that has no frames to send
_SILENCE_SECONDS = 10.0  # after a frame
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.5, 8.0  # before a worker is started again
_SETTLED_SECONDS = 30.0  # a worker that lived this long did not die of what killed the last


@dataclass(frozen=True, slots=True)
class Shot:
    t: float
    bodies: tuple[Body, ...]
    floor: Plane | None = None
    skipped: int = 0  # images since the last shot


class Starting(str):
    """A reason for having no shots that will pass by itself."""


# Runs in the worker, so it must pickle. A str says why there are no shots just now.
Job = Callable[[], Generator[Shot | str]]


def not_installed(error: ModuleNotFoundError) -> str:
    extra = "vision,realsense" if error.name == "pyrealsense2" else "vision"
    return (
        f"{error.name} is not installed; run scripts/install again, or in the checkout: "
        f'pip install ".[{extra}]"'
    )


class WorkerCamera:
    """Runs a job in a child process, and starts another if that one ends or falls silent."""

    def __init__(self, name: str, job: Job, silence: float = _SILENCE_SECONDS) -> None:
        self._name = name
        self._job = job
        self._silence = silence
        self._status = CameraStatus("starting; wait a moment", starting=True)
        self._deadline = 0.0
        self._stopping = threading.Event()
        self._supervisor: threading.Thread | None = None

    def start(self, sink: FrameSink) -> None:
        self._stopping.clear()
        self._supervisor = threading.Thread(
            target=self._supervise, args=(sink,), name=f"camera {self._name}", daemon=True
        )
        self._supervisor.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._supervisor:
            self._supervisor.join()

    def status(self) -> CameraStatus:
        return self._status

    def _supervise(self, sink: FrameSink) -> None:
        pause = _SHORTEST_PAUSE
        while True:
            started = time.monotonic()
            try:
                ending = self._run_worker(sink)
            except OSError as error:
                ending = f"could not be started ({error.strerror})"
            if self._stopping.is_set():
                return
            problem = f"its worker {ending}; starting another" if ending else self._status.problem
            restarts = self._status.restarts + 1
            self._status = replace(self._status, problem=problem, restarts=restarts, starting=False)
            if time.monotonic() - started > _SETTLED_SECONDS:
                pause = _SHORTEST_PAUSE
            if self._stopping.wait(pause):
                return
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _run_worker(self, sink: FrameSink) -> str | None:
        """One worker's life. Returns how it ended, unless it has said so itself."""
        # The job goes through the pipe, as a stream's address may hold a password. What drivers
        # print is discarded for the same reason, and because they print it for every lost packet.
        command = [sys.executable, "-P", "-m", "appliance.cameras.worker_process"]
        environment = os.environ | ONE_THREAD
        with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment) as child:
            assert child.stdin and child.stdout
            self._deadline = time.monotonic() + _WORD_SECONDS
            reader = threading.Thread(target=self._read, args=(child.stdout, sink), daemon=True)
            reader.start()
            with suppress(OSError), child.stdin:  # closing it tells the worker to end
                pickle.dump(self._job, child.stdin)
                child.stdin.flush()
                while reader.is_alive() and time.monotonic() < self._deadline:
                    if self._stopping.wait(0.25):
                        break
            silent = reader.is_alive()
            try:
                child.wait(STOP_SECONDS)
            except TimeoutExpired:
                child.kill()
            reader.join()
        if silent:
            return "fell silent"
        return f"ended with status {child.returncode}" if child.returncode else None

    def _read(self, messages: IO[bytes], sink: FrameSink) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                message: Shot | str = pickle.load(messages)
                status = self._status
                if isinstance(message, Shot):
                    self._deadline = time.monotonic() + self._silence
                    skipped = status.skipped + message.skipped
                    self._status = CameraStatus(restarts=status.restarts, skipped=skipped)
                    sink(Frame(message.t, self._name, message.bodies, message.floor))
                    continue
                self._deadline = time.monotonic() + _WORD_SECONDS
                starting = isinstance(message, Starting)
                # While it tries again, the last real problem says more than "wait a moment".
                if not starting or status.starting or not status.problem:
                    self._status = replace(status, problem=str(message), starting=starting)
