"""`appliance run` from outside: start, CPU, memory and recovery. Needs a quiet machine."""

import socket
import statistics
import time
from collections.abc import Callable

import psutil

from benchmarks._room import Bench, bench, filmed, stream
from benchmarks._tables import print_table
from tests.support.command import run_daemon
from tests.support.room import gestures, health
from tests.support.waiting import wait_for

PAGE = "[web]\nport = 0\n"  # served, as by default, with no browser open
TRIES = 5
TAKES = 2


def start_times(room: Bench) -> tuple[list[float], list[float]]:
    """Until READY=1, and until `status` is online; from before the process exists."""
    ready, online = [], []
    address = str(room.folder / "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address)
        for _ in range(TRIES):
            heard, start = room.broker.listen(), time.monotonic()
            with run_daemon(room.folder, room.tables + PAGE, env={"NOTIFY_SOCKET": address}):
                while b"READY=1" not in systemd.recv(1024):
                    pass
                ready.append(time.monotonic() - start)
                heard.expect("appliance/office/status", "online")
                online.append(time.monotonic() - start)
    return ready, online


def recovery(room: Bench, away: Callable[[], None], back: Callable[[], None]) -> list[float]:
    """From a part's return until a command over MQTT has been confirmed by the board."""
    times = []
    for number in range(TRIES):
        away()
        time.sleep(0.5 + 0.2 * number)  # so that it returns at every phase of the retries
        back()
        start, heard, level = time.monotonic(), room.broker.listen(), str(10 + number)
        while heard.latest("appliance/office/device/lamp/level") != level:
            heard.publish("appliance/office/device/lamp/set", level)
            time.sleep(0.05)
        times.append(time.monotonic() - start)
    return times


def spread(seconds: list[float]) -> str:
    return (
        f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s of {len(seconds)}"
    )


def main() -> None:
    take = filmed("punch", "drink", "wave", "swipe_right")
    with bench() as room:
        ready, online = start_times(room)
        heard = room.broker.listen("appliance/office/+")
        with run_daemon(room.folder, room.tables + PAGE) as daemon:
            daemon.expect("the page is at")
            heard.expect("appliance/office/status", "online")
            process = psutil.Process(daemon.process.pid)
            before = sum(process.cpu_times()[:2])
            seconds = stream(heard.client.publish, ["office"], take, TAKES)
            load = (sum(process.cpu_times()[:2]) - before) / seconds
            memory, delay = process.memory_info().rss, health(heard)["delay_ms"]
            wait_for(lambda: gestures(heard).count("punch") == TAKES)
            broker = recovery(room, room.broker.stop, room.broker.start)
            board = recovery(room, room.board.unplug, room.board.plug)
    print_table(
        "The daemon, with three simulated cameras at 30 fps over MQTT and one person",
        ["", "measured"],
        [
            ["ready (READY=1)", spread(ready)],
            ["online on the broker", spread(online)],
            ["CPU, of one core", f"{load:.1%} over {seconds:.0f} s"],
            ["memory (RSS)", f"{memory / 1e6:.0f} MB"],
            ["any frame, arrival to handled", f"p50 {delay['p50']} ms, p99 {delay['p99']} ms"],
            ["back in service, broker", spread(broker)],
            ["back in service, board", spread(board)],
        ],
    )
