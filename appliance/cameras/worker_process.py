"""The child's side of a WorkerCamera: a job comes in on stdin, and its shots go out on stdout."""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import BinaryIO

from appliance.cameras.worker import STOP_SECONDS, Job, Shot, not_installed
from appliance.core.errors import ApplianceError

_SHORTEST_PAUSE, _LONGEST_PAUSE = 1.0, 15.0  # between looks for a camera that is not there


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the daemon, which then stops us
    # The pipes are moved out of libraries' way: they print, and on Windows loading one would
    # wait for our read of stdin to end.
    orders, messages = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    stopping = threading.Event()

    def send(message: Shot | str) -> None:
        pickle.dump(message, messages)
        messages.flush()

    try:
        job = pickle.load(orders)
        threading.Thread(target=_end_with_parent, args=(orders, stopping), daemon=True).start()
        _run(job, send, stopping)
    except ModuleNotFoundError as error:
        send(not_installed(error))
    except Exception as error:
        send(f"its worker failed with {error!r}; starting another")
    finally:
        os._exit(0)  # without waiting for threads that are inside a driver


def _run(job: Job, send: Callable[[Shot | str], None], stopping: threading.Event) -> None:
    """Waits here for a missing camera, which is cheap. After a loss, a new process starts clean."""
    delivered, threads = False, threading.active_count()
    while not stopping.is_set():
        started = time.monotonic()
        try:
            with closing(job()) as messages:
                for message in messages:
                    if stopping.is_set():
                        return
                    send(message)
                    delivered |= isinstance(message, Shot)
            return
        except ApplianceError as error:
            send(str(error))
        # A thread that hangs in a driver keeps the device until this process ends.
        if delivered or threading.active_count() > threads:
            return
        stopping.wait(min(_SHORTEST_PAUSE + time.monotonic() - started, _LONGEST_PAUSE))


def _end_with_parent(orders: BinaryIO, stopping: threading.Event) -> None:
    orders.read()  # ends when the daemon closes the pipe, or dies
    stopping.set()
    time.sleep(STOP_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    main()
