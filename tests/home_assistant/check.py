"""Run by scripts/check-home-assistant."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.command import run_daemon
from tests.support.mosquitto import Mosquitto
from tests.support.room import CEILING, DRAWER, LAMP, MQTT_CAMERA, OPEN, Actor, furniture
from tests.support.simavr import Arduino
from tests.support.waiting import wait_for


class Home:
    def __init__(self, process):
        self._process = process

    def ask(self, *request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def call(self, action, entity, **data):
        self.ask("call", action, {"entity_id": entity, **data})

    def expect(self, what, states):
        wait_for(
            lambda: self.ask("states").items() >= states.items(),
            explain=lambda: json.dumps(self.ask("states"), indent=1),
        )
        print(f"ok: {what}")


@contextmanager
def home_assistant(folder, broker):
    program = [os.environ["HOME_ASSISTANT_PYTHON"], Path(__file__).with_name("core.py"), folder]
    (folder / "configuration.yaml").touch()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(program, **pipes) as process:
        home = Home(process)
        home.ask("start", broker.port)
        yield home


@pytest.mark.timeout(1200)
def test_home_assistant(tmp_path):
    with Mosquitto(tmp_path) as broker, Arduino(tmp_path) as board:
        tables = broker.table + MQTT_CAMERA + CEILING + furniture(board.port)
        with run_daemon(tmp_path, tables) as daemon:
            with home_assistant(tmp_path, broker) as home:
                with Actor(broker.listen("nothing").client.publish) as actor:
                    home.expect("the room is discovered", DISCOVERED)
                    devices_obey(home, board)
                    gestures_fire_automations(home, actor, daemon)
                parts_go_offline(home, board)
                assert home.ask("complaints") == []
            broker.stop()
            broker.start()
            with home_assistant(tmp_path, broker) as home:
                home.expect("all returns after both restart", {"cover.office_drawer": "open"})
                what_is_removed_disappears(home, daemon, tmp_path / "config.toml")


DISCOVERED = {
    "event.office_gesture": "unknown",
    "light.office_lamp": "off",
    "cover.office_drawer": "closed",
    "switch.office_pause_gestures": "off",
    "binary_sensor.office_occupancy": "on",
    "binary_sensor.office_camera_front": "on",
    "binary_sensor.office_board_desk": "on",
    "binary_sensor.office_problem": "off",
    "sensor.office_people": "1",
    "sensor.office_camera_front_rate": "30",
}


def devices_obey(home, board):
    home.call("cover.open_cover", "cover.office_drawer")
    home.expect("the cover moves the servo", {"cover.office_drawer": "open"})
    assert board.angles(DRAWER)[-1] == pytest.approx(OPEN, abs=1)
    home.call("cover.set_cover_position", "cover.office_drawer", position=50)
    wait_for(lambda: home.ask("attribute", "cover.office_drawer", "current_position") == 50)
    wait_for(lambda: board.angles(DRAWER)[-1] == pytest.approx(65, abs=1))
    home.call("light.turn_on", "light.office_lamp", brightness_pct=40)
    home.expect("the light dims", {"light.office_lamp": "on"})
    assert home.ask("attribute", "light.office_lamp", "brightness") == 102
    assert 0 < board.duty(LAMP) < 1
    home.call("light.turn_off", "light.office_lamp")
    home.expect("the light goes off", {"light.office_lamp": "off"})
    wait_for(lambda: board.level(LAMP) == 0)


def gestures_fire_automations(home, actor, daemon):
    (triggers,) = home.ask("triggers")
    punch = next(trigger for trigger in triggers if trigger["subtype"] == "punch")
    action = {"action": "light.turn_on", "target": {"entity_id": "light.office_ceiling"}}
    home.ask("automate", [{"id": "a", "triggers": [punch], "actions": [action]}])
    home.call("switch.turn_on", "switch.office_pause_gestures")
    home.expect("the switch pauses", {"switch.office_pause_gestures": "on"})
    actor.do("punch")
    daemon.expect("): paused")
    home.call("switch.turn_off", "switch.office_pause_gestures")
    untouched = {"switch.office_pause_gestures": "off", "event.office_gesture": "unknown"}
    home.expect("a gesture during the pause fires nothing", untouched)
    actor.do("punch")
    home.expect("a gesture fires an automation", {"light.office_ceiling": "on"})
    assert home.ask("attribute", "event.office_gesture", "event_type") == "punch"


def parts_go_offline(home, board):
    board.unplug()
    offline = {
        "cover.office_drawer": "unavailable",
        "binary_sensor.office_board_desk": "off",
        "binary_sensor.office_camera_front": "off",
        "binary_sensor.office_occupancy": "unknown",
        "binary_sensor.office_problem": "on",
        "sensor.office_camera_front_rate": "unavailable",
        "light.office_ceiling": "on",
    }
    home.expect("a lost board and camera show", offline)
    board.plug()


def what_is_removed_disappears(home, daemon, config):
    daemon.stop(signal.SIGKILL)
    home.expect("a killed daemon shows", {"switch.office_pause_gestures": "unavailable"})
    tables = config.read_text().split("\n", 2)[2].replace(CEILING, "")
    with run_daemon(config.parent, tables) as again:
        wait_for(lambda: "light.office_ceiling" not in home.ask("registered"))
        home.expect("a removed device disappears", {"cover.office_drawer": "open"})
        config.write_text(config.read_text().replace("[mqtt]", "[mqtt]\ndiscovery = false"))
        again.process.send_signal(signal.SIGHUP)
        wait_for(lambda: not [name for name in home.ask("registered") if "office" in name])
        print("ok: with discovery off, the whole device disappears")
