"""What goes wrong with boards and serial links, against the firmware in simavr."""

import itertools
import json
import random
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from appliance.core.errors import ApplianceError
from appliance.devices.arduino.board import Board
from appliance.devices.arduino.ports import PortFinder
from appliance.devices.device import Surroundings
from appliance.devices.memory import Remembered
from tests.support.control import DEVICES, DRAWER, LAMP, RELAY, Running, settings
from tests.support.simavr import Arduino
from tests.support.waiting import wait_for


@pytest.fixture
def control(arduino, tmp_path):
    with Running(settings(arduino.port), tmp_path / "state") as control:
        control.until_online()
        yield control


def levels(arduino, pin):
    return [level for _, level in arduino.edges(pin)]


def test_two_boards_work_side_by_side_and_one_can_fail(arduino, tmp_path):
    with Arduino(tmp_path, "second") as second:
        boards = {"desk": {"port": str(arduino.port)}, "door": {"port": str(tmp_path / "sec*nd")}}
        devices = DEVICES | {"porch": {"type": "light", "board": "door", "pin": LAMP}}
        with Running(settings("", boards=boards, devices=devices), tmp_path / "state") as control:
            control.until_online()
            control.command("porch", "on")
            control.until_state("porch", "on")
            assert (second.level(LAMP), arduino.level(LAMP)) == (1, 0)
            second.unplug()
            control.until_state("porch", None)
            control.command("relay", "on")
            control.until(lambda: arduino.level(RELAY) == 0)


def test_while_the_board_is_deaf_after_opening_a_light_waits_and_a_move_goes_stale(
    arduino, tmp_path
):
    awake = time.monotonic() + 2.5
    arduino.to_board = lambda data: data if time.monotonic() > awake else b""
    with Running(settings(arduino.port, speed=600), tmp_path / "state") as control:
        for name, text in ("lamp", "toggle"), ("drawer", "open"), *[("lamp", "toggle")] * 2:
            control.command(name, text)
        assert control.device("lamp")["state"] is None
        control.until(lambda: levels(arduino, LAMP) == [0, 1, 0, 1])
        assert "did not answer in time" in control.device("drawer")["problem"]
        assert (control.board["failed"], arduino.pulses(DRAWER)) == (1, [])


def test_unplugged_in_mid_move_it_recovers_and_replays_nothing(arduino, control):
    control.command("lamp", "on")
    control.command("drawer", "open")
    control.until(lambda: (control.device("drawer")["level"] or 0) > 20)
    arduino.unplug()
    control.until(lambda: not control.board["online"])
    with pytest.raises(ApplianceError, match="drawer: board offline"):
        control.command("drawer", "close")
    before = arduino.angles(DRAWER)
    arduino.plug()
    control.until_state("lamp", "on")
    time.sleep(0.3)
    assert (arduino.level(LAMP), arduino.angles(DRAWER)) == (1, before)
    assert "went offline" in control.device("drawer")["problem"]
    assert control.device("drawer")["level"] is None
    known = 10 + 1.1 * control.devices.states()["drawer"].presumed
    control.command("drawer", "close")
    control.until_state("drawer", "closed")
    assert arduino.angles(DRAWER)[len(before)] == pytest.approx(known - 1.8, abs=1.5)
    assert control.device("drawer")["problem"] is None


def test_a_board_is_followed_to_its_new_name_and_a_stranger_is_left_alone(arduino, tmp_path):
    def plugged_in():
        both = {"ours": arduino, "theirs": stranger}.items()
        return [
            SimpleNamespace(device=uno.device, vid=0x2341, pid=0x43, serial_number=number)
            for number, uno in both
            if uno.port.exists()
        ]

    stranger, first_name = Arduino(tmp_path, "stranger"), arduino.device
    board = Board(PortFinder(first_name, plugged_in), lambda: None)
    lamp = settings("x").devices["lamp"].build("lamp", Surroundings({"desk": board}, *[None] * 4))
    lamp.recall(Remembered(value=255))
    with board.session() as session:
        session.configure([lamp], time.monotonic())
    board.start()
    try:
        wait_for(lambda: board.status()["online"])
        time.sleep(0.3)
        arduino.unplug()
        wait_for(lambda: "that was" in (board.status()["problem"] or ""))
        with stranger:  # takes the lowest free name, as a rule the one just given up
            time.sleep(0.7)
            arduino.plug()
            wait_for(lambda: board.status()["online"])
            assert (arduino.level(LAMP), stranger.level(LAMP)) == (1, None)
    finally:
        board.stop()
        board.join()


def test_after_one_brown_out_lights_return_and_the_move_ends_more_gently(arduino, control):
    control.command("lamp", "on")
    control.command("drawer", "50")
    control.until(lambda: (control.device("drawer")["level"] or 0) > 15)
    arduino.reset()
    control.until(lambda: control.board["resets"] == 1)
    control.until(lambda: control.device("drawer")["level"] == 50)
    assert levels(arduino, LAMP) == [0, 1, None, 1]
    steps = [b - a for a, b in itertools.pairwise(arduino.angles(DRAWER))]
    assert max(steps) < 3
    assert sum(0.5 < step < 1.3 for step in steps) > 10
    assert control.board["failed"] == 0


