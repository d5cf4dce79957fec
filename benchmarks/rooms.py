"""Twenty daemons on one mosquitto, all on this machine. Needs a quiet one."""

import statistics
from contextlib import ExitStack

import psutil

from appliance.mqtt.connection import Connection
from appliance.mqtt.settings import MqttSettings
from benchmarks._room import CAMERAS, FRAME_GAP, bench, filmed, stream
from benchmarks._tables import print_table
from tests.support.command import run_daemon
from tests.support.room import gestures, health
from tests.support.waiting import wait_for

ROOMS = [f"room{number}" for number in range(20)]
PUNCHES = 8


def cpu_seconds() -> float:
    us = psutil.Process()
    return sum(sum(process.cpu_times()[:2]) for process in [us, *us.children()])


def main() -> None:
    take = filmed("punch")
    with bench() as building, ExitStack() as running:
        broker = building.broker
        heard = broker.listen("appliance/+/+")
        for name in ROOMS:
            running.enter_context(run_daemon(building.folder / name, broker.table + CAMERAS, name))
        wait_for(lambda: all(health(heard, name) for name in ROOMS), seconds=300)
        before = cpu_seconds()
        # With no thread of its own it writes at once, and so leaves the cores to the rooms.
        cameras = Connection(MqttSettings(host="127.0.0.1", port=broker.port), "cameras", print)
        cameras.open()
        seconds = stream(cameras.client.publish, ROOMS, take, PUNCHES)
        cameras.close(goodbye=True)
        needed = (cpu_seconds() - before) / (len(take) * PUNCHES * FRAME_GAP)
        wait_for(lambda: all(health(heard, name)["people"] is None for name in ROOMS))
        last = [health(heard, name) for name in ROOMS]
        found = sum(gestures(heard, name).count("punch") for name in ROOMS)
    frames = len(ROOMS) * len(take) * PUNCHES
    delays = [room["delay_ms"]["p99"] for room in last]
    print_table(
        f"{len(ROOMS)} rooms of three simulated cameras at 30 fps, on one broker",
        ["", "measured"],
        [
            ["frames a second", round(frames / seconds)],
            ["frames dropped", f"{sum(room['errors'] for room in last)} of {frames}"],
            ["punches published", f"{found} of {len(ROOMS) * PUNCHES}"],
            ["p99 delay, median room", f"{statistics.median(delays):.1f} ms"],
            ["p99 delay, worst room", f"{max(delays):.1f} ms"],
            ["cores needed by rooms, broker and sender", f"{needed:.2f}"],
        ],
    )
