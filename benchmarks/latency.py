"""From the deciding frame's arrival to the serial write. Needs a quiet machine.

Three hundred punches would take a quarter of an hour, so the daemon runs on a clock of ours. Only
the frames around each decision come at their real pace, to a daemon that has gone to sleep.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from appliance.daemon.loop import Daemon
from appliance.daemon.tuning import tune_the_interpreter
from benchmarks._room import FRAME_GAP, bench, filmed, payloads
from benchmarks._tables import print_table
from tests.support.command import write_config
from tests.support.waiting import wait_for

PUNCHES = 300
PACED = 3  # frames either side of the one that decided last time
STATUS_LIGHTS = """
[devices.led]
type = "status"
board = "desk"
pin = 4

[devices.bulb]
type = "mqtt_status"
topic = "bulb"
"""
ENDS = ["the board has read the command", "it has read the `done` sign", "a client has heard that"]


def main() -> None:
    take, now, delays = payloads(filmed("punch")), 0.0, list[list[float]]()
    with (
        bench() as room,
        Daemon(write_config(room.folder, room.tables + STATUS_LIGHTS), lambda: now) as daemon,
    ):
        tune_the_interpreter()
        cameras = daemon.rig.mqtt_cameras()
        arrivals: list[float] = []
        heard = room.broker.listen("bulb")

        def arrive(camera: str, message: bytes) -> None:
            arrivals.append(time.monotonic())
            cameras[camera].receive(message, retained=False)

        def signs() -> list[float]:
            """When each status light was told of the latest punch."""
            blinks = [t for t, _, times in room.board.blinks.copy() if times == 2]
            shown = [it.timestamp for it in heard.messages if it.payload == b"done"]
            return [t for t in (*blinks[-1:], *shown[-1:]) if t > arrivals[-1]]

        wait_for(lambda: daemon.step(0) or heard.messages)
        wait_for(lambda: daemon.status()["boards"]["desk"]["online"])
        deciding = -len(take)
        with ThreadPoolExecutor(1) as broker_thread:
            for _ in range(PUNCHES):
                for number, (camera, payload) in enumerate(take):
                    now += FRAME_GAP
                    known = daemon.gestures
                    if paced := abs(number - deciding) <= PACED:
                        broker_thread.submit(time.sleep, FRAME_GAP)
                        sent = broker_thread.submit(arrive, camera, payload % now)
                        daemon.step()
                        sent.result()
                    else:
                        arrive(camera, payload % now)
                    daemon.step(0)
                    if daemon.gestures > known:
                        deciding = number
                        written = wait_for(lambda: room.board.changes).popleft()[0]
                        while len(signs()) < 2:
                            daemon.step(0.01)
                        delays += [[t - arrivals[-1] for t in (written, *signs())]] * paced
    ms = 1000 * np.array(delays)
    print_table(
        "From the deciding frame's arrival, undecoded",
        ["until", "punches", "median", "p99", "worst"],
        [
            [end, len(ms), *(f"{value:.2f} ms" for value in np.percentile(column, [50, 99, 100]))]
            for end, column in zip(ENDS, ms.T, strict=True)
        ],
    )
