"""Jobs for a WorkerCamera that misbehave as drivers do. A shot's t is its worker's process id."""

import os
import time
from functools import partial

from appliance.cameras.worker import Shot, Starting
from appliance.cameras.worker_feed import Feed
from appliance.core.errors import ApplianceError


def steady():
    while True:
        os.write(1, b"a library's chatter\n")
        yield Shot(os.getpid(), (), skipped=1)
        time.sleep(0.02)


def crashing():
    yield Shot(os.getpid(), ())
    os._exit(11)


def hanging():
    yield Shot(os.getpid(), ())
    time.sleep(3600)


def failing():
    yield Shot(os.getpid(), ())
    raise ZeroDivisionError


def stuck_in_the_driver():
    """Its device never starts, and stays taken for as long as the process lives."""
    feed = Feed(0.05, f"process {os.getpid()} gets no images")
    yield from feed.shots(partial(time.sleep, 3600), None, None)


def slow_to_start():
    for _ in range(3):
        yield Starting("downloading")
        time.sleep(0.5)
    while True:
        yield Shot(time.monotonic(), ())
        time.sleep(0.02)


def absent_until(path):
    if not path.exists():
        raise ApplianceError("not plugged in; plug it in")
    try:
        yield from steady()
    finally:
        path.write_text("closed")
