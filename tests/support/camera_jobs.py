"""Jobs for a WorkerCamera that misbehave as drivers do. A shot's t is its worker's process id."""

import os
import time

from appliance.cameras.worker import Shot
from appliance.core.errors import ApplianceError


def steady():
    while True:
        os.write(1, b"a library's chatter\n")
        yield Shot(os.getpid(), (), dropped=1)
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


def absent_until(path):
    if not path.exists():
        raise ApplianceError("not plugged in; plug it in")
    try:
        yield from steady()
    finally:
        path.write_text("closed")
