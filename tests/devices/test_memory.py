"""What outlasts a restart, and what the last release stored."""

import json
import shutil
import tomllib
from pathlib import Path

import msgspec
import pytest

from appliance.config.file import load_without_model
from appliance.core.errors import ApplianceError
from appliance.devices.memory import ClockReading
from tests.support.control import DEVICES, DRAWER, LAMP, Running, settings
from tests.support.remote import Remote, Shelf

RELEASED = Path(__file__).with_name("format-1")


def opened(virtual, folder):
    with Running(settings(virtual.port, speed=600), folder) as control:
        control.command("drawer", "open")
        control.until_state("drawer", "open")
    virtual.reset()


def test_with_nothing_stored_a_servo_is_unknown_until_it_has_moved(virtual, tmp_path):
    for _ in range(2):
        with Running(settings(virtual.port), tmp_path) as control:
            control.until_online()
            assert (control.device("drawer")["state"], control.device("drawer")["level"]) == (
                None,
                None,
            )


@pytest.mark.parametrize("renamed", ["device", "board", "port"])
def test_an_open_drawer_stays_open_when_one_of_its_names_changes(virtual, tmp_path, renamed):
    opened(virtual, tmp_path)
    (link := tmp_path / "by-id").symlink_to(virtual.port)
    name, board = (
        "box" if renamed == "device" else "drawer",
        "bench" if renamed == "board" else "desk",
    )
    boards = {board: {"port": str(link if renamed == "port" else virtual.port)}}
    devices = {name: DEVICES["drawer"] | {"board": board}}
    with Running(settings("", boards=boards, devices=devices), tmp_path) as control:
        control.until_online()
        assert control.device(name)["level"] == 100


def test_it_is_remembered_while_it_is_left_out_of_the_config_and_when_its_ends_change(
    virtual, tmp_path
):
    opened(virtual, tmp_path)
    with Running(settings(virtual.port, devices={}), tmp_path) as control:
        control.until_online()
    narrower = {"drawer": DEVICES["drawer"] | {"open": 60}}
    with Running(settings(virtual.port, devices=narrower), tmp_path) as control:
        control.until_state("drawer", "open")
        assert virtual._servos[DRAWER].angle == 12_000  # so the next move begins there


def test_the_target_is_on_disk_before_the_servo_moves(virtual, tmp_path):
    on_disk, feed = [], virtual.feed

    def watched(data, now):
        if b"move" in data:
            on_disk.append((tmp_path / "devices.json").read_text())
        return feed(data, now)

    virtual.feed = watched
    opened(virtual, tmp_path)
    assert '"target": 12000' in on_disk[0]


def test_a_dimmed_lamp_that_was_off_returns_to_its_level(virtual, tmp_path):
    with Running(settings(virtual.port), tmp_path) as control:
        control.command("lamp", "40")
        control.command("lamp", "off")
        control.until(lambda: len(virtual.changes) == 2)
    with Running(settings(virtual.port), tmp_path) as control:
        assert control.command("lamp", "toggle") == "lamp 40%"
        control.until(lambda: virtual.levels.get(LAMP) == 102)


def test_an_off_while_the_board_is_away_outlasts_a_restart(virtual, tmp_path):
    with Running(settings(virtual.port), tmp_path) as control:
        control.command("lamp", "on")
        control.until_state("lamp", "on")
        virtual.unplug()
        control.until(lambda: control.board["problem"])
        with pytest.raises(ApplianceError, match="board offline"):
            control.command("lamp", "off")
    virtual.plug()
    with Running(settings(virtual.port), tmp_path) as control:
        control.until_online()
        assert virtual.levels[LAMP] == 0


@pytest.mark.parametrize("brief", [True, False])
def test_the_release_s_config_and_state_mean_the_same(virtual, tmp_path, brief):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    config, file = tmp_path / "config.toml", tmp_path / "devices.json"
    config.write_text(config.read_text().replace("/dev/ttyACM0", str(virtual.port)))
    saved = (
        msgspec.to_builtins(ClockReading.now()) if brief else {"wall": 0, "boot": "", "uptime": 0}
    )
    file.write_text(json.dumps(json.loads(file.read_text()) | {"saved": saved}))
    for _ in range(2):  # and again, from what it has stored itself
        with Running(load_without_model(config), tmp_path) as control:
            control.connected(True)
            control.until_online()
            levels = {name: it["level"] for name, it in control.status()["devices"].items()}
            assert control.paused
            assert levels == {
                "lamp": 40 * brief,
                "led": None,
                "drawer": 70,
                "ceiling": 50,
                "fan": None,
            }
            assert control.devices.states()["fan"].presumed == 100
    assert not virtual.changes


def test_the_release_s_mqtt_device_gets_the_same_payloads():
    table = tomllib.loads((RELEASED / "config.toml").read_text())["devices"]["ceiling"]
    stored = (RELEASED / "devices.json").read_text().replace("ceiling", "it")
    it = Remote(table, shelf=Shelf({"devices.json": stored}))
    for text in "brighter", "0", "on", "100", "toggle":
        it.do(text)
    on, off = table["on"], table["off"]
    expected = ['{"brightness": 178}', off, on, '{"brightness": 254}', off]
    assert it.published == [(table["topic"], payload) for payload in expected]
