"""The soak's faults. Each lasts while its `with` block does."""

import resource
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from appliance.mqtt.client import MAX_AGE
from tests.support.command import Command
from tests.support.waiting import wait_for

if TYPE_CHECKING:
    from benchmarks.soak import Soak

Fault = Callable[["Soak"], AbstractContextManager[None]]
IN_A_VISIT: dict[str, Fault] = {}
IN_THE_WAIT: dict[str, Fault] = {}  # for the vacancy rule
EMPTY_FOR = 20
SET_DRAWER = "appliance/office/device/drawer/set"
TOPICS = "appliance/office/camera/left/frame", SET_DRAWER
GARBAGE = b'{"t": 1, "bodies": [{"joi', b"\xff\xfe", b'{"t": NaN}', b"9" * 2**21, b"[" * 10**5


def fault(*kinds: dict[str, Fault]) -> Callable[[Callable[["Soak"], Iterator[None]]], None]:
    def enter(steps: Callable[["Soak"], Iterator[None]]) -> None:
        for faults in kinds:
            when = "in a visit" if faults is IN_A_VISIT else "in the wait"
            faults[f"{steps.__name__.replace('_', ' ')} {when}"] = contextmanager(steps)

    return enter


@fault(IN_A_VISIT, IN_THE_WAIT)
def broker_restarts(soak: "Soak") -> Iterator[None]:
    connections = soak.daemon.status()["broker"]["connections"]
    soak.room.broker.stop()
    yield
    soak.room.broker.start()
    soak.listen()
    soak.wait(lambda status: status["broker"]["connections"] > connections)


@fault(IN_A_VISIT)
def broker_hangs(soak: "Soak") -> Iterator[None]:
    soak.room.broker.process.send_signal(signal.SIGSTOP)
    yield
    time.sleep(MAX_AGE)
    soak.room.broker.process.send_signal(signal.SIGCONT)


@fault(IN_A_VISIT)
def home_assistant_restarts(soak: "Soak") -> Iterator[None]:
    soak.heard.publish("homeassistant/status", "online")
    yield


@fault(IN_A_VISIT)
def bad_payloads(soak: "Soak") -> Iterator[None]:
    for topic in TOPICS:
        for payload in GARBAGE:
            soak.heard.publish(topic, payload)
    yield


@fault(IN_A_VISIT)
def flood(soak: "Soak") -> Iterator[None]:
    for topic in TOPICS * 500:
        soak.heard.client.publish(topic, b"flood")
    yield


@fault(IN_A_VISIT, IN_THE_WAIT)
def board_is_unplugged(soak: "Soak") -> Iterator[None]:
    soak.room.board.unplug()
    yield
    soak.wait(lambda status: not status["boards"]["desk"]["online"])
    soak.room.board.plug()


@fault(IN_A_VISIT)
def board_resets(soak: "Soak") -> Iterator[None]:
    resets = soak.daemon.status()["boards"]["desk"]["resets"]
    soak.room.board.reset()
    yield
    soak.wait(lambda status: status["boards"]["desk"]["resets"] > resets)


@fault(IN_A_VISIT)
def serial_bytes_are_garbled(soak: "Soak") -> Iterator[None]:
    soak.room.board.loss = 0.3
    yield
    soak.wait(soak.settled)
    soak.room.board.loss = 0


@fault(IN_A_VISIT)
def camera_is_lost(soak: "Soak") -> Iterator[None]:
    soak.lost = {soak.random.choice(list(soak.clocks))}
    yield
    soak.lost = set()


@fault(IN_A_VISIT)
def camera_clock_jumps(soak: "Soak") -> Iterator[None]:
    soak.clocks[soak.random.choice(list(soak.clocks))] = soak.random.uniform(-1e6, 1e6)
    yield


@fault(IN_A_VISIT)
def disk_is_full(soak: "Soak") -> Iterator[None]:
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    yield
    soak.wait(soak.settled)
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@fault(IN_A_VISIT)
def bad_config_is_reloaded_then_a_good_one(soak: "Soak") -> Iterator[None]:
    sound = soak.config.read_text()
    assert soak.reload("typo = 1\n" + sound)
    assert not soak.reload(sound)
    yield


@fault(IN_A_VISIT)
def daemon_is_frozen_while_a_command_comes(soak: "Soak") -> Iterator[None]:
    with _as_a_process(soak) as daemon:
        daemon.process.send_signal(signal.SIGSTOP)
        soak.heard.publish(SET_DRAWER, "open")
        time.sleep(MAX_AGE + 0.2)
        daemon.process.send_signal(signal.SIGCONT)
        daemon.expect("drawer/set")
    yield


@fault(IN_A_VISIT)
def daemon_is_killed_in_mid_move_and_the_board_resets(soak: "Soak") -> Iterator[None]:
    board, sound = soak.room.board, soak.config.read_text()
    soak.config.write_text(sound.replace("speed = 600", "speed = 60"))
    with _as_a_process(soak) as daemon:
        soak.heard.publish(SET_DRAWER, "close" if soak.drawer_open else "open")
        wait_for(lambda: board.changes)
        daemon.stop(signal.SIGKILL)
        board.changes.pop()  # the one that was asked for
        board.reset()
        soak.config.write_text(sound)
    soak.counts["untrue"] += soak.daemon.status()["devices"]["drawer"]["state"] is not None
    yield


@fault(IN_THE_WAIT)
def all_cameras_stop_just_before_the_deadline(soak: "Soak") -> Iterator[None]:
    soak.stand_empty(EMPTY_FOR - 1)
    soak.lost = set(soak.clocks)
    yield
    soak.counts["untrue"] += soak.daemon.status()["people"] is not None
    soak.lost = set()


@fault(IN_THE_WAIT)
def a_camera_drops_out_now_and_then(soak: "Soak") -> Iterator[None]:
    for _ in range(EMPTY_FOR // 5):
        soak.lost = {soak.random.choice(list(soak.clocks))}
        soak.stand_empty(3)
        soak.lost = set()
        soak.stand_empty(4)
    yield


@fault(IN_THE_WAIT)
def daemon_restarts(soak: "Soak") -> Iterator[None]:
    soak.stand_empty(EMPTY_FOR / 2)
    with soak.stopped():
        pass
    yield


@fault(IN_THE_WAIT)
def empty_for_is_edited(soak: "Soak") -> Iterator[None]:
    soak.stand_empty(EMPTY_FOR / 2)
    sound = soak.config.read_text()
    soak.reload(sound.replace(f"empty_for = {EMPTY_FOR}", f"empty_for = {EMPTY_FOR + 1}"))
    yield
    soak.reload(sound)


@fault(IN_THE_WAIT)
def pause(soak: "Soak") -> Iterator[None]:
    soak.daemon.pause(True)
    yield
    soak.daemon.pause(False)


@contextmanager
def _as_a_process(soak: "Soak") -> Iterator[Command]:
    """For what only a process can suffer, `appliance run` takes over the same state."""
    with soak.stopped(), Command("run", "--config", soak.config) as daemon:
        daemon.expect("board desk is online")
        daemon.expect("connected to the broker")
        soak.heard.expect("appliance/office/status", "online")
        yield daemon