def test_a_servo_that_always_browns_the_board_out_is_given_up_on(arduino, control):
    control.command("lamp", "on")
    control.command("drawer", "open")
    for resets in 1, 2:
        pulses = len(arduino.pulses(DRAWER))
        control.until(lambda pulses=pulses: len(arduino.pulses(DRAWER)) > pulses + 3)
        arduino.reset()
        control.until(lambda resets=resets: control.board["resets"] == resets)
    control.until_state("lamp", "on")
    pulses = arduino.pulses(DRAWER)
    time.sleep(0.5)
    assert (arduino.pulses(DRAWER), arduino.level(LAMP)) == (pulses, 1)
    assert "power supply of their own" in control.device("drawer")["problem"]


class BadCable:
    """Drops, garbles, splits and delays."""

    def __init__(self, seed):
        self.rng, self.held = random.Random(seed), b""

    def __call__(self, data):
        for byte in data:
            hit = self.rng.random() < 0.01
            self.held += self.rng.randbytes(self.rng.randrange(3)) if hit else bytes([byte])
        cut = self.rng.randrange(40)
        passed, self.held = self.held[:cut], self.held[cut:]
        return passed


def test_over_a_bad_cable_each_command_acts_once(arduino, control):
    arduino.to_board, arduino.to_host = BadCable(1), BadCable(2)
    for state in ["on", "off"] * 8:
        control.command("lamp", "toggle")
        control.until_state("lamp", state)
    assert levels(arduino, LAMP) == [0, 1] * 8 + [0]
    assert (control.board["failed"], arduino.pulses(DRAWER)) == (0, [])


def test_over_a_dead_cable_a_command_is_reported_as_failed_and_never_acts(arduino, control):
    held = bytearray()
    arduino.to_board = lambda data: held.extend(data) or b""
    control.command("drawer", "open")
    control.until(lambda: control.board["failed"] == 1)
    assert "does not answer" in control.board["problem"]
    backlog = iter([bytes(held)])
    arduino.to_board = lambda data: next(backlog, b"") + data
    control.until_online()
    assert arduino.pulses(DRAWER) == []


def stored(file, device):
    devices = json.loads(file.read_text())["memory"]["devices"] if file.exists() else []
    return next((it for it in devices if it["device"] == device), {})


@pytest.mark.parametrize("outage", ["daemon only", "board reset", "power cut"])
def test_after_a_kill_in_mid_move_the_next_begins_where_the_drawer_is(arduino, tmp_path, outage):
    file = tmp_path / "state" / "devices.json"
    command = [sys.executable, "-m", "tests.support.control", arduino.port, file.parent, "40"]
    with subprocess.Popen(command) as daemon:
        try:
            wait_for(lambda: stored(file, "drawer").get("value", 0) > 1500)
            if outage == "power cut":
                arduino.unplug()
        finally:
            daemon.kill()
    counts = []
    wait_for(lambda: counts.append(len(arduino.pulses(DRAWER))) or counts[-40:-39] == counts[-1:])
    if outage != "daemon only":
        arduino.unplug()
        arduino.plug()
    if outage == "power cut":
        contents = json.loads(file.read_text())
        contents["saved"] |= {"boot": "an earlier one", "wall": time.time() - 3600}
        file.write_text(json.dumps(contents))
    before = arduino.angles(DRAWER)
    with Running(settings(arduino.port), file.parent) as control:
        control.until_online()
        assert arduino.level(LAMP) == (outage != "power cut")
        known = pytest.approx((before[-1] - 10) / 1.1, abs=2) if outage == "daemon only" else None
        assert control.device("drawer")["level"] == known
        assert arduino.angles(DRAWER) == before
        control.command("drawer", "close")
        control.until(lambda: len(arduino.angles(DRAWER)) > len(before))
        jump = 3 if outage == "daemon only" else 15  # a board that was reset has only our estimate
        assert arduino.angles(DRAWER)[len(before)] == pytest.approx(before[-1], abs=jump)
        assert arduino.angles(DRAWER)[len(before)] < before[-1] + 3  # the estimate is never ahead


def test_a_second_daemon_waits_for_the_port_and_disturbs_nothing(arduino, control, tmp_path):
    control.command("lamp", "on")
    control.until_state("lamp", "on")
    with Running(settings(arduino.port), tmp_path / "other") as second:
        assert "in use by another program; stop that one" in second.board["problem"]
    control.command("lamp", "off")
    control.until_state("lamp", "off")
    assert (levels(arduino, LAMP), control.board["resets"]) == ([0, 1, 0], 0)


def test_stopping_halts_a_move_and_leaves_the_lights(arduino, tmp_path):
    with Running(settings(arduino.port, speed=20), tmp_path / "state") as control:
        control.command("lamp", "on")
        control.command("drawer", "open")
        control.until(lambda: (control.device("drawer")["level"] or 0) > 3)
    drawer = stored(tmp_path / "state/devices.json", "drawer")
    assert "target" not in drawer
    assert arduino.angles(DRAWER)[-1] == pytest.approx(drawer["value"] / 100, abs=1.5)
    assert arduino.level(LAMP) == 1
