"""The daemon on real mosquitto: it obeys nothing old, and shows nothing that is not so."""

import json
import signal
import time
from contextlib import contextmanager

import pytest

from tests.support.command import Command, run_daemon
from tests.support.room import CEILING, DRAWER, furniture, health
from tests.support.waiting import wait_for

ROOM = "appliance/office"
STALE_S = 2.2


@contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
        time.sleep(STALE_S)
    finally:
        process.send_signal(signal.SIGCONT)


def insist(heard, topic, payload, condition):
    """On a loaded machine, a fresh command may be dropped as well."""
    wait_for(lambda: condition() or heard.publish(topic, payload) or time.sleep(0.2))


@pytest.mark.parametrize("stalled", ["daemon", "broker"])
def test_old_commands_are_dropped_but_for_a_stop_and_a_pause(broker, virtual, tmp_path, stalled):
    blinds = '[devices.blinds]\ntype = "cover"\ntopic = "blinds/set"\n'
    heard = broker.listen()
    with run_daemon(tmp_path, broker.table + blinds + furniture(virtual.port)) as daemon:
        heard.expect(f"{ROOM}/board/desk/status", "online")
        with frozen((daemon if stalled == "daemon" else broker).process):
            for topic, word in (
                ("device/drawer", "open"),
                ("pause", "on"),
                ("pause", "off"),
                ("device/blinds", "close"),
                ("device/blinds", "stop"),
            ):
                heard.client.publish(f"{ROOM}/{topic}/set", word)
        wait_for(lambda: health(heard)["broker"]["dropped"] == 3, explain=lambda: health(heard))
        assert "over 2 s old" in health(heard)["devices"]["drawer"]["problem"]
        heard.expect("blinds/set", "STOP")
        daemon.expect("over 2 s old")
        assert (health(heard)["paused"], list(virtual.changes)) == (True, [])
        insist(heard, f"{ROOM}/device/drawer/set", "open", lambda: virtual.changes)
    assert [pin for _, pin, _ in virtual.changes] == [DRAWER]
    assert heard.texts("blinds/set") == ["STOP"]


def test_a_state_that_is_not_known_is_not_left_on_the_broker(broker, tmp_path):
    heard, state = broker.listen(), f"{ROOM}/device/ceiling/state"
    heard.publish(state, "on", retain=True)  # by an earlier run
    with run_daemon(tmp_path, broker.table + CEILING + 'state_topic = "hall/ceiling"\n'):
        heard.expect(state, "")
        assert health(heard)["devices"]["ceiling"]["state"] is None
        heard.publish("hall/ceiling", '{"POWER": "OFF"}')
        heard.expect(state, "off")


def test_the_monitor_gives_programs_numbers_beside_its_words(broker):
    heard, parts = broker.listen(), {"a": {"online": True}, "b": {"online": False}}
    lamp = {"online": True, "state": "on", "level": 40}
    said = {"people": 2, "cameras": parts, "devices": {"lamp": lamp}, "version": "9", "errors": 3}
    for room, status in ("lab", "offline"), ("office", "online"):
        heard.publish(f"appliance/{room}/status", status, retain=True)
        heard.publish(f"appliance/{room}/health", json.dumps(said), retain=True)
    with Command("monitor", "--host", "127.0.0.1", "--port", broker.port, "--json") as monitor:
        monitor.expect('"version": "9"', times=2)
        heard.publish(f"{ROOM}/health", json.dumps(said | {"errors": 4}))
        monitor.expect('"errors": 4')
    rooms = {it["room"]: it for it in map(json.loads, monitor.output.splitlines())}
    expected = {"people": "2", "people_count": 2, "cameras": "1/2", "cameras_online": 1}
    expected |= {"cameras_total": 2, "online": True, "device_states": {"lamp": lamp}}
    assert {key: rooms["office"][key] for key in expected} == expected
    assert (rooms["lab"]["online"], rooms["lab"]["people_count"]) == (False, None)


def test_the_broker_puts_a_status_light_out_when_the_daemon_dies(broker, tmp_path):
    heard, light = broker.listen(), '[devices.status]\ntype = "mqtt_status"\ntopic = "led"\n'
    with run_daemon(tmp_path, broker.table + light) as daemon:
        heard.expect("led", "OFF")
        heard.publish("led", "listening")
        heard.expect("led", "listening")
        daemon.stop(signal.SIGKILL)
        heard.expect("led", "OFF")


def test_a_zone_s_sensor_keeps_it_occupied_also_over_a_reload(broker, tmp_path):
    def zone():
        return json.loads(heard.latest(f"{ROOM}/zone/desk/presence") or "{}")

    heard = broker.listen()
    heard.publish("pir", '{"battery": 90, "seen": true}', retain=True)
    desk = '[zones.desk]\npolygon = [[0, 0], [1, 0], [0, 1]]\noccupancy_topic = "pir"\n'
    with run_daemon(tmp_path, broker.table + desk) as daemon:
        wait_for(lambda: any("set occupancy_key" in it for it in health(heard).get("problems", ())))
        config = tmp_path / "config.toml"
        config.write_text(config.read_text().replace('"pir"', '"pir"\noccupancy_key = "seen"'))
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: zone()["occupied"])
        assert health(heard)["broker"]["problem"] is None
        heard.publish("pir", '{"seen": false}')
        wait_for(lambda: not zone()["occupied"])
        assert heard.latest(f"{ROOM}/armed") == "[]"
        config.write_text(config.read_text().split("[zones.desk]")[0] + "[web]\nenabled = false")
        daemon.process.send_signal(signal.SIGHUP)
        heard.expect(f"{ROOM}/zone/desk/presence", "")
