"""Run by scripts/check-home-assistant."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import gadgets
from tests.support.command import run_daemon
from tests.support.mosquitto import Mosquitto
from tests.support.room import CEILING, DRAWER, LAMP, MQTT_CAMERA, OPEN, Actor, furniture
from tests.support.simavr import Arduino
from tests.support.waiting import wait_for

BULB, PLUG = gadgets.ZigbeeLight("bulb"), gadgets.TasmotaSwitch("plug")
BLINDS, HEATING = gadgets.ShellyCover("blinds"), gadgets.ZigbeeThermostat("heating")
MORE = (
    BULB.table("bulb", home_assistant=True, kelvin=[2200, 6500])
    + "".join(it.table(it.id, home_assistant=True) for it in (PLUG, BLINDS, HEATING))
    + gadgets.ZigbeeLight("there").table("there", at=[3, 3, 1])
    + """
[devices.slides]
type = "button"
topic = "pc/keys"
payloads = { next = "right" }

[zones.desk]
polygon = [[-3, 0.5], [3, 0.5], [3, 6], [-3, 6]]

[zones.door]
polygon = [[5, 0], [6, 0], [6, 1]]
occupancy_topic = "door/pir"
"""
)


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
    with (
        Mosquitto(tmp_path) as broker,
        Arduino(tmp_path) as board,
        gadgets.Gadgets(broker.port, BULB, PLUG, BLINDS, HEATING),
    ):
        tables = broker.table + MQTT_CAMERA + CEILING + MORE + furniture(board.port)
        with run_daemon(tmp_path, tables) as daemon:
            with home_assistant(tmp_path, broker) as home:
                with Actor(broker.listen("nothing").client.publish) as actor:
                    home.expect("the room is discovered", DISCOVERED)
                    devices_obey(home, board)
                    devices_on_the_broker_obey(home, broker.listen())
                    gestures_fire_automations(home, actor, daemon)
                    the_room_answers(home, actor)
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
    "cover.office_drawer": "unknown",
    "light.office_bulb": "off",
    "switch.office_plug": "off",
    "cover.office_blinds": "closed",
    "number.office_heating": "20",
    "button.office_slides_next": "unknown",
    "event.office_outcome": "unknown",
    "binary_sensor.office_armed": "off",
    "binary_sensor.office_desk_occupancy": "on",
    "sensor.office_desk_people": "1",
    "binary_sensor.office_door_occupancy": "off",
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
    home.call("light.turn_on", "light.office_lamp")
    home.expect("it returns to its level", {"light.office_lamp": "on"})
    assert home.ask("attribute", "light.office_lamp", "brightness") == 102


def devices_on_the_broker_obey(home, heard):
    assert "light.office_there" not in home.ask("registered")
    home.call("light.turn_on", "light.office_bulb", brightness_pct=60, color_temp_kelvin=2500)
    wait_for(lambda: home.ask("attribute", "light.office_bulb", "color_temp_kelvin") == 2500)
    home.call("switch.turn_on", "switch.office_plug")
    home.call("cover.set_cover_position", "cover.office_blinds", position=70)
    home.call("number.set_value", "number.office_heating", value=21.5)
    home.call("button.press", "button.office_slides_next")
    heard.expect("pc/keys", "right")
    on = {"light.office_bulb": "on", "switch.office_plug": "on", "cover.office_blinds": "open"}
    home.expect("each kind on the broker obeys", on | {"number.office_heating": "21.5"})
    assert [it.level for it in (BULB, PLUG, BLINDS, HEATING)] == [60, 100, 70, 21.5]
    assert home.ask("attribute", "cover.office_blinds", "current_position") == 70
    gone = {"tele/plug/LWT": "Offline", "blinds/online": "false"}
    gone |= {
        f"zigbee2mqtt/{name}/availability": '{"state":"offline"}' for name in ("bulb", "heating")
    }
    for topic, payload in (gone | {"door/pir": '{"occupancy": true}'}).items():
        heard.publish(topic, payload)
    home.expect(
        "one that has gone is unknown", dict.fromkeys([*on, "number.office_heating"], "unknown")
    )
    home.expect("a sensor occupies its zone", {"binary_sensor.office_door_occupancy": "on"})
    heard.publish("door/pir", '{"occupancy": false}')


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
    assert home.ask("attribute", "event.office_gesture", "zone") == "desk"
    assert len(home.ask("attribute", "event.office_gesture", "position")) == 2
    assert "point" in home.ask("attribute", "event.office_gesture", "event_types")


def the_room_answers(home, actor):
    wait_for(lambda: home.ask("attribute", "event.office_outcome", "event_type") == "done")
    assert home.ask("attribute", "event.office_outcome", "outcomes") == ["lamp off"]
    actor.do("wave")
    home.expect("outcomes and who is armed show", {"binary_sensor.office_armed": "on"})
    (armed,) = home.ask("attribute", "binary_sensor.office_armed", "people")
    assert armed["gestures"] == ["swipe_right"]


def parts_go_offline(home, board):
    board.unplug()
    offline = {
        "cover.office_drawer": "unavailable",
        "binary_sensor.office_board_desk": "off",
        "binary_sensor.office_camera_front": "off",
        "binary_sensor.office_occupancy": "unknown",
        "sensor.office_desk_people": "unknown",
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
