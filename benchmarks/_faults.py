"""The soak's faults. Each lasts while its `with` block does."""

import resource
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from appliance.mqtt.client import MAX_AGE

if TYPE_CHECKING:
    from benchmarks.soak import Soak

FAULTS: dict[str, Callable[["Soak"], AbstractContextManager[None]]] = {}
TOPICS = "appliance/office/camera/left/frame", "appliance/office/device/drawer/set"
GARBAGE = b'{"t": 1, "bodies": [{"joi', b"\xff\xfe", b'{"t": NaN}', b"9" * 2**21, b"[" * 10**5


def fault(steps: Callable[["Soak"], Iterator[None]]) -> None:
    FAULTS[steps.__name__.replace("_", " ")] = contextmanager(steps)


@fault
def broker_restarts(soak: "Soak") -> Iterator[None]:
    connections = soak.daemon.status()["broker"]["connections"]
    soak.room.broker.stop()
    yield
    soak.room.broker.start()
    soak.listen()
    soak.wait(lambda status: status["broker"]["connections"] > connections)


@fault
def broker_hangs(soak: "Soak") -> Iterator[None]:
    soak.room.broker.process.send_signal(signal.SIGSTOP)
    yield
    time.sleep(MAX_AGE)
    soak.room.broker.process.send_signal(signal.SIGCONT)


@fault
def home_assistant_restarts(soak: "Soak") -> Iterator[None]:
    soak.heard.publish("homeassistant/status", "online")
    yield


@fault
def bad_payloads(soak: "Soak") -> Iterator[None]:
    for topic in TOPICS:
        for payload in GARBAGE:
            soak.heard.publish(topic, payload)
    yield


@fault
def flood(soak: "Soak") -> Iterator[None]:
    for topic in TOPICS * 500:
        soak.heard.client.publish(topic, b"flood")
    yield


@fault
def board_is_unplugged(soak: "Soak") -> Iterator[None]:
    soak.room.board.unplug()
    yield
    soak.wait(lambda status: not status["boards"]["desk"]["online"])
    soak.room.board.plug()


@fault
def board_resets(soak: "Soak") -> Iterator[None]:
    resets = soak.daemon.status()["boards"]["desk"]["resets"]
    soak.room.board.reset()
    yield
    soak.wait(lambda status: status["boards"]["desk"]["resets"] > resets)


@fault
def serial_bytes_are_garbled(soak: "Soak") -> Iterator[None]:
    soak.room.board.loss = 0.3
    yield
    soak.wait(soak.settled)
    soak.room.board.loss = 0


@fault
def camera_is_lost(soak: "Soak") -> Iterator[None]:
    soak.lost = soak.random.choice(list(soak.clocks))
    yield
    soak.lost = None


@fault
def camera_clock_jumps(soak: "Soak") -> Iterator[None]:
    soak.clocks[soak.random.choice(list(soak.clocks))] = soak.random.uniform(-1e6, 1e6)
    yield


@fault
def disk_is_full(soak: "Soak") -> Iterator[None]:
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    yield
    soak.wait(soak.settled)
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@fault
def bad_config_is_reloaded_then_a_good_one(soak: "Soak") -> Iterator[None]:
    path = soak.daemon.config_path
    sound = path.read_text()
    for text in "typo = 1\n" + sound, sound:
        path.write_text(text)
        reloading = soak.daemon.reload()
        soak.wait(lambda _, done=reloading.done: done())
        assert (reloading.exception() is None) == (text == sound)
    yield
