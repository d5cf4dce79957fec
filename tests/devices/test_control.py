"""The whole of control, on the virtual board."""

import pytest

from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture
from appliance.devices.arduino.ports import PortFinder, open_port
from appliance.devices.memory import ClockReading
from appliance.rules.zones import CLEAR_S
from tests.support.control import DEVICES, DRAWER, LAMP, RELAY, Running, settings
from tests.support.waiting import wait_for

PUNCH = Gesture(0.0, "punch", 1.0, 1)
RULES = [{"when": "punch", "do": {"lamp": "toggle"}, "cooldown": 0}]


def test_a_pause_stops_gestures_but_not_commands_and_outlasts_a_restart(virtual, tmp_path):
    with Running(settings(virtual.port, rules=RULES), tmp_path) as control:
        control.teaching = True
        assert control.gesture(PUNCH) == ["teaching"]
        control.pause(True)
    with Running(settings(virtual.port, rules=RULES), tmp_path) as control:
        assert control.gesture(PUNCH) == ["paused"]
        assert control.command("relay", "on") == "relay on"
        control.pause(False)
        assert control.gesture(PUNCH) == ["lamp on"]
        control.until(lambda: virtual.levels == {LAMP: 255, RELAY: 255})


def test_a_missing_board_is_waited_for(virtual, tmp_path):
    virtual.unplug()
    with Running(settings(virtual.port, rules=RULES), tmp_path) as control:
        assert control.gesture(PUNCH) == ["board offline"]
        assert "plug the board in" in control.board["problem"]
        virtual.plug()
        control.until_state("lamp", "off")
        assert control.devices.alive()


def test_someone_walking_in_stops_a_timer_s_move(virtual, tmp_path):
    rules = [{"when": "vacancy", "do": {"drawer": "open"}, "empty_for": 0}]
    with Running(settings(virtual.port, speed=20, rules=rules), tmp_path) as control:
        control.until_online()
        control.wait(1, people=1)
        control.wait(CLEAR_S + 1, people=0)
        wait_for(lambda: control.device("drawer")["state"] == "opening")
        control.wait(1, people=1)
        control.until(lambda: control.device("drawer")["state"] != "opening")
        assert control.device("drawer")["level"] < 50


def test_a_reload_adds_and_removes_devices_and_leaves_the_rest(virtual, tmp_path):
    with Running(settings(virtual.port, speed=200), tmp_path) as control:
        for name, text in ("lamp", "40"), ("relay", "on"), ("drawer", "open"):
            control.command(name, text)
        control.until_state("drawer", "opening")
        control.reconfigure(settings(virtual.port, speed=200, rules=RULES))
        control.until_state("drawer", "open")
        assert control.device("drawer")["level"] == 100
        devices = {"lamp": DEVICES["lamp"], "fan": DEVICES["relay"] | {"pin": 8}}
        control.reconfigure(settings(virtual.port, devices=devices))
        control.until_online()
        assert virtual.levels == {LAMP: 102, 8: 0}
        with pytest.raises(ApplianceError, match="no device 'drawer'"):
            control.command("drawer", "close")
    assert [pin for _, pin, _ in virtual.changes] == [LAMP, RELAY, DRAWER]


def test_a_reload_can_rename_a_board_and_rewire_a_servo(virtual, tmp_path):
    with Running(settings(virtual.port, speed=600), tmp_path) as control:
        control.command("drawer", "open")
        control.until_state("drawer", "open")
        drawer = DEVICES["drawer"] | {"board": "bench", "pin": 10}
        boards = {"bench": {"port": str(virtual.port)}}
        control.reconfigure(settings("", boards=boards, devices={"drawer": drawer}))
        control.until_online()
        assert control.device("drawer")["state"] is None  # it may be another servo
        control.command("drawer", "toggle")
        control.until_state("drawer", "closed")


def test_a_disk_that_cannot_be_written_stops_nothing(virtual, tmp_path):
    (tmp_path / "file").touch()
    with Running(settings(virtual.port), tmp_path / "file" / "state") as control:
        control.command("lamp", "on")
        control.until_state("lamp", "on")


@pytest.mark.parametrize("text", ["", '{"format": 1, "sav', '{"format": 2}', "[]"])
def test_a_damaged_or_later_state_file_moves_nothing_and_is_kept(virtual, tmp_path, text):
    (tmp_path / "devices.json").write_text(text)
    with Running(settings(virtual.port), tmp_path) as control:
        control.until_online()
        assert control.device("drawer")["state"] is None
    assert not virtual.changes
    assert (tmp_path / "devices.json.unread").read_text() == text


@pytest.mark.parametrize(
    ("wall", "boot", "uptime", "brief"),
    [
        (1000 + 86400, "a", 5010, True),  # the wall clock jumped
        (1010, "a", 9000, False),
        (1090, "b", 30, True),
        (9000, "b", 30, False),
        (0, "b", 30, False),  # a flat clock battery
        (1090, "b", 4000, False),
    ],
)
def test_how_an_outage_is_timed(wall, boot, uptime, brief):
    assert ClockReading(wall, boot, uptime).briefly_after(ClockReading(1000, "a", 5000)) == brief


def test_ports_that_are_not_one_board(tmp_path):
    (tmp_path / "usb-1").touch()
    (tmp_path / "usb-2").touch()
    with pytest.raises(ApplianceError, match="name one of them"):
        PortFinder(str(tmp_path / "usb-*")).find()
    with pytest.raises(ApplianceError, match="does not open as a serial port"):
        open_port(str(tmp_path / "usb-1"))
